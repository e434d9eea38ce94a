import { claimAfter, nextStep } from '../../lib/model/next-step';
import { pendingRun, STATE_RUN } from '../../lib/model/run';

const NOW = 1_000_000;
const due = pendingRun(NOW - 5);
const done = { status: 'succeeded', attempts: 1 };
const skipped = { status: 'skipped', attempts: 0 };
const dead = { status: 'dead', attempts: 5 };
const retry = (inMs) => ({ status: 'retrying', attempts: 1, failures: 1, nextAtMs: NOW + inMs });
const own = { lane: 'main', token: 'mine', atMs: NOW, untilMs: NOW + 60_000 };
const abandoned = { ...own, token: 'theirs', atMs: NOW - 60_000 };
const inLane = (only, rest = {}) => ({ ...own, lane: only, token: 'other', only, ...rest });
const object = { id: 'in_1' };

function given({
  runs = { a: due, b: due },
  claim = own,
  stage = 'prepared',
  tried = [],
  paused = [],
  slow = [],
  others = [],
  onward = [],
  hasHandedOn,
  returnAtMs,
  ...event
}) {
  const claims = [claim ?? [], others].flat();
  const turn = {
    event: { runs, claims, ...event },
    hold: { lane: 'main', token: 'mine' },
    stage,
    tried,
    hasHandedOn,
    returnAtMs,
  };
  const where = (name) => (onward.includes(name) ? 'onward' : 'here');
  return [turn, { nowMs: NOW, paused, retentionMs: 500, fits: (name) => !slow.includes(name), where }];
}

const handOn = (...destinations) => ({ kind: 'hand-on', destinations });
const aside = { onward: ['a'], claim: { ...own, passedOver: ['a'] } };
const run = (destination) => ({ kind: 'run', destination });
const spend = (destination, lane = 'main') => ({
  kind: 'spend-abandoned',
  lane,
  destination,
  attempt: { atMs: abandoned.atMs, error: expect.stringContaining('died') },
});

test.each([
  ['the claim has ended', { claim: null }, { kind: 'stop' }],
  ['it was just claimed', { stage: 'claimed' }, { kind: 'prepare', isWanted: true }],
  ['only its object waits', { stage: 'claimed', runs: { [STATE_RUN]: due } }, { kind: 'prepare', isWanted: false }],
  ['all are paused', { stage: 'claimed', paused: ['a', 'b'] }, { kind: 'prepare', isWanted: false }],
  ['a dead worker named a destination', { stage: 'claimed', claim: { ...abandoned, running: 'b' } }, spend('b')],
  ['a dead worker named none', { stage: 'claimed', claim: abandoned }, spend('a')],
  ['a dead worker had seen a pause', { stage: 'claimed', claim: { ...abandoned, passedOver: ['a'] } }, spend('b')],
  ['a dead worker had nothing due', { stage: 'claimed', claim: abandoned, runs: { a: retry(-1) } }, spend(undefined)],
  ['it is a test', { stage: 'claimed', fact: 'f', test: 'early' }, { kind: 'judge-test' }],
  ['it is a test that may run', { stage: 'judged', fact: 'f', test: 'early' }, { kind: 'take-fact' }],
  ['it has a fact', { stage: 'claimed', fact: 'f' }, { kind: 'take-fact' }],
  ['it owns its fact', { stage: 'original', fact: 'f' }, { kind: 'prepare', isWanted: true }],
  ['a copy is replayed', { stage: 'claimed', fact: 'f', copyOf: 'e' }, { kind: 'prepare', isWanted: true }],
  [
    'another lane has found it a copy',
    { stage: 'claimed', fact: 'f', copyOf: 'e', runs: { a: skipped } },
    { kind: 'pass-on' },
  ],
  ['it is prepared', {}, run('a')],
  ['one has failed before', { runs: { a: retry(-1), b: due } }, run('b')],
  ['the claim names one', { claim: { ...own, running: 'b' } }, run('b')],
  ['the first is paused', { claim: { ...own, passedOver: ['a'] }, paused: ['a'] }, run('b')],
  ['the first has too little time', { slow: ['a'] }, { kind: 'pass-on' }],
  ['one has another lane', aside, handOn('a')],
  ['one has another lane, and the outcome is not stored', { ...aside, object }, { kind: 'pass-on' }],
  ['one has another lane, and the outcome is stored', { ...aside, object, outcome: 'current' }, handOn('a')],
  ['one has been handed on', { ...aside, hasHandedOn: true }, run('b')],
  ['all have other lanes', { ...aside, runs: { a: due } }, { kind: 'pass-on' }],
  ['all have other lanes, and the claim has ended', { ...aside, claim: null }, handOn('a')],
  ["another lane's worker has the first", { others: [inLane('a')] }, { kind: 'pass-on' }],
  ["another lane's worker has the second", { others: [inLane('b')] }, run('a')],
  [
    "another lane's worker has died",
    { others: [inLane('b', { atMs: abandoned.atMs, untilMs: NOW })] },
    spend('b', 'b'),
  ],
  ['none has the time', { slow: ['a', 'b'] }, { kind: 'out-of-time' }],
  ['nothing is due', { runs: { a: retry(1), b: done }, slow: ['a'] }, { kind: 'pass-on' }],
  [
    'a write has just named one',
    { stage: 'running', claim: { ...own, running: 'b' }, tried: ['a'], slow: ['b'] },
    run('b'),
  ],
])('the next step when %s', (_, situation, step) => {
  expect(nextStep(...given(situation))).toEqual(step);
});

const sweep = (inMs, rest = {}) => ({ schedule: { kind: 'unfinished', sweepAtMs: NOW + inMs, held: false, ...rest } });

test.each([
  ['another is due', { runs: { a: done, b: due } }, { running: 'b' }],
  ['the first has too little time', { slow: ['a'] }, { running: 'b' }],
  ['none has the time', { slow: ['a', 'b'] }, sweep(0)],
  ['one that was tried is due again', { runs: { a: retry(0) }, tried: ['a'] }, sweep(0)],
  ['a retry waits', { runs: { a: retry(60_000), b: done } }, sweep(60_000)],
  ['the rest is paused', { runs: { a: done, b: due }, paused: ['b'] }, sweep(3_600_000, { held: true })],
  ["another lane's worker has the first", { others: [inLane('a')] }, { running: 'b' }],
  ['the rest is queued in another lane', { onward: ['a', 'b'], sweepAtMs: NOW + 9 }, sweep(9, { isQueued: true })],
  ['the rest was held', { onward: ['a', 'b'], sweepAtMs: NOW + 9, held: true }, sweep(0)],
  [
    'it waits for its rate',
    { runs: { a: due }, tried: ['a'], returnAtMs: NOW + 5, sweepAtMs: NOW + 9 },
    sweep(9, { isQueued: true }),
  ],
  ['one has died', { runs: { a: dead } }, sweep(0, { kind: 'dead' })],
  [
    'its letter is on its way',
    { runs: { a: dead }, letter: { token: 't', messageId: 'm' } },
    sweep(0, { kind: 'dead', sweepAtMs: undefined }),
  ],
  ['all have ended', { runs: { a: done } }, { schedule: { kind: 'finished', expiresAtMs: NOW + 500 } }],
])('the claim after a write when %s', (_, situation, change) => {
  expect(claimAfter(...given(situation))).toEqual(change);
});
