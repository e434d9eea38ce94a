import Stripe from 'stripe';
import { createHandler } from '../../lambdas/reconciler';
import { json } from '../support/mock-api';
import { StripeApi, stripeError } from '../support/stripe-api';
import { DAY, MINUTE, serve, startRecording, startWithList } from './harness';

const charge = (n) => ({ id: `ch_${n}`, object: 'charge', status: 'succeeded' });
const idsOf = (events) => events.map(({ id }) => id).sort();
const isLaterPage = ({ url }) => url.searchParams.has('starting_after');

/** An inbox that has had its first poll. */
async function start(source = {}, options = {}) {
  const api = new StripeApi();
  const rig = await startWithList(api, 'stripe', source, options);
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', listed: 0 });
  api.calls.length = 0;
  const emit = (count, more = {}) =>
    Array.from({ length: count }, (_, n) => api.emit('charge.succeeded', charge(n), more));
  return { api, rig, emit, status: () => rig.store.cursors.status('stripe') };
}

test('of 500 events with 200 never delivered, each is handled once', async () => {
  const { api, rig } = await start();
  const events = Array.from({ length: 500 }, (_, n) => {
    rig.advance(250);
    return api.emit('charge.succeeded', charge(n), { lagMs: n === 495 ? 5 * MINUTE : 0 });
  });
  const missed = events.filter((_, n) => n % 5 < 2);
  const post = async (some) => {
    for (const body of some) {
      const reply = await rig.ingest(rig.gatewayEvent(await rig.sign('stripe', { body })), rig.invocation());
      expect(reply.statusCode).toBe(200);
    }
  };
  await post(events.filter((event) => !missed.includes(event)));

  // The second page is throttled once. Then the Lambda dies amid the third: none of its calls ever returns.
  api.intercept = () => (api.calls.length === 2 ? stripeError(429, 'Too many requests') : undefined);
  let puts = 0;
  const sent = [];
  await new Promise<void>((killed) => {
    rig.intercept((call, next) => {
      if (call.name === 'PutItem' && call.input.Item.pk.S.startsWith('e-')) puts++;
      if (puts <= 100) return sent[sent.push(next()) - 1];
      killed();
      return new Promise(() => undefined);
    });
    rig.poll('stripe');
  });
  await Promise.all(sent);
  expect(await rig.store.cursors.status('stripe')).toMatchObject({ isUnderWay: true });
  const firstCalls = api.calls.splice(0);
  expect(firstCalls).toHaveLength(4);

  rig.advance(5_000);
  api.intercept = undefined;
  const revived = createHandler({ ...rig.setup, runtime: { ...rig.setup.runtime, aws: rig.aws } });
  const poll = async () => (await revived({ task: 'poll', source: 'stripe' }, rig.invocation())).polls[0];
  expect(await poll()).toMatchObject({ status: 'complete', recovered: 99 });
  expect(api.calls[0].url.search).toBe(firstCalls[3].url.search);
  rig.intercept();

  rig.advance(5 * MINUTE);
  expect(await poll()).toMatchObject({ status: 'complete', recovered: 1 });
  await post(missed);
  await rig.drain({ concurrency: 4 });

  expect(rig.ids()).toEqual(idsOf(events));
  expect(idsOf(rig.handled.filter(({ origin }) => origin === 'reconcile'))).toEqual(idsOf(missed));
  expect(rig.metric('Duplicates')).toBe(200);
});

test("Stripe's own SDK reads from the mock what a poll reads", async () => {
  const { api, rig, emit } = await start({ events: ['charge.succeeded', 'invoice.paid'] });
  api.maxPageSize = 3;
  emit(8);
  api.emit('customer.updated', { id: 'cus_1', object: 'customer' });
  rig.advance(MINUTE);
  await rig.poll('stripe');
  await rig.process();
  const ours = api.calls.splice(0).map(({ url }) => url.searchParams);

  const { hostname: host, port } = new URL(rig.config.sources.stripe.reconcile.baseUrl);
  const sdk = new Stripe(api.apiKey, { host, port, protocol: 'http', telemetry: false });
  const created = { gte: Number(ours[0].get('created[gte]')), lte: Number(ours[0].get('created[lte]')) };
  const theirs = await sdk.events
    .list({ limit: 100, created, types: ['charge.succeeded', 'invoice.paid'] })
    .autoPagingToArray({ limit: 100 });

  const byId = (a, b) => a.id.localeCompare(b.id);
  expect(theirs).toHaveLength(8);
  expect(rig.handled.map(({ payload }) => payload).sort(byId)).toEqual(JSON.parse(JSON.stringify(theirs.sort(byId))));
  expect(ours.map((search) => search.get('starting_after'))).toEqual(
    api.calls.map(({ url }) => url.searchParams.get('starting_after')),
  );

  const thin = [1, 2, 3, 4].map((n) => api.emitThin('v1.charge.succeeded', charge(n), `/v1/charges/ch_${n}`));
  expect(idsOf(await sdk.v2.core.events.list().autoPagingToArray({ limit: 100 }))).toEqual(idsOf(thin));
});

test('a first poll starts from now, and history comes only when asked for', async () => {
  const api = new StripeApi();
  const rig = await startWithList(api, 'stripe', {});
  const old = api.emit('charge.succeeded', charge(1), { atMs: rig.now() - MINUTE });
  api.emit('charge.succeeded', charge(2), { atMs: rig.now() - DAY });
  await rig.polls();
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', recovered: 0 });
  const before = await rig.store.cursors.status('stripe');

  const sinceMs = rig.now() - 60 * MINUTE;
  expect(await rig.poll('stripe', { sinceMs, dryRun: true })).toMatchObject({ status: 'complete', recovered: 1 });
  expect(await rig.store.events.get('stripe', old.id)).toBeUndefined();
  expect(await rig.poll('stripe', { sinceMs })).toMatchObject({ status: 'complete', recovered: 1 });
  await rig.process();
  expect(rig.ids()).toEqual([old.id]);
  expect(await rig.store.cursors.status('stripe')).toEqual(before);
  expect(rig.metric('Recovered')).toBe(1);
});

test('an event listed 5 s late is found, and webhooks never move the cursor', async () => {
  const { api, rig, status } = await start();
  rig.advance(60 * MINUTE);
  const late = api.emit('charge.succeeded', charge(1), { lagMs: 5_000 });
  rig.advance(2_000);
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', recovered: 0 });
  const { throughMs } = await status();

  rig.advance(60 * MINUTE);
  await rig.deliver('stripe', { body: api.emit('charge.succeeded', charge(2)) });
  expect(await status()).toMatchObject({ throughMs });
  expect(await rig.poll('stripe')).toMatchObject({ recovered: 1 });
  expect(await rig.store.events.get('stripe', late.id)).toMatchObject({ origin: 'reconcile' });
});

test('a poll that stays throttled on page 2 says so, keeps its cursor, and later goes on from there', async () => {
  const { api, rig, emit, status } = await start();
  api.maxPageSize = 2;
  emit(5);
  rig.advance(20 * MINUTE);
  const { throughMs } = await status();
  api.intercept = (call) => (isLaterPage(call) ? stripeError(429, 'Too many requests') : undefined);

  expect(await rig.polls()).toMatchObject([{ status: 'failed', recovered: 2, error: expect.stringContaining('429') }]);
  expect(api.calls).toHaveLength(7);
  expect(await status()).toMatchObject({ throughMs, error: { message: expect.stringContaining('429') } });
  expect(rig.metric('PollFailed')).toBe(1);

  api.intercept = undefined;
  rig.advance(5 * MINUTE);
  expect(await rig.polls()).toMatchObject([{ status: 'complete', recovered: 3 }]);
  expect(isLaterPage(api.calls[7])).toBe(true);
  expect((await status()).error).toBeUndefined();
});

test('a wait longer than the invocation is kept by the next, which makes no call', async () => {
  const { api, rig, emit } = await start();
  api.maxPageSize = 2;
  emit(3);
  api.intercept = () => (api.calls.length === 2 ? json({}, 429, { 'retry-after': '900' }) : undefined);
  expect(await rig.poll('stripe')).toMatchObject({ status: 'unfinished', recovered: 2 });
  expect(await rig.poll('stripe')).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('no calls until'),
  });
  expect(api.calls).toHaveLength(2);
  rig.advance(14 * MINUTE);
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', recovered: 1 });
});

test.each([
  ['a poll', {}],
  ['a poll of history', { since: true }],
  ['a dry run', { since: true, dryRun: true }],
])('%s that runs out of time goes on where it stopped, and ends', async (_, { since, dryRun }: any) => {
  const { api, rig, emit } = await start();
  const sinceMs = since && rig.now() - MINUTE;
  api.maxPageSize = 2;
  emit(11);
  api.intercept = () => void rig.advance(20_000);

  const reports = [];
  do reports.push(await rig.poll('stripe', { sinceMs, dryRun }, 60_000));
  while (reports.at(-1).status === 'unfinished' && reports.length < 20);
  expect(reports.length).toBeGreaterThan(1);
  expect(reports.at(-1).status).toBe('complete');
  expect(reports.reduce((sum, { recovered }) => sum + recovered, 0)).toBe(11);
});

test('of two polls at once one gives way, even when the claim has lapsed', async () => {
  const { api, rig, emit } = await start();
  api.maxPageSize = 2;
  const events = emit(6);
  const others = [];
  api.intercept = async () => {
    if (api.calls.length !== 2) return undefined;
    others.push(await rig.poll('stripe'));
    rig.advance(MINUTE);
    others.push(await rig.poll('stripe'));
  };
  expect(await rig.poll('stripe')).toMatchObject({ status: 'busy', recovered: 2 });
  expect(others).toMatchObject([{ status: 'busy' }, { status: 'complete', recovered: 4 }]);
  await rig.process();
  expect(rig.ids()).toEqual(idsOf(events));
});

test('a page that could not be stored is listed again', async () => {
  const { rig, emit } = await start();
  const events = emit(3);
  rig.advance(60 * MINUTE);
  rig.intercept((call, next) => (call.input.Item?.pk.S.startsWith('e-') ? Promise.reject(new Error('down')) : next()));
  expect(await rig.poll('stripe')).toMatchObject({ status: 'failed', recovered: 0 });
  rig.intercept();
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', recovered: events.length });
});

test('a cursor 31 days old names the day that is lost, once, and recovers the rest', async () => {
  const { rig, emit, status } = await start();
  const { throughMs } = await status();
  emit(1);
  rig.advance(2 * DAY);
  emit(2);
  rig.advance(29 * DAY);

  const [report] = await rig.polls();
  expect(report).toMatchObject({ status: 'complete', recovered: 2, lost: { from: new Date(throughMs).toISOString() } });
  expect((Date.parse(report.lost.until) - throughMs) / DAY).toBeCloseTo(1);
  expect((await rig.poll('stripe')).lost).toBeUndefined();
  expect(await status()).toMatchObject({ lost: { fromMs: throughMs } });
  expect(rig.metric('HistoryLost')).toBe(1);
});

test('no poll reaches past retention, where an event would be handled again', async () => {
  const { rig, emit } = await start({}, { config: { retention: '4d' } });
  emit(1, { atMs: rig.now() - 5 * DAY });
  emit(2, { atMs: rig.now() - 3 * DAY });
  const report = await rig.poll('stripe', { sinceMs: rig.now() - 10 * DAY });
  expect(report).toMatchObject({ status: 'complete', recovered: 2 });
  expect((rig.now() - Date.parse(report.lost.until)) / DAY).toBeCloseTo(4);
});

test('a poll of history that takes several calls names its whole loss in the last', async () => {
  const { api, rig, emit } = await start();
  api.maxPageSize = 1;
  emit(3);
  api.intercept = () => void rig.advance(2 * MINUTE);
  const sinceMs = rig.now() - 40 * DAY;
  const reports = [await rig.poll('stripe', { sinceMs }, 200_000), await rig.poll('stripe', { sinceMs })];
  const lost = { from: new Date(sinceMs).toISOString() };
  expect(reports).toMatchObject([
    { status: 'unfinished', lost },
    { status: 'complete', lost },
  ]);
});

test('a saved page that Stripe no longer knows restarts the walk', async () => {
  const { api, rig, emit } = await start();
  api.maxPageSize = 2;
  emit(3);
  api.intercept = (call) => (isLaterPage(call) ? stripeError(400, 'No such event') : undefined);
  expect(await rig.poll('stripe')).toMatchObject({ status: 'failed', recovered: 2 });
  api.maxPageSize = 100;
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', recovered: 1 });
});

test('cursor writes whose replies are lost and sent again are not taken for another poll', async () => {
  const { api, rig, emit } = await start();
  api.maxPageSize = 2;
  emit(3);
  rig.intercept((call, next) => (/^(Put|Update)Item$/.test(call.name) ? next().then(next) : next()));
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', recovered: 3 });
});

test("a poll honours the source's events and filter", async () => {
  const { api, rig, emit } = await start({ events: ['charge.*'], filter: { 'body.livemode': true } });
  const [live] = emit(1, { livemode: true });
  emit(1);
  api.emit('customer.updated', { id: 'cus_1', object: 'customer' }, { livemode: true });
  expect(await rig.poll('stripe')).toMatchObject({ listed: 3, recovered: 1 });
  await rig.process();
  expect(rig.ids()).toEqual([live.id]);
});

test('connected accounts are listed instead of the platform, and one that has left holds up only the cursor', async () => {
  const { api, rig, emit, status } = await start({ reconcile: { accounts: ['acct_a', 'acct_b'] } });
  const { throughMs } = await status();
  for (const account of [undefined, 'acct_a', 'acct_b']) emit(1, { account });
  rig.advance(60 * MINUTE);
  api.disconnected.add('acct_a');
  expect(await rig.poll('stripe')).toMatchObject({
    status: 'failed',
    recovered: 1,
    error: expect.stringContaining('acct_a'),
  });
  expect(await status()).toMatchObject({ throughMs });

  api.disconnected.clear();
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', recovered: 1 });
  await rig.process();
  expect(rig.handled.map(({ tenant }) => tenant).sort()).toEqual(['acct_a', 'acct_b']);
});

test('thin events are listed from their own API', async () => {
  const { api, rig } = await start({ reconcile: { thin: true } });
  api.maxPageSize = 2;
  const events = [1, 2, 3].map((n) => api.emitThin('v1.charge.succeeded', charge(n), `/v1/charges/ch_${n}`));
  expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', recovered: 3 });
  await rig.process();
  expect(rig.ids()).toEqual(idsOf(events));
});

test('each source polls in its turn, a failing one stops no other, and no key is quoted', async () => {
  const api = new StripeApi();
  const reconcile = { baseUrl: await serve(api), every: '15m' };
  const source = { provider: 'stripe', reconcile };
  const rig = await startRecording({ unset: source, wrong: source, broken: source, sound: source });
  api.now = rig.now;
  rig.setClock((Math.ceil(rig.now() / (15 * MINUTE)) * 15 + 1) * MINUTE);
  await rig.setApiKey('wrong', 'sk_test_wrong');
  await rig.setApiKey('broken', 'sk_test_two\nlines');
  await rig.setApiKey('sound', `${api.apiKey}\n`);

  expect(await rig.polls()).toMatchObject([
    { status: 'failed', error: expect.stringContaining('secrets set unset --api') },
    { status: 'failed', error: expect.stringMatching(/401.*secrets set wrong --api/) },
    { status: 'failed', error: expect.stringContaining('line break') },
    { status: 'complete' },
  ]);
  expect(JSON.stringify(rig.logs)).not.toContain('sk_test');

  api.emit('charge.succeeded', charge(1));
  await rig.setApiKey('unset', api.apiKey);
  rig.advance(MINUTE);
  expect(await rig.polls()).toEqual([]);
  rig.advance(4 * MINUTE);
  expect(await rig.polls()).toMatchObject([
    { source: 'unset', recovered: 1 },
    { source: 'wrong' },
    { source: 'broken' },
  ]);
  rig.advance(10 * MINUTE);
  expect((await rig.polls()).at(-1)).toMatchObject({ source: 'sound', recovered: 1 });
});

test.each([
  ['a web page', () => new Response('<html>'), 'did not answer with JSON'],
  ['other JSON', () => json({ ok: true }), 'did not answer with a list'],
  ['an empty page with more to come', () => json({ data: [], has_more: true }), 'there is more, but not where'],
])('%s is not taken for an empty list', async (_, answer, error) => {
  const { api, rig } = await start();
  api.intercept = answer;
  expect(await rig.poll('stripe')).toMatchObject({ status: 'failed', error: expect.stringContaining(error) });
});

test('a poll that cannot be made names the cause', async () => {
  const rig = await startRecording({
    shop: { provider: 'shopify' },
    stripe: { provider: 'stripe', reconcile: { baseUrl: await serve(new StripeApi()) } },
  });
  expect((await rig.poll('shop')).error).toContain('set sources.shop.reconcile');
  expect((await rig.poll('constructor')).error).toContain('there are: shop, stripe');
  expect((await rig.poll('stripe', { sinceMs: rig.now() + DAY })).error).toContain('future');
});
