// Runs in every state, and the idempotency keys that users' systems hold for them.

import { planDiscard } from '../../lib/operations/discard';
import { listEvents } from '../../lib/operations/events';
import { getObject } from '../../lib/operations/objects';
import { planRedrive, planReplay } from '../../lib/operations/replay';
import { boom, HOUR, invoice, MINUTE } from '../support/billing';
import { leftBehind, testOpensWhole } from './left-behind';
import { describeRecorded } from './recorded';
import { setSecrets, startWithoutSecrets } from './rigs';
import { handledBy } from './shown';
import { restore } from './snapshot';

const acme = { account: 'acme' };
const sent = (id, fields = {}) => invoice(id, { type: 'invoice.sent', ...fields });
const failing = { fault: 'throw' };
// Enough to lie in each shard of the index.
const DEAD = ['dead-1', 'dead-2', 'dead-3', 'dead-4', 'dead-5', 'dead-6'];
const rerun = (rig, destination, id) => planReplay(rig.inbox, { source: 'billing', id, destination }, { rerun: true });

async function start({ isFaulty = false } = {}) {
  const run = ({ payload }) => {
    if (isFaulty && payload.fault === 'throw') boom()();
    if (isFaulty && payload.fault === 'crash') rig.intercept(boom('the worker is gone'));
  };
  const rig = await startWithoutSecrets(
    {
      plain: { run, on: 'billing:invoice.sent', retry: ['1h'] },
      credit: { run, on: 'billing:invoice.paid', once: '{body.invoice_id}', retry: ['1h'] },
      fragile: { run, on: 'billing:invoice.voided', retry: [] },
    },
    { source: { tenant: '{body.account}' } },
  );
  return rig;
}

async function play() {
  const rig = await setSecrets(await start({ isFaulty: true }));
  for (const payload of [
    sent('plain', failing),
    sent('plain-tenant', { ...failing, ...acme }),
    invoice('once', failing),
    invoice('once-tenant', { ...failing, ...acme }),
    invoice('owner', { invoice_id: 'inv-7', ...acme }),
    invoice('skipped', { invoice_id: 'inv-7', version: 2, ...acme }),
    sent('tie-a', { invoice_id: 'inv-8', amount: 1 }),
    sent('tie-b', { invoice_id: 'inv-8', amount: 2 }),
    sent('discarded', failing),
    sent('rerun-done'),
    sent('rerun-queued', acme),
    invoice('once-rerun-queued'),
    ...DEAD.map((id) => invoice(id, { type: 'invoice.voided', ...failing })),
  ]) {
    await rig.deliver(payload);
    await rig.process();
  }
  await rig.after(2 * MINUTE);
  await (await planDiscard(rig.inbox, { source: 'billing', id: 'discarded' })).apply();
  const interrupted = (await rerun(rig, 'plain', 'rerun-done')).apply({ onProgress: boom('interrupted') });
  await expect(interrupted).rejects.toThrow('interrupted');
  await rig.process();

  await rig.deliver(sent('abandoned', { fault: 'crash' }));
  const message = await rig.receive();
  await rig.processor(message.batch, rig.invocation());
  await message.delete();
  rig.intercept();

  await (await rerun(rig, 'plain', 'rerun-queued')).apply();
  await (await rerun(rig, 'credit', 'once-rerun-queued')).apply();
  return rig;
}

async function finish(snapshot) {
  const rig = await restore(await start(), snapshot);
  await rig.process();
  await (await planRedrive(rig.inbox)).apply();
  await rig.after(2 * HOUR);
  await rig.after(2 * HOUR);
  return rig;
}

async function record() {
  const left = await leftBehind(await play());
  return { ...left, handled: handledBy(await finish(left.snapshot)) };
}

describeRecorded('runs', { record }, (fixture) => {
  const open = async () => restore(await start(), fixture.snapshot);

  testOpensWhole(start, fixture);

  test('what is unfinished runs once, with the attempt and the idempotency key that the release would give', async () => {
    const rig = await finish(fixture.snapshot);
    const retried = ['plain', 'plain-tenant', 'once', 'once-tenant', 'abandoned'];

    expect(rig.ranIds().sort()).toEqual([...retried, ...DEAD, 'rerun-queued', 'once-rerun-queued'].sort());
    expect(handledBy(rig)).toMatchObject(fixture.handled);
    expect((await listEvents(rig.inbox, {}, 50)).filter(({ status }) => status !== 'done')).toMatchObject([
      { id: 'discarded', status: 'discarded' },
    ]);
  });

  test('a once key keeps its owner, within its tenant', async () => {
    const rig = await open();

    await rig.deliver(invoice('again', { invoice_id: 'inv-7', version: 3, ...acme }));
    await rig.deliver(invoice('elsewhere', { invoice_id: 'inv-7', account: 'other' }));
    await rig.process();

    expect((await rig.show('again')).destinations.credit.skippedFor).toBe('owner');
    expect((await rig.show('elsewhere')).destinations.credit.status).toBe('succeeded');
  });

  test('a tie takes in a third event, and a higher version settles it', async () => {
    const rig = await open();
    const deliver = async (id, version) => {
      await rig.deliver(sent(id, { invoice_id: 'inv-8', version }));
      await rig.process();
      return getObject(rig.inbox, 'billing', 'inv-8');
    };

    expect((await deliver('tie-c', 1)).doubts).toMatchObject([{ kind: 'tie', events: ['tie-a', 'tie-b', 'tie-c'] }]);
    expect(await deliver('next', 2)).toMatchObject({ version: '2', doubts: [] });
  });

  test('an interrupted rerun does not repeat what it had reached, and a discarded run can be replayed', async () => {
    const rig = await open();

    expect((await rerun(rig, 'plain', 'rerun-done')).count).toBe(0);
    await (await planReplay(rig.inbox, { source: 'billing', id: 'discarded' })).apply();
    await rig.process();
    expect((await rig.show('discarded')).destinations.plain).toMatchObject({ status: 'succeeded', attemptCount: 2 });
  });
});
