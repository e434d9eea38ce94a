import Stripe from 'stripe';
import type { StripeApi } from '../../support/stripe-api';

export function stripeClient(baseUrl: string, apiKey: string): Stripe {
  const { hostname, port } = new URL(baseUrl);
  return new Stripe(apiKey, { host: hostname, port, protocol: 'http', telemetry: false, maxNetworkRetries: 0 });
}

const seconds = (ms: number): number => Math.floor(ms / 1000);

async function idsOf(list: AsyncIterable<{ id: string }>): Promise<string[]> {
  const ids: string[] = [];
  for await (const { id } of list) ids.push(id);
  return ids;
}

export default (baseUrl: string, api: StripeApi) => {
  const stripe = stripeClient(baseUrl, api.apiKey);
  const resources: Record<string, any> = {
    customer: stripe.customers,
    invoice: stripe.invoices,
    subscription: stripe.subscriptions,
    payment_intent: stripe.paymentIntents,
    charge: stripe.charges,
    refund: stripe.refunds,
    dispute: stripe.disputes,
    payout: stripe.payouts,
    product: stripe.products,
    price: stripe.prices,
    'checkout.session': stripe.checkout.sessions,
    account: stripe.accounts,
  };
  return {
    listEvents: (sinceMs: number, untilMs: number, types?: string[]) =>
      idsOf(stripe.events.list({ created: { gte: seconds(sinceMs), lte: seconds(untilMs) }, types, limit: 100 })),
    listObjects: (kind: string, sinceMs?: number) =>
      idsOf(
        resources[kind].list({
          limit: 100,
          ...(sinceMs !== undefined && { created: { gte: seconds(sinceMs) } }),
          ...(kind === 'subscription' && { status: 'all' }),
        }),
      ),
    fetchObject: (kind: string, id: string) => resources[kind].retrieve(id),
    listEndpoints: () => idsOf(stripe.webhookEndpoints.list({ limit: 100 })),
    createEndpoint: (url: string, types: string[]) =>
      stripe.webhookEndpoints.create({
        url,
        enabled_events: types as Stripe.WebhookEndpointCreateParams.EnabledEvent[],
      }),
    enableEndpoint: (id: string) => stripe.webhookEndpoints.update(id, { disabled: false }),
  };
};
