import { SquareClient } from 'square';
import type { SquareApi } from '../../apis/mocks/square';

const iso = (time: number) => new Date(time).toISOString();

async function idsOf(items: AsyncIterable<{ id?: string }>): Promise<string[]> {
  const ids: string[] = [];
  for await (const item of items) ids.push(item.id as string);
  return ids;
}

/** The client does not page its searches. */
async function search(ask: (cursor?: string) => Promise<[ids: string[], cursor?: string]>): Promise<string[]> {
  const all: string[] = [];
  let cursor: string | undefined;
  do {
    const [ids, next] = await ask(cursor);
    all.push(...ids);
    cursor = next;
  } while (cursor);
  return all;
}

export default (baseUrl: string, api: SquareApi) => {
  const client = new SquareClient({ baseUrl, token: api.apiKey, maxRetries: 0 });
  const { subscriptions } = client.webhooks;
  const locations = async () =>
    ((await client.locations.list()).locations ?? []).map((location) => location.id as string);
  const fetchers: Record<string, (id: string) => Promise<any>> = {
    payment: (paymentId) => client.payments.get({ paymentId }),
    order: (orderId) => client.orders.get({ orderId }),
    refund: (refundId) => client.refunds.get({ refundId }),
    customer: (customerId) => client.customers.get({ customerId }),
    invoice: (invoiceId) => client.invoices.get({ invoiceId }),
  };
  return {
    enableEvents: () => client.events.enableEvents(),
    fetchMerchant: async () => (await client.merchants.get({ merchantId: 'me' })).merchant,
    listEvents: (sinceMs: number, untilMs: number, eventTypes: string[]) =>
      search(async (cursor) => {
        const filter = { createdAt: { startAt: iso(sinceMs), endAt: iso(untilMs) }, eventTypes };
        const page = await client.events.searchEvents({
          cursor,
          query: { filter, sort: { field: 'DEFAULT', order: 'ASC' } },
        });
        return [page.events?.map((event) => event.eventId as string) ?? [], page.cursor];
      }),
    async listObjects(kind: string, sinceMs = 0): Promise<string[]> {
      const request = { updatedAtBeginTime: iso(sinceMs), sortField: 'UPDATED_AT', sortOrder: 'ASC' } as const;
      if (kind === 'refund') return idsOf(await client.refunds.list(request));
      const locationIds = await locations();
      if (kind === 'payment') {
        const lists = locationIds.map(async (locationId) =>
          idsOf(await client.payments.list({ ...request, locationId })),
        );
        return (await Promise.all(lists)).flat();
      }
      if (kind !== 'order') throw new Error(`The mock has no list of the kind ${kind}.`);
      return search(async (cursor) => {
        const filter = { dateTimeFilter: { updatedAt: { startAt: iso(sinceMs) } } };
        const page = await client.orders.search({
          locationIds,
          cursor,
          query: { filter, sort: { sortField: 'UPDATED_AT', sortOrder: 'ASC' } },
        });
        return [page.orders?.map((order) => order.id as string) ?? [], page.cursor];
      });
    },
    fetchObject: async (kind: string, id: string) => (await fetchers[kind]?.(id))?.[kind],
    listEndpoints: async () => idsOf(await subscriptions.list({ includeDisabled: true })),
    createEndpoint: async (notificationUrl: string, eventTypes: string[]) =>
      (await subscriptions.create({ subscription: { name: 'Inbox', notificationUrl, eventTypes } })).subscription,
    enableEndpoint: async (subscriptionId: string) =>
      (await subscriptions.update({ subscriptionId, subscription: { enabled: true } })).subscription,
  };
};
