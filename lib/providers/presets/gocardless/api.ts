import type { ApiDefinition } from '../../definition/api-definition';

export const gocardlessApi: ApiDefinition = {
  baseUrl: 'https://api.gocardless.com',
  headers: { authorization: 'Bearer {key}', 'gocardless-version': '2015-07-06' },
  events: {
    // GoCardless names no reach.
    reach: '30d',
    path: '/events',
    items: 'reply.events',
    newestFirst: true,
    query: { 'created_at[gte]': '{since.iso}', 'created_at[lte]': '{until.iso}', limit: 500, after: '{page}' },
    paging: { by: 'token', next: '{reply.meta.cursors.after}' },
    webhook: { body: { events: ['{item}'] } },
  },
};
