// No version freezes an object, or keeps its event from being stored.
import { UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { openInbox } from '../../lib/operations/inbox';
import { dismissDoubts, getObject, listDoubts, planReset } from '../../lib/operations/objects';
import { planReplay } from '../../lib/operations/replay';
import { resolveProvider } from '../../lib/providers/resolve';
import { objectKey } from '../../lib/store/keys';
import { serve } from '../console/client';
import { billing, DAY, MINUTE, startRecording } from '../reconcile/harness';
import { permutations } from '../support/permutations';
import { startRecordingRig } from '../support/recording-rig';

const FAR = '9999-01-01T00:00:00Z';
const MAY = '2026-05-01T00:00:00Z';
const JUNE = '2026-06-01T00:00:00Z';

// Which field an event has stands for the config that it was read under.
const changing = {
  ...billing,
  object: [
    { id: '{body.id}', version: '{body.time}', order: 'time', address: '{body.url}', tieBreak: '{body.tieBreak}' },
    { id: '{body.id}', version: '{body.sequence}', order: 'sequence' },
    { id: '{body.id}', status: '{body.status}', statuses: ['open', 'paid'] },
  ],
};
const event = (id, name, fields) => ({
  body: { event: `${id}-${name}`, type: 'invoice.updated', id, name, ...fields },
});

let rig;
let handled;
let inbox;
let count = 0;
beforeAll(async () => {
  ({ rig, handled } = await startRecordingRig({ billing: { provider: changing } }));
  inbox = openInbox(rig.connection);
});

/** Resolves to the event's outcome. */
async function deliver(id, name, fields) {
  expect((await rig.send('billing', event(id, name, fields))).status).toBe(200);
  await rig.process();
  expect(handled.at(-1).id).toBe(`${id}-${name}`);
  return handled.at(-1).object?.outcome;
}
async function rerun(id) {
  await (await planReplay(inbox, { source: 'billing', id, destination: 'record' }, { rerun: true })).apply();
  await rig.process();
  expect(handled.at(-1).id).toBe(id);
  return handled.at(-1).object.outcome;
}
const objectOf = (id) => getObject(inbox, 'billing', id);
const reset = async (id) => (await planReset(inbox, 'billing', id)).apply();

describe('a time far beyond its receipt', () => {
  test.each(permutations([MAY, FAR, JUNE]))('opens a doubt and outranks nothing: %s, %s, %s', async (...times) => {
    const id = `far${count++}`;
    for (const time of times) await deliver(id, time, { time });

    const doubts = [{ kind: 'future', version: FAR, event: `${id}-${FAR}` }];
    expect(await objectOf(id)).toMatchObject({ version: JUNE, state: { time: JUNE }, doubts });
    expect(await listDoubts(inbox, 'billing', 100)).toContainEqual(expect.objectContaining({ objectId: id, doubts }));
  });

  test('stays dismissed when its event runs again, but not when another comes', async () => {
    await deliver('dismissed', 'far', { time: FAR });
    await dismissDoubts(inbox, 'billing', 'dismissed');
    expect(await deliver('dismissed', 'may', { time: MAY })).toBe('current');
    expect(await deliver('dismissed', 'june', { time: JUNE })).toBe('current');
    expect(await rerun('dismissed-far')).toBe('stale');
    expect((await objectOf('dismissed')).doubts).toEqual([]);

    await deliver('dismissed', 'again', { time: FAR });
    expect((await objectOf('dismissed')).doubts).toMatchObject([{ event: 'dismissed-again' }]);
  });

  test('is not a local time that was read as UTC', async () => {
    await deliver('zone', 'a', { time: new Date(rig.now() + (DAY * 14) / 24).toISOString() });
    expect(await deliver('zone', 'b', { time: MAY })).toBe('stale');
    expect((await objectOf('zone')).doubts).toEqual([]);
  });

  test('no longer holds an object that format 1 stored', async () => {
    await deliver('frozen', 'far', { time: FAR });
    const asFormat1 = new UpdateItemCommand({
      TableName: rig.resources.tableName,
      Key: { pk: { S: objectKey('billing', 'frozen') } },
      UpdateExpression: 'SET v = :one REMOVE fut, wp, wt',
      ExpressionAttributeValues: { ':one': { N: '1' } },
    });
    await rig.aws.dynamodb.send(asFormat1);

    expect(await deliver('frozen', 'may', { time: MAY })).toBe('current');
    expect(await objectOf('frozen')).toMatchObject({ version: MAY, revision: 2, doubts: [{ kind: 'future' }] });
  });

  test.each(['the processor', 'the reconciler'])('is settled by %s, though the API repeats it', async (who) => {
    let isDown = who === 'the reconciler';
    const fetch = async () => {
      if (isDown) throw new Error('down');
      return { state: { id: 'inv', time: FAR, name: 'truth' } };
    };
    const source = { provider: changing, refetch: { when: 'on-doubt', module: './fetch.ts' } };
    const own = await startRecording({ billing: source }, { modules: { './fetch.ts': fetch } });
    await own.setApiKey('billing', 'key');
    await own.deliver('billing', event('inv', 'far', { time: FAR }));
    isDown = false;
    own.advance(MINUTE);
    await own.polls();
    await own.process();
    expect(await own.object('billing', 'inv')).toMatchObject({ state: { name: 'truth' }, doubts: [] });

    own.advance(MINUTE);
    await own.deliver('billing', event('inv', 'next', { time: new Date(own.now()).toISOString() }));
    expect(await own.object('billing', 'inv')).toMatchObject({ state: { name: 'next' }, doubts: [] });
  });
});

describe('a changed order', () => {
  const VERSIONS = { time: [MAY, JUNE], sequence: [7, 8], status: ['open', 'paid'] };
  const changes = permutations(Object.keys(VERSIONS)).map(([from, to]) => [from, to]);

  test.each(changes)('from %s to %s lets the new events through, in either order', async (from, to) => {
    for (const versions of permutations(VERSIONS[to])) {
      const id = `changed${count++}`;
      await deliver(id, 'old', { [from]: VERSIONS[from][1] });
      expect(await deliver(id, versions[0], { [to]: versions[0] })).toBe('current');
      await deliver(id, versions[1], { [to]: versions[1] });
      expect(await rerun(`${id}-old`)).toBe('stale');
      expect(await objectOf(id)).toMatchObject({ version: String(VERSIONS[to][1]), doubts: [] });
    }
  });
});

describe('a reset', () => {
  test('keeps the state, closes the doubts and makes the next event current, at a higher revision', async () => {
    await deliver('restarted', 'a', { sequence: 900 });
    await deliver('restarted', 'b', { sequence: 999 });
    const plan = await planReset(inbox, 'billing', 'restarted');
    expect((await objectOf('restarted')).reset).toBeUndefined();
    await plan.apply();
    expect(await objectOf('restarted')).toMatchObject({ state: { name: 'b' }, revision: 2, doubts: [], reset: true });

    expect(await deliver('restarted', 'c', { sequence: 1 })).toBe('current');
    expect(await deliver('restarted', 'd', { sequence: 2 })).toBe('current');
    const object = await objectOf('restarted');
    expect(object).toMatchObject({ version: '2', revision: 4, doubts: [] });
    expect(object.reset).toBeUndefined();
  });

  test('is not undone when an event from before it runs again, whether its version was the highest or not', async () => {
    await deliver('wrong', 'june', { time: JUNE });
    expect(await deliver('wrong', 'may', { time: MAY })).toBe('stale');
    await reset('wrong');
    await rerun('wrong-june');
    expect(await rerun('wrong-may')).toBe('stale');
    await deliver('wrong', 'later', { time: '2026-04-01T00:00:00Z' });
    expect([await rerun('wrong-june'), await rerun('wrong-may')]).toEqual(['stale', 'stale']);
    expect(await objectOf('wrong')).toMatchObject({ state: { name: 'later' }, revision: 2 });
  });

  test('is refused if the state has changed since it was planned', async () => {
    await deliver('moved', 'a', { sequence: 1 });
    const plan = await planReset(inbox, 'billing', 'moved');
    await deliver('moved', 'b', { sequence: 2 });
    await expect(plan.apply()).rejects.toThrow('moved has just changed');
    expect(await deliver('moved', 'c', { sequence: 0 })).toBe('stale');
  });

  test('from the console is of the revision that was shown', async () => {
    await deliver('shown', 'a', { sequence: 5 });
    const { read, write } = await serve(inbox);
    const target = { source: 'billing', id: 'shown' };
    await expect(write('reset', { ...target, revision: 9 })).rejects.toThrow('has just changed');
    expect(await write('reset', { ...target, revision: 1 })).toEqual({ id: 'shown', version: '5', revision: 1 });
    expect(await read('object', target)).toMatchObject({ reset: true });
  });
});

describe('500 KB in one field', () => {
  const PAD = ' '.repeat(500_000);
  test.each([
    ['a padded time', { time: MAY + PAD }],
    ['a time with a long fraction', { time: `2026-05-01T00:00:00.${'0'.repeat(500_000)}Z` }],
    ['a padded sequence number', { sequence: `${PAD}1` }],
    ['a sequence number with leading zeros', { sequence: `${'0'.repeat(500_000)}1` }],
    ['a padded status', { status: `paid${PAD}` }],
  ])('%s leaves the event without order', async (_, fields) => {
    expect(await deliver(`large${count++}`, 'a', fields)).toBeUndefined();
  });

  test.each(['url', 'tieBreak'])('a long %s is left out, and the order stays', async (field) => {
    expect(await deliver(`large${count++}`, 'a', { time: MAY, [field]: `1${PAD}` })).toBe('current');
  });
});

test.each([
  [{ version: '{body.at}', order: 'time', undated: true }, 'object.undated'],
  [{ version: '{body.at}', order: 'time', previousStatus: '{body.was}' }, 'object.previousStatus'],
  [{ status: '{body.status}', statuses: ['done'], finalStatuses: ['done'] }, 'needs a version'],
  [{ version: '{body.at}', order: 'time', finalStatuses: ['done'] }, 'not in statuses'],
])('the rule %j is refused', (rule, problem) => {
  expect(() => resolveProvider({ ...billing, object: { id: '{body.id}', ...rule } })).toThrow(problem);
});
