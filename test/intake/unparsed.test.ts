import { MAX_NESTING } from '../../lib/model/limits';
import { planDiscard } from '../../lib/operations/discard';
import { listEvents, rawBody } from '../../lib/operations/events';
import { planRedrive } from '../../lib/operations/replay';
import { inboxStatus } from '../../lib/operations/status';
import { billing, invoice, startBilling, swept } from '../support/billing';

const text = JSON.stringify(invoice('a', { live: true, note: 'NOTE' }));
const BODIES = [
  Buffer.from(text, 'utf16le'),
  Buffer.from(text.replace('NOTE', 'a\tb')),
  Buffer.from(text.replace('"NOTE"', '['.repeat(MAX_NESTING) + ']'.repeat(MAX_NESTING))),
];

test.each([
  ['events', { events: ['invoice.paid'] }, 0],
  ['a filter', { filter: { 'body.live': true } }, 0],
  ['neither', {}, BODIES.length],
])('with %s, a body that cannot be parsed is stored, dies, and is named', async (_, source, caught) => {
  const rig = await startBilling({ paid: { on: 'billing:invoice.paid' }, all: {} }, { source });
  for (const body of BODIES) expect(await rig.deliver(body)).toBe(200);
  await rig.drain();
  await (await planRedrive(rig.inbox)).apply();
  await rig.drain();

  const events = await listEvents(rig.inbox, { status: 'dead' }, 10);
  const stored = await Promise.all(events.map(({ id }) => rawBody(rig.inbox, 'billing', id)));
  expect(stored.sort(Buffer.compare)).toEqual(BODIES.toSorted(Buffer.compare));
  expect([rig.ranIds('paid').length, rig.ranIds('all').length]).toEqual([0, caught]);
  expect(swept(rig).DeadEvents).toBe(3);
  expect((await inboxStatus(rig.inbox)).groups).toMatchObject([
    {
      source: 'billing',
      destination: '(unparsed)',
      status: 'dead',
      count: 3,
      error: expect.stringContaining('not valid JSON'),
    },
  ]);

  await (await planDiscard(rig.inbox, { destination: '(unparsed)' })).apply();
  expect((await inboxStatus(rig.inbox)).dead).toBe(0);
});

test('a sender whose bodies are never read is judged by its headers, and rings nothing', async () => {
  const xml = { provider: { signature: billing.provider.signature, type: '{header.x-type}' }, events: ['kept'] };
  const rig = await startBilling(undefined, { sources: { xml } });

  for (const type of ['kept', 'dropped']) await rig.send('xml', { body: `<${type}/>`, headers: { 'x-type': type } });
  await rig.drain();

  expect(await listEvents(rig.inbox, {}, 10)).toMatchObject([{ type: 'kept', status: 'done' }]);
});
