import { randomBytes } from 'node:crypto';
import { planErase } from '../../lib/operations/erase';
import { rawBody } from '../../lib/operations/events';
import { getObject } from '../../lib/operations/objects';
import { planReplay } from '../../lib/operations/replay';
import { boom, invoice, startBilling } from '../support/billing';
import { everythingStored } from '../support/everything-stored';

const PLACES = ['in-body', 'in-header', 'in-large-body', 'in-error'];
const personal = (account) => [
  invoice(`${account}-1`, { account, invoice_id: 'inv-1', note: `${account}-in-body` }),
  invoice(`${account}-2`, {
    account,
    invoice_id: 'inv-1',
    version: 2,
    note: `${account}-in-large-body`,
    scan: randomBytes(400_000).toString('base64'),
  }),
];

async function startWithPersonalData() {
  const run = ({ tenant, payload }) => payload.version === 2 && boom(`${tenant}-in-error`)();
  const rig = await startBilling({ sync: { run, retry: [] } }, { source: { tenant: '{body.account}' } });
  for (const account of ['acme', 'globex']) {
    for (const payload of personal(account)) await rig.deliver(payload, { 'x-note': `${account}-in-header` });
  }
  await rig.drain();
  const traces = async (account) => {
    const stored = await everythingStored(rig);
    return PLACES.filter((place) => stored.includes(`${account}-${place}`));
  };
  return { rig, traces, objectId: (await rig.show('acme-1')).objectId };
}

test.each(['tenant', 'object'])(
  'erasing by %s leaves no trace in the table or the bucket, and nothing comes back',
  async (by) => {
    const { rig, traces, objectId } = await startWithPersonalData();
    expect(await traces('acme')).toEqual(PLACES);

    const plan = await planErase(rig.inbox, {
      source: 'billing',
      [by]: by === 'tenant' ? 'acme' : objectId,
      discard: true,
    });
    expect(plan).toMatchObject({ count: 2, objectCount: 1 });
    await plan.apply();
    for (const payload of personal('acme')) expect(await rig.deliver(payload)).toBe(200);
    expect((await planReplay(rig.inbox, { tenant: 'acme' })).count).toBe(0);
    await rig.drain();

    expect([await traces('acme'), await traces('globex')]).toEqual([[], PLACES]);
    expect(rig.runs).toHaveLength(4);
    expect(await rig.show('acme-2')).toMatchObject({ status: 'discarded', erased: true, payload: null, headers: {} });
    expect(await getObject(rig.inbox, 'billing', objectId)).toMatchObject({ version: '2', state: null });
    await expect(rawBody(rig.inbox, 'billing', 'acme-1')).rejects.toThrow('erased');
  },
);

test('erasing one event takes the state only if it came from that event', async () => {
  const { rig, objectId } = await startWithPersonalData();
  const erase = async (id) => (await planErase(rig.inbox, { source: 'billing', id, discard: true })).apply();

  await erase('acme-1');
  expect((await getObject(rig.inbox, 'billing', objectId)).state.version).toBe(2);
  await erase('acme-2');
  expect((await getObject(rig.inbox, 'billing', objectId)).state).toBeNull();
});

test.each(['DeleteObject', 'ListObjectsV2', 'UpdateItem'])(
  'an erasure that is cut off at %s is finished by the next',
  async (name) => {
    const { rig, traces } = await startWithPersonalData();
    const erase = async () =>
      (await planErase(rig.inbox, { source: 'billing', tenant: 'acme', discard: true })).apply();

    rig.intercept((call, next) => (call.name === name ? boom('cut off')() : next()));
    await expect(erase()).rejects.toThrow('cut off');
    rig.intercept();
    await erase();

    expect(await traces('acme')).toEqual([]);
  },
);

test('an erased event that had not run yet never does', async () => {
  const rig = await startBilling();
  await rig.deliver(invoice('a', { note: 'personal' }));

  await (await planErase(rig.inbox, { source: 'billing', id: 'a', discard: true })).apply();
  await rig.drain();

  expect(rig.runs).toEqual([]);
  expect(await everythingStored(rig)).not.toContain('personal');
  await expect(planErase(rig.inbox, { source: 'billing' })).rejects.toThrow('exactly one');
});
