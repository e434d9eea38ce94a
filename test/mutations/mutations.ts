import type { Contract } from '../simulation/world';

export interface Edit {
  readonly file: string;
  /** Must occur exactly once in the file. */
  readonly replace: string;
  readonly by: string;
}

export interface Witness {
  readonly file: string;
  readonly name: string;
}

export interface Mutation {
  readonly name: string;
  readonly mistake: string;
  /** What the real source does instead. */
  readonly repair: string;
  readonly edits: readonly Edit[];
  /** The promise that the simulation must find broken. */
  readonly breaks: Contract;
  /** A test that must fail as well. Faults that only the simulation found have none. */
  readonly test?: Witness;
}

const REPLIES = 'test/ingest/replies.test.ts';
const PROCESSOR = 'test/process/processor.test.ts';
const TRANSACT = 'test/process/transact.test.ts';

const FOUR_REQUESTS = {
  file: REPLIES,
  name: 'valid, repeated, tampered and stale requests give 200, 200 with no second run, 401 and 401',
};

/** The classic mistakes come first, since a slice runs only as many as its time allows. */
export const MUTATIONS: readonly Mutation[] = [
  {
    name: 'reserialised-body',
    mistake: '(A) Verify a re-serialised body',
    repair: 'Verify the bytes as they came.',
    edits: [
      {
        file: 'lib/providers/schemes/signed-content.ts',
        replace: 'return request.body;',
        by: 'return JSON.stringify(scope.payload) ?? request.body;',
      },
    ],
    breaks: 'P1',
    test: FOUR_REQUESTS,
  },
  {
    name: 'no-verification',
    mistake: '(B) Skip verification',
    repair: 'Accept only what one of the secrets proves.',
    edits: [
      {
        file: 'lib/providers/schemes/match-proofs.ts',
        replace: 'if (await prover.proves(key, content, proofs)) return',
        by: 'if (content) return',
      },
    ],
    breaks: 'P1',
    test: FOUR_REQUESTS,
  },
  {
    name: 'dedup-on-delivery',
    mistake: '(C) Dedup on the delivery id alone',
    repair: 'Key the item by source and event id.',
    edits: [
      {
        file: 'lib/providers/read/read-events.ts',
        replace: 'readIdentity(provider.eventId, scope)',
        by: 'readIdentity(provider.deliveryId ?? provider.eventId, scope)',
      },
    ],
    breaks: 'P4',
    test: {
      file: REPLIES,
      name: 'one event under two delivery ids runs once; the first is stored and the second logged',
    },
  },
  {
    name: 'complete-before-effect',
    mistake: '(D) Mark complete before the effect',
    repair: "Record the success afterwards, in one transaction with the handler's writes.",
    edits: [
      {
        file: 'lib/process/run-destination.ts',
        replace: 'answer = await attempt(',
        by: 'turn = (await worker.save(turn, result((early) => succeed(early, timed(), false)))) ?? turn;\nanswer = await attempt(',
      },
      {
        file: 'lib/process/run-destination.ts',
        replace: 'return worker.save(turn, failure(error), logged(error));',
        by: "return turn.event.runs[name]?.status === 'succeeded' ? turn : worker.save(turn, failure(error), logged(error));",
      },
    ],
    breaks: 'P3',
    test: { file: TRANSACT, name: 'writes commit only after the handler returns, and not at all if it throws' },
  },
  {
    name: 'arrival-order',
    mistake: '(E) Trust arrival order',
    repair: 'Let only a higher version replace the state.',
    edits: [
      {
        file: 'lib/model/object.ts',
        replace: 'compareVersions(event, top);',
        by: 'Number(event.eventId !== top.eventId);',
      },
      { file: 'lib/model/object.ts', replace: 'compareReports(event, top) > 0;', by: 'versionStanding > 0;' },
    ],
    breaks: 'P5',
    test: { file: PROCESSOR, name: 'version 3 then 2 leaves 3, and 2 is delivered as stale beside the latest state' },
  },
  {
    name: 'store-before-verifying',
    mistake: 'Store before verifying',
    repair: 'Store only the events of a verdict.',
    edits: [
      {
        file: 'lib/ingest/ingest.ts',
        replace: 'const result = await authenticate(',
        by: `const { readEvents } = await import('../providers/read/read-events');
          await acceptAll(source, await readEvents(provider, request), { origin: 'webhook' });
          const result = await authenticate(`,
      },
    ],
    breaks: 'P1',
    test: { file: REPLIES, name: "a forgery cannot reserve a real event's id" },
  },
  {
    name: 'previous-secret-for-ever',
    mistake: 'Accept the previous secret for ever',
    repair: 'End each overlap by the age of the version that came next.',
    edits: [{ file: 'lib/store/secrets.ts', replace: 'replacedAtMs + overlapMs;', by: 'Infinity;' }],
    breaks: 'P2',
    test: {
      file: 'test/ingest/secrets.test.ts',
      name: 'a secret rotates under load with no refusal, and the old one stops at the end of the overlap',
    },
  },
  {
    name: 'no-claim-token',
    mistake: 'Ignore the claim token',
    repair: 'Make each result conditional on the token, and replace the token with it.',
    edits: [
      {
        file: 'lib/store/progress.ts',
        replace: 'const condition = `#tok = :token',
        by: 'const condition = `attribute_exists(#pk)',
      },
    ],
    breaks: 'P4',
    test: {
      file: TRANSACT,
      name: 'a transaction that applied while its reply was lost is a success, and commits once',
    },
  },
  {
    name: 'same-dedup-id',
    mistake: 'Reuse the SQS dedup id on a retry',
    repair: 'Send each message under a fresh id.',
    edits: [
      {
        file: 'lib/store/queue.ts',
        replace: 'MessageDeduplicationId: this.runtime.token()',
        by: 'MessageDeduplicationId: message.letter ?? message.key',
      },
    ],
    breaks: 'P3',
    test: {
      file: PROCESSOR,
      name: 'a failing destination is retried after 1 m, 5 m, 30 m and 2 h, then dead, and holds up no other',
    },
  },
  {
    name: 'any-signed-time',
    mistake: 'Ignore the signed time',
    repair: 'Refuse a time that is further from ours than the tolerance.',
    edits: [{ file: 'lib/providers/receive.ts', replace: 'checkTime(match.signedAtMs,', by: 'checkTime(undefined,' }],
    breaks: 'P1',
    test: FOUR_REQUESTS,
  },
  {
    name: 'acknowledge-unstored',
    mistake: 'Acknowledge an event that was not stored',
    repair: 'Answer 503, so that the provider tries again.',
    edits: [{ file: 'lib/ingest/ingest.ts', replace: 'failure ??= { event, error };', by: '' }],
    breaks: 'P3',
    test: { file: REPLIES, name: 'when PutItem fails the reply is 503, and the retry runs' },
  },
  {
    name: 'poll-without-overlap',
    mistake: 'Poll from the cursor, without overlap',
    repair: 'List again the time before the cursor, where events appear late.',
    edits: [{ file: 'lib/reconcile/window.ts', replace: 'cursor.throughMs - overlapMs', by: 'cursor.throughMs' }],
    breaks: 'P6',
    test: {
      file: 'test/reconcile/stripe-poll.test.ts',
      name: 'an event listed 5 s late is found, and webhooks never move the cursor',
    },
  },
  {
    name: 'forgotten-attempt',
    mistake: "Clear a crashed worker's claim on a replay, and forget its attempt",
    repair: 'Record the attempt with the change that clears the claim.',
    edits: [{ file: 'lib/operations/bulk.ts', replace: 'keepingAbandonedAttempt(event, progress)', by: 'progress' }],
    breaks: 'P4',
  },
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
    breaks: 'P6',
  },
  {
    name: 'shared-body-key',
    mistake: 'Let an expiring event and its new copy share an S3 key',
    repair: 'Put a period in the key that is shorter than the retention.',
    edits: [{ file: 'lib/store/arrivals.ts', replace: 'Math.min(DAY_MS, retentionMs / 2)', by: 'DAY_MS' }],
    breaks: 'P3',
  },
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
    breaks: 'P3',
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
    breaks: 'P6',
  },
  {
    name: 'tie-by-arrival',
    mistake: 'Break a tie on the derived id, which the later event gets',
    repair: "Break it on the provider's id, and then on the state.",
    edits: [{ file: 'lib/model/marks.ts', replace: "return id.replace(DERIVED, '');", by: 'return id;' }],
    breaks: 'P5',
  },
  {
    name: 'shared-id-falls-free',
    mistake: 'Free a shared id when its first event expires',
    repair: 'Leave a stub that leads to the other events.',
    edits: [{ file: 'lib/store/events.ts', replace: ' AND attribute_not_exists(#shr)', by: '' }],
    breaks: 'P4',
  },
  {
    name: 'shared-under-worker',
    mistake: 'Leave an event to TTL, though its id was shared while a worker held it',
    repair: 'Set a TTL only on the condition that the id is not shared.',
    edits: [{ file: 'lib/store/progress.ts', replace: ' AND attribute_not_exists(#shr)', by: '' }],
    breaks: 'P4',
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
    breaks: 'P4',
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
    breaks: 'P3',
  },
  {
    name: 'once-key-of-new-name',
    mistake: "Make a renamed destination's `once` keys from its new name",
    repair: 'Make them from its first name.',
    edits: [{ file: 'lib/process/run-destination.ts', replace: 'keyUnder(keyName)', by: 'keyUnder(name)' }],
    breaks: 'P4',
  },
  {
    name: 'idempotency-key-of-new-name',
    mistake: "Make a renamed destination's idempotency keys from its new name",
    repair: 'Make them from its first name.',
    edits: [
      { file: 'lib/process/run-destination.ts', replace: 'idempotencyKeyOf(keyName,', by: 'idempotencyKeyOf(name,' },
    ],
    breaks: 'P4',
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
    breaks: 'P4',
  },
  {
    name: 'spare-body-stays',
    mistake: 'Leave in S3 the body of an event that lost the race for an id',
    repair: "Delete it, unless it is the winner's too.",
    edits: [{ file: 'lib/store/arrivals.ts', replace: 'if (mayBeGone || ', by: 'if (location || mayBeGone || ' }],
    breaks: 'P3',
  },
  {
    name: 'erase-beyond-the-event',
    mistake: 'Take the erasure of one event for that of its object',
    repair: 'Note that only the state was dropped, so that other events still run.',
    edits: [{ file: 'lib/store/objects.ts', replace: 'withoutState(known, true)', by: 'withoutState(known, false)' }],
    breaks: 'P3',
  },
  {
    name: 'named-body-deleted',
    mistake: 'Delete a body that was once found without an item',
    repair: 'Look for its item again before deleting it.',
    edits: [{ file: 'lib/process/chores.ts', replace: 'await store.strayBodies.among([location])', by: '[location]' }],
    breaks: 'P3',
  },
  {
    name: 'only-one-earlier-secret',
    mistake: 'Accept only the secret before the current one',
    repair: 'Follow the labels back through the overlap.',
    edits: [{ file: 'lib/store/secrets.ts', replace: 'found.size <= MAX_EARLIER', by: 'found.size <= 1' }],
    breaks: 'P2',
    test: {
      file: 'test/ingest/earlier-secrets.test.ts',
      name: 'after a typo and then the right secret, each earlier one counts to the end of its own overlap',
    },
  },
];
