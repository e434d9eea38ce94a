// Objects in each kind of doubt, reset, erased and deleted, and the chores that remove what they leave.
import { createHash } from 'node:crypto';
import { planErase } from '../../../lib/operations/erase';
import { dismissDoubts, getObject, listObjects, planReset } from '../../../lib/operations/objects';
import { objectKey } from '../../../lib/store/keys';
import { take as collect } from '../../../lib/store/streams';
import { DAY, HOUR, invoice, MINUTE } from '../../support/billing';
import { setSecrets, startWithoutSecrets, take, withInstantWaits } from '../rigs';
import { readBodies } from '../snapshot';

const OBJECT = { id: '{body.invoice_id}', kind: '{body.kind?}', revived: ['invoice.restored'] };
const RULES = [
  { ...OBJECT, on: ['invoice.viewed'], undated: true },
  { ...OBJECT, version: '{body.at}', order: 'time', tieBreak: '{body.step}' },
];
/** Text that compresses too little for a state to stay in its item. */
const noise = Array.from({ length: 270 }, (_, index) => createHash('sha256').update(`${index}`).digest('base64')).join(
  '',
);

const PAST = Date.parse('2026-01-01T00:00:00Z');
const FAR_AHEAD = Date.parse('2200-01-01T00:00:00Z');
const about = (object, id, atMs, fields = {}) =>
  invoice(`${object}-${id}`, {
    invoice_id: object,
    type: 'invoice.updated',
    at: new Date(atMs).toISOString(),
    note: id,
    ...fields,
  });

export async function start() {
  const source = { object: RULES, subject: '{body.customer}' };
  return withInstantWaits(await startWithoutSecrets({ sync: { retry: ['1h'] } }, { source }));
}

export async function play(rig) {
  const { inbox } = rig;
  const erase = async (target, during?) => (await planErase(inbox, { source: 'billing', ...target }, during)).apply();
  await setSecrets(rig);
  await take(rig, about('dropped', 'gone', PAST, { type: 'invoice.deleted' }));
  await rig.after(36 * DAY);

  await take(rig, about('broken', 'second', PAST, { step: 2 }), about('broken', 'first', PAST, { step: 1 }));
  await take(rig, about('tied', 'a', PAST), about('tied', 'b', PAST));
  await take(rig, about('revived', 'gone', PAST, { type: 'invoice.deleted' }));
  await take(rig, about('revived', 'back', PAST, { type: 'invoice.restored' }));
  await take(rig, about('undated', 'seen', PAST, { type: 'invoice.viewed' }));
  await take(rig, about('owned', 'paid', PAST, { customer: 'ada', noise }));
  await take(rig, about('deleted', 'gone', PAST, { type: 'invoice.deleted' }));
  for (const id of ['ahead', 'dismissed']) await take(rig, about(id, 'now', PAST), about(id, 'ahead', FAR_AHEAD));
  await dismissDoubts(inbox, 'billing', 'dismissed');
  for (const id of ['reset', 'restarted']) {
    await take(rig, about(id, 'high', PAST + DAY));
    await (await planReset(inbox, 'billing', id)).apply();
  }
  rig.advance(MINUTE);
  await take(rig, about('restarted', 'low', PAST), about('erased', 'paid', PAST));
  await erase({ object: 'erased' });
  await collect(listObjects(inbox, { source: 'billing' }));

  // As after a crash between an upload and its item's write. The weekly search of the bucket finds it.
  await rig.store.bodies.put(`events/e-${'x'.repeat(22)}/stray`, Buffer.from('stray'));
  await rig.after(8 * DAY);
  await take(rig, about('lately', 'high', PAST + DAY));
  await (await planReset(inbox, 'billing', 'lately')).apply();
  rig.advance(1_000);
  await take(rig, about('lately', 'low', PAST));
  // As a handler erases the subject of its own event.
  await rig.deliver(about('asking', 'leaves', PAST, { customer: 'bob' }));
  await erase({ subject: 'bob' }, { source: 'billing', id: 'asking-leaves' });
}

export const finish = (rig) => rig.after(HOUR);

export function check(open, { shown }) {
  let rig;
  beforeAll(async () => {
    rig = await open();
  });
  const objectOf = (id) => getObject(rig.inbox, 'billing', id);
  async function outcomeOf(payload) {
    await take(rig, payload);
    return (await rig.show(payload.event_id)).outcome;
  }

  test('each kind of doubt is still open, and one that was dismissed is not', async () => {
    const doubts = await Promise.all(['tied', 'revived', 'ahead', 'dismissed'].map(objectOf));

    expect(doubts.map((object) => object.doubts.map(({ kind }) => kind))).toEqual([['tie'], ['tie'], ['future'], []]);
  });

  test('a tie-break still decides', async () => {
    expect(await outcomeOf(about('broken', 'zeroth', PAST, { step: 0 }))).toBe('stale');
    expect(await outcomeOf(about('broken', 'later', PAST, { step: 3 }))).toBe('current');
  });

  test('an object that was reset takes any version, and one that has started again does not', async () => {
    expect(await outcomeOf(about('reset', 'low', PAST))).toBe('current');
    expect(await outcomeOf(about('restarted', 'lower', PAST - DAY))).toBe('stale');
  });

  test('a late event of an erased object is erased, and one of a dropped state is not', async () => {
    await take(rig, about('erased', 'late', PAST - DAY), about('dropped', 'late', PAST - DAY));

    expect(await rig.show('erased-late')).toMatchObject({ erased: true });
    expect(await rig.show('dropped-late')).toMatchObject({ erased: false, outcome: 'stale' });
  });

  test("the lists have a subject's object, and every object without a new scan", async () => {
    const scanned = jest.fn();
    const listed = await collect(listObjects(rig.inbox, { source: 'billing' }, scanned));

    expect(listed.map(({ id }) => `billing ${id}`)).toEqual(expect.arrayContaining(Object.keys(shown.objects)));
    expect(scanned).not.toHaveBeenCalled();
    expect(await collect(listObjects(rig.inbox, { subject: 'ada' }))).toMatchObject([
      { id: 'owned', state: { noise } },
    ]);
  });

  test('an object that has just started again has a chore for its mirrors', async () => {
    const chores = await collect(rig.store.chores.due(rig.now() + HOUR));

    expect(chores).toContainEqual(expect.objectContaining({ kind: 'restart', target: objectKey('billing', 'lately') }));
  });

  test("the chores erase an event that has finished, delete a stray body, and drop a deleted object's state", async () => {
    const strays = async () => Object.keys(await readBodies(rig)).filter((key) => key.endsWith('/stray'));
    expect(await strays()).toHaveLength(1);
    expect((await objectOf('deleted')).state).not.toBeNull();

    await rig.after(3 * DAY);
    expect(await rig.show('asking-leaves')).toMatchObject({ erased: true });
    expect(await strays()).toEqual([]);
    await rig.after(35 * DAY);
    expect((await objectOf('deleted')).state).toBeNull();
  });
}
