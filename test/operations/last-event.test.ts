import { inboxStatus } from '../../lib/operations/status';
import { LastEvents } from '../../lib/store/last-events';
import { DAY, HOUR, invoice, MINUTE, startBilling } from '../support/billing';
import { seed, times } from '../support/seed';

const start = () => startBilling({}, { sources: { stripe: { provider: 'stripe' }, github: { provider: 'github' } } });
const sourceOf = async (rig, sought) => (await inboxStatus(rig.inbox)).sources.find(({ name }) => name === sought);

test("a quiet source's last event and its use of an old secret are found behind any number of others", async () => {
  const rig = await start();
  const old = rig.signingKeys.stripe;
  await rig.setSecret('stripe', 'whsec_new');
  rig.advance(MINUTE);
  await rig.send('stripe', { secret: old });
  const known = await sourceOf(rig, 'stripe');
  expect(known).toMatchObject({ lastEventAt: expect.any(String), previousSecretUsedAt: known.lastEventAt });

  await seed(
    rig,
    times(405, (index) => invoice(`e${index}`)),
  );
  expect(await sourceOf(rig, 'stripe')).toEqual(known);
  expect(await sourceOf(rig, 'github')).toMatchObject({ lastEventAt: null });
});

test('once the sweep has noted them, a search reads only newer events, and outlasts their expiry', async () => {
  const rig = await start();
  const lastEvents = new LastEvents(rig.store.table, rig.setup.runtime);
  await rig.send('stripe');
  const { lastEventAt } = await sourceOf(rig, 'stripe');
  for (const id of ['a', 'b', 'c']) await rig.deliver(invoice(id));
  expect(await lastEvents.of(['stripe'], 2)).toEqual({ found: new Map(), cutAtMs: expect.any(Number) });

  await rig.after(HOUR);
  const { found, cutAtMs } = await lastEvents.of(['stripe', 'github'], 2);
  expect([[...found.keys()], cutAtMs]).toEqual([['stripe'], undefined]);

  await rig.after(40 * DAY);
  for await (const { key } of rig.store.eventIndex.oldestFirst(0)) await rig.store.table.delete(key);
  expect(await sourceOf(rig, 'stripe')).toMatchObject({ lastEventAt });
  await rig.send('stripe');
  expect(Date.parse((await sourceOf(rig, 'stripe')).lastEventAt)).toBeGreaterThan(rig.now() - MINUTE);
});

test('events that are stored with an earlier time, as by a restore, count after a new start', async () => {
  const rig = await start();
  const lastEvents = new LastEvents(rig.store.table, rig.setup.runtime);
  await rig.sweep();
  const atMs = rig.now() - DAY;
  await seed(rig, [invoice('restored')], atMs);
  expect((await lastEvents.of(['billing'])).found.size).toBe(0);
  await lastEvents.startAgain();
  expect((await lastEvents.of(['billing'])).found.get('billing')).toMatchObject({ receivedAtMs: atMs });
});
