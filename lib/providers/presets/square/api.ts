import type { ApiDefinition, ApiObject, ValueTemplate } from '../../definition/api-definition';

const paging = { by: 'token', next: '{reply.cursor}' } as const;
// A list holds only the main location's unless it is told another.
const within = { path: '/v2/locations', items: 'reply.locations?' };
const SUBSCRIPTIONS = '/v2/webhooks/subscriptions';
const subscription = { notification_url: '{url}', event_types: '{types}', enabled: true };

function kind(name: string, list?: ApiObject['list'], key = name, object: ValueTemplate = '{item}'): ApiObject {
  const data = { type: key, id: '{item.id}', object: { [key]: object } };
  return {
    on: [`${name}.*`],
    type: `${name}.updated`,
    when: { kind: key },
    list,
    fetch: { path: `/v2/${name}s/{id}`, item: `reply.${name}` },
    webhook: { body: { merchant_id: '{tenant|account.id}', type: '{type}', created_at: '{now.iso}', data } },
  };
}

const payments = {
  path: '/v2/payments',
  within,
  items: 'reply.payments?',
  paging,
  // Without `begin_time`, it reaches back only a year.
  query: {
    location_id: '{within.id}',
    begin_time: '2009-01-01T00:00:00Z',
    updated_at_begin_time: '{since.iso}',
    limit: 100,
    cursor: '{page}',
  },
};

const orders = {
  path: '/v2/orders/search',
  within,
  items: 'reply.orders?',
  paging,
  at: '{item.updated_at}',
  json: { location_ids: ['{within.id}'], limit: 500, cursor: '{page}' },
};

/** An order's webhooks have only this much of it. */
const summary = Object.fromEntries(
  ['version', 'location_id', 'state', 'created_at', 'updated_at'].map((name) => [name, `{item.${name}}`]),
);

export const squareApi: ApiDefinition = {
  baseUrl: 'https://connect.squareup.com',
  headers: { authorization: 'Bearer {key}', 'square-version': '2026-09-16' },
  account: { path: '/v2/merchants/me', item: 'reply.merchant' },
  events: {
    reach: '28d',
    path: '/v2/events',
    items: 'reply.events?',
    paging,
    types: {},
    json: {
      limit: 100,
      cursor: '{page}',
      query: {
        filter: { created_at: { start_at: '{since.iso}', end_at: '{until.iso}' }, event_types: '{types}' },
        sort: { field: 'DEFAULT', order: 'ASC' },
      },
    },
    enable: { method: 'PUT', path: '/v2/events/enable' },
  },
  objects: {
    payment: kind('payment', payments),
    order: kind('order', orders, 'order_updated', { order_id: '{item.id}', ...summary }),
    ...Object.fromEntries(['refund', 'customer', 'invoice'].map((name) => [name, kind(name)])),
  },
  endpoints: {
    list: {
      path: SUBSCRIPTIONS,
      query: { include_disabled: true, cursor: '{page}' },
      items: 'reply.subscriptions?',
      paging,
    },
    url: '{item.notification_url}',
    disabled: { 'item.enabled': 'false' },
    types: 'item.event_types',
    offered: ['payment', 'order', 'refund', 'customer', 'invoice']
      .flatMap((name) => [`${name}.created`, `${name}.updated`])
      .concat('customer.deleted', 'invoice.deleted'),
    secret: { value: '{item.signature_key}', fetch: { path: `${SUBSCRIPTIONS}/{id}`, item: 'reply.subscription' } },
    create: {
      path: SUBSCRIPTIONS,
      json: { idempotency_key: '{attempt}', subscription: { name: '{name}', ...subscription } },
      item: 'reply.subscription',
    },
    update: { method: 'PUT', path: `${SUBSCRIPTIONS}/{id}`, json: { subscription } },
  },
};
