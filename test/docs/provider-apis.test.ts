// The docs' invented provider: its description and its modules, run against a mock.
import { transformSync } from 'esbuild';
import { z } from 'zod';
import { resolveConfig } from '../../lib/config/resolve';
import { planBackfill } from '../../lib/operations/backfill';
import { planConnect } from '../../lib/operations/connect/plan';
import { openInbox } from '../../lib/operations/inbox';
import { apiSchema } from '../../lib/providers/definition/api-schema';
import { PRESETS } from '../../lib/providers/presets';
import { json, MockApi } from '../support/mock-api';
import { startRig } from '../support/rig';
import { blocksOf, pageText, ROOT } from './pages';

const PAGE = 'docs/describing-an-api.md';
const example = JSON.parse(blocksOf('json').find(({ place }) => place.startsWith(PAGE)).code);

/** One item to a page. */
class BillingApi extends MockApi {
  readonly events = [];
  readonly invoices = new Map();
  readonly endpoints = [];

  change(id, version, type = 'invoice.paid') {
    const event = { id: `evt-${this.events.length}`, type, data: { id, version } };
    this.invoices.set(id, event.data);
    this.events.push(event);
    return event;
  }

  protected answer({ method, url: { pathname, searchParams }, headers, body }) {
    if (headers.get('authorization') !== 'Bearer key') return json({}, 401);
    const [, collection, id] = pathname.split('/');
    if (collection === 'events') {
      const at = Number(searchParams.get('after'));
      return json({ events: this.events.slice(at, at + 1), next: at + 1 < this.events.length ? `${at + 1}` : null });
    }
    if (collection === 'invoices') {
      const page = Number(searchParams.get('page'));
      return json(id ? this.invoices.get(id) : [...this.invoices.values()].slice(page - 1, page));
    }
    if (method === 'GET') return json(this.endpoints);
    if (method === 'POST') this.endpoints.push({ id: 'ep-1', secret: 'theirs', enabled: true });
    return json(Object.assign(this.endpoints[0], JSON.parse(body)));
  }
}

let api: BillingApi;
let server: Awaited<ReturnType<MockApi['listen']>>;
let handled: string[];

beforeEach(async () => {
  api = new BillingApi();
  server = await api.listen();
  handled = [];
});
afterEach(() => server.close());

async function start(changes = {}, modules = {}) {
  const billing = { ...example.sources.billing, ...changes };
  const sources = { billing: { ...billing, reconcile: { ...billing.reconcile, baseUrl: server.url } } };
  const credit = async ({ object }) => void handled.push(`${object.id} ${object.state.version}`);
  const rig = await startRig({ ...example, sources }, { modules: { './credit.ts': credit, ...modules } });
  await rig.setApiKey('billing', 'key');
  return rig;
}

function moduleOf(type) {
  const { code } = blocksOf('ts').find(({ code }) => code.includes(`import type { ${type} }`));
  const module = { exports: {} };
  new Function('module', transformSync(code, { loader: 'ts', format: 'cjs' }).code)(module);
  return module.exports.default;
}

const withModules = () =>
  start(
    { api: false, reconcile: { module: './poll.ts' }, refetch: { when: 'on-doubt', module: './refetch.ts' } },
    { './poll.ts': moduleOf('PollModule'), './refetch.ts': moduleOf('RefetchModule') },
  );

describe.each([
  ['the description', () => start()],
  ['the modules', withModules],
])('with %s', (_, begin) => {
  test('a poll brings the events that no webhook did', async () => {
    const rig = await begin();
    await rig.send('billing', { body: api.change('a', 1) });
    for (const id of ['b', 'c']) api.change(id, 1);

    const { polls } = await rig.reconcile({ task: 'poll', source: 'billing', sinceMs: Date.now() - 60_000 });
    await rig.process();

    expect(polls).toMatchObject([{ status: 'complete', listed: 3, recovered: 2 }]);
    expect(handled.sort()).toEqual(['a 1', 'b 1', 'c 1']);
  });

  test('a gap is settled from the API', async () => {
    const rig = await begin();
    const [first, , third] = [1, 2, 3, 4].map((version) => api.change('a', version));
    for (const body of [first, third]) {
      await rig.send('billing', { body });
      await rig.process();
    }

    expect(handled).toEqual(['a 1', 'a 4']);
  });
});

test('a backfill stores the invoices, and does not run the handler of their webhooks', async () => {
  const rig = await start();
  for (const id of ['a', 'b']) api.change(id, 7);
  const plan = await planBackfill(openInbox(rig.connection), { source: 'billing' });

  let isRunning = true;
  const result = plan.apply().finally(() => {
    isRunning = false;
  });
  while (isRunning) await rig.process();
  await rig.process();

  expect(await result).toMatchObject({ status: 'complete', listed: 2 });
  expect(await rig.store.objects.getMany('billing', ['invoice:a', 'invoice:b'])).toHaveLength(2);
  expect(handled).toEqual([]);
});

test('connect creates the endpoint, stores its secret, and enables it again', async () => {
  const rig = await start();
  const plan = () => planConnect(openInbox(rig.connection), { source: 'billing' });

  await (await plan()).apply();
  expect((await plan()).steps).toEqual([]);
  api.endpoints[0].enabled = false;
  await (await plan()).apply();

  expect(api.endpoints).toMatchObject([
    { url: `${rig.url}/webhooks/billing`, events: ['invoice.paid', 'invoice.updated'], enabled: true },
  ]);
  expect((await rig.send('billing', { body: api.change('a', 1), secret: 'theirs' })).status).toBe(200);
});

test('every key of a description is explained', () => {
  const keys = new Set<string>();
  JSON.stringify(z.toJSONSchema(apiSchema, { unrepresentable: 'any', io: 'input' }), (name, value) => {
    if (name === 'properties') for (const key of Object.keys(value)) keys.add(key);
    return value;
  });

  expect([...keys]).toContain('firstOnly');
  expect([...keys].filter((key) => !pageText(PAGE).includes(`\`${key}\``))).toEqual([]);
});

test('each preset with an API has its key named', () => {
  const names = Object.keys(PRESETS).filter((name) => PRESETS[name].api);
  const firstCells = pageText('docs/provider-apis.md')
    .match(/^\|[^|]*/gm)
    .join();

  expect(names.filter((name) => !firstCells.includes(`\`${name}\``))).toEqual([]);
});

test.each([
  [{ refetch: 'on-doubt', api: { baseUrl: 'https://example.myshopify.com' } }],
  [{ refetch: { when: 'on-doubt', module: './r.ts' }, reconcile: { baseUrl: 'https://example.com' }, api: false }],
])('a source can refetch without polling: %j', (settings) => {
  const config = { sources: { shop: { provider: 'shopify', ...settings } } };
  const { refetch, reconcile } = resolveConfig(config, ROOT, { exists: () => true }).sources.shop;

  expect([refetch.when, reconcile?.everyMs]).toEqual(['on-doubt', undefined]);
});
