import type { Mutation } from '../mutation';

export const RESTORES: readonly Mutation[] = [
  {
    name: 'restore-undoes-success',
    mistake: "Let a backup's run replace the inbox's own",
    repair: 'Keep the run that has come further.',
    edits: [
      {
        file: 'lib/model/merge-progress.ts',
        replace: 'isFurther(other, run) ?',
        by: 'isFurther(other, run) || other ?',
      },
    ],
    breaks: ['commits-once', 'success-is-final'],
    stories: ['restore-of-work-since-done'],
  },
  {
    name: 'restore-unerases-event',
    mistake: "Restore an erased event from the backup's item",
    repair: 'Keep it erased if either inbox has erased it.',
    edits: [
      { file: 'lib/model/merge-progress.ts', replace: 'ours.erased || theirs.erased', by: 'theirs.erased' },
      { file: 'lib/store/transfer/import-events.ts', replace: 'ours ? (found as Item) : await', by: 'await' },
    ],
    breaks: ['erased-event-stays-empty'],
    stories: ['restore-of-what-was-erased'],
  },
  {
    name: 'restore-unerases-state',
    mistake: 'Fill an erased object from the backup',
    repair: 'Keep it erased if either inbox has erased it.',
    edits: [
      {
        file: 'lib/store/transfer/import-objects.ts',
        replace: 'isWiped || !holders.every(hasState)',
        by: '!holders.some(hasState)',
      },
      {
        file: 'lib/store/transfer/import-objects.ts',
        replace: 'ours && holder === ours &&',
        by: 'ours && hasState(ours) && holder === ours &&',
      },
    ],
    breaks: ['erased-state-stays-gone'],
    stories: ['restore-of-what-was-erased'],
  },
  {
    name: 'restore-ignores-success',
    mistake: "Keep the inbox's own run, whatever the backup has done",
    repair: 'Keep the run that has come further.',
    edits: [
      {
        file: 'lib/model/merge-progress.ts',
        replace: 'isFurther(other, run) ?',
        by: 'isFurther(other, run) && !other ?',
      },
    ],
    breaks: ['move-commits-once'],
    stories: ['move-with-work-in-both'],
  },
  {
    name: 'backup-without-dead',
    mistake: 'Leave dead events out of a backup',
    repair: 'Write out every event.',
    edits: [
      {
        file: 'lib/store/transfer/export.ts',
        replace: "if (!item || item.knd === 'stray-body')",
        by: "if (!item || item.knd === 'stray-body' || item.ltk || String(item.wp).startsWith('d'))",
      },
    ],
    breaks: ['move-loses-nothing'],
    stories: ['move-with-work-in-both'],
  },
  {
    name: 'restored-key-changes',
    mistake: 'Make the keys of a restored event from its new id',
    repair: 'Keep the id under which it was tried.',
    edits: [
      {
        file: 'lib/store/transfer/import-events.ts',
        replace: '? idForKeysOf(theirs) : undefined',
        by: '? id : undefined',
      },
    ],
    breaks: ['move-keeps-keys'],
    stories: ['move-with-work-in-both'],
  },
  {
    name: 'restored-key-shared',
    mistake: 'Leave an event the keys that the other inbox has used for its namesake',
    repair: 'Give its untried runs other keys.',
    edits: [
      {
        file: 'lib/store/transfer/places.ts',
        replace: 'if (untried.length === 0) return true;',
        by: 'if (untried.length >= 0) return true;',
      },
    ],
    breaks: ['move-keeps-keys-apart'],
    stories: ['move-with-work-in-both'],
  },
  {
    name: 'restore-keeps-own-object',
    mistake: "Keep the inbox's own object, whatever the backup has",
    repair: 'Take the higher version.',
    edits: [
      {
        file: 'lib/store/transfer/import-objects.ts',
        replace: 'mergeObjects(ours, theirs) : theirs',
        by: 'ours : theirs',
      },
    ],
    breaks: ['move-keeps-newest'],
    stories: ['move-with-work-in-both'],
  },
  {
    name: 'keys-from-derived-id',
    mistake: 'Make idempotency keys from a derived id, which another event may have had in the other inbox',
    repair: "Make them from all of the event's marks.",
    edits: [
      {
        file: 'lib/model/marks.ts',
        replace: 'marks.reduce(derivedId, providerIdOf(id))',
        by: 'marks.slice(1, 2).reduce(derivedId, providerIdOf(id))',
      },
    ],
    breaks: ['move-keeps-keys-apart'],
    stories: ['move-with-three-under-one-id'],
  },
];
