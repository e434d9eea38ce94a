// Releases that meet each other's items, during a deploy or after a rollback.
import { ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { planDiscard } from '../../lib/operations/discard';
import { planErase } from '../../lib/operations/erase';
import { listEvents } from '../../lib/operations/events';
import { planReset } from '../../lib/operations/objects';
import { planRedrive } from '../../lib/operations/replay';
import { inboxStatus } from '../../lib/operations/status';
import { eventKey, objectKey } from '../../lib/store/keys';
import { FORMAT_VERSION } from '../../lib/store/schema';
import { boom, HOUR, invoice, MINUTE, startBilling, swept } from '../support/billing';

test('an item of a newer format waits, with an alarm, and the sweep goes on with the rest', async () => {
  const rig = await startBilling({ sync: { run: (_, { attempt }) => attempt === 1 && boom()() } });
  for (const id of 'abc') await rig.deliver(invoice(id));
  await rig.drain();
  const stamp = (v) => rig.store.table.update(eventKey('billing', 'b'), { set: { v } });

  await stamp(FORMAT_VERSION + 1);
  await rig.after(2 * MINUTE);
  expect(await rig.deliver(invoice('b'))).toBe(200);
  expect(swept(rig).NewerEvents).toBe(1);
  expect(await inboxStatus(rig.inbox)).toMatchObject({ unfinished: 1, newer: 1 });

  await stamp(FORMAT_VERSION);
  await rig.after(MINUTE);
  expect(swept(rig).NewerEvents).toBeUndefined();
  expect((await inboxStatus(rig.inbox)).unfinished).toBe(0);
});

test('lists and a redrive pass over a newer item and keep its letter, while erase refuses to miss it', async () => {
  const rig = await startBilling({ sync: { run: boom(), retry: [] } });
  for (const id of 'ab') await rig.deliver(invoice(id));
  await rig.drain();
  await rig.store.table.update(eventKey('billing', 'a'), { set: { v: FORMAT_VERSION + 1 } });

  expect(await listEvents(rig.inbox, {}, 10)).toMatchObject([{ id: 'b' }]);
  expect(await (await planRedrive(rig.inbox)).apply()).toEqual({ changed: 1, busy: 0 });
  const receive = new ReceiveMessageCommand({ QueueUrl: rig.resources.deadLetterQueueUrl, MaxNumberOfMessages: 10 });
  expect((await rig.aws.sqs.send(receive)).Messages.map(({ Body }) => JSON.parse(Body).id)).toEqual(['a']);
  await expect(listEvents(rig.inbox, { id: 'a' }, 10)).rejects.toThrow('upgrade webhook-inbox');
  await expect(planErase(rig.inbox, { source: 'billing', object: 'inv-a' })).rejects.toThrow('upgrade webhook-inbox');
});

test('an event whose object is newer spends no attempt, rings the alarm, and can be discarded', async () => {
  const rig = await startBilling();
  const stamp = (v) => rig.store.table.update(objectKey('billing', 'inv'), { set: { v } });
  const deliver = (version) => rig.deliver(invoice(`v${version}`, { invoice_id: 'inv', version }));
  await deliver(1);
  await rig.drain();
  await stamp(FORMAT_VERSION + 1);

  for (const version of [2, 3]) await deliver(version);
  for (let round = 0; round < 6; round++) await rig.after(3 * HOUR);
  expect(rig.logs).toContainEqual(expect.objectContaining({ eventId: 'v2', metrics: { NewerEvents: 1 } }));
  expect((await (await planDiscard(rig.inbox, { source: 'billing', id: 'v3' })).apply()).changed).toBe(1);

  await stamp(FORMAT_VERSION);
  await rig.after(2 * MINUTE);
  expect(rig.runs.map(({ event, context }) => [event.id, context.attempt])).toEqual([
    ['v1', 1],
    ['v2', 1],
  ]);
});

test('only what format 1 cannot hold is marked as format 2', async () => {
  const rig = await startBilling();
  const formatOf = async (key) => (await rig.store.table.get(key)).v;
  await rig.deliver(invoice('a'));
  await rig.drain();
  const nudge = rig.calls.find(({ name }) => name === 'SendMessage').input.MessageBody;
  const cursor = await rig.store.cursors.openDoubtPass();
  await cursor.save({ previousAtMs: 1 });

  expect([JSON.parse(nudge).v, await formatOf('c-doubts'), await formatOf(objectKey('billing', 'inv-a'))]).toEqual([
    1, 1, 1,
  ]);
  await (await planReset(rig.inbox, 'billing', 'inv-a')).apply();
  expect([await formatOf(eventKey('billing', 'a')), await formatOf(objectKey('billing', 'inv-a'))]).toEqual([2, 2]);
});

test('an object that needs format 2 stays marked so after an event that does not', async () => {
  const rig = await startBilling();
  const deliver = async (id, version) => {
    await rig.deliver(invoice(id, { invoice_id: 'inv', version }));
    await rig.drain();
    rig.advance(1_000);
  };
  await deliver('high', 100);
  await (await planReset(rig.inbox, 'billing', 'inv')).apply();
  await deliver('first', 1);
  await deliver('second', 2);

  expect(await rig.store.table.get(objectKey('billing', 'inv'))).toMatchObject({
    ...{ v: 2, fgt: expect.any(Number) },
    top: { id: 'second' },
  });
});
