import fc from 'fast-check';
import { mergeObjectStates } from '../../lib/model/merge-objects';
import { mergeProgress } from '../../lib/model/merge-progress';
import { applyEvent, applyFetched, doubtsOf, latestOf, withoutDoubts, withoutVersion } from '../../lib/model/object';
import { RANK } from '../../lib/model/version';

describe('runs', () => {
  const run = (status, attempts, fields = {}) => ({ status, attempts, ...fields });
  const merge = (ours, theirs) => mergeProgress({ runs: { sync: ours } }, { runs: { sync: theirs } }).runs.sync;

  test.each([
    ['a success, over more attempts', run('succeeded', 1), run('dead', 5)],
    ['a success, over a discard', run('succeeded', 1), run('discarded', 0)],
    ['a rerun, over the success before it', run('pending', 1, { reruns: 1 }), run('succeeded', 1)],
    ['more attempts', run('retrying', 2), run('retrying', 1)],
    ['a discard, over the retry that it ended', run('discarded', 1), run('retrying', 1)],
    ['a discard, over the death that it ended', run('discarded', 1), run('dead', 1)],
    ['a discard, over what was never tried', run('discarded', 0), run('pending', 0)],
    ['a redrive, over the death that it ended', run('pending', 1), run('dead', 1)],
    ['work that is left, over a skip for another event', run('retrying', 1), run('skipped', 0, { skippedFor: 'b' })],
  ])('%s wins from either side', (_, winner, loser) => {
    expect([merge(winner, loser), merge(loser, winner)]).toEqual([winner, winner]);
  });

  test('a run keeps its commit, and its key unless it was given up', () => {
    const holder = run('retrying', 1, { onceKey: 'k-1', committed: true });

    expect(merge(run('retrying', 2), holder)).toMatchObject({ attempts: 2, onceKey: 'k-1', committed: true });
    expect(merge(holder, run('discarded', 1))).toEqual(run('discarded', 1, { committed: true }));
  });

  test("an erasure ends both inboxes' work, and takes their errors", () => {
    const ours = { runs: { a: run('retrying', 1, { history: [{ atMs: 1, error: 'private' }] }) } };
    const merged = mergeProgress(ours, { erased: true, runs: { b: run('succeeded', 1) } });

    expect(merged).toMatchObject({ erased: true, runs: { a: { status: 'discarded' }, b: { status: 'succeeded' } } });
    expect(JSON.stringify(merged)).not.toContain('private');
  });
});

describe('objects', () => {
  const YEAR_S = 365 * 86_400;
  const versionOf = (order, value) => ({
    order,
    text: String(value),
    value: BigInt(value) * (order === 'time' ? 10n ** 9n : 1n),
  });
  const report = (eventId, value, fields = {}) => ({
    ...{ eventId, version: versionOf('sequence', value), rank: RANK.updated, deleted: false, digest: eventId, atMs: 1 },
    ...fields,
  });
  const seen = (...events) => events.reduce((object, event) => applyEvent(object, event).object, undefined);
  const gist = (object) => ({ latest: latestOf(object), doubts: doubtsOf(object) });
  const eitherWay = (a, b) => [mergeObjectStates(a, b), mergeObjectStates(b, a)];

  // An object keeps one rival, so with both kinds of rivalry even one inbox's doubt depends on arrival.
  const mixes = ['sequence', 'time'].flatMap((order) => ['revivals', 'tie-breaks'].map((mix) => [order, mix]));

  test.each(mixes)('any split of events in %s order, with %s, merges to what one inbox would have', (order, mix) => {
    const drafts = fc.record({
      value: fc.constantFrom(1, 2, 3, 3, 5, 5, 5, ...(order === 'time' ? [YEAR_S, YEAR_S + 1] : [8])),
      kind: fc.constantFrom(
        {},
        {},
        {},
        { rank: RANK.created, revives: mix === 'revivals' },
        { rank: RANK.deleted, deleted: true },
      ),
      tieBreak: fc.constantFrom(undefined, ...(mix === 'tie-breaks' ? [undefined, 1n, 2n] : [])),
      digest: fc.constantFrom('x', 'y'),
      to: fc.constantFrom('ours', 'theirs', 'both'),
      place: fc.nat(9),
    });
    const property = fc.property(fc.array(drafts, { minLength: 2, maxLength: 9 }), (all) => {
      const events = all.map(({ value, kind, to, place, ...fields }, index) =>
        report(`e${index}`, value, { ...kind, ...fields, version: versionOf(order, value), atMs: index + 1 }),
      );
      const indexes = [...all.keys()].sort((a, b) => all[a].place - all[b].place);
      const ours = seen(...events.filter((_, index) => all[index].to !== 'theirs'));
      const theirs = seen(...indexes.filter((index) => all[index].to !== 'ours').map((index) => events[index]));
      fc.pre(Boolean(ours && theirs));
      const merged = mergeObjectStates(ours, theirs);
      const isChanged = (one) =>
        ['digest', 'deleted'].some((field) => latestOf(one)[field] !== latestOf(merged)[field]);

      expect(gist(merged)).toEqual(gist(seen(...events)));
      for (const one of [ours, theirs])
        expect(merged.revision).toBeGreaterThanOrEqual(one.revision + Number(isChanged(one) || isChanged(ours)));
      expect(mergeObjectStates(merged, theirs)).toEqual(merged);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('a fetched state settles the doubts of both up to its version, and yields to a higher event', () => {
    const fetched = report('f', 3, { rank: RANK.fetched, atMs: 9 });
    const one = applyFetched(seen(report('c', 3)), fetched).object;

    for (const merged of eitherWay(one, seen(report('a', 1), report('b', 3), report('d', 3))))
      expect(gist(merged)).toEqual({ latest: fetched, doubts: [] });
    for (const merged of eitherWay(one, seen(report('a', 1), report('e', 5))))
      expect(gist(merged)).toEqual({ latest: report('e', 5), doubts: [{ kind: 'gap', from: '4', to: '4' }] });
  });

  test('a doubt that was dismissed does not come back', () => {
    const theirs = seen(report('a', 1), report('b', 3), report('c', 3), report('d', 3));

    expect(doubtsOf(mergeObjectStates(withoutDoubts(theirs), theirs))).toEqual([]);
  });

  test('two events that each inbox has under the same id are a tie', () => {
    const [ours, theirs] = ['x', 'y'].map((digest) => seen(report('a', 1, { digest })));

    for (const merged of eitherWay(ours, theirs))
      expect(merged).toMatchObject({ top: { digest: 'y' }, contested: true });
  });

  describe('a reset', () => {
    const wrong = report('wrong', 100, { atMs: 5 });
    const reset = withoutVersion(seen(wrong), 0);

    test('holds against the event that it forgot, even if that came later to the other inbox', () => {
      for (const atMs of [4, 6])
        for (const merged of eitherWay(reset, seen({ ...wrong, atMs }))) expect(merged.isReset).toBe(true);
    });

    test("ends with the other inbox's later events, whose gaps stay", () => {
      const later = seen(report('a', 1, { atMs: 6 }), report('b', 3, { atMs: 7 }));

      for (const merged of eitherWay(reset, later)) {
        expect(gist(merged)).toEqual(gist(later));
        expect(applyEvent(merged, wrong).outcome).toBe('stale');
      }
    });

    test('that has ended is not undone by the version that it forgot', () => {
      const restarted = applyEvent(reset, report('a', 1, { atMs: 6 })).object;

      for (const merged of eitherWay(restarted, seen(wrong))) expect(gist(merged)).toEqual(gist(restarted));
    });
  });
});
