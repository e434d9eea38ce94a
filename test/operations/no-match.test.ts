import { resolveConfig } from '../../lib/config/resolve';
import { listEvents } from '../../lib/operations/events';
import { explainNoMatch } from '../../lib/operations/no-match';
import { refusalFix } from '../../lib/operations/refusal-fix';
import { listRefusals } from '../../lib/operations/refusals';
import { searchEvents } from '../../lib/operations/search';
import { inboxStatus } from '../../lib/operations/status';
import { boom, DAY, HOUR, invoice, startBilling } from '../support/billing';
import { seed, times } from '../support/seed';

let rig;
beforeAll(async () => {
  const run = ({ payload }) => payload.fault && boom(payload.fault)();
  rig = await startBilling({ sync: { run, retry: [] } }, { sources: { stripe: { provider: 'stripe' } } });
  await rig.deliver(invoice('e1', { order: 'A-1042' }));
  await rig.drain();
});

test.each([
  [{}, 'A-1042', /whole id of an event or an object, and not by their payloads.*events export.*kept for 35d/],
  [
    { status: 'dead' },
    'inv-e1',
    /^"inv-e1" finds the invoice.paid event e1 of billing, which this filter leaves out.$/,
  ],
  [{ type: 'invoice' }, undefined, /^A type must be whole.*Did you mean invoice\.\*\?$/],
  [{ type: 'Invoice.Paid' }, undefined, /Did you mean invoice\.paid\?$/],
  [{ type: 'paid' }, undefined, /Did you mean \*paid\*\?$/],
  [{ type: 'invoice.piad' }, undefined, /Did you mean invoice\.paid\?$/],
  [{ type: 'invoice.paid', status: 'dead' }, undefined, /^$/],
  [{ sinceMs: Date.now(), untilMs: Date.now() - HOUR }, undefined, /^The time range ends before it starts/],
  [{ sinceMs: Date.now() + DAY }, undefined, /^The time range starts in the future.$/],
  [{ untilMs: Date.now() - 40 * DAY }, undefined, /^A finished event is kept for 35d.$/],
])('an empty list says why: %j, %s', async (filter, id, why) => {
  expect(await searchEvents(rig.inbox, filter, { id, limit: 1 })).toEqual([]);
  expect((await explainNoMatch(rig.inbox, filter, id)).reasons.join(' ')).toMatch(why);
});

test('a list goes on from any row, and neither repeats nor drops the events of one millisecond', async () => {
  const type = 'batch.item';
  const ids = times(12, (index) => `b${index}`);
  for (const [index, some] of [ids.slice(0, 7), ids.slice(7)].entries())
    await seed(
      rig,
      some.map((id) => invoice(id, { type })),
      rig.now() - (1 + index) * HOUR,
    );
  const listed = [];
  let from;
  do {
    const rows = await searchEvents(rig.inbox, { type }, { from, limit: 4 });
    listed.push(...rows.slice(0, 3).map(({ id }) => id));
    from = rows[3]?.position;
  } while (from);
  expect(listed.toSorted()).toEqual(ids.toSorted());
});

test('errors that differ only in an e-mail address are one group, which its text finds', async () => {
  const addresses = ['ann@example.com', "o'neil.b+shop@mail.example.co.uk", 'jörg@example.de', 'x%40example.org'];
  const faults = [...addresses.map((address) => `no mailbox <${address}>, giving up`), 'no mailbox at all'];
  for (const [index, fault] of faults.entries()) await rig.deliver(invoice(`m${index}`, { fault }));
  await rig.drain();
  const { groups } = await inboxStatus(rig.inbox);
  expect(groups).toMatchObject([{ count: 4, error: 'no mailbox <*>, giving up' }, { count: 1 }]);
  expect(await listEvents(rig.inbox, { error: groups[0].error }, 10)).toHaveLength(4);
});

test('a refusal says what to do', async () => {
  await rig.send('stripe', { secret: 'whsec_other' });
  await rig.send('stripe', { nowMs: rig.now() - HOUR });
  await rig.post('stripe', { headers: {}, body: '{}' });
  await rig.post('strpe', { headers: {}, body: '{}' });
  const refusals = await listRefusals(rig.inbox, { sinceMs: 0, limit: 10 });
  expect(Object.fromEntries(refusals.map(({ reason, fix }) => [reason, fix]))).toEqual({
    mismatch: "copy this endpoint's secret from the provider, and run: webhook-inbox secrets set stripe --local",
    stale: expect.stringMatching(/clock.*"tolerance"/),
    missing: expect.stringContaining('has a secret at the provider'),
    'unknown-source': expect.stringContaining('webhook-inbox status --local'),
  });
});

test.each([
  ['aws-sns', { reason: 'mismatch' }, /^check that the source's secret names your account/],
  [
    'meta',
    { reason: 'mismatch', detail: "the handshake's token is not the source's verifyToken" },
    /same "verifyToken"/,
  ],
  ['github', { reason: 'not-stored' }, /must come again/],
])('the fix for %s, refused as %j, is one that can help', (provider, entry, fix) => {
  const config = resolveConfig({ sources: { own: { provider } }, destinations: {} }, __dirname);
  expect(refusalFix({ ...rig.inbox, config }, { source: 'own', ...entry })).toMatch(fix);
});
