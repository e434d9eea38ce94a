import type { ApiDefinition, ApiObject } from '../../definition/api-definition';

const LIST = { items: 'reply.items', paging: { by: 'number', last: '{reply.pagination.max_page}' } } as const;
const PAGE = { limit: 100, page: '{page}' };
const endpoint = { url: '{url}', events: '{types}' };
const offered = {
  order: 'created updated paid refunded',
  subscription: 'created updated active canceled uncanceled revoked',
  customer: 'created updated deleted state_changed',
  ...Object.fromEntries(['checkout', 'product', 'refund', 'benefit'].map((name) => [name, 'created updated'])),
};

/** An id does not tell its kind. An event's type does, and so does a field that only this kind has. */
function kind(name: string, on: string[], field: string): ApiObject {
  return {
    on,
    type: `${name}.updated`,
    fetch: { path: `/v1/${name}s/{id}` },
    when: [...on.map((type) => ({ 'body.type': type })), { [`state.${field}`]: true }],
    webhook: { body: { type: '{type}', timestamp: '{now.iso}', data: '{item}' } },
  };
}

export const polarApi: ApiDefinition = {
  baseUrl: 'https://api.polar.sh',
  headers: { authorization: 'Bearer {key}', 'polar-version': '2026-10' },
  rate: '90/m',
  events: {
    ...LIST,
    of: 'deliveries',
    reach: '90d',
    path: '/v1/webhooks/deliveries',
    newestFirst: true,
    query: { endpoint_id: '{endpoint.id}', start_timestamp: '{after.iso}', end_timestamp: '{until.iso}', ...PAGE },
    webhook: { headers: { 'webhook-id': '{item.webhook_event.id}' }, body: '{item.webhook_event.payload}' },
    resend: { method: 'POST', path: '/v1/webhooks/events/{item.webhook_event.id}/redeliver' },
  },
  objects: {
    // It has a customer's id and fields, and another shape.
    customer_state: { on: ['customer.state_changed'], type: 'customer.state_changed' },
    order: kind('order', ['order.*'], 'billing_reason'),
    subscription: kind('subscription', ['subscription.*'], 'current_period_start'),
    customer: kind('customer', ['customer.created', 'customer.updated', 'customer.deleted'], 'email_verified'),
  },
  endpoints: {
    list: { ...LIST, path: '/v1/webhooks/endpoints', query: PAGE },
    disabled: { 'item.enabled': 'false' },
    types: 'item.events',
    secret: { value: '{item.secret}' },
    offered: Object.entries(offered).flatMap(([name, verbs]) => verbs.split(' ').map((verb) => `${name}.${verb}`)),
    create: { path: '/v1/webhooks/endpoints', json: { ...endpoint, format: 'raw' } },
    update: { method: 'PATCH', path: '/v1/webhooks/endpoints/{id}', json: { ...endpoint, enabled: true } },
  },
};
