import { pause, pauseSource, resume, resumeSource } from '../../lib/operations/pause';
import { json } from '../support/mock-api';
import { startBackfilling, storesEvent } from './harness';

test('a long wait that a 429 names is waited out, with no call meanwhile, also by a second run', async () => {
  const { rig, inbox, stripe, existing, backfill, objectsOf } = await startBackfilling();
  stripe.maxPageSize = 1;
  const ids = existing(2);
  const times = [];
  stripe.intercept = ({ url }) => {
    if (times.length === 0 && !url.searchParams.has('starting_after')) return undefined;
    return times.push(rig.now()) === 1 ? json({}, 429, { 'retry-after': '900' }) : undefined;
  };
  const [first] = (await inbox.invokeReconciler({ task: 'backfill', source: 'stripe', kinds: ['customer'] })).polls;
  expect(first).toMatchObject({ status: 'unfinished', listed: 1 });

  expect(await backfill()).toEqual({ status: 'complete', listed: 2 });

  expect(times).toHaveLength(2);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(900_000);
  expect(objectsOf()).toEqual(ids);
});

test.each([
  ['destination', (inbox) => pause(inbox, 'app'), (inbox) => resume(inbox, 'app')],
  ['source', (inbox) => pauseSource(inbox, 'stripe'), (inbox) => resumeSource(inbox, 'stripe')],
])('a paused %s is refused, before and during', async (_name, hold, release) => {
  const { rig, inbox, stripe, hooks, existing, backfill, objectsOf } = await startBackfilling({
    app: {},
    other: { on: 'stripe:invoice.paid' },
  });
  stripe.maxPageSize = 1;
  const ids = existing(2);
  await pause(inbox, 'other');
  await hold(inbox);
  await expect(backfill()).rejects.toThrow('app or its source is paused');
  expect(stripe.calls).toEqual([]);
  await release(inbox);

  hooks.onHandle = async () => {
    await hold(inbox);
    // Workers read the pauses only now and then.
    rig.advance(20_000);
  };
  expect(await backfill()).toEqual({ status: 'failed', listed: 1, error: expect.stringContaining('is paused') });

  hooks.onHandle = () => undefined;
  await release(inbox);
  rig.advance(120_000);
  await rig.drain();
  expect(await backfill()).toEqual({ status: 'complete', listed: 2 });
  expect(objectsOf()).toEqual(ids);
});

test('a destination that keeps failing stops it, and it keeps its place', async () => {
  const { rig, hooks, existing, backfill, objectsOf, unfinished } = await startBackfilling({
    app: { retry: [], concurrency: 2 },
  });
  const ids = existing(21);
  const failed = [];
  hooks.onHandle = ({ object }) => {
    // So slowly that no one invocation sees all the failures.
    rig.advance(2_000);
    failed.push(object.id);
    throw new Error('down');
  };

  expect(await backfill()).toMatchObject({ status: 'failed', error: expect.stringContaining('app has failed on 20') });
  expect([failed.length, (await unfinished())?.error]).toEqual([20, expect.stringContaining('app has failed')]);

  hooks.onHandle = () => undefined;
  expect(await backfill()).toEqual({ status: 'complete', listed: 21 });
  expect([...failed, ...objectsOf()].sort()).toEqual(ids);
});

test('a destination with a rate never has more waiting than start in half a second', async () => {
  const { rig, existing, backfill, handled, objectsOf } = await startBackfilling({ app: { rateLimit: '4/s' } });
  const ids = existing(4);
  const stored = new Set();
  let most = 0;
  rig.intercept((call, next) => {
    if (storesEvent(call)) stored.add(call.input.Item.pk.S);
    most = Math.max(most, stored.size - handled.app.length);
    return next();
  });

  expect(await backfill()).toEqual({ status: 'complete', listed: 4 });

  expect([most, objectsOf()]).toEqual([2, ids]);
});
