// What tells events apart, and what they carry beside their bodies.
import { deleteExpired } from '../../../lib/local/time-to-live';
import { planErase } from '../../../lib/operations/erase';
import { listEvents, showEvent } from '../../../lib/operations/events';
import { pause, resume } from '../../../lib/operations/pause';
import { billing, boom, DAY, HOUR, invoice, signBilling } from '../../support/billing';
import { SECRET, setSecrets, startWithoutSecrets, take } from '../rigs';

const FORM = '--x\r\nContent-Disposition: form-data; name="event_id"\r\n\r\nform\r\n--x--\r\n';
const BATCH = { account: 'acme', pages: [{ page: 1, events: [{ event_id: 'item' }] }] };

const line = (id, number) => invoice(id, { line: number, invoice_id: `inv-${id}-${number}` });
const payment = (id) => invoice(id, { payment: 'pay_1' });
const ofAda = invoice('ada', { customer: 'ada', account: 'acme' });

export function start({ isRecording = false }) {
  const run = ({ payload }) => isRecording && payload.fault && boom('no answer from the ledger; '.repeat(30))();
  return startWithoutSecrets(
    {
      sync: { run, on: 'billing:*', retry: ['1h'] },
      credit: { on: 'billing:invoice.settled', once: '{body.invoice_id}' },
      held: { on: ['batches:*', 'forms:*'] },
    },
    {
      source: {
        ...{ tenant: '{body.account}', distinct: '{body.line}', fact: '{body.payment}', subject: '{body.customer}' },
        modes: { test: { 'body.mode': 'test' } },
      },
      sources: {
        batches: { ...billing, batch: 'pages[].events[]' },
        forms: { ...billing, multipart: true },
      },
    },
  );
}

export async function play(rig) {
  await setSecrets(rig);
  await pause(rig.inbox, 'held');
  // The first of the two expires, and leaves a stub.
  await take(rig, line('stub', 1), payment('owner'));
  rig.advance(20 * DAY);
  await take(rig, line('stub', 2));
  await rig.after(16 * DAY);
  await deleteExpired(rig.setup.runtime, rig.store.table);

  await take(rig, line('twin', 1), line('twin', 2), payment('copy'), ofAda, invoice('test', { mode: 'test' }));
  await take(rig, invoice('settled', { type: 'invoice.settled' }), invoice('deflated', { fault: true }));
  await rig.post('batches/eu', { ...signBilling(SECRET, BATCH), url: '?region=north' });
  await rig.post('forms', signBilling(SECRET, FORM, { 'content-type': 'multipart/form-data; boundary=x' }));
  await rig.process();
  await rig.deliver(invoice('large', { note: 'é'.repeat(20_000) }));
}

export async function finish(rig) {
  await resume(rig.inbox, 'held');
  await rig.after(2 * HOUR);
}

/** The tests, which hold as well for an inbox that a backup was restored into. */
export function check(open) {
  let rig;
  beforeAll(async () => {
    rig = await open();
    await finish(rig);
  });

  /** The ids that these make run. */
  async function ranFor(...payloads) {
    const before = rig.runs.length;
    await take(rig, ...payloads);
    return rig.ranIds().slice(before);
  }

  test('what was unfinished has run once, with its query, its envelope, its form and its body from S3', async () => {
    const eventOf = (id) => rig.runs.find(({ event }) => event.id === id).event;

    expect(rig.ranIds().sort()).toEqual(['deflated', 'form', 'item', 'large']);
    expect(eventOf('item')).toMatchObject({ query: { region: 'north' }, path: '/eu', parent: { page: 1 } });
    expect(eventOf('form').payload).toEqual({ event_id: 'form' });
    expect(eventOf('large').payload.note).toHaveLength(20_000);
    expect((await rig.show('deflated')).destinations.sync.attempts).toMatchObject([
      { error: expect.stringContaining('no answer from the ledger') },
      { error: null },
    ]);
  });

  test('a retry of an event that shares its id is a duplicate, also behind a stub, and a third event is not', async () => {
    expect(await ranFor(line('twin', 1), line('twin', 2), line('stub', 2))).toEqual([]);
    expect(await ranFor(line('twin', 3))).toEqual([expect.stringMatching(/^twin~~/)]);
  });

  test('a fact keeps its owner, which has expired, and so does a once key', async () => {
    await take(rig, payment('again'), invoice('resettled', { type: 'invoice.settled', invoice_id: 'inv-settled' }));

    expect(await rig.show('again')).toMatchObject({ copyOf: 'owner' });
    expect((await rig.show('resettled')).destinations.credit).toMatchObject({ skippedFor: 'settled' });
  });

  test('a source that has taken a live event skips test events from its first moment', async () => {
    const fresh = await open();
    await take(fresh, invoice('later', { mode: 'test' }));

    expect(await fresh.show('later')).toMatchObject({ destinations: { sync: { status: 'skipped' } } });
  });

  test("a subject's event is found and erased", async () => {
    expect(await listEvents(rig.inbox, { subject: 'ada' }, 10)).toMatchObject([{ id: 'ada', subject: 'ada' }]);
    await (await planErase(rig.inbox, { subject: 'ada' })).apply();

    expect(await showEvent(rig.inbox, 'billing', 'ada')).toMatchObject({ erased: true, payload: null });
  });
}
