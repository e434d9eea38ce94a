import { randomBytes } from 'node:crypto';
import { planDiscard } from '../../lib/operations/discard';
import { planErase } from '../../lib/operations/erase';
import { listEvents } from '../../lib/operations/events';
import { getObject, planReset } from '../../lib/operations/objects';
import { pause, resume } from '../../lib/operations/pause';
import { planReplay } from '../../lib/operations/replay';
import { searchEvents } from '../../lib/operations/search';
import { objectTimeline } from '../../lib/operations/timeline';
import { eventKey } from '../../lib/store/keys';
import { billing, boom, invoice, MINUTE, startBilling } from '../support/billing';
import { everythingStored } from '../support/everything-stored';

const ada = (id, version, fields = {}) =>
  invoice(id, { invoice_id: 'inv-1', version, mail: 'ada@example.com', ...fields });
const erase = async (rig, target) => (await planErase(rig.inbox, { source: 'billing', ...target })).apply();

describe('after an object is erased', () => {
  async function startErased(source = {}, options = {}) {
    const rig = await startBilling({ sync: {}, held: {} }, { source, ...options });
    if (source.refetch) await rig.setApiKey('billing', 'key');
    await rig.deliver(ada('m', 5));
    await rig.drain();
    await erase(rig, { object: 'inv-1' });
    rig.runs.length = 0;
    return rig;
  }

  test('an event that is no newer is erased on arrival and runs nothing, and a newer one runs', async () => {
    const fetches = [];
    const modules = { './refetch.ts': async () => fetches.push(1) && 'unsupported' };
    const rig = await startErased({ refetch: { when: 'always', module: './refetch.ts' } }, { modules });
    await pause(rig.inbox, 'held');
    // Older, with a gap and a body in S3; and ties that sort below and above the erased event.
    const late = [
      ada('old', 4),
      ada('large', 1, { scan: randomBytes(40_000).toString('hex') }),
      ada('a', 5),
      ada('z', 5),
    ];
    fetches.length = 0;
    for (const payload of late) expect(await rig.deliver(payload, { 'x-note': 'ada@example.com' })).toBe(200);
    await rig.drain();

    expect([rig.runs, fetches]).toEqual([[], []]);
    expect(await everythingStored(rig)).not.toContain('ada@');
    for (const { event_id } of late) {
      const skipped = { status: 'skipped' };
      expect(await rig.show(event_id)).toMatchObject({ erased: true, destinations: { sync: skipped, held: skipped } });
    }
    expect(await getObject(rig.inbox, 'billing', 'inv-1')).toMatchObject({ version: '5', state: null, doubts: [] });
    expect((await planReplay(rig.inbox, { id: 'old' })).count).toBe(0);

    await rig.deliver(ada('new', 6));
    await rig.drain();
    expect(rig.runs.map(({ event }) => event.object.state.version)).toEqual([6]);
  });

  test('an older event that is discarded before the processor sees it is erased too', async () => {
    const rig = await startErased();
    await rig.deliver(ada('old', 4, { scan: randomBytes(40_000).toString('hex') }));
    await (await planDiscard(rig.inbox, { id: 'old' })).apply();

    expect(await everythingStored(rig)).not.toContain('ada@');
  });

  test('a newer event does not let in those from before the erasure', async () => {
    const rig = await startErased();
    for (const payload of [
      ada('v6', 6, { mail: '' }),
      ada('v8', 8, { mail: '' }),
      ada('v3', 3),
      ada('v7', 7, { mail: '' }),
    ]) {
      await rig.deliver(payload);
      await rig.process();
    }

    expect(rig.ranIds('sync')).toEqual(['v6', 'v8', 'v7']);
    expect(await everythingStored(rig)).not.toContain('ada@');
  });

  test('a copy of one of its events is erased too', async () => {
    const rig = await startErased({ fact: '{body.invoice_id}:{body.version}' });
    await rig.deliver(ada('again', 5));
    await rig.drain();

    expect(await rig.show('again')).toMatchObject({ erased: true, copyOf: 'm' });
    expect(await everythingStored(rig)).not.toContain('ada@');
  });

  test.each([
    ['the copy itself', [ada('m', 5)]],
    ['another event', [invoice('m', { invoice_id: 'inv-2' }), ada('again', 5)]],
  ])('so is one that comes after the first has expired, when %s has that id', async (_, payloads) => {
    const rig = await startErased({ fact: '{body.invoice_id}:{body.version}' });
    await rig.store.events.expire(await rig.store.events.get('billing', 'm'));
    for (const payload of payloads) await rig.deliver(payload);
    await rig.drain();

    expect(await rig.show(payloads.at(-1).event_id)).toMatchObject({ erased: true, copyOf: 'm' });
    expect(await everythingStored(rig)).not.toContain('ada@');
  });
});

test('a copy is not erased with an event that only has the id of its expired first', async () => {
  const rig = await startBilling(undefined, { source: { fact: '{body.invoice_id}:{body.version}' } });
  await rig.deliver(ada('m', 5));
  await rig.drain();
  await rig.store.events.expire(await rig.store.events.get('billing', 'm'));
  await rig.deliver(invoice('m', { invoice_id: 'inv-2' }));
  await rig.drain();
  await erase(rig, { id: 'm' });
  await rig.deliver(ada('again', 5));
  await rig.drain();

  expect(await rig.show('again')).toMatchObject({ erased: false, copyOf: 'm' });
});

test('after only the latest event is erased, an older one runs with its own state, under revision 0', async () => {
  const rig = await startBilling();
  await rig.deliver(ada('latest', 5));
  await rig.drain();
  await erase(rig, { id: 'latest' });
  await rig.deliver(ada('older', 4));
  await rig.drain();

  expect(rig.runs[1].event.object).toMatchObject({ outcome: 'stale', revision: 0, state: { version: 4 } });
  expect((await getObject(rig.inbox, 'billing', 'inv-1')).state).toBeNull();
});

test("erasing the latest event keeps the object's doubts, and a refetch still gives the present state", async () => {
  let answer = 'unsupported';
  const source = { refetch: { when: 'always', module: './refetch.ts' } };
  const rig = await startBilling(undefined, { source, modules: { './refetch.ts': async () => answer } });
  await rig.setApiKey('billing', 'key');
  for (const payload of [ada('first', 1), ada('latest', 5)]) await rig.deliver(payload);
  await rig.process();
  await erase(rig, { id: 'latest' });
  expect((await getObject(rig.inbox, 'billing', 'inv-1')).doubts).toEqual([{ kind: 'gap', from: '2', to: '4' }]);

  answer = { state: ada('latest', 5) };
  await rig.deliver(ada('older', 4));
  await rig.process();
  expect(rig.runs[2].event.object).toMatchObject({ revision: 2, state: { version: 5 } });
  expect((await getObject(rig.inbox, 'billing', 'inv-1')).state).toBeNull();
});

describe('an object under a tenant', () => {
  const source = { tenant: '{body.shop}', object: { ...billing.provider.object, kind: 'draft_order' } };
  const order = (id, shop, invoice_id = 7002) => ada(id, 1, { shop, invoice_id });

  test('is named by kind:id in every command', async () => {
    const rig = await startBilling({ sync: { run: boom(), retry: [] } }, { source });
    await rig.deliver(order('a', 'acme'));
    await rig.deliver(order('other', 'acme', 7003));
    await rig.drain();
    const object = 'draft_order:7002';

    expect((await listEvents(rig.inbox, { object }, 10)).map(({ id }) => id)).toEqual(['a']);
    expect(await searchEvents(rig.inbox, {}, { id: object, limit: 10 })).toHaveLength(1);
    expect(await listEvents(rig.inbox, { object: 'order:7002' }, 10)).toEqual([]);
    expect((await getObject(rig.inbox, 'billing', object)).id).toBe('acme:draft_order:7002');
    expect(await objectTimeline(rig.inbox, 'billing', object, 10)).toHaveLength(1);
    expect((await planReset(rig.inbox, 'billing', object)).id).toBe('acme:draft_order:7002');
    expect((await planReplay(rig.inbox, { object })).count).toBe(1);
    expect((await (await planDiscard(rig.inbox, { object })).apply()).changed).toBe(1);
    await erase(rig, { object });
    expect([(await rig.show('a')).erased, (await rig.show('other')).erased]).toEqual([true, false]);
  });

  test('is found after its events have gone, and is never guessed among tenants', async () => {
    const rig = await startBilling({ sync: {} }, { source });
    for (const payload of [order('a', 'acme'), order('b', 'globex'), order('c', 'acme', 7003)]) {
      await rig.deliver(payload);
      await rig.process();
      await rig.store.table.delete(eventKey('billing', payload.event_id));
    }
    const stateOf = async (id) => (await getObject(rig.inbox, 'billing', id)).state;

    await expect(erase(rig, { object: 'draft_order:7002' })).rejects.toThrow(
      'give one of acme:draft_order:7002, globex:draft_order:7002',
    );
    await erase(rig, { object: 'draft_order:7003' });
    await erase(rig, { object: 'draft_order:7002', tenant: 'globex' });
    await expect(erase(rig, { object: 'acme:draft_order:7002', tenant: 'globex' })).rejects.toThrow(
      'nothing was erased',
    );

    expect([await stateOf('7003'), await stateOf('globex:draft_order:7002')]).toEqual([null, null]);
    expect(await stateOf('acme:draft_order:7002')).not.toBeNull();
  });
});

test('an erasure that matches nothing fails', async () => {
  const rig = await startBilling();
  for (const target of [{ id: 'a' }, { object: 'inv-a' }, { tenant: 'acme' }])
    await expect(erase(rig, target)).rejects.toThrow(/^nothing was erased, since billing has no/);
});

test('work that is left is named, and is given up only with discard', async () => {
  const rig = await startBilling({ credit: {}, mail: {} });
  await pause(rig.inbox, 'credit');
  await rig.deliver(ada('payment', 1));
  await rig.drain();

  await expect(erase(rig, { object: 'inv-1' })).rejects.toThrow(/credit for invoice.paid payment\. .*--discard/);
  expect((await rig.show('payment')).erased).toBe(false);

  const plan = await planErase(rig.inbox, { source: 'billing', object: 'inv-1', discard: true });
  expect(plan).toMatchObject({
    destinations: { credit: 1 },
    unfinished: [{ id: 'payment', destinations: ['credit'] }],
  });
  await plan.apply();
  await resume(rig.inbox, 'credit');
  await rig.after(MINUTE);
  expect([rig.ranIds('credit'), (await rig.show('payment')).status]).toEqual([[], 'discarded']);
});

test('what comes or is revived after the preview is left, and reported', async () => {
  const rig = await startBilling();
  await rig.deliver(ada('done', 1));
  await rig.drain();
  const plan = await planErase(rig.inbox, { source: 'billing', object: 'inv-1' });
  await (await planReplay(rig.inbox, { destination: 'sync' }, { rerun: true })).apply();
  await rig.deliver(ada('later', 2));

  expect(await plan.apply()).toEqual({ changed: 0, busy: 0, missed: 2 });
  await rig.drain();
  expect(rig.ranIds()).toEqual(['done', 'done', 'later']);
  expect(rig.runs.every(({ event }) => event.object.state.mail)).toBe(true);
});
