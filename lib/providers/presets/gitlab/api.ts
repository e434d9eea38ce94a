import type { ApiDefinition, ApiObject } from '../../definition/api-definition';

const SHARED =
  'id iid project_id title description state created_at updated_at closed_at due_date confidential draft source_branch target_branch source_project_id target_project_id';
const fields = Object.fromEntries(SHARED.split(' ').map((name) => [name, `{item.${name}}`]));
const sentHeaders = {
  from: 'item.request_headers',
  names: ['idempotency-key', 'webhook-id', 'x-gitlab-event*', 'x-gitlab-instance'],
};

function kind(name: string): ApiObject {
  return {
    on: [name],
    type: name,
    partial: true,
    wholeSeconds: true,
    fetch: { path: `/projects/{state.target_project_id|state.project_id|body.project.id}/${name}s/{state.iid}` },
    webhook: { body: { object_kind: name, object_attributes: { ...fields, url: '{item.web_url}' } } },
  };
}

export const gitlabApi: ApiDefinition = {
  baseUrl: 'https://gitlab.com',
  basePath: '/api/v4',
  headers: { 'private-token': '{key}' },
  events: {
    of: 'deliveries',
    reach: '7d',
    path: '/{reconcile.endpoint}/events',
    query: { per_page: 20 },
    items: 'reply',
    paging: { by: 'url', next: '{link.next}' },
    at: '{item.created_at}',
    newestFirst: true,
    webhook: { body: '{item.request_data}', sentHeaders, unless: { 'item.request_data.oversize': 'true' } },
    redacted: '[REDACTED]',
    resend: { method: 'POST', path: '/{reconcile.endpoint}/events/{item.id}/resend', gap: '12s' },
  },
  objects: { issue: kind('issue'), merge_request: kind('merge_request') },
  endpoints: {
    list: { path: '/{reconcile.endpoint}' },
    id: '{reconcile.endpoint}',
    disabled: { 'item.alert_status': '*disabled' },
  },
};
