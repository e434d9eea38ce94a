import type { Mutation } from '../mutation';

export const RECOVERY: readonly Mutation[] = [
  {
    name: 'alarm-after-cursor',
    mistake: 'Report lost history after the cursor has moved past it',
    repair: 'Raise the alarm first.',
    edits: [
      {
        file: 'lib/reconcile/poll-job.ts',
        replace: "if (track === 'live') {",
        by: "if (track === 'live' && state.lost === range) {",
      },
      {
        file: 'lib/reconcile/poll-run.ts',
        replace: 'return state.halt ? stop(job, state, state.halt, job.isAsked)',
        by: 'if (state.lost) noteLoss(job, state, state.lost);\nreturn state.halt ? stop(job, state, state.halt, job.isAsked)',
      },
    ],
    breaks: ['polls-recover'],
    stories: ['crash-after-lost-history'],
  },
  {
    name: 'poll-ignores-marks',
    mistake: 'Let a poll pass over any event whose id is known',
    repair: 'Compare as ingest does.',
    edits: [
      {
        file: 'lib/store/arrivals.ts',
        replace: 'differingMark(event.marks, holder?.marks)',
        by: 'differingMark([], holder?.marks)',
      },
    ],
    breaks: ['polls-recover'],
    stories: ['namesake-only-listed'],
  },
  {
    name: 'poll-beyond-retention',
    mistake: 'Poll further back than events are kept',
    repair: 'Stop where the inbox no longer knows what it had.',
    edits: [
      {
        file: 'lib/reconcile/window.ts',
        replace: 'cursor.throughMs - overlapMs, floorMs)',
        by: 'cursor.throughMs - overlapMs)',
      },
    ],
    breaks: ['poll-revives-nothing'],
    stories: ['polled-after-expiry'],
  },
  {
    name: 'backfill-misses-mirror',
    mistake: 'Give backfilled objects to no mirror',
    repair: 'Give them to each mirror of their kind.',
    edits: [
      {
        file: 'lib/intake/snapshots.ts',
        replace: 'takers.filter(({ filter }) => passesFilter(filter, read))',
        by: 'takers.filter(({ filter, isMirror }) => !isMirror && passesFilter(filter, read))',
      },
    ],
    breaks: ['row-is-current'],
    stories: ['backfill-meets-a-webhook'],
  },
  {
    name: 'backfill-overwrites',
    mistake: 'Let a listed state replace whatever is there',
    repair: 'Let it replace only a version that is no higher.',
    edits: [{ file: 'lib/model/object.ts', replace: "if (standing < 0) return { object, outcome: 'stale' };", by: '' }],
    breaks: ['backfill-keeps-newer'],
    stories: ['backfill-meets-a-webhook'],
  },
  {
    name: 'backfill-drops-objects',
    mistake: 'Store only the first object of each page',
    repair: 'Store them all before the place moves on.',
    edits: [
      { file: 'lib/reconcile/admit-snapshots.ts', replace: 'pMap(snapshots,', by: 'pMap(snapshots.slice(0, 1),' },
    ],
    breaks: ['backfill-is-whole'],
    stories: ['backfill-meets-a-webhook'],
  },
];
