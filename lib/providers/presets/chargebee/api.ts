import type { ApiDefinition, ApiObject } from '../../definition/api-definition';

const LIST = { items: 'reply.list', paging: { by: 'token', next: '{reply.next_offset}' } } as const;
const PAGE = { limit: 100, offset: '{page}' };

function kind(name: string, type: string, on = [`${name}_*`]): ApiObject {
  return {
    on,
    type,
    list: { ...LIST, path: `/${name}s`, query: { 'updated_at[after]': '{after.s}', ...PAGE } },
    fetch: { path: `/${name}s/{id}` },
    // What is listed or fetched has the form of an event's content.
    webhook: { body: { event_type: '{type}', occurred_at: '{now.s}', content: '{item}' } },
  };
}

export const chargebeeApi: ApiDefinition = {
  basePath: '/api/v2',
  headers: { authorization: 'Basic {key.basic}' },
  rate: '2/s',
  events: {
    ...LIST,
    reach: '90d',
    path: '/events',
    webhook: { body: '{item.event}' },
    query: { 'occurred_at[between]': '[{since.s},{until.s}]', 'sort_by[asc]': 'occurred_at', ...PAGE },
  },
  objects: {
    customer: kind('customer', 'customer_changed'),
    subscription: kind('subscription', 'subscription_changed'),
    invoice: kind('invoice', 'invoice_updated'),
    transaction: kind('transaction', 'transaction_updated', [
      'transaction_*',
      'payment_succeeded',
      'payment_failed',
      'payment_refunded',
    ]),
  },
  endpoints: {
    list: { ...LIST, path: '/webhook_endpoints', query: PAGE },
    id: '{item.webhook_endpoint.id}',
    url: '{item.webhook_endpoint.url}',
    disabled: { 'item.webhook_endpoint.disabled': 'true' },
    types: 'item.webhook_endpoint.enabled_events',
  },
};
