import EasyPostClient from '@easypost/api';
import type { EasypostApi } from '../../apis/mocks/easypost';

const iso = (time: number) => new Date(time).toISOString();

export default (baseUrl: string, api: EasypostApi) => {
  const client = new EasyPostClient(api.apiKey, { baseUrl: `${baseUrl}/v2/` });
  const services: Record<string, any> = { event: client.Event, tracker: client.Tracker, shipment: client.Shipment };

  async function list(kind: string, parameters: object): Promise<string[]> {
    const pages = [await services[kind].all(parameters)];
    while (pages.at(-1).has_more) pages.push(await services[kind].getNextPage(pages.at(-1)));
    return pages.flatMap((page) => page[`${kind}s`].map((item: { id: string }) => item.id));
  }

  return {
    /** There is no filter on type. */
    listEvents: (sinceMs: number, untilMs: number) =>
      list('event', { start_datetime: iso(sinceMs), end_datetime: iso(untilMs) }),
    listPayloads: (eventId: string) => services.event.retrieveAllPayloads(eventId),
    listObjects: (kind: string, sinceMs?: number) =>
      list(kind, sinceMs === undefined ? {} : { start_datetime: iso(sinceMs) }),
    fetchObject: (kind: string, id: string) => services[kind].retrieve(id),
    listEndpoints: async () => (await client.Webhook.all()).webhooks.map((webhook) => webhook.id),
    createEndpoint: (url: string, _types: string[], secret: string) =>
      client.Webhook.create({ url, webhook_secret: secret }),
    enableEndpoint: (id: string) => client.Webhook.update(id, {}),
  };
};
