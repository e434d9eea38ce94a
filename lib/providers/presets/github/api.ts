import type { ApiDefinition, ApiObject, EventList } from '../../definition/api-definition';
import { BY_LINK, GITHUB_URL } from './request';

const APP = { 'reconcile.hook': 'app/hook' };
const HEADERS = { 'x-github-delivery': '{item.guid}', 'x-github-event': '{item.event}' };

function deliveries(hook: string, when = {}): EventList[] {
  const path = `${hook}/deliveries`;
  // The other headers, the signatures among them, describe bytes that the API does not give back.
  const sentHeaders = { from: 'reply.request.headers', names: ['x-github-*', 'user-agent'] };
  const list: EventList = {
    when,
    of: 'deliveries',
    reach: '3d',
    path,
    query: { per_page: 100 },
    paging: BY_LINK,
    items: 'reply',
    at: '{item.delivered_at}',
    newestFirst: true,
    webhook: { headers: HEADERS, body: { action: '{item.action}', installation: { id: '{item.installation_id}' } } },
    detail: { path: `${path}/{item.id}`, webhook: { headers: HEADERS, sentHeaders, body: '{reply.request.payload}' } },
    resend: { method: 'POST', path: `${path}/{item.id}/attempts`, gap: '1s' },
  };
  // Enterprise Server keeps them longer.
  return [{ ...list, when: { ...when, 'reconcile.isServer': 'true' }, reach: '7d' }, list];
}

function kind(
  name: string,
  event: string,
  collection: string,
  query: object,
  unless?: Record<string, true>,
): ApiObject {
  const path = `/repos/{within.owner}/{within.name}/${collection}`;
  const around = { repository: '{within.repository}', installation: '{within.installation}' };
  return {
    on: [`${event}.*`],
    type: `${event}.edited`,
    list: {
      path,
      query: { state: 'all', per_page: 100, ...query },
      items: 'reply',
      paging: BY_LINK,
      at: '{item.updated_at}',
    },
    webhook: { headers: { 'x-github-event': event }, body: { action: 'edited', [name]: '{item}', ...around }, unless },
  };
}

const hook = { active: true, events: '{types}' };
const config = { url: '{url}', secret: '{secret}' };
const oldestFirst = { sort: 'created', direction: 'asc' };

export const githubApi: ApiDefinition = {
  baseUrl: GITHUB_URL,
  headers: { authorization: 'Bearer {token}', accept: 'application/vnd.github+json' },
  events: [...deliveries('/app/hook', APP), ...deliveries('/{reconcile.owner}/hooks/{endpoint.id}')],
  objects: {
    // The list of issues holds pull requests too, under ids that are not theirs.
    issue: kind(
      'issue',
      'issues',
      'issues',
      { ...oldestFirst, since: '{since.iso}' },
      { 'item.pull_request.url': true },
    ),
    // A listed one lacks `merged` and the counts of its changes.
    pull_request: { ...kind('pull_request', 'pull_request', 'pulls', oldestFirst), partial: true },
  },
  endpoints: [
    {
      when: APP,
      list: { path: '/app/hook/config' },
      id: 'app',
      update: { method: 'PATCH', path: '/app/hook/config', json: config },
    },
    {
      list: { path: '/{reconcile.owner}/hooks', query: { per_page: 100 }, items: 'reply', paging: BY_LINK },
      url: '{item.config.url}',
      disabled: { 'item.active': 'false' },
      fields: { format: '{item.config.content_type}' },
      types: 'item.events',
      typeNames: 'resource',
      offered: ['*'],
      create: {
        path: '/{reconcile.owner}/hooks',
        json: { name: 'web', ...hook, config: { ...config, content_type: 'json' } },
      },
      // What this leaves out of `config` is removed, the secret too.
      update: {
        method: 'PATCH',
        path: '/{reconcile.owner}/hooks/{id}',
        json: { ...hook, config: { ...config, content_type: '{endpoint.format}' } },
      },
    },
  ],
};
