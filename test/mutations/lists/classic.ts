import type { Mutation } from '../mutation';

const REPLIES = 'test/ingest/replies.test.ts';
const PROCESSOR = 'test/process/processor.test.ts';
const TRANSACT = 'test/process/transact.test.ts';
const FOUR_REQUESTS = {
  file: REPLIES,
  name: 'valid, repeated, tampered and stale requests give 200, 200 with no second run, 401 and 401',
};

export const CLASSIC: readonly Mutation[] = [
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
    breaks: ['authentic-accepted'],
    stories: ['crash-after-commit'],
    test: FOUR_REQUESTS,
  },
  {
    name: 'no-verification',
    mistake: '(B) Skip verification',
    repair: 'Accept only what one of the secrets proves.',
    edits: [
      {
        file: 'lib/providers/schemes/match-proofs.ts',
        replace: 'if (finding === false) continue;',
        by: 'if (finding === false) return { ok: true, secretIndex, key, signedAtMs };',
      },
    ],
    breaks: ['forgery-refused', 'forgery-causes-nothing', 'stored-was-sent'],
    stories: ['forged-requests'],
    test: FOUR_REQUESTS,
  },
  {
    name: 'no-mark',
    mistake: "Commit a handler's writes to PostgreSQL without a mark",
    repair: 'Insert the mark first, in the same transaction.',
    edits: [
      {
        file: 'lib/postgres/transaction.ts',
        replace: 'statement: insertMark(mark),',
        by: "statement: 'SAVEPOINT none',",
      },
      { file: 'lib/postgres/transaction.ts', replace: 'session.rowCount === 0', by: 'session.rowCount < 0' },
    ],
    breaks: ['commits-once'],
    stories: ['crash-after-sql-commit'],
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
    breaks: ['stored-once'],
    stories: ['namesakes-at-once'],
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
        replace: 'const made = timed();',
        by: "if (turn.event.runs[name]?.status === 'succeeded') return turn;\nconst made = timed();",
      },
    ],
    breaks: ['success-had-effect'],
    stories: ['crash-after-commit'],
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
    breaks: ['version-rises'],
    stories: ['namesakes-at-once'],
    test: { file: PROCESSOR, name: 'version 3 then 2 leaves 3, and 2 is delivered as stale beside the latest state' },
  },
  {
    name: 'store-before-verifying',
    mistake: 'Store before verifying',
    repair: 'Store only the events of a verdict.',
    edits: [
      {
        file: 'lib/ingest/ingest.ts',
        replace: 'const result = await checkSender(',
        by: `const { readEvents } = await import('../providers/read/read-events');
          await acceptAll(source, await readEvents(provider, request), { origin: 'webhook' });
          const result = await checkSender(`,
      },
    ],
    breaks: ['forgery-causes-nothing', 'stored-was-sent'],
    stories: ['forged-requests'],
    test: { file: REPLIES, name: "a forgery cannot reserve a real event's id" },
  },
  {
    name: 'previous-secret-for-ever',
    mistake: 'Accept the previous secret for ever',
    repair: 'End each overlap by the age of the version that came next.',
    edits: [{ file: 'lib/store/secrets.ts', replace: 'replacedAtMs + overlapMs;', by: 'Infinity;' }],
    breaks: ['overlap-ends'],
    stories: ['typo-then-secret'],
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
        replace: 'const isUnchanged = `#tok = :token',
        by: 'const isUnchanged = `attribute_exists(#pk)',
      },
    ],
    breaks: ['success-is-final'],
    stories: ['commit-without-reply'],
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
    breaks: ['retry-is-punctual'],
    stories: ['punctual-retry'],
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
    breaks: ['forgery-refused'],
    stories: ['forged-requests'],
    test: FOUR_REQUESTS,
  },
  {
    name: 'acknowledge-unstored',
    mistake: 'Acknowledge an event that was not stored',
    repair: 'Answer 503, so that the provider tries again.',
    edits: [{ file: 'lib/ingest/ingest.ts', replace: 'failure ??= { event, error };', by: '' }],
    breaks: ['stored-before-reply'],
    test: { file: REPLIES, name: 'when PutItem fails the reply is 503, and the retry runs' },
  },
  {
    name: 'poll-without-overlap',
    mistake: 'Poll from the cursor, without overlap',
    repair: 'List again the time before the cursor, where events appear late.',
    edits: [{ file: 'lib/reconcile/window.ts', replace: 'cursor.throughMs - overlapMs', by: 'cursor.throughMs' }],
    breaks: ['polls-recover'],
    stories: ['listed-late'],
    test: {
      file: 'test/reconcile/stripe-poll.test.ts',
      name: 'an event listed 5 s late is found, and webhooks never move the cursor',
    },
  },
];
