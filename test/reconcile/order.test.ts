import { createHash } from 'node:crypto';
import { SetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import fc from 'fast-check';
import { billing, billingEvent, startRecording } from './harness';
import { arrivals, eventSets, expectedOf, reportOf } from './order-cases';

const SEED = Number(process.env.SEED ?? 5);
/** Too large for the item, even compressed. */
const BULK = createHash('shake256', { outputLength: 18_000 }).digest('base64');

test.each([
  ['sequence', 'in turn'],
  ['time', 'in turn'],
  ['sequence', 'at once'],
  ['time', 'at once'],
] as const)('the store ends in one state and doubts for %s versions applied %s', async (order, how) => {
  const rig = await startRecording({ billing: { provider: billing } });
  const stateOf = ({ state }) => ({ state, bulk: state === 'z' ? BULK : '' });
  let count = 0;
  await fc.assert(
    fc.asyncProperty(eventSets(how === 'at once' ? 4 : 7).chain(arrivals), async (arrived) => {
      const objectId = `o${count++}`;
      const apply = (item) => {
        const ref = { id: objectId, ...reportOf(item, order) };
        const sighting = { source: 'billing', objectId, eventId: item.eventId, receivedAtMs: 0 };
        return rig.store.objects.apply({ ...sighting, ref, state: stateOf(item) });
      };
      if (how === 'at once') await Promise.all(arrived.map(apply));
      else for (const item of arrived) await apply(item);

      const { deleted, doubts, ...winner } = expectedOf(arrived, order);
      const expected = { state: stateOf(winner), version: String(winner.version), deleted, doubts };
      expect(await rig.object('billing', objectId)).toEqual({ ...expected, revision: expect.any(Number) });
      expect((await rig.store.objects.get('billing', objectId)).doubtSinceMs !== undefined).toBe(doubts.length > 0);
    }),
    { seed: SEED, numRuns: Number(process.env.RUNS ?? 15) },
  );
});

describe('in either arrival order', () => {
  const stripe = (id, type, object, created = 1_700_000_000) => ({ body: { id, type, created, data: { object } } });
  const invoice = (status) => ({ id: 'in_1', object: 'invoice', status });
  const customer = (email) => ({ id: 'cus_1', object: 'customer', email });
  const sms = (status) => ({
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: `MessageSid=SM1&MessageStatus=${status}`,
  });
  const job = (guid, status) => ({
    headers: { 'x-github-event': 'workflow_job', 'x-github-delivery': guid },
    body: { action: status, workflow_job: { id: 7, status, started_at: '2024-05-01T10:00:00Z' } },
  });
  const order = (topic, body, at) => ({ headers: { 'x-shopify-topic': topic, 'x-shopify-triggered-at': at }, body });
  const timed = { ...billing, object: { ...billing.object, order: 'time' } };

  test.each([
    [
      'open and paid in one second end as paid',
      'stripe',
      [stripe('evt_z', 'invoice.finalized', invoice('open')), stripe('evt_a', 'invoice.paid', invoice('paid'))],
      { state: { status: 'paid' }, doubts: [] },
    ],
    [
      "a message's statuses end at the last",
      'twilio',
      ['queued', 'sent', 'delivered'].map(sms),
      { state: { MessageStatus: 'delivered' }, version: 'delivered', doubts: [] },
    ],
    [
      'statuses that cycle leave a doubt',
      'github',
      [job('a', 'queued'), job('b', 'waiting'), job('c', 'queued')],
      { doubts: [{ kind: 'tie', events: ['a', 'b', 'c'] }] },
    ],
    [
      'an update older than a deletion does not bring the object back',
      'stripe',
      [
        stripe('evt_z', 'customer.updated', customer('a'), 1_699_999_999),
        stripe('evt_a', 'customer.deleted', customer('b')),
      ],
      { deleted: true, state: { email: 'b' }, doubts: [] },
    ],
    [
      'a newer event lifts a tombstone',
      billing,
      [billingEvent(1, { type: 'invoice.deleted' }), billingEvent(2)],
      { deleted: false, version: '2', doubts: [] },
    ],
    [
      'a deletion that has only an id outranks the update of its second',
      'shopify',
      [
        order('orders/updated', { id: 1, updated_at: '2024-05-01T06:00:00-04:00' }, '2024-05-01T10:00:00.900Z'),
        order('orders/delete', { id: 1 }, '2024-05-01T10:00:00.123456789Z'),
      ],
      { deleted: true, doubts: [] },
    ],
    [
      'clocks are compared as instants, to the nanosecond',
      timed,
      [
        1_714_557_599,
        1_714_557_600_000,
        '2024-05-01T12:00:00.000000001+02:00',
        '2024-05-01T05:00:00.000000002-05:00',
      ].map((version) => billingEvent(version)),
      { version: '2024-05-01T05:00:00.000000002-05:00', doubts: [] },
    ],
  ])('%s', async (_, provider, requests, expected) => {
    const rig = await startRecording({ forward: { provider }, reverse: { provider } });
    await rig.deliver('forward', ...requests);
    await rig.deliver('reverse', ...requests.toReversed());
    expect(rig.handled).toHaveLength(2 * requests.length);

    const { objectId } = await rig.store.events.get('forward', rig.handled[0].id);
    const forward = await rig.object('forward', objectId);
    expect(forward).toMatchObject(expected);
    expect(await rig.object('reverse', objectId)).toEqual({ ...forward, revision: 1 });
    expect(rig.handled.at(-1).object).toMatchObject({
      outcome: forward.doubts.length > 0 ? 'tie' : 'stale',
      state: forward.state,
      deleted: forward.deleted,
    });
  });
});

test('a gap is closed by an event that nobody subscribes to, or dismissed', async () => {
  const rig = await startRecording({ billing: { provider: billing } }, { on: ['billing:invoice.updated'] });
  await rig.deliver('billing', billingEvent(1), billingEvent(3), billingEvent(5));
  await rig.deliver('billing', billingEvent(2, { type: 'invoice.viewed' }));
  expect((await rig.object('billing', 'inv')).doubts).toEqual([{ kind: 'gap', from: '4', to: '4' }]);

  const { value: listed } = await rig.store.objectIndex.inDoubt().next();
  expect(await rig.store.objects.dismissDoubts(listed)).toBe(true);
  await rig.deliver('billing', billingEvent(6), billingEvent(4));
  expect(await rig.object('billing', 'inv')).toMatchObject({ version: '6', doubts: [] });
  expect((await rig.store.objectIndex.inDoubt().next()).done).toBe(true);
});

test('a jump from 1 to a billion costs what a jump to 3 does', async () => {
  const rig = await startRecording({ billing: { provider: billing } });
  const cost = async (id, version) => {
    await rig.deliver('billing', billingEvent(1, { id, event: `${id}1` }));
    rig.calls.length = 0;
    await rig.deliver('billing', billingEvent(version, { id, event: `${id}2` }));
    const written = rig.calls.find(({ name, input }) => name === 'PutItem' && input.Item.gaps);
    return [rig.calls.filter(({ name }) => name.endsWith('Item')).length, written.input.Item.gaps.L.length];
  };
  expect(await cost('far', 1e9)).toEqual(await cost('near', 3));
});

describe('reorderWindow', () => {
  /** Queues keep real time. After this, the window ends when the test processes the queue. */
  function endDelay({ aws, resources }) {
    const input = { QueueUrl: resources.delayQueueUrls[5], Attributes: { DelaySeconds: '0' } };
    return aws.sqs.send(new SetQueueAttributesCommand(input));
  }

  test("holds an object's events, and hands them over in version order", async () => {
    const rig = await startRecording({ billing: { provider: billing, reorderWindow: '5s' } });
    await rig.send('billing', billingEvent(1, { id: 'held', event: 'held' }));
    await rig.sweep();
    expect(await rig.process()).toBe(0);

    await endDelay(rig);
    for (const version of [3, 1, 4, 2]) await rig.send('billing', billingEvent(version));
    await rig.process();
    expect(
      rig.handled.filter(({ id }) => id !== 'held').map(({ object }) => `${object.version} ${object.outcome}`),
    ).toEqual([1, 2, 3, 4].map((version) => `${version} current`));
  });

  test('is not held up by a lower event that fails, and one that misses the window is stale', async () => {
    const seen = [];
    const handler = async ({ object }) => {
      seen.push(`${object.version} ${object.outcome}`);
      if (object.version === '2') throw new Error('refused');
    };
    const rig = await startRecording(
      { billing: { provider: billing, reorderWindow: '5s' } },
      { modules: { './record.ts': handler } },
    );
    await endDelay(rig);
    for (const version of [4, 3, 2]) await rig.send('billing', billingEvent(version));
    await rig.process();
    await rig.deliver('billing', billingEvent(1));
    expect(seen).toEqual(['2 current', '3 current', '4 current', '1 stale']);
  });
});
