import type { Mutation } from '../mutation';

export const STORAGE: readonly Mutation[] = [
  {
    name: 'shared-body-key',
    mistake: 'Let an expiring event and its new copy share an S3 key',
    repair: 'Put a period in the key that is shorter than the retention.',
    edits: [{ file: 'lib/store/arrivals.ts', replace: 'Math.min(DAY_MS, retentionMs / 2)', by: 'DAY_MS' }],
    breaks: ['body-stays'],
    stories: ['duplicate-during-expiry'],
  },
  {
    name: 'spare-body-stays',
    mistake: 'Leave in S3 the body of an event that lost the race for an id',
    repair: "Delete it, unless it is the winner's too.",
    edits: [{ file: 'lib/store/arrivals.ts', replace: 'if (mayBeGone || ', by: 'if (location || mayBeGone || ' }],
    breaks: ['bucket-is-tidy'],
    stories: ['namesakes-at-once'],
  },
  {
    name: 'named-body-deleted',
    mistake: 'Delete a body that was once found without an item',
    repair: 'Look for its item again before deleting it.',
    edits: [{ file: 'lib/process/chores.ts', replace: 'await store.strayBodies.among([location])', by: '[location]' }],
    breaks: ['body-stays'],
    stories: ['stray-body-retried'],
  },
  {
    name: 'item-before-body',
    mistake: 'Store an item before its body',
    repair: 'Upload the body first.',
    edits: [
      { file: 'lib/store/arrivals.ts', replace: 'if (loc) await this.bodies.put(loc, body);', by: '' },
      {
        file: 'lib/store/arrivals.ts',
        replace: 'if (applied || item?.put === token) {',
        by: 'if (applied || item?.put === token) {\nif (loc) await this.bodies.put(loc, body);',
      },
    ],
    breaks: ['stored-with-body'],
    stories: ['filtered-and-expired'],
  },
  {
    name: 'body-reformatted',
    mistake: 'Give a handler the payload, serialised again',
    repair: 'Give it the stored bytes.',
    edits: [
      {
        file: 'lib/process/event-view.ts',
        replace: 'Buffer.from(content.body)',
        by: 'Buffer.from(JSON.stringify(payload, undefined, 1))',
      },
    ],
    breaks: ['bytes-are-intact'],
    stories: ['filtered-and-expired'],
  },
  {
    name: 'source-filter-ignored',
    mistake: "Ignore a source's filter",
    repair: 'Apply it before storing.',
    edits: [
      {
        file: 'lib/intake/intake.ts',
        replace: 'if (keeps(source, event))',
        by: 'if (keeps(source, event) || event.id)',
      },
    ],
    breaks: ['source-filter-holds'],
    stories: ['filtered-and-expired'],
  },
  {
    name: 'destination-filter-ignored',
    mistake: "Ignore a destination's filter",
    repair: 'Apply it when the event is stored.',
    edits: [
      { file: 'lib/intake/routing.ts', replace: 'passesFilter(destination.filter,', by: 'passesFilter(undefined,' },
    ],
    breaks: ['routed-as-configured', 'only-subscribers-run'],
    stories: ['filtered-and-expired'],
  },
  {
    name: 'unparseable-filtered',
    mistake: 'Let a filter drop a body that it cannot read',
    repair: 'Store it, and let it die so that someone looks.',
    edits: [
      {
        file: 'lib/intake/routing.ts',
        replace: 'const isBlind = event.payload === undefined;',
        by: 'const isBlind = false;',
      },
    ],
    breaks: ['stored-before-reply'],
    stories: ['unparseable-at-filter'],
  },
  {
    name: 'unparsed-unmarked',
    mistake: 'Take a body that cannot be parsed for one that nobody wants',
    repair: 'Give it a run that dies.',
    edits: [
      { file: 'lib/intake/intake.ts', replace: 'return [...subscribers, UNPARSED_RUN];', by: 'return subscribers;' },
    ],
    breaks: ['unparsed-is-marked', 'unparsed-dies'],
    stories: ['unparseable-at-filter'],
  },
  {
    name: 'unparsed-skipped',
    mistake: 'Skip the run of a body that cannot be parsed',
    repair: 'Let it die, so that someone looks.',
    edits: [
      {
        file: 'lib/process/run-destination.ts',
        replace: 'throw loggable(new PermanentError(UNPARSED));',
        by: 'return await worker.save(turn, result(skip));',
      },
    ],
    breaks: ['unparsed-never-passes'],
    stories: ['unparseable-at-filter'],
  },
  {
    name: 'dead-event-expires',
    mistake: 'Let a dead event expire',
    repair: 'Keep it until it is revived or discarded.',
    edits: [{ file: 'lib/model/schedule.ts', replace: 'open.length === 0 && !dead', by: 'open.length === 0' }],
    breaks: ['expires-once-ended'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'sweep-deletes-dead',
    mistake: 'Have the sweep delete an event that is due and has no open run',
    repair: 'Delete only what is set to expire.',
    edits: [
      {
        file: 'lib/process/sweep.ts',
        replace: 'if (event.expiresAtMs !== undefined) {',
        by: 'if (dueRuns(event.runs, Infinity, []).length === 0) {',
      },
    ],
    breaks: ['no-early-deletion'],
    stories: ['dead-and-revived'],
  },
  {
    name: 'large-events-stay',
    mistake: 'Leave every expiry to TTL',
    repair: 'Have the sweep delete events with bodies in S3.',
    edits: [{ file: 'lib/process/sweep.ts', replace: "await walk(eventIndex.due('expiring', startedAtMs));", by: '' }],
    breaks: ['events-expire'],
    stories: ['filtered-and-expired'],
  },
  {
    name: 'bodies-stay',
    mistake: 'Never delete a body from S3',
    repair: 'Delete it with its event.',
    edits: [
      {
        file: 'lib/store/bodies.ts',
        replace: 'await s3.send(new DeleteObjectCommand({ Bucket: this.bucket, Key: location }));',
        by: '',
      },
    ],
    breaks: ['bodies-expire'],
    stories: ['filtered-and-expired'],
  },
  {
    name: 'half-retention',
    mistake: 'Keep an event for half of its retention',
    repair: 'Keep it for all of it.',
    edits: [{ file: 'lib/model/schedule.ts', replace: 'nowMs + retentionMs }', by: 'nowMs + retentionMs / 2 }' }],
    breaks: ['retention-is-whole'],
    stories: ['filtered-and-expired'],
  },
];
