import type { ApiDefinition } from '../../definition/api-definition';

const paging = { by: 'url', next: '{link.next}', untilEmpty: true } as const;

export const oktaApi: ApiDefinition = {
  basePath: '/api/v1',
  headers: { authorization: 'SSWS {key}' },
  rate: '1/s',
  events: {
    reach: '90d',
    path: '/logs',
    items: 'reply',
    paging,
    at: '{item.published}',
    // With `until`, an event that is stored late could be skipped.
    query: { since: '{since.iso}', sortOrder: 'ASCENDING', limit: 1000, filter: '{types}' },
    // The log holds every sign-in.
    types: { each: 'eventType eq "{type}"', join: ' or ', required: true },
    webhook: { body: { data: { events: ['{item}'] } } },
  },
  endpoints: {
    list: { path: '/eventHooks', items: 'reply', paging },
    url: '{item.channel.config.uri}',
    types: 'item.events.items',
    disabled: [{ 'item.status': 'INACTIVE' }, { 'item.verificationStatus': 'UNVERIFIED' }],
  },
};
