import { Client } from '@okta/okta-sdk-nodejs';
import type { OktaApi } from '../../apis/mocks/okta';

const iso = (time: number) => new Date(time).toISOString();

async function idsOf(
  list: Promise<{ each(visit: (item: any) => void): Promise<unknown> }>,
  field = 'id',
): Promise<string[]> {
  const ids: string[] = [];
  await (await list).each((item) => void ids.push(item[field]));
  return ids;
}

export default (orgUrl: string, api: OktaApi) => {
  // Its cache would answer a second fetch of an object.
  const { systemLogApi, userApi, eventHookApi } = new Client({ orgUrl, token: api.apiKey, cacheMiddleware: null });
  return {
    /** Without `untilMs` it is a polling query, which the client leaves at the first empty page. */
    listEvents: (sinceMs: number, untilMs: number | undefined, types: string[]) =>
      idsOf(
        systemLogApi.listLogEvents({
          since: iso(sinceMs),
          until: untilMs === undefined ? undefined : iso(untilMs),
          filter: types.map((type) => `eventType eq "${type}"`).join(' or ') || undefined,
          sortOrder: 'ASCENDING',
        }),
        'uuid',
      ),
    listObjects: (_kind: string, sinceMs = 0) =>
      idsOf(userApi.listUsers({ filter: `lastUpdated ge "${iso(sinceMs)}"` })),
    fetchObject: (_kind: string, userId: string) => userApi.getUser({ userId }),
    listEndpoints: () => idsOf(eventHookApi.listEventHooks()),
    async createEndpoint(uri: string, items: string[], value: string) {
      const { id } = await eventHookApi.createEventHook({
        eventHook: {
          name: 'Inbox',
          events: { type: 'EVENT_TYPE', items },
          channel: {
            type: 'HTTP',
            version: '1.0.0',
            config: { uri, authScheme: { type: 'HEADER', key: 'Authorization', value } },
          },
        },
      });
      return eventHookApi.verifyEventHook({ eventHookId: id as string });
    },
    enableEndpoint: (eventHookId: string) => eventHookApi.activateEventHook({ eventHookId }),
  };
};
