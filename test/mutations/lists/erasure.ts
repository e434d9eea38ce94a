import type { Mutation } from '../mutation';

export const ERASURE: readonly Mutation[] = [
  {
    name: 'erase-beyond-the-event',
    mistake: 'Take the erasure of one event for that of its object',
    repair: 'Note that only the state was dropped, so that other events still run.',
    edits: [{ file: 'lib/store/objects.ts', replace: 'withoutState(known, true)', by: 'withoutState(known, false)' }],
    breaks: ['erasure-was-asked'],
    stories: ['late-after-one-erased'],
  },
  {
    name: 'subject-events-missed',
    mistake: 'Leave events out of the index by subject',
    repair: 'Enter each event that has one.',
    edits: [
      { file: 'lib/store/event-item.ts', replace: "sp: subjectKey && subjectPartition('event', subjectKey),", by: '' },
      {
        file: 'lib/operations/erase-scope.ts',
        replace: 'event.subjectKey === undefined',
        by: 'event.subject === undefined',
      },
    ],
    breaks: ['erasure-takes-events'],
    stories: ['subject-erased'],
  },
  {
    name: 'subject-objects-missed',
    mistake: "Erase only a subject's events",
    repair: 'Erase its objects too.',
    edits: [
      {
        file: 'lib/operations/erase.ts',
        replace: 'stored && takes(stored)',
        by: 'stored && takes(stored) && !target.subject',
      },
    ],
    breaks: ['erasure-takes-objects'],
    stories: ['subject-erased'],
  },
  {
    name: 'others-events-erased',
    mistake: "Erase every event of a subject's objects",
    repair: 'Leave those that name another subject.',
    edits: [{ file: 'lib/operations/erase-scope.ts', replace: ' && event.subjectKey === undefined', by: '' }],
    breaks: ['erasure-is-bounded'],
    stories: ['subject-erased'],
  },
  {
    name: 'mirror-not-told',
    mistake: 'Tell no mirror of an erasure',
    repair: 'Store an event on which each reads the object again.',
    edits: [
      {
        file: 'lib/operations/erase.ts',
        replace: 'const sync = await storeMirrorSync(inbox, { source, objectId });',
        by: 'const sync = asking && (await storeMirrorSync(inbox, { source, objectId }));',
      },
    ],
    breaks: ['row-is-erased'],
    stories: ['subject-erased'],
  },
  {
    name: 'any-event-refills',
    mistake: 'Let any event give an erased object a state',
    repair: 'Only a newer one may.',
    edits: [
      {
        file: 'lib/store/objects.ts',
        replace: '!known || (next.object.revision',
        by: '!known || !hasState(known) || (next.object.revision',
      },
    ],
    breaks: ['erased-state-stays-gone'],
    stories: ['subject-erased'],
  },
  {
    name: 'late-event-runs',
    mistake: 'Run an event that is no newer than an erasure',
    repair: 'Erase it on arrival.',
    edits: [
      {
        file: 'lib/process/prepare.ts',
        replace: 'applied.isErased && event.outcome === undefined',
        by: 'applied.isErased && event.outcome !== undefined',
      },
    ],
    breaks: ['late-event-runs-nothing', 'late-event-is-erased'],
    stories: ['subject-erased'],
  },
  {
    name: 'erasure-blocks-object',
    mistake: 'Erase every later event of an erased object',
    repair: 'Let a newer one run.',
    edits: [
      {
        file: 'lib/process/prepare.ts',
        replace: 'const applied = await store.objects.apply(sighting);',
        by: "const held = await store.objects.read(event.source, objectId);\nif (held && isErased(held.object)) return { content, object: { ...held, outcome: 'stale' }, isErased: true };\nconst applied = await store.objects.apply(sighting);",
      },
    ],
    breaks: ['newer-than-erasure-runs'],
    stories: ['late-after-erasure'],
  },
  {
    name: 'erasure-deletes-object',
    mistake: "Delete an erased object's item",
    repair: 'Keep its version.',
    edits: [
      {
        file: 'lib/operations/erase.ts',
        replace: 'store.objects.erase(stored)',
        by: 'store.objects.remove(stored.key)',
      },
    ],
    breaks: ['object-stays'],
    stories: ['late-after-erasure'],
  },
  {
    name: 'erased-version-uncounted',
    mistake: 'Forget the version of an event that is erased before it ran',
    repair: 'Count it first.',
    edits: [{ file: 'lib/operations/bulk.ts', replace: 'await countUnseen(inbox, event)', by: '{}' }],
    breaks: ['erased-keeps-version'],
    stories: ['erased-before-it-ran'],
  },
  {
    name: 'no-state-after-erasure',
    mistake: 'Give a handler no state once the latest is erased',
    repair: "Let the event's own stand in.",
    edits: [
      {
        file: 'lib/process/event-view.ts',
        replace: 'isOwn ? stateOf(payload, ref.statePath) : latestState',
        by: 'latestState',
      },
    ],
    breaks: ['state-is-given'],
    stories: ['late-after-one-erased'],
  },
  {
    name: 'refetch-refills-row',
    mistake: "Write a refetched state into a mirror's row, though the inbox has erased it",
    repair: 'Write only a state that the inbox holds.',
    edits: [
      {
        file: 'lib/destinations/mirror.ts',
        replace: 'hasState(object) ? latest.state : undefined',
        by: 'latest.state',
      },
    ],
    breaks: ['row-is-erased'],
    stories: ['refetched-after-one-erased'],
  },
];
