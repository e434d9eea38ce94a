// Work in the side lane and in own lanes, behind gates and pauses, and a message of each kind in its queue.
import { RetryAfter } from '../../../lib/handler';
import { listEvents } from '../../../lib/operations/events';
import { pause, pauseSource, resume, resumeSource } from '../../../lib/operations/pause';
import { inboxStatus } from '../../../lib/operations/status';
import { createStore } from '../../../lib/store/store';
import { billing, boom, HOUR, invoice, MINUTE } from '../../support/billing';
import { setSecrets, startWithoutSecrets, take } from '../rigs';
import { endDelays, enqueue } from '../snapshot';

const to = (destination, id, fields = {}) => invoice(id, { type: destination, ...fields });

export async function start({ isRecording = false }) {
  const faults = {
    hang() {
      rig.advance(10_000);
      throw new Error('connect timeout');
    },
    wait() {
      throw new RetryAfter('30m');
    },
    crash: () => rig.intercept(boom('the worker is gone')),
    fail: boom(),
  };
  const run = ({ payload }) => isRecording && faults[payload.fault]?.();
  const rig = await startWithoutSecrets(
    {
      slow: { run, on: 'billing:slow', retry: ['1h'] },
      narrow: { run, on: 'billing:narrow', concurrency: 1 },
      credit: { run, on: 'billing:credit', once: '{body.event_id}' },
      rated: { run, on: 'billing:rated', rateLimit: '1/h', limitBy: '{body.shop}' },
      busy: { run, on: 'billing:busy', concurrency: 1 },
      fragile: { run, on: 'billing:fragile', retry: [] },
      ledger: { run, on: 'billing:ledger', renamedFrom: 'books' },
      other: { on: ['stopped:*', 'delayed:*'] },
    },
    { sources: { stopped: billing, delayed: { ...billing, reorderWindow: '5s' } } },
  );
  return rig;
}

/** Gives the first message of these queues to the processor, and lets nothing bring it back. */
async function workOnce(rig, queueUrls) {
  for (const queueUrl of queueUrls) {
    const message = await rig.receive(queueUrl);
    if (!message) continue;
    await rig.processor(message.batch, rig.invocation());
    return message.delete();
  }
}

export async function play(rig) {
  await setSecrets(rig);
  await endDelays(rig);
  await pause(rig.inbox, 'ledger');
  await pauseSource(rig.inbox, 'stopped');
  await rig.send('stopped', { body: invoice('of-paused-source') });
  await take(rig, to('ledger', 'paused'), to('fragile', 'dead', { fault: 'fail' }));
  await rig.after(2 * MINUTE);
  await take(rig, to('slow', 'hung', { fault: 'hang' }), to('busy', 'put-off', { fault: 'wait' }));
  await take(rig, to('rated', 'in-time', { shop: 'a' }), to('rated', 'slotted', { shop: 'a' }));

  await rig.deliver(to('rated', 'resent', { shop: 'c' }));
  await workOnce(rig, [rig.resources.queueUrl]);
  rig.advance(2 * MINUTE);
  await rig.sweep();

  await rig.deliver(to('narrow', 'abandoned', { fault: 'crash' }));
  for (const _ of ['main', 'own']) await workOnce(rig, rig.queueUrls);
  rig.intercept();
  await rig.deliver(to('credit', 'abandoned-in-main-lane', { fault: 'crash' }));
  await workOnce(rig, rig.queueUrls);
  rig.intercept();

  for (const payload of [to('slow', 'in-side-lane'), to('narrow', 'in-own-lane')]) {
    await rig.deliver(payload);
    await workOnce(rig, [rig.resources.queueUrl]);
  }
  await rig.deliver(to('fragile', 'in-main-lane'));
  await rig.send('delayed', { body: invoice('delayed') });
}

export async function finish(rig) {
  await resume(rig.inbox, 'ledger');
  await resumeSource(rig.inbox, 'stopped');
  for (const _ of [1, 2]) await rig.after(2 * HOUR);
}

export function check(open, { snapshot }) {
  let rig;
  beforeAll(async () => {
    rig = await open();
  });

  test('the side lane, the pauses and a wait that a destination asked for still hold', async () => {
    const { destinations, pausedSources } = await inboxStatus(rig.inbox);

    expect(Object.fromEntries(destinations.map((one) => [one.name, one]))).toMatchObject({
      slow: { lane: 'side' },
      ledger: { paused: true },
      busy: { heldUntil: expect.any(String) },
    });
    expect(pausedSources).toEqual(['stopped']);
    expect((await rig.store.control.pauses()).sinceMs.ledger).toBeLessThan(snapshot.takenAtMs);
  });

  test("each queue's message runs its event, with no sweep", async () => {
    await rig.process();

    expect(rig.ranIds().sort()).toEqual(['delayed', 'in-main-lane', 'in-own-lane', 'in-side-lane', 'resent']);
  });

  test('a gate keeps its rate, for its own key alone', async () => {
    await take(rig, to('rated', 'same-shop', { shop: 'a' }), to('rated', 'other-shop', { shop: 'b' }));

    expect(rig.ranIds('rated')).toEqual(['resent', 'other-shop']);
  });

  test("the rest runs once, a redriven letter's event too, and an abandoned claim costs an attempt", async () => {
    await enqueue(rig, snapshot.messages.find(({ queue }) => queue === 'dead').body);
    await finish(rig);

    expect(new Set((await listEvents(rig.inbox, {}, 50)).map(({ status }) => status))).toEqual(new Set(['done']));
    expect(rig.ranIds()).toEqual([...new Set(rig.ranIds())]);
    expect((await rig.show('abandoned')).destinations.narrow).toMatchObject({ attemptCount: 2 });
    expect((await rig.show('abandoned-in-main-lane')).destinations.credit).toMatchObject({ attemptCount: 2 });
  });

  test("the table remembers a destination's first name when config no longer does", async () => {
    const store = createStore({ ...rig.setup, config: { destinations: { ledger: { name: 'ledger' } } } });
    await store.destinationNames.read();

    expect(store.destinationNames.forKeys('ledger')).toBe('books');
  });
}
