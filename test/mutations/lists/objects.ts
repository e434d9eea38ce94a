import type { Mutation } from '../mutation';

export const OBJECTS: readonly Mutation[] = [
  {
    name: 'tie-by-arrival',
    mistake: 'Break a tie on the derived id, which the later event gets',
    repair: "Break it on the provider's id, and then on the state.",
    edits: [{ file: 'lib/model/marks.ts', replace: "return id.replace(DERIVED, '');", by: 'return id;' }],
    breaks: ['final-state'],
    stories: ['namesakes-tie'],
  },
  {
    name: 'unwanted-event-unapplied',
    mistake: 'Leave an object alone if nobody subscribes to its event',
    repair: 'Give the event a run that only updates the object.',
    edits: [{ file: 'lib/intake/intake.ts', replace: '? [STATE_RUN] : subscribers', by: '? [] : subscribers' }],
    breaks: ['object-is-stored'],
    stories: ['versions-out-of-order'],
  },
  {
    name: 'snapshot-not-uploaded',
    mistake: 'Name a snapshot that was never uploaded',
    repair: 'Upload it first.',
    edits: [{ file: 'lib/store/objects.ts', replace: 'await this.bodies.put(location, bytes);', by: '' }],
    breaks: ['object-has-state'],
    stories: ['versions-out-of-order'],
  },
  {
    name: 'kept-snapshot-deleted',
    mistake: "Delete an object's earlier snapshot after each write",
    repair: 'Do so only if the write has replaced it.',
    edits: [
      {
        file: 'lib/store/objects.ts',
        replace: 'holder && known?.snapshot.location !== holder.snapshot.location',
        by: 'holder',
      },
    ],
    breaks: ['snapshot-stays'],
    stories: ['versions-out-of-order'],
  },
  {
    name: 'gaps-unnoticed',
    mistake: 'Note no missing version',
    repair: 'Keep the gaps between the versions that came.',
    edits: [{ file: 'lib/model/object.ts', replace: 'gapsAfter(range, event.version.value)', by: '[]' }],
    breaks: ['gaps-are-right'],
    stories: ['versions-out-of-order'],
  },
  {
    name: 'stale-without-object',
    mistake: 'Give a stale event no object',
    repair: 'Give it the latest state.',
    edits: [
      {
        file: 'lib/process/event-view.ts',
        replace: 'event.object && object &&',
        by: "event.object && object?.outcome === 'current' &&",
      },
    ],
    breaks: ['object-is-given'],
    stories: ['versions-out-of-order'],
  },
  {
    name: 'stale-with-own-state',
    mistake: 'Give a stale event its own state',
    repair: 'Give it the latest.',
    edits: [
      {
        file: 'lib/process/event-view.ts',
        replace: 'const isOwn = latestState === undefined;',
        by: "const isOwn = latestState === undefined || outcome === 'stale';",
      },
    ],
    breaks: ['own-state-needs-erasure'],
    stories: ['versions-out-of-order'],
  },
  {
    name: 'retry-marked-stale',
    mistake: 'Mark an event stale when it is retried',
    repair: 'Only a lower version is stale.',
    edits: [{ file: 'lib/model/object.ts', replace: "standing < 0 ? 'stale'", by: "standing <= 0 ? 'stale'" }],
    breaks: ['stale-is-true', 'outcome-is-right'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'tie-hidden',
    mistake: 'Raise no doubt when two states have one version',
    repair: 'Mark the object as contested.',
    edits: [
      {
        file: 'lib/model/object.ts',
        replace: 'opensRivalry || isContested(object, event, standing, fetched)',
        by: 'opensRivalry',
      },
    ],
    breaks: ['tie-is-shown', 'fetched-is-recent'],
    stories: ['namesakes-tie', 'changes-in-one-second'],
  },
  {
    name: 'fetch-settles-nothing',
    mistake: 'Leave a tie open after a refetch',
    repair: "Let the provider's answer settle it.",
    edits: [
      { file: 'lib/model/object.ts', replace: 'overtaken && (changes || object.contested)', by: 'object.contested' },
    ],
    breaks: ['doubts-settle'],
    stories: ['changes-in-one-second'],
  },
  {
    name: 'reset-restarts-revision',
    mistake: 'Start the revision again after a reset',
    repair: 'Go on counting.',
    edits: [
      { file: 'lib/model/object.ts', replace: 'forgottenAtMs, revision: object.revision + 1 }', by: 'forgottenAtMs }' },
    ],
    breaks: ['revision-rises', 'revision-names-one-state'],
    stories: ['versions-start-again'],
  },
  {
    name: 'mirror-unguarded',
    mistake: "Write a mirror's row whatever its key",
    repair: 'Replace only a lower key.',
    edits: [{ file: 'lib/destinations/mirror-dynamodb.ts', replace: "'<=' : '<'", by: "'<=' : '<>'" }],
    breaks: ['row-never-rolls-back', 'row-is-current'],
    stories: ['mirror-write-comes-late'],
  },
  {
    name: 'mirror-ignores-reset',
    mistake: "Keep a mirror's row under the key from before a reset",
    repair: 'Overrule what was written before the versions started again.',
    edits: [
      {
        file: 'lib/destinations/mirror.ts',
        replace: 'object.restartedAtMs && object.restartedAtMs + MAX_TURN_MS',
        by: 'undefined',
      },
    ],
    breaks: ['row-is-current'],
    stories: ['versions-start-again'],
  },
  {
    name: 'replay-to-mirrors-too',
    mistake: 'Give replayed objects to the mirrors too',
    repair: 'Give them to the one destination.',
    edits: [
      {
        file: 'lib/operations/replay-objects.ts',
        replace: 'event, [destination]);',
        by: 'event, [destination, ...Object.values(inbox.config.destinations).filter((one) => one.isMirror)]);',
      },
    ],
    breaks: ['replay-has-one-taker'],
    stories: ['objects-replayed'],
  },
  {
    name: 'replay-applied',
    mistake: 'Apply a replayed state as if it were an event',
    repair: 'Only read the object.',
    edits: [{ file: 'lib/process/prepare.ts', replace: 'if (restated) {', by: 'if (restated && !event.id) {' }],
    breaks: ['replay-changes-no-object'],
    stories: ['objects-replayed'],
  },
  {
    name: 'one-shard-listed',
    mistake: "List a source's objects from one shard of the index",
    repair: 'Read every shard.',
    edits: [{ file: 'lib/store/object-index.ts', replace: "shardsOf('roster')", by: "shardsOf('roster').slice(0, 1)" }],
    breaks: ['replay-is-whole'],
    stories: ['objects-replayed'],
  },
  {
    name: 'reset-trusts-the-row',
    mistake: "Leave a mirror's row as it is, once it has followed a reset",
    repair: 'Write it again when no write of the old versions can still land.',
    edits: [
      {
        file: 'lib/process/chores.ts',
        replace: 'if (object) await storeMirrorSync({ ...setup, store }, object);',
        by: 'void object;',
      },
    ],
    breaks: ['row-is-current'],
    stories: ['mirror-write-comes-after-a-reset'],
  },
  {
    name: 'reset-forgets-too-little',
    mistake: 'Let a reset forget only what came up to the highest version',
    repair: 'Forget all that came before the reset.',
    edits: [{ file: 'lib/model/object.ts', replace: 'nowMs - 1, ', by: '' }],
    breaks: ['final-state'],
    stories: ['lower-version-retried-after-a-reset'],
  },
];
