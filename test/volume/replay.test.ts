import { createHandler as createIngest } from '../../lambdas/ingest';
import { createHandler } from '../../lambdas/processor';
import { resolveConfig } from '../../lib/config/resolve';
import { planDiscard } from '../../lib/operations/discard';
import { listEvents } from '../../lib/operations/events';
import { planReplay } from '../../lib/operations/replay';
import { billing, boom, invoice, signBilling, startBilling, tableOf } from '../support/billing';

const replay = async (rig, filter, options?, applying?) =>
  (await planReplay(rig.inbox, filter, options)).apply(applying);

async function deliverAll(rig, ids, fields?) {
  for (const id of ids) await rig.deliver(invoice(id, fields));
  await rig.drain();
}

test('a replay runs only what has not succeeded, under the same key, and planning changes nothing', async () => {
  let run = boom();
  const rig = await startBilling({ good: {}, bad: { run: () => run(), retry: [] } });
  await deliverAll(rig, ['a', 'b']);
  run = () => undefined;

  expect((await planReplay(rig.inbox, { id: 'a' })).count).toBe(1);
  await rig.drain();
  expect(rig.ranIds('bad')).toEqual(['a', 'b']);

  expect(await replay(rig, { id: 'a' })).toEqual({ changed: 1, busy: 0 });
  await rig.drain();

  expect([rig.ranIds('good'), rig.ranIds('bad')]).toEqual([
    ['a', 'b'],
    ['a', 'b', 'a'],
  ]);
  const keys = rig.runs
    .filter(({ destination, event }) => destination === 'bad' && event.id === 'a')
    .map(({ context }) => context.idempotencyKey);
  expect(new Set(keys).size).toBe(1);
  expect((await planReplay(rig.inbox, { id: 'a' })).count).toBe(0);
});

test('a replay brings back a discarded event, and takes its expiry away', async () => {
  const rig = await startBilling({ sync: { run: boom(), retry: [] } });
  await deliverAll(rig, ['a']);
  await (await planDiscard(rig.inbox, {})).apply();
  expect(await rig.show('a')).toMatchObject({ status: 'discarded', expiresAt: expect.any(String) });

  await replay(rig, { status: 'discarded' });

  expect((await rig.show('a')).expiresAt).toBeNull();
  await rig.drain();
  expect(rig.ranIds()).toEqual(['a', 'a']);
});

test('a destination that was added later gets the earlier events that it subscribes to', async () => {
  const rig = await startBilling({});
  await deliverAll(rig, ['paid']);
  await deliverAll(rig, ['small'], { amount: 1 });
  await deliverAll(rig, ['sent'], { type: 'invoice.sent' });
  const late = { handler: '/late.ts', on: '*:invoice.paid', filter: { 'body.amount': { gt: 100 } } };
  const config = resolveConfig({ sources: { billing }, destinations: { late } }, '/', { exists: () => true });
  const seen = [];
  const processor = createHandler({
    ...rig.setup,
    config,
    modules: { '/late.ts': async () => ({ default: ({ id }) => seen.push(id) }) },
  });

  expect(await replay({ inbox: { ...rig.inbox, config } }, { destination: 'late' })).toEqual({ changed: 1, busy: 0 });
  await processor((await rig.receive()).batch, rig.invocation());

  expect(seen).toEqual(['paid']);
});

test('a rerun has a new idempotency key, and leaves other destinations alone', async () => {
  const rig = await startBilling({ sync: {}, other: {} });
  await deliverAll(rig, ['a']);

  await expect(replay(rig, {}, { rerun: true })).rejects.toThrow('--rerun needs --destination');
  await replay(rig, { destination: 'sync' }, { rerun: true });
  await rig.drain();

  expect([rig.ranIds('sync'), rig.ranIds('other')]).toEqual([['a', 'a'], ['a']]);
  expect(new Set(rig.runs.map(({ context }) => context.idempotencyKey)).size).toBe(3);
});

test('a rerun repeats committed writes only when told to', async () => {
  const run = (_event, { transact, idempotencyKey }) =>
    transact({ Put: { TableName: 'ledger', Item: { id: idempotencyKey } } });
  const rig = await startBilling({ sync: { run } }, { tables: [tableOf('ledger', 'id')] });
  await deliverAll(rig, ['a']);

  await expect(replay(rig, { destination: 'sync' }, { rerun: true })).rejects.toThrow('--repeat-writes');
  await replay(rig, { destination: 'sync' }, { rerun: true, repeatWrites: true });
  await rig.drain();

  expect(rig.ranIds()).toEqual(['a', 'a']);
});

test.each([
  ['replay', boom(), {}],
  ['rerun', undefined, { rerun: true }],
])('an interrupted %s can be run again, and each event runs once more', async (_name, first, options) => {
  let run = first;
  const rig = await startBilling({ sync: { run: () => run?.(), retry: [] } });
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  await deliverAll(rig, ids);
  run = undefined;
  rig.advance(1_000);

  let writes = 0;
  const isEdit = ({ name, input }) => name === 'UpdateItem' && input.Key.pk.S.startsWith('e-');
  rig.intercept((call, next) => (isEdit(call) && ++writes > 2 ? boom('cut off')() : next()));
  await expect(replay(rig, { destination: 'sync' }, options)).rejects.toThrow('cut off');
  await new Promise((resolve) => setTimeout(resolve, 200));
  rig.intercept();
  await rig.drain();
  expect(rig.runs).toHaveLength(8);

  expect(await replay(rig, { destination: 'sync' }, options)).toEqual({ changed: 4, busy: 0 });
  await rig.drain();

  expect(rig.ranIds().sort()).toEqual([...ids, ...ids].sort());
  expect(await listEvents(rig.inbox, { status: 'done' }, 10)).toHaveLength(6);
});

describe('a rerun of events that were dead, older than the destination, or done', () => {
  const ids = ['older-1', 'older-2', 'dead-1', 'dead-2', 'done-1', 'done-2'];
  const planRerun = (rig) => planReplay(rig.inbox, { destination: 'sync' }, { rerun: true });

  async function start() {
    const run = ({ id }, { attempt }) => id.startsWith('dead') && attempt === 1 && boom()();
    const rig = await startBilling({ sync: { run, retry: [] } });
    const ingest = createIngest({ ...rig.setup, config: { ...rig.config, destinations: {} } });
    for (const id of ids.slice(0, 2)) {
      const request = signBilling(rig.signingKeys.billing, invoice(id));
      await ingest(rig.gatewayEvent({ ...request, url: `${rig.url}/webhooks/billing` }), rig.invocation());
    }
    await deliverAll(rig, ids.slice(2));
    expect(rig.ranIds()).toHaveLength(4);
    rig.runs.length = 0;
    return rig;
  }

  async function expectOnceAndThenAgain(rig) {
    await rig.drain();
    expect(rig.ranIds().sort()).toEqual([...ids].sort());
    await (await planRerun(rig)).apply();
    await rig.drain();
    expect(rig.ranIds().sort()).toEqual([...ids, ...ids].sort());
    expect(new Set(rig.runs.map(({ context }) => context.idempotencyKey)).size).toBe(12);
  }

  test('runs each once when it is interrupted and repeated, and again when it is given anew', async () => {
    const rig = await start();
    const { key } = await rig.store.events.get('billing', 'done-2');
    rig.intercept((call, next) => (call.name === 'UpdateItem' && call.input.Key.pk.S === key ? boom('cut')() : next()));
    let reached = 0;
    await expect((await planRerun(rig)).apply({ onProgress: () => reached++ })).rejects.toThrow('cut');
    while (reached < 5) await rig.show('done-2');
    rig.intercept();
    await rig.drain();

    expect(await (await planRerun(rig)).apply()).toEqual({ changed: 1, busy: 0 });
    await expectOnceAndThenAgain(rig);
  });

  test('runs each once when it is given twice at once, however far one gets ahead', async () => {
    const rig = await start();
    const plans = [await planRerun(rig), await planRerun(rig), await planRerun(rig)];

    await Promise.all([plans[0].apply(), plans[1].apply()]);
    await rig.drain();

    expect(await plans[2].apply()).toEqual({ changed: 0, busy: 0 });
    await expectOnceAndThenAgain(rig);
  });
});

test('a rate spaces the events out, and progress counts them', async () => {
  const rig = await startBilling({ sync: { run: boom(), retry: [] } });
  await deliverAll(rig, ['a', 'b', 'c']);
  const [waits, progress] = [[], []];
  const clock = { now: () => 1e13, sleep: async (waitMs) => void waits.push(waitMs) };
  const inbox = { ...rig.inbox, runtime: { ...rig.inbox.runtime, clock } };

  await replay({ inbox }, {}, {}, { rate: 4, onProgress: (done, total) => progress.push(`${done}/${total}`) });

  expect(waits).toEqual([250, 500]);
  expect(progress).toEqual(['1/3', '2/3', '3/3']);
});

test('a discard waits for a handler that is running, whose success then stands', async () => {
  let discarding;
  const run = async () => {
    discarding = (await planDiscard(rig.inbox, {})).apply();
    await new Promise((resolve) => setTimeout(resolve, 300));
  };
  const rig = await startBilling({ sync: { run } });

  await deliverAll(rig, ['a']);

  expect(await discarding).toEqual({ changed: 0, busy: 0 });
  expect((await rig.show('a')).status).toBe('done');
});
