import fc from 'fast-check';
import { MAX_GAPS } from '../../lib/model/gaps';
import { applyEvent, applyFetched, doubtsOf, latestOf, type ObjectState, type Report } from '../../lib/model/object';
import { RANK } from '../../lib/model/version';
import { arrivals, eventSets, expectedOf, reportOf } from './order-cases';

const SEED = Number(process.env.SEED ?? 5);

function fold(reports: Report[], start?: ObjectState) {
  return reports.reduce((object, report) => applyEvent(object, report).object, start) as ObjectState;
}

const event = (eventId, version, more = {}) =>
  reportOf({ eventId, version: BigInt(version), rank: RANK.updated, state: eventId, ...more }, 'sequence');
const fetched = (version, state, atMs) => ({ ...event('fetch', version, { state }), rank: RANK.fetched, atMs });

test.each(['sequence', 'time'] as const)('any arrival order of %s versions ends in one state and doubts', (order) => {
  fc.assert(
    fc.property(eventSets(30).chain(arrivals), (arrived) => {
      let object: ObjectState | undefined;
      for (const [atMs, item] of arrived.entries()) {
        const next = applyEvent(object, { ...reportOf(item, order), atMs }).object;
        if (object) {
          const [before, after] = [latestOf(object), latestOf(next)];
          const wasAhead = order === 'time' && before.version.value >= 2n ** 64n;
          expect(wasAhead || after.version.value >= before.version.value).toBe(true);
          expect(next.revision - object.revision).toBe(after.eventId === before.eventId ? 0 : 1);
        }
        object = next;
      }
      const { eventId, deleted, doubts } = expectedOf(arrived, order);
      expect(latestOf(object)).toMatchObject({ eventId, deleted });
      expect(doubtsOf(object)).toEqual(doubts);
    }),
    { seed: SEED, numRuns: 400 },
  );
});

test('a fetch settles the same way wherever it falls among the events that preceded it', () => {
  fc.assert(
    fc.property(eventSets(10).chain(arrivals), fc.nat(), (arrived, cut) => {
      const reports = arrived.map((item) => reportOf(item, 'sequence'));
      const highest = expectedOf(arrived, 'sequence').version;
      const split = cut % (reports.length + 1);
      const settled = applyFetched(fold(reports.slice(0, split)), fetched(highest, 'truth', 1_000)).object;
      const object = fold(reports.slice(split), settled);
      expect(latestOf(object).digest).toBe('truth');
      expect(doubtsOf(object)).toEqual([]);
    }),
    { seed: SEED, numRuns: 300 },
  );
});

test('a jump to a billion is one gap, and each missing event narrows it', () => {
  const jumped = fold([event('a', 1), event('b', 1e9)]);
  expect(doubtsOf(jumped)).toEqual([{ kind: 'gap', from: '2', to: '999999999' }]);
  expect(doubtsOf(fold([event('c', 500)], jumped))).toEqual([
    { kind: 'gap', from: '2', to: '499' },
    { kind: 'gap', from: '501', to: '999999999' },
  ]);
});

test('gaps past the limit merge, and no missing version is forgotten', () => {
  const { gaps } = fold(Array.from({ length: MAX_GAPS + 50 }, (_, index) => event(`e${index}`, 2 * index)));
  expect(gaps).toHaveLength(MAX_GAPS);
  expect(gaps.slice(0, 2)).toEqual([
    [1n, 99n],
    [101n, 101n],
  ]);
});

test('an event never ties with itself, and a tie is the outcome whichever event wins', () => {
  const once = fold([event('b', 1)]);
  expect(applyEvent(once, event('b', 1))).toEqual({ object: once, outcome: 'current' });
  expect(applyEvent(once, event('a', 1)).outcome).toBe('tie');
  expect(applyEvent(once, event('c', 1)).outcome).toBe('tie');
});

test.each([
  ['x', 'y'],
  ['y', 'x'],
])('an event ties with an expired one that had its id, where %s is followed by %s', (first, second) => {
  expect(applyEvent(fold([event('a', 1, { state: first })]), event('a', 1, { state: second })).outcome).toBe('tie');
});

test('a webhook of the fetched version that comes later reopens the doubt, and keeps the fetched state', () => {
  const settled = applyFetched(fold([event('a', 1), event('b', 1)]), fetched(1, 'truth', 10)).object;
  const reopened = fold([{ ...event('c', 1), atMs: 11 }], settled);
  expect(latestOf(reopened).digest).toBe('truth');
  expect(doubtsOf(reopened)).toEqual([{ kind: 'tie', version: '1', events: ['a', 'b', 'c'] }]);
  expect(doubtsOf(applyFetched(reopened, fetched(1, 'truth', 12)).object)).toEqual([]);
});

test('a fetch that an event overtook leaves the doubt open', () => {
  const object = fold([event('a', 1), { ...event('b', 1), atMs: 20 }]);
  expect(doubtsOf(applyFetched(object, fetched(1, 'a', 10)).object)).toHaveLength(1);
});

test('an older fetch does not replace a newer one', () => {
  const newer = applyFetched(fold([event('a', 1)]), fetched(1, 'new', 20)).object;
  expect(applyFetched(newer, fetched(1, 'old', 10))).toEqual({ object: newer, outcome: 'stale' });
});
