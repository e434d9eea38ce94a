import { planErase } from '../../lib/operations/erase';
import { startBackfilling } from './harness';

test('a mirror that was added later gets a row for an object whose state the inbox has already', async () => {
  const { rig, stripe, deliver, backfill, rows } = await startBackfilling({
    copy: { mirror: 'copy', on: 'stripe:customer.created' },
  });
  // The mirror takes no update, so it is as if it had not been there.
  const change = stripe.change({ note: 'known' });
  await deliver(change);
  expect(await rows('copy')).toEqual([]);
  rig.advance(5_000);

  expect(await backfill()).toEqual({ status: 'complete', listed: 1 });

  expect(await rows('copy')).toMatchObject([{ id: change.id, deleted: false, state: { metadata: { note: 'known' } } }]);
});

test('the plan names the destinations that will run, and these and no others do', async () => {
  const { stripe, plan, existing, handled, objectsOf, rows } = await startBackfilling({
    all: {},
    refreshed: { on: 'stripe:inbox.object.refreshed' },
    paid: { on: 'stripe:invoice.paid' },
    invoices: { mirror: 'invoices', on: 'stripe:invoice.paid' },
    payouts: { mirror: 'payouts', on: 'stripe:payout.*' },
    gold: { mirror: 'gold', filter: { 'body.data.object.metadata.note': 'gold' } },
  });
  const [gold, invoices] = [existing(1, { note: 'gold' }), existing(1, { kind: 'invoice' })];
  const idsIn = async (table) => (await rows(table)).map(({ id }) => id);

  const { destinations, apply } = await plan({ kinds: ['Customers,invoice'] });

  const both = ['customer', 'invoice'];
  expect(destinations).toEqual([
    { name: 'all', kinds: both, isFiltered: false },
    { name: 'refreshed', kinds: both, isFiltered: false },
    { name: 'invoices', kinds: ['invoice'], isFiltered: false },
    { name: 'gold', kinds: both, isFiltered: true },
  ]);
  expect(stripe.calls).toEqual([]);

  await apply();

  const all = [...gold, ...invoices];
  expect([objectsOf('all'), objectsOf('refreshed'), objectsOf('paid')]).toEqual([all, all, []]);
  expect(await Promise.all(['invoices', 'payouts', 'gold'].map(idsIn))).toEqual([invoices, [], gold]);
  expect(handled.all[0]).toMatchObject({ type: 'inbox.object.refreshed', payload: { id: gold[0] } });
});

test("the source's filter holds, and its list of types does not", async () => {
  const source = { events: ['customer.created', 'inbox.*'], filter: { 'body.data.object.metadata.note': 'ours' } };
  const { existing, backfill, objectsOf } = await startBackfilling(undefined, source);
  const ours = existing(1, { note: 'ours' });
  existing(1, { note: 'theirs' });

  expect(await backfill()).toEqual({ status: 'complete', listed: 2 });

  expect(objectsOf()).toEqual(ours);
});

test.each([
  ['seconds later', 2_000],
  ['in the same second', 0],
])('a change after its page was read, %s, is never replaced, whichever is stored first', async (_name, laterMs) => {
  const { rig, stripe, existing, deliver, backfill, rows } = await startBackfilling({ copy: { mirror: 'copy' } });
  const [early, late] = existing(2, { note: 'old' });
  const readAtMs = rig.now() + 5_000;
  rig.setClock(readAtMs);
  stripe.now = () => readAtMs;
  const changed = (id) => {
    const event = stripe.emit(
      'customer.updated',
      { id, object: 'customer', note: 'new' },
      { atMs: readAtMs + laterMs },
    );
    return { webhook: { body: JSON.stringify(event) } };
  };
  stripe.intercept = async (call) => {
    if (!stripe.isListing(call)) return undefined;
    stripe.intercept = undefined;
    const page = await stripe.fetch(call.url, { headers: call.headers });
    await deliver(changed(early));
    return page;
  };

  await backfill();
  await deliver(changed(late));

  expect((await rows('copy')).map(({ state }) => state.note)).toEqual(['new', 'new']);
});

test('an erased object stays erased', async () => {
  const { rig, inbox, stripe, existing, deliver, backfill, handled, objectsOf, rows } = await startBackfilling({
    app: {},
    copy: { mirror: 'copy' },
  });
  const erased = stripe.change({ note: 'private' });
  await deliver(erased);
  await (await planErase(inbox, { source: 'stripe', object: erased.id })).apply();
  await rig.process();
  handled.app.length = 0;
  const others = existing(1);
  rig.advance(5_000);

  await backfill();

  expect(objectsOf()).toEqual(others);
  expect((await rows('copy')).filter(({ state }) => state).map(({ id }) => id)).toEqual(others);
  expect((await rig.store.objects.read('stripe', `customer:${erased.id}`)).state).toBeUndefined();
});

test('a kind or a time that cannot be listed is refused', async () => {
  const { rig, plan } = await startBackfilling();

  await expect(plan({ kinds: ['custmer'] })).rejects.toThrow('did you mean "customer"');
  await expect(plan({ sinceMs: rig.now() + 60_000 })).rejects.toThrow('lies in the future');
});
