import Chargebee from 'chargebee';
import type { ChargebeeApi } from '../../apis/mocks/chargebee';

const seconds = (time: number) => Math.floor(time / 1000);

/** The client does not page. */
async function idsOf(
  name: string,
  ask: (offset?: string) => Promise<{ list: any[]; next_offset?: string }>,
): Promise<string[]> {
  const ids: string[] = [];
  let offset: string | undefined;
  do {
    const page = await ask(offset);
    ids.push(...page.list.map((entry) => entry[name].id));
    offset = page.next_offset;
  } while (offset);
  return ids;
}

export default (baseUrl: string, api: ChargebeeApi) => {
  // The client's host is the site and the suffix, joined.
  const client = new Chargebee({
    site: '127.0.0',
    hostSuffix: '.1',
    protocol: 'http',
    port: Number(new URL(baseUrl).port),
    apiKey: api.apiKey,
    sdkTelemetryEnabled: false,
  });
  const resource = (kind: string) => client[kind as 'customer'];
  return {
    listEvents: (sinceMs: number, untilMs: number, types: string[]) =>
      idsOf('event', (offset) =>
        client.event.list({
          offset,
          occurred_at: { between: [seconds(sinceMs), seconds(untilMs)] },
          event_type: { in: types },
          'sort_by[asc]': 'occurred_at',
        }),
      ),
    listObjects: (kind: string, sinceMs = 1000) =>
      idsOf(kind, (offset) =>
        resource(kind).list({ offset, updated_at: { after: seconds(sinceMs) - 1 }, 'sort_by[asc]': 'updated_at' }),
      ),
    fetchObject: async (kind: string, id: string) => (await resource(kind).retrieve(id))[kind as 'customer'],
    listEndpoints: () => idsOf('webhook_endpoint', (offset) => client.webhookEndpoint.list({ offset })),
    async createEndpoint(url: string, types: string[], secret: string) {
      const colon = secret.indexOf(':');
      const reply = await client.webhookEndpoint.create({
        name: 'Inbox',
        url,
        api_version: 'v2',
        enabled_events: types as any,
        basic_auth_username: secret.slice(0, colon),
        basic_auth_password: secret.slice(colon + 1),
      });
      return reply.webhook_endpoint;
    },
    enableEndpoint: async (id: string) =>
      (await client.webhookEndpoint.update(id, { disabled: false })).webhook_endpoint,
  };
};
