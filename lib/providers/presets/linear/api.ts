import type { ApiDefinition, ApiObject } from '../../definition/api-definition';
import { connection, PAGE_INFO } from '../../definition/graphql';

const path = '/graphql';

/** A webhook names each of the `related` by its id too, as `teamId`. */
function kind(name: string, own: string, related: Record<string, string>): ApiObject {
  const [one, many] = [name.toLowerCase(), `${name.toLowerCase()}s`];
  const fields = `id createdAt updatedAt archivedAt ${own} ${Object.entries(related)
    .map(([key, more]) => `${key} { id ${more} }`)
    .join(' ')}`;
  const ids = Object.fromEntries(Object.keys(related).map((key) => [`${key}Id`, `{item.${key}.id}`]));
  // By creation, an object that changes meanwhile keeps its place.
  const page = `${many}(first: 50, after: $after, includeArchived: true, filter: { updatedAt: { gte: $since } })`;
  return {
    on: [`${name}.*`],
    type: `${name}.update`,
    polled: true,
    partial: true,
    list: {
      ...connection(path, many),
      at: '{item.updatedAt}',
      json: { after: '{page}', since: '{since.iso}' },
      graphql: `query($after: String, $since: DateTimeOrDuration) { ${page} { nodes { ${fields} } ${PAGE_INFO} } }`,
    },
    fetch: {
      path,
      graphql: `query($id: String!) { ${one}(id: $id) { ${fields} } }`,
      json: { id: '{id}' },
      item: `reply.data.${one}`,
    },
    webhook: {
      headers: { 'linear-event': name },
      body: { action: 'update', type: name, createdAt: '{item.updatedAt}', data: { '...': '{item}', ...ids } },
    },
  };
}

export const linearApi: ApiDefinition = {
  baseUrl: 'https://api.linear.app',
  // An OAuth token is set with `Bearer ` before it.
  headers: { authorization: '{key}' },
  rate: '1/s',
  throttled: { 'reply.errors[0].extensions.code': 'RATELIMITED' },
  objects: {
    Issue: kind(
      'Issue',
      'identifier number title description url priority priorityLabel estimate dueDate startedAt completedAt canceledAt trashed labelIds',
      { state: 'name type color', team: 'key name', assignee: 'name', project: 'name' },
    ),
    Comment: kind('Comment', 'body editedAt resolvedAt issueId parentId', { user: 'name' }),
    Project: kind(
      'Project',
      'name description slugId url color priority startDate targetDate startedAt completedAt canceledAt',
      { status: 'name type color', lead: 'name' },
    ),
  },
  endpoints: {
    list: {
      ...connection(path, 'webhooks'),
      json: { after: '{page}' },
      graphql: `query($after: String) { webhooks(first: 100, after: $after) { nodes { id url enabled resourceTypes } ${PAGE_INFO} } }`,
    },
    disabled: { 'item.enabled': 'false' },
    types: 'item.resourceTypes',
    typeNames: 'resource',
  },
};
