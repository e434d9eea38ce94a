import { createPolar } from '@polar-sh/sdk/2026-10';
import type { PolarApi } from '../../apis/mocks/polar';

export function polarClient(baseUrl: string, accessToken: string) {
  return createPolar({ baseUrl, accessToken });
}

const iso = (ms: number): string => new Date(ms).toISOString();

async function all<T>(list: AsyncIterable<T>): Promise<T[]> {
  const items: T[] = [];
  for await (const item of list) items.push(item);
  return items;
}

export default (baseUrl: string, api: PolarApi) => {
  const { webhooks, orders, subscriptions, customers } = polarClient(baseUrl, api.apiKey);
  const resources: Record<string, any> = { order: orders, subscription: subscriptions, customer: customers };
  return {
    /** Polar's bounds are exclusive. */
    async listEvents(sinceMs: number, untilMs: number, types?: string[]): Promise<string[]> {
      const query = { start_timestamp: iso(sinceMs - 1), end_timestamp: iso(untilMs + 1), event_type: types as never };
      const deliveries = await all(webhooks.iterListWebhookDeliveries({ ...query, limit: 100 }));
      return [...new Set(deliveries.map(({ webhook_event }) => webhook_event.id))];
    },
    /** The client sends only the filter that the kind has. Customers have none. */
    async listObjects(kind: string, sinceMs?: number): Promise<string[]> {
      const after = sinceMs === undefined ? undefined : iso(sinceMs - 1);
      const objects = await all<any>(
        resources[kind].iterList({ created_after: after, started_after: after, limit: 100 }),
      );
      return objects
        .filter(({ created_at }) => kind !== 'customer' || Date.parse(created_at) >= (sinceMs ?? 0))
        .map(({ id }) => id);
    },
    fetchObject: (kind: string, id: string) => resources[kind].get(id),
    listEndpoints: async () => (await all(webhooks.iterListWebhookEndpoints({ limit: 100 }))).map(({ id }) => id),
    createEndpoint: (url: string, types: string[]) =>
      webhooks.createWebhookEndpoint({ url, format: 'raw', events: types as never }),
    enableEndpoint: (id: string) => webhooks.updateWebhookEndpoint(id, { enabled: true }),
  };
};
