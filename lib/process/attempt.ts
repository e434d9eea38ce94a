import type { TransactWriteItem } from '@aws-sdk/client-dynamodb';
import { v5 as uuid } from 'uuid';
import { moduleOf } from '../config/module-of';
import type { Destination } from '../config/resolved';
import type { Call, Reply } from '../destinations/call';
import { Writes } from '../destinations/writes';
import type { InboxEvent } from '../handler/types';
import { UserError } from '../model/errors';
import { REFRESHED_TYPE, type ReceivedEvent } from '../model/event';
import { idForKeysOf } from '../model/marks';
import type { Run } from '../model/run';
import { withTimeout } from '../runtime/deadline';
import { runningEvent } from '../runtime/running-event';
import { renderTemplate } from '../template/template';
import { owning } from './strays';
import type { WorkerSetup } from './worker';

// Users' systems hold keys made from this, so it never changes.
const KEY_NAMESPACE = '6d1c0c5e-52f4-4b0e-9a53-8f0f3c7a91d2';

const LATE = {
  returned: {
    write: 'was called after the handler had returned, so those writes were not made; await all of its work',
    stray: 'work failed after the handler had returned; await all of it',
  },
  failed: {
    write: 'was called after its attempt had failed, and was ignored',
    stray: 'work of an attempt that had already failed went on, and failed too',
  },
} as const;

export interface AttemptResult {
  readonly reply?: Reply;
  /** For the transaction that records the success. */
  readonly writes: readonly TransactWriteItem[];
  /** Whether writes have been committed to PostgreSQL, by this attempt or an earlier one. */
  readonly isMarked?: boolean;
}

/** What a handler's leftover work did once its attempt was over. */
export interface LateFault {
  readonly error: Error;
  /** The attempt had failed anyway, so nothing is lost. */
  readonly hadFailed: boolean;
  /** A write, rather than an error that nothing caught. */
  readonly isWrite: boolean;
  /** The handler had asked for other writes in time. */
  readonly hasWrites: boolean;
}

export interface Leftovers {
  onLate(fault: LateFault): void;
  /** The attempt has failed while its handler was running. `ended` resolves if that stops. */
  onOverrun(ended: Promise<unknown>): void;
}

/** The business key of a destination with `once`. A correction has none: it is news, whichever event took the key. */
export function businessKeyOf({ once }: Destination, event: InboxEvent): string | undefined {
  if (once === undefined || event.type === REFRESHED_TYPE) return undefined;
  const key = renderTemplate(once, event);
  if (!key) throw new UserError(`once needs ${once}, which this event lacks; mend the template, or narrow "on"`);
  return key;
}

export function idempotencyKeyOf(
  destination: string,
  event: ReceivedEvent,
  businessKey: string | undefined,
  run: Run,
): string {
  const subject = businessKey === undefined ? ['event', run.keyEventId ?? idForKeysOf(event)] : ['once', businessKey];
  return uuid(
    JSON.stringify([event.source, event.tenant ?? '', run.keyName ?? destination, ...subject, run.reruns ?? 0]),
    KEY_NAMESPACE,
  );
}

/** Runs one destination within its timeout, and collects the writes that it asks for. Throws when it fails. */
export async function attempt(
  { open, secrets, runtime: { clock } }: WorkerSetup,
  call: Omit<Call, 'context' | 'writes' | 'onStage'>,
  identity: Omit<Call['context'], 'signal'>,
  { onLate, onOverrun }: Leftovers,
): Promise<AttemptResult> {
  let state: 'running' | 'returned' | 'failed' = 'running';
  let hasLateWrite = false;
  let stage: string | undefined;
  const onStage: Call['onStage'] = (running) => {
    stage = running;
  };
  const hasUserCode = moduleOf(call.destination) !== undefined;
  const report = (error: Error, isWrite = false): void =>
    onLate({ error, hadFailed: state === 'failed', isWrite, hasWrites: writes.hasAny });

  const writes = new Writes((means) => {
    if (!hasLateWrite) report(new UserError(`${means} ${LATE[state === 'failed' ? state : 'returned'].write}`), true);
    hasLateWrite = true;
  });
  const stop = new AbortController();
  const onStray = (stray: unknown): void => {
    const cause = secrets.masked(stray);
    if (state !== 'running') report(new UserError(LATE[state].stray, { cause }));
    else owning(onStray, () => stop.abort(new UserError('work that the handler did not await failed', { cause })));
  };

  const run = (deadline: AbortSignal): Promise<Reply> =>
    new Promise((resolve, reject) => {
      const end = (how: 'returned' | 'failed'): void => {
        if (state === 'running') state = how;
        writes.close();
      };
      const fail = (error: unknown): void => {
        end('failed');
        reject(error);
      };
      deadline.addEventListener('abort', () => stop.abort(deadline.reason));
      const { signal } = stop;
      const ended = open(call.destination)
        .then((send) => send({ ...call, writes, onStage, context: { ...identity, signal } }))
        .then((reply) => {
          end('returned');
          resolve(reply);
        }, fail);
      signal.addEventListener('abort', () => {
        if (state === 'running' && hasUserCode) onOverrun(ended);
        fail(signal.reason);
      });
    });
  const timed = (): Promise<Reply> => withTimeout(clock, call.destination.timeoutMs, run);
  const { source, id } = call.event;
  const asUsersCode = (): Promise<Reply> => owning(onStray, () => runningEvent().run({ source, id }, timed));
  const reply = await (hasUserCode ? asUsersCode() : timed()).catch((cause: unknown) => {
    throw stage && stop.signal.aborted ? new UserError(`${stage} did not finish`, { cause }) : cause;
  });
  return { reply, writes: writes.items, isMarked: writes.isMarked };
}
