// Stands in for Stripe's API in the tour, with only the two lists that a poll reads.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface StripeApi {
  readonly url: string;
  /** What Stripe knows to have happened, whether or not a webhook told of it. */
  readonly events: object[];
  close(): void;
}

export async function startStripeApi(endpointUrl: () => string): Promise<StripeApi> {
  const events: object[] = [];
  const server = createServer(({ url = '' }, response) => {
    const endpoint = { id: 'we_1', url: endpointUrl(), status: 'enabled', enabled_events: ['*'] };
    const data = url.startsWith('/v1/events') ? events.toReversed() : [endpoint];
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data, has_more: false }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, events, close: () => server.close() };
}
