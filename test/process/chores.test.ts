import { randomBytes } from 'node:crypto';
import { getObject } from '../../lib/operations/objects';
import { planRedrive } from '../../lib/operations/replay';
import { eventKey, objectKey } from '../../lib/store/keys';
import { take } from '../../lib/store/streams';
import { awsError, boom, DAY, invoice, MINUTE, startBilling } from '../support/billing';

const large = () => randomBytes(20_000).toString('hex');
const customer = (id, version, type, fields = {}) =>
  invoice(id, { invoice_id: 'c-1', version, type, mail: 'ada@example.com', ...fields });
const stateOf = async (rig) => (await getObject(rig.inbox, 'billing', 'c-1')).state;
const inBucket = async (rig) => (await rig.store.bodies.list()).locations;

describe("a deleted object's state", () => {
  test('goes when its event expires, and an older event then brings its own', async () => {
    const rig = await startBilling();
    await rig.deliver(customer('gone', 3, 'customer.deleted', { scan: large() }));
    await rig.drain();

    await rig.after(35 * DAY - MINUTE);
    expect((await stateOf(rig)).mail).toBe('ada@example.com');
    await rig.after(2 * MINUTE);
    expect(await getObject(rig.inbox, 'billing', 'c-1')).toMatchObject({ state: null, deleted: true, version: '3' });
    expect(await inBucket(rig)).toEqual([]);

    await rig.deliver(customer('late', 1, 'customer.updated'));
    await rig.drain();
    expect(rig.runs[1].event.object).toMatchObject({ deleted: true, outcome: 'stale', state: { version: 1 } });
    expect(await getObject(rig.inbox, 'billing', 'c-1')).toMatchObject({ state: null, doubts: [] });
  });

  test('stays for as long as its event is dead', async () => {
    let run = boom();
    const rig = await startBilling({ sync: { run: () => run(), retry: [] } });
    await rig.deliver(customer('gone', 1, 'customer.deleted'));
    await rig.drain();
    await rig.after(100 * DAY);

    run = () => undefined;
    await (await planRedrive(rig.inbox)).apply();
    await rig.drain();
    await rig.after(34 * DAY);
    expect(rig.runs[1].event.object).toMatchObject({ revision: 1, state: { mail: 'ada@example.com' } });
    expect(await stateOf(rig)).not.toBeNull();
    await rig.after(2 * DAY);
    expect(await stateOf(rig)).toBeNull();
  });

  test('stays if the object has come back', async () => {
    const rig = await startBilling();
    await rig.deliver(customer('gone', 1, 'customer.deleted'));
    await rig.deliver(customer('back', 2, 'customer.created'));
    await rig.drain();
    await rig.after(40 * DAY);

    expect((await stateOf(rig)).version).toBe(2);
    expect(await take(rig.store.chores.due(rig.now() + 100 * DAY))).toEqual([]);
  });

  test('goes too where a refetch found the object gone', async () => {
    const source = { refetch: { when: 'always', module: './refetch.ts' } };
    const rig = await startBilling(undefined, { source, modules: { './refetch.ts': async () => 'gone' } });
    await rig.setApiKey('billing', 'key');
    await rig.deliver(customer('seen', 1, 'customer.updated'));
    await rig.drain();
    expect(await getObject(rig.inbox, 'billing', 'c-1')).toMatchObject({ deleted: true, state: { version: 1 } });

    await rig.after(36 * DAY);
    expect(await stateOf(rig)).toBeNull();
  });
});

test('the sweep deletes from S3 what no item names, and nothing else', async () => {
  const rig = await startBilling({ sync: { run: boom(), retry: [] } });
  const [lost, retried] = [invoice('lost', { scan: large() }), invoice('retried', { scan: large() })];
  rig.intercept((call, next) => (call.name === 'PutItem' ? Promise.reject(awsError('InternalServerError')) : next()));
  expect([await rig.deliver(lost), await rig.deliver(retried)]).toEqual([503, 503]);
  rig.intercept();
  await rig.deliver(invoice('kept', { scan: large() }));
  await rig.process();
  const spare = `objects/${objectKey('billing', 'inv-kept')}/spare`;
  for (const location of [spare, 'events/of-someone-else', 'notes.txt'])
    await rig.store.bodies.put(location, Buffer.from('x'));

  await rig.sweep();
  expect(await rig.deliver(retried)).toBe(200);
  await rig.after(DAY);
  const before = await inBucket(rig);
  await rig.after(DAY + MINUTE);

  const after = await inBucket(rig);
  const gone = before.filter((location) => !after.includes(location));
  expect(gone).toEqual([expect.stringContaining(eventKey('billing', 'lost')), spare]);
  expect(after).toHaveLength(6);
});
