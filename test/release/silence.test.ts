// What would otherwise go wrong with no error and no alarm.

import { randomBytes } from 'node:crypto';
import { deleteExpired } from '../../lib/local/time-to-live';
import { planDiscard } from '../../lib/operations/discard';
import { planErase } from '../../lib/operations/erase';
import { exportEvents } from '../../lib/operations/events';
import { getObject } from '../../lib/operations/objects';
import { pause, resume } from '../../lib/operations/pause';
import { inboxStatus } from '../../lib/operations/status';
import { DAY, HOUR, invoice, MINUTE, startBilling, swept } from '../support/billing';

const version = (number, fields?) => invoice(`v${number}`, { invoice_id: 'inv', version: number, ...fields });

test.each([
  ['discarded', (inbox) => planDiscard(inbox, { source: 'billing', id: 'v3' }), version(3)],
  ['erased', (inbox) => planErase(inbox, { source: 'billing', id: 'v3', discard: true }), version(2)],
])('version 3 is %s while version 1 runs, and version 2 is then stale', async (_, plan, state) => {
  const run = async ({ id }) => {
    if (id !== 'v1') return;
    await rig.deliver(version(3));
    await (await plan(rig.inbox)).apply();
  };
  const rig = await startBilling({ sync: { run } });
  for (const number of [1, 2]) {
    await rig.deliver(version(number));
    await rig.drain();
  }

  expect(rig.runs.map(({ event }) => `${event.id} ${event.object.outcome}`)).toEqual(['v1 current', 'v2 stale']);
  expect(rig.runs[1].event.object.state).toEqual(state);
  expect(await getObject(rig.inbox, 'billing', 'inv')).toMatchObject({ version: '3', doubts: [] });
});

test("forty of one object's events can be discarded at once", async () => {
  const rig = await startBilling();
  await Promise.all(Array.from({ length: 40 }, (_, index) => rig.deliver(version(index + 1))));

  expect(await (await planDiscard(rig.inbox, { source: 'billing' })).apply()).toEqual({ changed: 40, busy: 0 });
  expect(await getObject(rig.inbox, 'billing', 'inv')).toMatchObject({ version: '40', doubts: [] });
});

test.each([
  ['discarded', planDiscard],
  ['erased', (inbox, target) => planErase(inbox, { ...target, discard: true })],
])('an event whose body has gone from S3 can be %s', async (_, plan) => {
  const rig = await startBilling();
  await rig.deliver(invoice('a', { noise: randomBytes(10_000).toString('hex') }));
  await rig.store.bodies.delete((await rig.store.events.get('billing', 'a')).packedBody.location);

  expect(await (await plan(rig.inbox, { source: 'billing', id: 'a' })).apply()).toMatchObject({ changed: 1, busy: 0 });
});

describe('a source that has left the config', () => {
  async function startAndRemove() {
    const rig = await startBilling(undefined, {
      source: { tenant: '{body.account}' },
      sources: { other: { provider: 'github' } },
    });
    for (const id of 'abc') await rig.deliver(invoice(id, { account: id }));
    await rig.drain();
    delete rig.config.sources.billing;
    return rig;
  }

  test('rings an alarm when it is called, and is named; made-up names ring nothing, and cost one read', async () => {
    const rig = await startAndRemove();
    const rung = () => rig.logs.filter(({ metrics }) => metrics?.RemovedSourceCalled).length;
    rig.calls.length = 0;

    for (const name of ['nobody', 'constructor', 'Billing'])
      expect((await rig.post(name, { body: '{}' })).status).toBe(404);
    expect([rung(), rig.calls.length]).toEqual([0, 1]);
    expect((await inboxStatus(rig.inbox)).removedSources).toEqual([]);

    expect(await rig.deliver(invoice('d'))).toBe(404);
    expect(rung()).toBe(1);
    expect((await inboxStatus(rig.inbox)).removedSources).toMatchObject([{ name: 'billing' }]);
  });

  test('can be erased, also once its events have expired, while a mistyped one is refused', async () => {
    const rig = await startAndRemove();
    const erase = async (target) => (await planErase(rig.inbox, { source: 'billing', ...target })).apply();

    await erase({ id: 'a' });
    expect(await rig.show('a')).toMatchObject({ erased: true });
    await rig.after(36 * DAY);
    await deleteExpired(rig.setup.runtime, rig.store.table);
    await erase({ tenant: 'b' });
    await erase({ object: 'c::inv-c' });

    for (const id of 'abc') expect((await rig.store.objects.read('billing', `${id}::inv-${id}`)).state).toBeUndefined();
    await expect(erase({ source: 'biling', tenant: 'b' })).rejects.toThrow('unknown source "biling"');
  });
});

test('the sweep reports how long a destination has been paused, also for a pause that has no time', async () => {
  const rig = await startBilling({ 'a-1': {}, old: {} });
  const hoursAfter = async (ms) => {
    await rig.after(ms);
    return Math.round(swept(rig).OldestPauseAge / 3_600);
  };

  await pause(rig.inbox, 'a-1');
  expect(await hoursAfter(20 * HOUR)).toBe(20);
  await pause(rig.inbox, 'a-1');
  expect(await hoursAfter(5 * HOUR)).toBe(25);
  await resume(rig.inbox, 'a-1');
  await rig.after(MINUTE);
  expect(swept(rig).OldestPauseAge).toBeUndefined();

  await rig.store.table.update('pauses', { add: { paused: new Set(['old']) } });
  expect([await hoursAfter(0), await hoursAfter(2 * HOUR)]).toEqual([0, 2]);
});

test('status names a pattern that no recent event of its source has matched', async () => {
  const rig = await startBilling(
    {
      typo: { on: ['billing:invoice.payd', 'billing:inbox.object.refreshed'] },
      rare: { on: '*:refund.*' },
      fine: {},
      idle: { on: 'quiet:push' },
    },
    { source: { events: ['invoice.*', 'refund.*'] }, sources: { quiet: { provider: 'github' } } },
  );
  for (const id of 'ab') await rig.deliver(invoice(id));

  expect((await inboxStatus(rig.inbox)).unmatched).toEqual([
    { setting: 'sources.billing.events', pattern: 'refund.*', events: 2, nearest: null },
    { setting: 'destinations.typo.on', pattern: 'billing:invoice.payd', events: 2, nearest: 'billing:invoice.paid' },
    { setting: 'destinations.rare.on', pattern: '*:refund.*', events: 2, nearest: null },
  ]);
});

test.each([
  ['is erased', async (rig, id) => (await planErase(rig.inbox, { source: 'billing', id, discard: true })).apply()],
  ['expires', async (rig, id) => rig.store.events.expire(await rig.store.events.get('billing', id))],
])('an export goes on past a large event that %s meanwhile, and marks it', async (_, remove) => {
  const rig = await startBilling({}, { source: { object: false } });
  for (let n = 1; n <= 40; n++) {
    await rig.deliver(invoice(`e${n}`, n === 16 && { noise: randomBytes(10_000).toString('hex') }));
    rig.advance(1);
  }

  const lines = [];
  for await (const line of exportEvents(rig.inbox, {})) if (lines.push(line) === 1) await remove(rig, 'e16');

  expect(lines).toHaveLength(40);
  expect(lines.filter(({ erased }) => erased)).toMatchObject([{ id: 'e16', rawBodyBase64: null, payload: null }]);
});
