import type { ApiDefinition, ApiObject, EventList } from '../../definition/api-definition';

// `next` stays set on the last page.
const paging = {
  by: 'url',
  next: '{reply.meta.pagination.next}',
  more: { 'reply.meta.pagination.has_more': 'true' },
} as const;
const LIST = { items: 'reply.data', paging };
const setting = { destination: '{url}', subscribed_events: '{types}' };

function kind(name: string, prefix: string, query: object): ApiObject {
  return {
    on: [`${name}.*`],
    type: `${name}.updated`,
    when: { id: `${prefix}_*` },
    list: { ...LIST, path: `/${name}s`, query: { order_by: 'id[ASC]', ...query }, at: '{item.updated_at}' },
    fetch: { path: `/${name}s/{id}`, item: 'reply.data' },
    webhook: { body: { event_type: '{type}', occurred_at: '{now.iso}', data: '{item}' } },
  };
}

const deliveries: EventList = {
  ...LIST,
  of: 'deliveries',
  reach: '90d',
  path: '/notifications',
  query: {
    notification_setting_id: '{endpoint.id}',
    from: '{since.iso}',
    to: '{until.iso}',
    order_by: 'id[ASC]',
    per_page: 200,
  },
  webhook: { body: '{item.payload}' },
  resend: { method: 'POST', path: '/notifications/{item.id}/replay' },
};

export const paddleApi: ApiDefinition = {
  baseUrl: 'https://api.paddle.com',
  headers: { authorization: 'Bearer {key}' },
  rate: '3/s',
  events: [
    { ...deliveries, when: { 'reconcile.endpoint': true } },
    { ...deliveries, when: { 'reconcile.redeliver': 'true' } },
    // These are kept while the endpoint is disabled, too. The list has no filter on time.
    {
      ...LIST,
      reach: '90d',
      path: '/events',
      at: '{item.occurred_at}',
      newestFirst: true,
      types: { join: ',', max: 50 },
      query: { order_by: 'id[DESC]', per_page: 200, event_type: '{types}' },
    },
  ],
  objects: {
    // Archived customers are left out unless they are asked for.
    customer: kind('customer', 'ctm', { per_page: 200, status: 'active,archived' }),
    subscription: kind('subscription', 'sub', { per_page: 200 }),
    transaction: kind('transaction', 'txn', { per_page: 30, 'updated_at[GTE]': '{since.iso}' }),
  },
  endpoints: {
    list: { ...LIST, path: '/notification-settings', query: { per_page: 200 } },
    url: '{item.destination}',
    disabled: { 'item.active': 'false' },
    types: 'item.subscribed_events[].name',
    secret: { value: '{item.endpoint_secret_key}' },
    create: {
      path: '/notification-settings',
      json: { description: '{name}', type: 'url', ...setting },
      item: 'reply.data',
    },
    update: { method: 'PATCH', path: '/notification-settings/{id}', json: { ...setting, active: true } },
  },
};
