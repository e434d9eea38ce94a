import type { ApiDefinition, ApiObject } from '../../definition/api-definition';

const LIST = {
  items: 'reply',
  paging: { by: 'number', last: '{header.x-wp-totalpages}', total: '{header.x-wp-total}' },
} as const;
// By id and with no upper bound, an object that changes meanwhile moves no other off its page.
const PAGE = { orderby: 'id', order: 'asc', per_page: 100, page: '{page}' };
// A time with a zone would be shifted by the shop's own.
const CHANGED = { modified_after: '{after.utc}', dates_are_gmt: true };
const KINDS = ['order', 'product', 'coupon', 'customer'];
const webhook = { delivery_url: '{url}', secret: '{secret}', status: 'active' };

function kind(name: string): ApiObject {
  // The list of customers has no filter on time.
  const polled = name !== 'customer';
  return {
    on: [`${name}.*`],
    type: `${name}.updated`,
    polled,
    fetch: { path: `/${name}s/{id}` },
    list: {
      ...LIST,
      path: `/${name}s`,
      query: { ...PAGE, ...(polled && CHANGED) },
      at: '{item.date_modified_gmt|item.date_created_gmt}',
    },
    webhook: { headers: { 'x-wc-webhook-topic': '{type}' } },
  };
}

export const woocommerceApi: ApiDefinition = {
  basePath: '/wp-json/wc/v3',
  headers: { authorization: 'Basic {key.basic}' },
  rate: '2/s',
  objects: Object.fromEntries(KINDS.map((name) => [name, kind(name)])),
  endpoints: {
    list: { ...LIST, path: '/webhooks', query: PAGE },
    url: '{item.delivery_url}',
    types: 'item.topic',
    perType: true,
    disabled: [{ 'item.status': 'disabled' }, { 'item.status': 'paused' }],
    offered: KINDS.flatMap((name) => ['created', 'updated', 'deleted'].map((verb) => `${name}.${verb}`)),
    create: { path: '/webhooks', json: { name: '{name}', topic: '{type}', ...webhook } },
    update: { method: 'PUT', path: '/webhooks/{id}', json: webhook },
  },
};
