// What the reconciler notes: a poll and a backfill that stopped between pages, an endpoint, sources and workers.
import { planBackfill } from '../../../lib/operations/backfill';
import { planConnect } from '../../../lib/operations/connect/plan';
import { planReplay } from '../../../lib/operations/replay';
import { inboxStatus } from '../../../lib/operations/status';
import { LastEvents } from '../../../lib/store/last-events';
import { createStore } from '../../../lib/store/store';
import { boom, HOUR, invoice, MINUTE } from '../../support/billing';
import { StripeApi, stripeError } from '../../support/stripe-api';
import { API_URL, setSecrets, startWithoutSecrets, take, withApi } from '../rigs';

const PUBLIC_URL = 'https://hooks.example.com/stripe';
const CUSTOMERS = ['cus_1', 'cus_2', 'cus_3', 'cus_4'];
const MISSED = ['evt_1', 'evt_2', 'evt_3', 'evt_4'];
const WORKERS = {
  quota: 10,
  wanted: 25,
  isLowered: true,
  resting: ['inbox_side.fifo'],
  changedAtMs: 1,
  problem: 'throttled',
};

export async function start() {
  const sources = { stripe: { provider: 'stripe', publicUrl: PUBLIC_URL, reconcile: { baseUrl: API_URL } } };
  const rig = withApi(
    await startWithoutSecrets(
      { sync: { on: ['billing:*', 'stripe:charge.succeeded', 'stripe:inbox.*'] } },
      { sources },
    ),
    new StripeApi(),
  );
  rig.api.maxPageSize = 2;
  // A backfill waits for its objects' first attempts.
  const { clock } = rig.setup.runtime;
  const { sleep } = clock;
  clock.sleep = (ms, signal) => (signal ? sleep(ms, signal) : rig.process().then(() => sleep(ms)));
  return rig;
}

/** What the provider has, before the recording and after it. */
function fill({ api }, startMs) {
  for (const id of CUSTOMERS) api.setObject({ id, object: 'customer', created: Math.floor(startMs / 1000) - 60 });
  for (const [index, id] of MISSED.entries())
    api.emit('charge.succeeded', { id: `ch_${id}`, object: 'charge' }, { id, atMs: startMs + (index + 1) * MINUTE });
}

function throttleLaterPages({ url }) {
  if (!url.searchParams.has('starting_after')) return undefined;
  const response = stripeError(429, 'Too many requests');
  response.headers.set('retry-after', '1800');
  return response;
}

const backfill = ({ inbox }) => planBackfill(inbox, { source: 'stripe', kinds: ['customer'] });
const rerun = ({ inbox }) =>
  planReplay(inbox, { source: 'billing', id: 'rerun', destination: 'sync' }, { rerun: true });

export async function play(rig) {
  await setSecrets(rig);
  await rig.setApiKey('stripe', rig.api.apiKey);
  // As the sweep of an earlier config did.
  await createStore(rig.setup).sourceNames.noteConfigured(['retired']);
  await rig.post('retired', { headers: {}, body: '{}' });
  await rig.store.workerLimits.replace({ resting: [] }, WORKERS);
  await take(rig, invoice('rerun'));
  await expect((await rerun(rig)).apply({ onProgress: boom('interrupted') })).rejects.toThrow('interrupted');
  rig.api.mayReadEndpoints = true;
  await (await planConnect(rig.inbox, { source: 'stripe' })).apply();
  await rig.poll('stripe');
  await rig.reconcile({ task: 'polls' });
  await rig.poll('stripe', { sinceMs: rig.now() - HOUR, dryRun: true });
  rig.api.intercept = () => stripeError(401, 'Invalid API Key');
  await rig.poll('stripe', { sinceMs: rig.now() - HOUR });

  const startMs = rig.now();
  fill(rig, startMs);
  await rig.after(HOUR);
  rig.api.intercept = throttleLaterPages;
  expect(await rig.poll('stripe')).toMatchObject({ status: 'unfinished' });
  await rig.reconcile({ task: 'backfill', source: 'stripe', kinds: ['customer'] });
  await rig.process();
  const { sources } = await inboxStatus(rig.inbox);
  const ranFor = rig.runs.filter(({ event }) => event.source === 'stripe').map(({ event }) => event.object.id);
  return { startMs, ranFor, sources: sources.map(({ url, ...source }) => source) };
}

export function check(open, { startMs, ranFor, sources }) {
  let rig;
  beforeAll(async () => {
    rig = await open();
  });

  test("status has the endpoint's state, the unfinished backfill and the removed source", async () => {
    const status = await inboxStatus(rig.inbox);

    expect(status.sources).toMatchObject(sources);
    expect(status.sources[1]).toMatchObject({ endpoint: { state: 'working' }, backfill: { listed: 2 } });
    expect(status.removedSources).toMatchObject([{ name: 'retired' }]);
  });

  test("the sweep's notes give a quiet source's last event, and the triggers to put back", async () => {
    const { found } = await new LastEvents(rig.store.table, rig.setup.runtime).of(['billing']);

    expect(new Date(found.get('billing').receivedAtMs).toISOString()).toBe(sources[0].lastEventAt);
    expect(await rig.store.workerLimits.get()).toEqual({ ...WORKERS, revision: 1 });
  });

  test('an interrupted rerun does not repeat what it had reached', async () => {
    expect((await rerun(rig)).count).toBe(0);
  });

  test('the poll and the backfill go on from their places, and nothing is handled twice', async () => {
    fill(rig, startMs);
    rig.api.addEndpoint(PUBLIC_URL, ['charge.succeeded']);
    rig.advance(HOUR);

    expect(await rig.poll('stripe')).toMatchObject({ status: 'complete' });
    expect(await (await backfill(rig)).apply()).toEqual({ status: 'complete', listed: CUSTOMERS.length });
    await rig.drain();

    const firstPageOf = (path) => rig.api.calls.find(({ url }) => url.pathname === path).url.searchParams;
    for (const path of ['/v1/events', '/v1/customers']) expect(firstPageOf(path).has('starting_after')).toBe(true);
    expect([...ranFor, ...rig.runs.map(({ event }) => event.object.id)].sort()).toEqual([
      ...MISSED.map((id) => `ch_${id}`),
      ...CUSTOMERS,
    ]);
  });
}
