import type { ApiDefinition, ApiEndpoints, ApiObject, Paging } from '../../definition/api-definition';
import { BY_LAST_ID, OWN_API_VERSION } from './request';

const BY_URL: Paging = { by: 'url', next: '{reply.next_page_url}' };
const PAGE = { limit: 100, starting_after: '{page}' };
const THIN = { 'reconcile.thin': 'true' };
const V2 = { 'stripe-version': OWN_API_VERSION };
// Under another version than the endpoint's, an object could have another shape than in its webhooks.
const AS_OWNER = { 'stripe-account': '{within.id}', 'stripe-version': '{reconcile.apiVersion|endpoint.apiVersion}' };

function kind(name: string, prefix = name, query = {}): ApiObject {
  const path = `/v1/${name.replace('.', '/')}s`;
  const body = { object: 'event', type: '{type}', created: '{now.s}', livemode: '{item.livemode}' };
  return {
    on: [`${prefix}.*`],
    type: `${prefix}.updated`,
    list: {
      path,
      query: { 'created[gte]': '{since.s}', ...PAGE, ...query },
      headers: AS_OWNER,
      items: 'reply.data',
      paging: BY_LAST_ID,
    },
    webhook: { body: { ...body, account: '{within.id}', data: { object: '{item}' } } },
  };
}

const account = kind('account');

const thinEndpoints: ApiEndpoints = {
  when: THIN,
  list: {
    path: '/v2/core/event_destinations',
    query: { 'include[0]': 'webhook_endpoint.url' },
    headers: V2,
    items: 'reply.data',
    paging: BY_URL,
  },
  url: '{item.webhook_endpoint.url}',
  disabled: { 'item.status': 'disabled' },
  types: 'item.enabled_events',
  fields: { from: '{item.events_from[0]}', alsoFrom: '{item.events_from[1]}' },
  only: ['v1.*', 'v2.*'],
  secret: { value: '{item.webhook_endpoint.signing_secret}' },
  create: {
    path: '/v2/core/event_destinations',
    headers: { ...V2, 'idempotency-key': '{attempt}' },
    json: {
      name: '{name}',
      description: '{attempt}',
      type: 'webhook_endpoint',
      event_payload: 'thin',
      enabled_events: '{types}',
      events_from: ['{endpoint.from|reconcile.from}', '{endpoint.alsoFrom}'],
      webhook_endpoint: { url: '{url}' },
      include: ['webhook_endpoint.signing_secret', 'webhook_endpoint.url'],
    },
  },
  update: {
    path: '/v2/core/event_destinations/{id}',
    headers: V2,
    json: { enabled_events: '{types}', webhook_endpoint: { url: '{url}' } },
  },
  enable: { method: 'POST', path: '/v2/core/event_destinations/{id}/enable', headers: V2 },
  remove: { method: 'DELETE', path: '/v2/core/event_destinations/{id}', headers: V2 },
};

export const stripeApi: ApiDefinition = {
  baseUrl: 'https://api.stripe.com',
  headers: { authorization: 'Bearer {key}' },
  rate: '20/s',
  events: [
    {
      when: THIN,
      reach: '30d',
      path: '/v2/core/events',
      headers: { ...V2, 'stripe-context': '{within.id}' },
      // Stripe names no largest page for thin events, so theirs keep its default size.
      query: { 'created[gte]': '{since.iso}', 'created[lte]': '{until.iso}' },
      items: 'reply.data',
      paging: BY_URL,
      newestFirst: true,
      webhook: { body: { '...': '{item}', context: '{within.id}' } },
    },
    {
      reach: '30d',
      path: '/v1/events',
      headers: { 'stripe-account': '{within.id}' },
      types: { max: 20 },
      query: { 'created[gte]': '{since.s}', 'created[lte]': '{until.s}', 'types[]': '{types}', ...PAGE },
      items: 'reply.data',
      paging: BY_LAST_ID,
      newestFirst: true,
      webhook: { body: { '...': '{item}', account: '{within.id}' } },
    },
  ],
  objects: {
    customer: { ...kind('customer'), on: ['customer.created', 'customer.updated', 'customer.deleted'] },
    product: kind('product'),
    price: { ...kind('price'), hidden: { active: false } },
    subscription: kind('subscription', 'customer.subscription', { status: 'all' }),
    ...Object.fromEntries(['invoice', 'payment_intent', 'refund', 'payout'].map((name) => [name, kind(name)])),
    charge: {
      ...kind('charge'),
      on: ['captured', 'expired', 'failed', 'pending', 'refunded', 'succeeded', 'updated'].map(
        (verb) => `charge.${verb}`,
      ),
    },
    dispute: kind('dispute', 'charge.dispute'),
    'checkout.session': { ...kind('checkout.session'), type: 'checkout.session.completed' },
    // A connected account is its own tenant.
    account: {
      ...account,
      on: ['account.updated'],
      list: [{ when: { 'within.id': true }, path: '/v1/accounts/{within.id}' }, ...[account.list ?? []].flat()],
    },
  },
  endpoints: [
    thinEndpoints,
    {
      list: { path: '/v1/webhook_endpoints', query: PAGE, items: 'reply.data', paging: BY_LAST_ID },
      disabled: { 'item.status': 'disabled' },
      types: 'item.enabled_events',
      fields: { apiVersion: '{item.api_version}', connect: { 'item.application': true } },
      except: ['v1.*', 'v2.*'],
      offered: ['*'],
      secret: { value: '{item.secret}' },
      create: {
        path: '/v1/webhook_endpoints',
        headers: { 'idempotency-key': '{attempt}' },
        form: {
          url: '{url}',
          'enabled_events[]': '{types}',
          // One that takes the place of a deleted one is as that was.
          connect: '{reconcile.connect|endpoint.connect}',
          api_version: '{endpoint.apiVersion}',
          description: '{name} {attempt}',
        },
      },
      update: {
        path: '/v1/webhook_endpoints/{id}',
        form: { url: '{url}', 'enabled_events[]': '{types}', disabled: false },
      },
      remove: { method: 'DELETE', path: '/v1/webhook_endpoints/{id}' },
    },
  ],
};
