import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { listEvents, rawBody } from '../../lib/operations/events';
import { getObject, listDoubts } from '../../lib/operations/objects';
import { resume } from '../../lib/operations/pause';
import { objectTimeline } from '../../lib/operations/timeline';
import { HOUR, MINUTE } from '../support/billing';
import { describeRecorded } from './recorded';
import { payloads, play, startScenario } from './scenario';
import { expectSameShown, shownBy } from './shown';
import { enqueue, restore, takeSnapshot } from './snapshot';

/** The last format under which this scenario was recorded. */
const LAST = 1;

const fileOf = (format) => `${__dirname}/format-${format}.json`;

// For a new format, WRITE_FIXTURES=1 writes the missing file. It never replaces one.
beforeAll(async () => {
  if (!process.env.WRITE_FIXTURES || existsSync(fileOf(LAST))) return;
  const rig = await play();
  const { takenAtMs, items, bodies, messages } = await takeSnapshot(rig);
  const [pointer, letter] = ['events', 'dead'].map((name) => messages.find(({ queue }) => queue === name).body);
  const idempotencyKeys = Object.fromEntries(rig.runs.map(({ event, context }) => [event.id, context.idempotencyKey]));
  const fixture = { takenAtMs, items, bodies, pointer, letter, idempotencyKeys };
  writeFileSync(fileOf(LAST), `${JSON.stringify(fixture)}\n`);
});

const read = (format) => JSON.parse(readFileSync(fileOf(format), 'utf8'));
const show = async (format) => shownBy(await restore(await startScenario({ isFaulty: false }), read(format)));

describeRecorded(
  'stored-shown',
  { last: LAST, record: async () => ({ format: LAST, shown: await show(LAST) }) },
  ({ format, shown }) => {
    test('shows all that the release showed', async () => expectSameShown(await show(format), shown));
  },
);

describe.each(Array.from({ length: LAST }, (_, index) => index + 1))('what format %i stored', (format) => {
  async function open() {
    const snapshot = read(format);
    const rig = await startScenario({ isFaulty: false });
    await restore(rig, snapshot);
    return { rig, snapshot };
  }
  const statuses = async ({ inbox }) =>
    Object.fromEntries((await listEvents(inbox, {}, 50)).map(({ id, status }) => [id, status]));

  test('opens whole, through each index', async () => {
    const { rig } = await open();
    const { objectId, ...done } = await rig.show('done');

    expect(await statuses(rig)).toEqual({
      ...{ done: 'done', gap: 'done', erased: 'done', 'large-state': 'done', dead: 'dead', retrying: 'retrying' },
      ...{ held: 'pending', claimed: 'pending', queued: 'pending' },
    });
    expect(done).toMatchObject({
      ...{
        tenant: 'acme',
        deliveryId: 'of-done',
        payload: payloads.done,
        headers: { 'content-type': 'application/json' },
      },
      destinations: { credit: { status: 'succeeded', committedWrites: true } },
    });
    expect((await rig.show('dead')).destinations.mail.attempts).toMatchObject([{ error: 'boom' }]);
    expect(await rig.show('erased')).toMatchObject({ erased: true, payload: null });
    expect((await rawBody(rig.inbox, 'billing', 'queued')).toString()).toBe(JSON.stringify(payloads.queued));
    expect(await getObject(rig.inbox, 'billing', objectId)).toMatchObject({ version: '3', state: payloads.done });
    expect((await getObject(rig.inbox, 'billing', 'inv-large-state')).state.noise).toBe(payloads.queued.noise);
    expect(await objectTimeline(rig.inbox, 'billing', objectId, 10)).toMatchObject([{ id: 'gap' }, { id: 'done' }]);
    expect(await listDoubts(rig.inbox, 'billing', 10)).toMatchObject([{ objectId, doubts: [{ from: '2', to: '2' }] }]);
  });

  test('still stops duplicates, repeated facts and stale versions', async () => {
    const { rig } = await open();

    for (const payload of [payloads.done, payloads.erased, { ...payloads.done, event_id: 'again', version: 2 }])
      await rig.deliver(payload);
    await rig.process();

    expect(rig.runs).toEqual([]);
    expect(await rig.show('again')).toMatchObject({
      outcome: 'stale',
      destinations: { credit: { skippedFor: 'done' } },
    });
    expect(await listDoubts(rig.inbox, 'billing', 10)).toEqual([]);
  });

  test('keeps an erased object erased, until and after a newer event', async () => {
    const { rig } = await open();

    for (const [event_id, version] of Object.entries({ tied: 1, newer: 2, older: 0 })) {
      await rig.deliver({ ...payloads.erased, type: 'invoice.sent', event_id, version });
      await rig.process();
    }

    expect(rig.ranIds()).toEqual(['newer']);
    for (const id of ['tied', 'older']) expect(await rig.show(id)).toMatchObject({ erased: true, payload: null });
  });

  test('has no body or state that the search of the bucket takes for a stray', async () => {
    const { rig, snapshot } = await open();
    const { locations } = await rig.store.bodies.list();

    expect(locations).toHaveLength(Object.keys(snapshot.bodies).length);
    expect(await rig.store.strayBodies.among([...locations, `${locations[0]}-spare`])).toEqual([
      `${locations[0]}-spare`,
    ]);
  });

  test('is finished, under the idempotency keys that it began with', async () => {
    const { rig, snapshot } = await open();

    await enqueue(rig, snapshot.pointer);
    await rig.process();
    expect(rig.ranIds()).toEqual(['queued']);

    await enqueue(rig, snapshot.letter);
    await rig.after(2 * HOUR);
    expect(rig.ranIds().sort()).toEqual(['claimed', 'dead', 'queued', 'retrying']);

    await resume(rig.inbox, 'audit');
    await rig.after(MINUTE);
    expect(new Set(Object.values(await statuses(rig)))).toEqual(new Set(['done']));
    const { dead, retrying } = snapshot.idempotencyKeys;
    expect(rig.runs.map(({ context }) => context.idempotencyKey)).toEqual(expect.arrayContaining([dead, retrying]));
  });
});
