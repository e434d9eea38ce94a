import type { ApiDefinition, ApiObject } from '../../definition/api-definition';

const paging = { by: 'token', next: '{reply.list_metadata.after}' } as const;
const PAGE = { limit: 100, after: '{page}' };
const endpoint = { endpoint_url: '{url}', events: '{types}' };
const NAMES = ['user', 'organization', 'organization_membership', 'dsync.user', 'dsync.group'];

function kind(name: string, prefix: string, path: string): ApiObject {
  return {
    on: [`${prefix}.*`],
    type: `${prefix}.updated`,
    when: { 'state.object': name },
    fetch: { path: `${path}/{id}` },
    webhook: { body: { event: '{type}', created_at: '{now.iso}', data: '{item}' } },
  };
}

export const workosApi: ApiDefinition = {
  baseUrl: 'https://api.workos.com',
  headers: { authorization: 'Bearer {key}' },
  events: {
    reach: '30d',
    path: '/events',
    items: 'reply.data',
    at: '{item.created_at}',
    types: { join: ',', required: true },
    query: { events: '{types}', range_start: '{since.iso}', range_end: '{until.iso}', order: 'asc', ...PAGE },
    paging: { ...paging, firstOnly: ['range_start', 'range_end'] },
  },
  objects: {
    user: kind('user', 'user', '/user_management/users'),
    organization: kind('organization', 'organization', '/organizations'),
    directory_user: kind('directory_user', 'dsync.user', '/directory_users'),
  },
  endpoints: {
    list: { path: '/webhook_endpoints', query: PAGE, items: 'reply.data', paging },
    url: '{item.endpoint_url}',
    disabled: { 'item.status': 'disabled' },
    types: 'item.events',
    offered: NAMES.flatMap((name) => ['created', 'updated', 'deleted'].map((verb) => `${name}.${verb}`)),
    secret: { value: '{item.secret}' },
    create: { path: '/webhook_endpoints', json: endpoint },
    update: { method: 'PATCH', path: '/webhook_endpoints/{id}', json: { ...endpoint, status: 'enabled' } },
  },
};
