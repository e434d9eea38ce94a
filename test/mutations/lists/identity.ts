import type { Mutation } from '../mutation';

export const IDENTITY: readonly Mutation[] = [
  {
    name: 'ignored-marks',
    mistake: 'Take any event under a known id for a duplicate',
    repair: 'Compare tenant, type and `distinct`, and store a different event under a derived id.',
    edits: [
      {
        file: 'lib/store/arrivals.ts',
        replace: 'differingMark(event.marks, holder.marks)',
        by: 'differingMark([], holder.marks)',
      },
    ],
    breaks: ['stored-before-reply'],
    stories: ['namesakes-at-once'],
  },
  {
    name: 'shared-id-falls-free',
    mistake: 'Free a shared id when its first event expires',
    repair: 'Leave a stub that leads to the other events.',
    edits: [{ file: 'lib/store/events.ts', replace: ' AND attribute_not_exists(#shr)', by: '' }],
    breaks: ['stored-once'],
    stories: ['namesake-outlives-first'],
  },
  {
    name: 'shared-under-worker',
    mistake: 'Leave an event to TTL, though its id was shared while a worker held it',
    repair: 'Set a TTL only on the condition that the id is not shared.',
    edits: [{ file: 'lib/store/progress.ts', replace: ' AND attribute_not_exists(#shr)', by: '' }],
    breaks: ['stored-once'],
    stories: ['namesake-meets-worker'],
  },
  {
    name: 'copy-runs',
    mistake: 'Run a fact again when it comes under a new id',
    repair: 'Let the first event own the fact for good.',
    edits: [
      {
        file: 'lib/store/facts.ts',
        replace: "'attribute_not_exists(#pk)'",
        by: "'attribute_not_exists(#pk) OR attribute_exists(#pk)'",
      },
    ],
    breaks: ['copy-does-nothing'],
    stories: ['copies-at-once'],
  },
  {
    name: 'copy-never-runs',
    mistake: 'Skip a copy again when it is replayed by id',
    repair: 'Take the fact only once.',
    edits: [{ file: 'lib/model/next-step.ts', replace: ' && copyOf === undefined', by: '' }],
    breaks: ['has-its-effect'],
    stories: ['copy-after-retention'],
  },
  {
    name: 'copy-of-itself',
    mistake: "Take a retry of a fact's owner for a copy",
    repair: 'Recognise the owner by its token.',
    edits: [{ file: 'lib/store/facts.ts', replace: 'applied || item?.own === putToken', by: 'applied' }],
    breaks: ['original-stays'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'once-key-of-new-name',
    mistake: "Make a renamed destination's `once` keys from its new name",
    repair: 'Make them from its first name.',
    edits: [{ file: 'lib/process/run-destination.ts', replace: 'keyUnder(keyName)', by: 'keyUnder(name)' }],
    breaks: ['commits-once'],
    stories: ['renamed-twice'],
  },
  {
    name: 'idempotency-key-of-new-name',
    mistake: "Make a renamed destination's idempotency keys from its new name",
    repair: 'Make them from its first name.',
    edits: [
      { file: 'lib/process/run-destination.ts', replace: 'idempotencyKeyOf(keyName,', by: 'idempotencyKeyOf(name,' },
    ],
    breaks: ['key-is-stable'],
    stories: ['renamed-twice'],
  },
  {
    name: 'first-name-forgotten',
    mistake: 'Know only the rename that config tells of',
    repair: "Keep each destination's first name in the table.",
    edits: [
      {
        file: 'lib/store/destination-names.ts',
        replace: 'if (news.length === 0) return;',
        by: 'if (news.length >= 0) return;',
      },
    ],
    breaks: ['commits-once'],
    stories: ['renamed-twice'],
  },
  {
    name: 'both-names-stored',
    mistake: "Write a renamed destination's run under both of its names",
    repair: 'Write it under the earlier one only.',
    edits: [
      {
        file: 'lib/store/destination-names.ts',
        replace: '.map(([name, run]) => [this.toStored(name), run]));',
        by: '.flatMap(([name, run]) => [[this.toStored(name), run], [name, run]]));',
      },
    ],
    breaks: ['one-run-per-destination'],
    stories: ['renamed-twice'],
  },
  {
    name: 'key-without-destination',
    mistake: 'Give all destinations of an event one idempotency key',
    repair: 'Make the destination part of it.',
    edits: [{ file: 'lib/process/attempt.ts', replace: 'run.keyName ?? destination, ', by: '' }],
    breaks: ['key-is-unique'],
    stories: ['filtered-and-expired'],
  },
  {
    name: 'discard-keeps-once-key',
    mistake: 'Let a discarded run keep its `once` key',
    repair: 'Free the key of a run that never succeeded.',
    edits: [
      { file: 'lib/model/run.ts', replace: "givingUpKey(ended(run, 'discarded'))", by: "ended(run, 'discarded')" },
    ],
    breaks: ['once-key-runs'],
    stories: ['once-owner-erased'],
  },
  {
    name: 'skip-keeps-once-key',
    mistake: 'Let an event that a transform skips keep its `once` key',
    repair: 'Free the key with the skip.',
    edits: [
      {
        file: 'lib/process/run-destination.ts',
        replace: "givingUpKey(skip(run, undefined, 'transform'))",
        by: "skip(run, undefined, 'transform')",
      },
    ],
    breaks: ['skip-frees-once-key'],
    stories: ['transform-skips-the-first'],
  },
];
