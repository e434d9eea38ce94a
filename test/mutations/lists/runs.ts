import type { Mutation } from '../mutation';

export const RUNS: readonly Mutation[] = [
  {
    name: 'forgotten-attempt',
    mistake: "Clear a crashed worker's claim on a replay, and forget its attempt",
    repair: 'Record the attempt with the change that clears the claim.',
    edits: [{ file: 'lib/operations/bulk.ts', replace: 'keepingAbandonedAttempts(event, progress)', by: 'progress' }],
    breaks: ['attempts-rise'],
    stories: ['replay-after-crash'],
  },
  {
    name: 'edit-drops-other-runs',
    mistake: 'Write only the runs that a command changes',
    repair: 'Keep the others.',
    edits: [
      {
        file: 'lib/operations/plan.ts',
        replace: '{ ...event.runs, ...Object.fromEntries(changed) }',
        by: 'Object.fromEntries(changed)',
      },
    ],
    breaks: ['runs-stay'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'last-retry-skipped',
    mistake: 'Give up one retry early',
    repair: 'Use the whole list of waits.',
    edits: [{ file: 'lib/model/run.ts', replace: 'retryMs[failures];', by: 'retryMs[failures + 1];' }],
    breaks: ['retries-are-spent'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'failure-discards',
    mistake: 'Discard a run whose retries are spent',
    repair: 'Leave it dead, for an operator.',
    edits: [
      {
        file: 'lib/model/run.ts',
        replace: "ended(attempted(run, attempt), 'dead')",
        by: "ended(attempted(run, attempt), 'discarded')",
      },
    ],
    breaks: ['discard-was-asked'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'pause-ignored',
    mistake: 'Let workers ignore pauses',
    repair: 'Read them at least every ten seconds.',
    edits: [
      {
        file: 'lib/store/control.ts',
        replace: 'return { paused, sidelined };',
        by: 'return { paused: [], sidelined };',
      },
    ],
    breaks: ['pause-holds'],
    stories: ['paused-and-resumed'],
  },
  {
    name: 'no-letter',
    mistake: 'Send no letter for a dead event',
    repair: 'Send one from the sweep.',
    edits: [{ file: 'lib/process/sweep.ts', replace: 'await store.queue.sendLetter(event, letter);', by: '' }],
    breaks: ['dead-get-letters'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'dead-uncounted',
    mistake: 'Stop counting dead events at the first',
    repair: 'Count up to a thousand.',
    edits: [
      { file: 'lib/process/sweep.ts', replace: 'DeadEvents: dead.length', by: 'DeadEvents: Math.min(1, dead.length)' },
    ],
    breaks: ['dead-are-counted'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'redrive-misses-dead',
    mistake: 'Redrive the events that are retrying',
    repair: 'Redrive the dead ones.',
    edits: [{ file: 'lib/operations/replay.ts', replace: "{ status: 'dead' }", by: "{ status: 'retrying' }" }],
    breaks: ['redrive-revives'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'discard-is-final',
    mistake: 'Leave discarded runs out of a replay',
    repair: 'Revive all that has not succeeded.',
    edits: [
      { file: 'lib/operations/replay.ts', replace: ": run.status !== 'succeeded');", by: ': isUnsettled(run));' },
    ],
    breaks: ['replay-revives'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'null-is-sent',
    mistake: "Send a transform's `null`",
    repair: 'Skip the event.',
    edits: [
      {
        file: 'lib/destinations/transform.ts',
        replace: 'value === null ? SKIPPED',
        by: 'value === undefined ? SKIPPED',
      },
    ],
    breaks: ['transform-decides'],
    stories: ['transform-skips-the-first'],
  },
  {
    name: 'no-own-mark',
    mistake: 'Let `context.mark` pass without writing the mark',
    repair: "Run the insert in the handler's transaction.",
    edits: [
      {
        file: 'lib/postgres/own-transaction.ts',
        replace: 'count = await run(insertMark(this.wanted));',
        by: 'count = 1;',
      },
    ],
    breaks: ['commits-once'],
    stories: ['crash-after-own-commit'],
  },
  {
    name: 'mark-for-good',
    mistake: 'Take an id that comes again after retention for the event that has the mark',
    repair: 'Let an event that was received a retention later replace the mark.',
    edits: [
      { file: 'lib/destinations/handler.ts', replace: 'call.isOnce ? undefined : config.retentionMs', by: 'undefined' },
    ],
    breaks: ['success-had-effect'],
    stories: ['id-again-after-its-mark'],
  },
  {
    name: 'rerun-past-mark',
    mistake: 'Let `--rerun` repeat what was committed to PostgreSQL',
    repair: 'Record a mark as committed writes.',
    edits: [
      { file: 'lib/process/run-destination.ts', replace: 'writes.length > 0 || isMarked', by: 'writes.length > 0' },
    ],
    breaks: ['success-is-final'],
    stories: ['rerun-after-sql-commit'],
  },
  {
    name: 'mark-without-begin',
    mistake: 'Write the mark outside a transaction',
    repair: 'Send `BEGIN` first.',
    edits: [{ file: 'lib/postgres/transaction.ts', replace: 'begins: true', by: 'begins: false' }],
    breaks: ['sql-in-transaction'],
    stories: ['crash-after-sql-commit'],
  },
];
