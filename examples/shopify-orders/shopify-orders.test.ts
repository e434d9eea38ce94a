import { planBackfill } from '../../lib/operations/backfill';
import { openInbox } from '../../lib/operations/inbox';
import { json, MockApi } from '../../test/support/mock-api';
import { startRig } from '../../test/support/rig';
import config from './webhooks.config';

const SHOP = 'example.myshopify.com';
const TOKEN = 'shpat_mock';
const shop = { myshopifyDomain: SHOP };

/** The exchange of client credentials, and the preset's queries about orders, two to a page. */
class AdminApi extends MockApi {
  readonly orders = new Map();

  protected answer({ url, headers, body }) {
    const { client_id, client_secret, query, variables } = JSON.parse(body);
    if (url.pathname === '/admin/oauth/access_token') {
      const isKnown = client_id === 'app-id' && client_secret === 'app-secret';
      return isKnown ? json({ access_token: TOKEN, expires_in: 86_399 }) : json({ error: 'invalid_client' }, 400);
    }
    if (headers.get('x-shopify-access-token') !== TOKEN) return json({}, 401);
    if (query.includes('webhookSubscriptions(')) return json({ data: { webhookSubscriptions: pageOf([]) } });
    if (query.includes(' order(')) return json({ data: { shop, order: this.orders.get(variables.id) ?? null } });
    if (!query.includes(' orders('))
      return json({ errors: [{ message: 'Access denied', extensions: { code: 'ACCESS_DENIED' } }] });

    const since = /^updated_at:>='(.+)'$/.exec(variables.query)?.[1] ?? '';
    const changed = [...this.orders.values()].filter(({ updatedAt }) => updatedAt >= since);
    return json({ data: { shop, orders: pageOf(changed, Number(variables.after ?? 0)) } });
  }
}

function pageOf(all, start = 0) {
  const end = start + 2;
  return { nodes: all.slice(start, end), pageInfo: { hasNextPage: end < all.length, endCursor: String(end) } };
}

const secondsAgo = (seconds) => new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, '');
const lately = secondsAgo(600);
let api: AdminApi;
let server: Awaited<ReturnType<MockApi['listen']>>;
let rig: Awaited<ReturnType<typeof startRig>>;
let printed = [];

beforeEach(async () => {
  api = new AdminApi();
  server = await api.listen();
  const source = config.sources.shop;
  const sources = { shop: { ...source, reconcile: { ...source.reconcile, baseUrl: server.url } } };
  rig = await startRig({ ...config, sources }, { baseDir: __dirname });
  await rig.setApiKey('shop', 'app-id:app-secret');
  printed = [];
  jest.spyOn(console, 'log').mockImplementation((line) => printed.push(JSON.parse(line)));
});
afterEach(() => server.close());

function setOrder(legacyResourceId, displayFinancialStatus, updatedAt = lately) {
  const id = `gid://shopify/Order/${legacyResourceId}`;
  api.orders.set(id, { id, legacyResourceId, displayFinancialStatus, updatedAt });
}

async function webhook(id, status) {
  const body = `{"id":${id},"financial_status":"${status}","updated_at":"${lately}"}`;
  await rig.send('shop', { body, headers: { 'x-shopify-topic': 'orders/updated', 'x-shopify-shop-domain': SHOP } });
  await rig.process();
}

const summary = () => printed.map(({ order, status, madeUp = 'sent' }) => `${order} ${status} ${madeUp}`).sort();

test('orders whose webhooks never came are found once, through pages and throttling', async () => {
  for (const id of ['1', '2', '3', '9007199254740993']) setOrder(id, 'PAID');
  await webhook('2', 'paid');
  const asksForSecondPage = ({ body }) => body.includes('"after":"2"');
  api.intercept = (call) =>
    asksForSecondPage(call) && api.calls.filter(asksForSecondPage).length === 1
      ? json({ errors: [{ message: 'Throttled', extensions: { code: 'THROTTLED' } }] })
      : undefined;

  const task = { task: 'poll', source: 'shop', sinceMs: Date.now() - 3_600_000 };
  expect((await rig.reconcile(task)).polls).toEqual([{ source: 'shop', status: 'complete', listed: 4, recovered: 3 }]);
  expect(api.calls.filter(asksForSecondPage)).toHaveLength(2);
  expect((await rig.reconcile(task)).polls).toMatchObject([{ status: 'complete', recovered: 0 }]);
  await rig.process();

  expect(summary()).toEqual(['1 paid partial', '2 paid sent', '3 paid partial', '9007199254740993 paid partial']);
  expect(api.calls.filter(({ url }) => url.pathname === '/admin/oauth/access_token')).toHaveLength(1);
});

test('two changes in one second end as the shop has it', async () => {
  setOrder('5', 'PARTIALLY_PAID');
  await webhook('5', 'pending');
  await webhook('5', 'authorized');

  expect(printed.map(({ status }) => status)).toEqual(['pending', 'partially_paid']);
});

test('a backfill brings in the orders that no poll reaches', async () => {
  for (const id of ['6', '7', '8']) setOrder(id, 'REFUNDED', secondsAgo(50 * 86_400));
  const plan = await planBackfill(openInbox(rig.connection), { source: 'shop', kinds: ['order'] });

  // A backfill stores more objects only as the earlier ones are handled.
  let isRunning = true;
  const result = plan.apply().finally(() => {
    isRunning = false;
  });
  while (isRunning) await rig.process();

  expect(await result).toMatchObject({ status: 'complete', listed: 3 });
  expect(summary()).toEqual(['6 refunded partial', '7 refunded partial', '8 refunded partial']);
});
