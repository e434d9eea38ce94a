// The vendors' clients read the mocks of Shopify, WooCommerce, Linear and GitLab.
import { DeliveryMethod } from '@shopify/shopify-api';
import { verify } from '../../lib/providers';
import { sign } from '../../lib/providers/tools/sign';
import { GitLabApi } from '../apis/mocks/gitlab';
import { LinearApi } from '../apis/mocks/linear';
import type { ChangeOptions, ProviderMock } from '../apis/mocks/provider-mock';
import { ShopifyApi } from '../apis/mocks/shopify';
import { WooCommerceApi } from '../apis/mocks/woocommerce';
import gitlabClient from './clients/gitlab';
import linearClient, { LinearClient } from './clients/linear';
import shopifyClient, { connect } from './clients/shopify';
import woocommerceClient from './clients/woocommerce';

const START = Date.parse('2026-12-01T10:00:00Z');
const DAY = 86_400_000;
const HOOK = 'https://hooks.example.com/webhooks';

let time: number;
let server: { url: string; close(): Promise<void> };
beforeEach(() => {
  time = START;
});
afterEach(() => server.close());

async function start<Api extends ProviderMock, Client>(
  Mock: new (now: () => number) => Api,
  clientOf: (baseUrl: string, api: Api) => Client,
) {
  const api = new Mock(() => time);
  api.maxPageSize = 2;
  server = await api.listen();
  return { api, client: clientOf(server.url, api) };
}

/** Changes five objects, a second apart from `START + 1000` on. */
const five = (api: ProviderMock, options?: ChangeOptions) =>
  Array.from({ length: 5 }, () => {
    time += 1000;
    return api.change(options).id;
  });

const pagesRead = (api: ProviderMock) => api.calls.filter((call) => api.isListing(call)).length;

const PROVIDERS: [string, any, any][] = [
  ['shopify', ShopifyApi, shopifyClient],
  ['woocommerce', WooCommerceApi, woocommerceClient],
  ['linear', LinearApi, linearClient],
  ['gitlab', GitLabApi, gitlabClient],
];

describe.each(PROVIDERS)('%s', (provider, Mock, clientOf) => {
  const { kinds } = new Mock();

  test.each(kinds)('the preset reads the webhook of a changed %s', async (kind: string) => {
    const { api } = await start(Mock, clientOf);
    const { id, type, webhook } = api.change({ kind });
    const now = new Date(time);
    const { headers } = await sign({ provider, secret: 'secret', type, body: webhook.body, now });
    const request = { headers: { ...headers, ...webhook.headers }, body: webhook.body };
    expect(await verify({ provider, secrets: ['secret'], request, now })).toMatchObject({
      events: [{ type, object: { id, kind: expect.stringMatching(new RegExp(kind, 'i')) } }],
    });
  });

  test.each(kinds)('the client lists and fetches the kind %s', async (kind: string) => {
    const { api, client } = await start<any, any>(Mock, clientOf);
    const ids = five(api, { kind });
    api.change({ kind, lagMs: 1000 });
    expect((await client.listObjects(kind)).sort()).toEqual(ids.toSorted());
    expect(pagesRead(api)).toBe(3);
    api.change({ kind, id: ids[1], note: 'second state', lagMs: 1000 });
    expect(JSON.stringify(await client.fetchObject(kind, ids[1]))).toContain('second state');
    expect(api.calls.some((call) => api.isWrite(call))).toBe(false);
  });

  test('the client lists endpoints, if its key may', async () => {
    const { api, client } = await start<any, any>(Mock, clientOf);
    const ids = [1, 2, 3].flatMap((n) => api.addEndpoint(`${HOOK}/${n}`)).map(({ id }) => id);
    expect((await client.listEndpoints()).sort()).toEqual(ids.sort());
    api.mayReadEndpoints = false;
    await expect(client.listEndpoints()).rejects.toThrow(/denied|forbidden|403/i);
  });

  test('a wrong key is refused', async () => {
    const { api } = await start(Mock, clientOf);
    const client = clientOf(server.url, { ...api, apiKey: `${api.apiKey}x` });
    await expect(client.listObjects(kinds[0])).rejects.toThrow(/400 Bad Request|authentic|unauthorized|401/i);
  });
});

describe('shopify', () => {
  const post = (token: string, query: string) =>
    fetch(`${server.url}/admin/api/2026-10/graphql.json`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-shopify-access-token': token },
      body: JSON.stringify({ query }),
    });

  test('orders are filtered by the second, and customers by the day', async () => {
    const { api, client } = await start(ShopifyApi, shopifyClient);
    const [orders, customers] = [five(api), five(api, { kind: 'customer' })];
    expect(await client.listObjects('order', START + 3000)).toEqual(orders.slice(2));
    expect(await client.listObjects('customer', time)).toEqual(customers);
  });

  test('an order is null once it is deleted or 60 days old', async () => {
    const { api, client } = await start(ShopifyApi, shopifyClient);
    const [deleted, old] = five(api);
    api.remove(deleted);
    expect(await client.fetchObject('order', deleted)).toBeNull();
    const events = '{ events(first: 9, query: "action:destroy") { nodes { ... on BasicEvent { subjectId } } } }';
    expect(await (await post(api.permanentToken, events)).text()).toContain(`Order/${deleted}`);
    time += 60 * DAY;
    expect(await client.fetchObject('order', old)).toBeNull();
  });

  test('a token from the exchange lasts a day', async () => {
    const { api } = await start(ShopifyApi, shopifyClient);
    const { session } = await connect(server.url, api);
    const status = async (token: string) => (await post(token, '{ shop { myshopifyDomain } }')).status;
    expect(await status(session.accessToken)).toBe(200);
    time += DAY;
    expect([await status(session.accessToken), await status(api.permanentToken)]).toEqual([401, 200]);
  });

  test.each([
    'orders(first: 1) { nodes { financialStatus } }',
    'orders(first: 251) { nodes { id } }',
    'orders(first: 1, query: "updated_at:>=2026-12-01T10:00:00Z") { nodes { id } }',
  ])('%s is an error in a 200', async (query) => {
    const { api } = await start(ShopifyApi, shopifyClient);
    const response = await post(api.permanentToken, `{ ${query} }`);
    expect([response.status, (await response.json()).errors.length]).toEqual([200, 1]);
  });

  test('a subscription is made once, and vanishes instead of being disabled', async () => {
    const { api, client } = await start(ShopifyApi, shopifyClient);
    const [{ id }] = await client.createEndpoint(HOOK, ['ORDERS_PAID']);
    expect(api.endpoints).toEqual([{ id, url: HOOK, types: ['ORDERS_PAID'], isEnabled: true }]);
    await expect(client.createEndpoint(HOOK, ['ORDERS_PAID'])).rejects.toThrow('already been taken');
    api.endpoints[0].isEnabled = false;
    expect(await client.listEndpoints()).toEqual([]);
  });

  test("the library's own queries register a topic once", async () => {
    const { api } = await start(ShopifyApi, shopifyClient);
    const { shopify, session } = await connect(server.url, api);
    shopify.webhooks.addHandlers({ ORDERS_PAID: { deliveryMethod: DeliveryMethod.Http, callbackUrl: '/webhooks' } });
    await shopify.webhooks.register({ session });
    await shopify.webhooks.register({ session });
    expect(api.endpoints).toMatchObject([{ url: HOOK, types: ['ORDERS_PAID'] }]);
  });
});

describe('woocommerce', () => {
  const get = (api: WooCommerceApi, path: string) =>
    fetch(`${server.url}/wp-json/wc/v3/${path}`, { headers: { authorization: `Basic ${btoa(api.apiKey)}` } });

  test('orders are filtered by their last change, and customers cannot be', async () => {
    const { api, client } = await start(WooCommerceApi, woocommerceClient);
    const ids = five(api);
    api.change({ id: ids[0] });
    expect(await client.listObjects('order', START + 3000)).toEqual([ids[0], ...ids.slice(2)]);
    await expect(client.listObjects('customer', START)).rejects.toThrow('400');
  });

  test.each([
    ['modified_after=2026-12-01T10:00:04&dates_are_gmt=true', '1'],
    ['modified_after=2026-12-01T10:00:04', '5'],
    ['modified_after=2026-12-01T10:00:04Z', '1'],
    ['modified_after=2026-12-01T10:00:04Z&dates_are_gmt=true', '0'],
    ['per_page=101', null],
  ])('%s counts %s orders', async (query, total) => {
    const { api } = await start(WooCommerceApi, woocommerceClient);
    five(api);
    expect((await get(api, `orders?${query}`)).headers.get('x-wp-total')).toBe(total);
  });

  test("an order has its webhook's shape until it is deleted", async () => {
    const { api, client } = await start(WooCommerceApi, woocommerceClient);
    const { id, webhook } = api.change();
    expect(await client.fetchObject('order', id)).toEqual(JSON.parse(webhook.body));
    api.remove(id);
    await expect(client.fetchObject('order', id)).rejects.toThrow('404');
  });

  test('the client creates and enables a webhook', async () => {
    const { api, client } = await start(WooCommerceApi, woocommerceClient);
    const [created] = await client.createEndpoint(HOOK, ['order.created'], 'chosen');
    expect(created).not.toHaveProperty('secret');
    api.endpoints[0].isEnabled = false;
    await client.enableEndpoint(created.id);
    expect(api.endpoints).toEqual([
      { id: '1', url: HOOK, types: ['order.created'], secret: 'chosen', isEnabled: true },
    ]);
    await expect(client.createEndpoint(HOOK, ['order.paid'], 'chosen')).rejects.toThrow('400');
  });
});

describe('linear', () => {
  test('issues come newest first from an inclusive bound, with archived ones', async () => {
    const { api, client } = await start(LinearApi, linearClient);
    const ids = five(api);
    api.archive(ids[3]);
    expect(await client.listObjects('Issue', START + 3000)).toEqual(ids.slice(2).reverse());
  });

  test('a deleted issue is an error', async () => {
    const { api, client } = await start(LinearApi, linearClient);
    const { id } = api.change();
    api.remove(id);
    await expect(client.fetchObject('Issue', id)).rejects.toMatchObject({ type: 'InvalidInput', status: 200 });
  });

  test('the client creates and enables a webhook, and sees its failures', async () => {
    const { api, client } = await start(LinearApi, linearClient);
    const { id, secret } = await client.createEndpoint(HOOK, ['Issue'], 'chosen');
    expect(secret).toBe('chosen');
    api.change();
    api.endpoints[0].isEnabled = false;
    api.change();
    expect((await client.enableEndpoint(id)).failures).toMatchObject([{ httpStatus: 500 }]);
    expect(api.endpoints).toEqual([{ id, url: HOOK, types: ['Issue'], secret, isEnabled: true }]);
    await expect(client.createEndpoint(HOOK, ['Issue.update'], 'chosen')).rejects.toThrow('resource type');
  });

  test('the client knows a rate limit from a wrong field, though both are a 400', async () => {
    const { api } = await start(LinearApi, linearClient);
    api.apiKey = 'lin_oauth_mock';
    const { client } = new LinearClient({ accessToken: api.apiKey, apiUrl: `${server.url}/graphql` });
    const ask = () => client.rawRequest('{ issues { nodes { teamId } } }');
    await expect(ask()).rejects.toMatchObject({ type: 'GraphqlError', status: 400 });
    api.intercept = () => api.throttled(5000);
    await expect(ask()).rejects.toMatchObject({ type: 'Ratelimited', status: 400, requestsResetAt: START + 5000 });
  });
});

describe('gitlab', () => {
  const call = (api: GitLabApi, path: string, method = 'GET') =>
    fetch(`${server.url}/api/v4/${api.source.reconcile.endpoint}/${path}`, {
      method,
      headers: { 'private-token': api.apiKey },
    });
  const log = async (api: GitLabApi) => (await call(api, 'events')).json();

  test('issues are filtered from an inclusive bound', async () => {
    const { api, client } = await start(GitLabApi, gitlabClient);
    const ids = five(api);
    expect(await client.listObjects('issue', START + 3000)).toEqual(ids.slice(2));
  });

  test('the client creates hook 3, which gets pushes too', async () => {
    const { api, client } = await start(GitLabApi, gitlabClient);
    expect(await client.createEndpoint(HOOK, ['issues_events'], 'chosen')).not.toHaveProperty('token');
    const types = ['push_events', 'issues_events'];
    expect(api.endpoints).toEqual([{ id: '3', url: HOOK, types, secret: 'chosen', isEnabled: true }]);
  });

  test("the log has a week of the enabled hook's attempts, newest first and redacted", async () => {
    const { api } = await start(GitLabApi, gitlabClient);
    const [hook] = api.addEndpoint(HOOK, ['issues_events']);
    const sent = [api.change(), api.change()];
    api.change({ kind: 'merge_request' });
    api.change({ isSilent: true });
    hook.isEnabled = false;
    api.change();
    expect(await log(api)).toMatchObject(
      sent.reverse().map(({ id, webhook }) => ({
        request_headers: { 'Idempotency-Key': webhook.headers['idempotency-key'] },
        request_data: { user: { email: '[REDACTED]' }, object_attributes: { id: Number(id) } },
      })),
    );
    api.maxLoggedBytes = 100;
    expect((await log(api))[0].request_data).toEqual({ oversize: true });
    expect((await call(api, 'events?per_page=21')).status).toBe(400);
    time += 7 * DAY;
    expect(await log(api)).toEqual([]);
  });

  test('five events a minute can be sent again', async () => {
    const { api } = await start(GitLabApi, gitlabClient);
    api.addEndpoint(HOOK);
    api.change();
    const statuses = [];
    while (statuses.length < 6) statuses.push((await call(api, 'events/1/resend', 'POST')).status);
    expect(statuses).toEqual([201, 201, 201, 201, 201, 429]);
  });
});
