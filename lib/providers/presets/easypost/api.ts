import type { ApiDefinition, ApiObject } from '../../definition/api-definition';

function kind(name: string): ApiObject {
  return {
    on: [`${name.toLowerCase()}.*`],
    type: `${name.toLowerCase()}.updated`,
    fetch: { path: `/${name.toLowerCase()}s/{id}` },
    webhook: { body: { description: '{type}', created_at: '{now.iso}', result: '{item}' } },
  };
}

export const easypostApi: ApiDefinition = {
  baseUrl: 'https://api.easypost.com',
  basePath: '/v2',
  headers: { authorization: 'Basic {key.basic}' },
  rate: '4/s',
  events: {
    // EasyPost names no reach.
    reach: '30d',
    path: '/events',
    items: 'reply.events',
    at: '{item.created_at}',
    newestFirst: true,
    query: { start_datetime: '{after.iso}', end_datetime: '{until.iso}', page_size: 100, before_id: '{page}' },
    paging: { by: 'token', next: '{last.id}', more: { 'reply.has_more': 'true' } },
    // A listed event has no `result`, which is its whole content.
    detail: { path: '/events/{item.id}/payloads', webhook: { body: '{reply.payloads[0].request_body}' } },
  },
  objects: { Tracker: kind('Tracker'), Shipment: kind('Shipment') },
  endpoints: { list: { path: '/webhooks', items: 'reply.webhooks' }, disabled: { 'item.disabled_at': true } },
};
