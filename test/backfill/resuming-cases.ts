import { stripeError } from '../support/stripe-api';
import { startBackfilling } from './harness';

const DAY = 86_400_000;

/** Four customers, in pages of two. */
async function startPaged() {
  const started = await startBackfilling();
  started.stripe.maxPageSize = 2;
  return { ...started, ids: started.existing(4) };
}

test.each([
  ['within the first page', 1, 0],
  ['between pages', 2, 2],
  ['within a later page', 3, 2],
])('after a kill %s it goes on, and each object has one event', async (_name, events, listed) => {
  const { stripe, ids, killedAfter, plan, objectsOf, unfinished } = await startPaged();
  await killedAfter(events);
  // What is listed a second time may have changed.
  for (const id of ids) stripe.change({ id, isSilent: true, note: 'changed' });
  stripe.calls.length = 0;

  const { resumes, apply } = await plan();

  expect(resumes).toMatchObject({ listed, error: null });
  expect(await apply()).toEqual({ status: 'complete', listed: 4 });
  expect(objectsOf()).toEqual(ids);
  expect(stripe.calls.filter((call) => stripe.isListing(call))).toHaveLength(2 - listed / 2);
  expect(await unfinished()).toBeNull();
});

test('status shows an unfinished one, which its command and --since typed again both go on with', async () => {
  const { rig, ids, killedAfter, plan, objectsOf, unfinished } = await startPaged();
  const sinceMs = rig.now() - 30 * DAY;
  await killedAfter(2, { kinds: ['invoice', 'customer'], sinceMs });
  rig.advance(DAY);
  const since = new Date(sinceMs).toISOString();
  const resumes = async (request) => (await plan({ kinds: ['customer', 'invoice'], ...request })).resumes;

  const shown = await unfinished();

  expect(shown).toMatchObject({ listed: 2, command: `backfill stripe --kind customer invoice --since ${since}` });
  expect(await resumes({ sinceMs: Date.parse(since) })).toEqual(shown);
  for (const other of [{}, { sinceMs: rig.now() - 7 * DAY }, { sinceMs: sinceMs - 1 }, { sinceMs, kinds: [] }])
    expect(await resumes(other)).toBeNull();
  const again = await plan({ kinds: shown.kinds, sinceMs: rig.now() - 30 * DAY });
  expect([again.resumes, await again.apply()]).toEqual([shown, { status: 'complete', listed: 4 }]);
  expect(objectsOf()).toEqual(ids);
});

test('a restart begins again', async () => {
  const { ids, killedAfter, plan, objectsOf } = await startPaged();
  await killedAfter(2);
  const before = objectsOf();

  const { resumes, apply } = await plan({ restart: true });

  expect([resumes, await apply()]).toEqual([null, { status: 'complete', listed: 4 }]);
  expect([before.length, objectsOf()]).toEqual([2, [...ids, ...before].sort()]);
});

test('one that has ended since the plan was made is not begun again', async () => {
  const { ids, killedAfter, plan, backfill, objectsOf } = await startPaged();
  await killedAfter(2);
  const late = await plan();
  await backfill();

  expect(await late.apply()).toEqual({ status: 'complete', listed: 4 });

  expect(objectsOf()).toEqual(ids);
});

test('a caller that is overtaken by a second one does not begin again', async () => {
  const { rig, stripe, ids, backfill, objectsOf } = await startPaged();
  stripe.intercept = async (call) => {
    if (!call.url.searchParams.has('starting_after')) return undefined;
    stripe.intercept = undefined;
    rig.advance(5_000);
    await backfill();
  };

  expect(await backfill()).toEqual({ status: 'complete', listed: 4 });

  expect(objectsOf()).toEqual(ids);
});

test('a caller whose backfill another has replaced says so', async () => {
  const { killedAfter, plan } = await startPaged();
  await killedAfter(0);
  const late = await plan();
  await killedAfter(0, { kinds: ['customer', 'invoice'] });

  expect(await late.apply()).toMatchObject({ status: 'failed', error: expect.stringContaining('in its place') });
});

test('where the provider refuses its place, the next run lists from the start, and repeats no event', async () => {
  const { stripe, ids, backfill, objectsOf, unfinished } = await startPaged();
  stripe.intercept = ({ url }) =>
    url.searchParams.has('starting_after') ? stripeError(400, 'No such customer') : undefined;
  expect(await backfill()).toMatchObject({ status: 'failed', listed: 2 });
  expect(await unfinished()).toMatchObject({ listed: 0, error: expect.stringContaining('400') });
  stripe.intercept = undefined;

  expect(await backfill()).toEqual({ status: 'complete', listed: 4 });

  expect(objectsOf()).toEqual(ids);
});
