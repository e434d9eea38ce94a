import type { PoolClient } from 'pg';
import type { ProcessorConfig } from '../config/function-configs';
import { AlreadyCommitted } from '../handler/already-committed';
import { PermanentError } from '../handler/permanent-error';
import type { Handler, HandlerContext } from '../handler/types';
import { UserError } from '../model/errors';
import { loggable } from '../model/logged-error';
import { retryingConflicts } from '../postgres/conflicts';
import type { Database } from '../postgres/database';
import type { CommitMark } from '../postgres/mark';
import { OwnTransaction } from '../postgres/own-transaction';
import { commitOnce } from '../postgres/transaction';
import type { LambdaSetup } from '../runtime/runtime';
import type { Call } from './call';
import { handlerLog } from './handler-log';
import type { HandlerSecrets } from './handler-secrets';

/** A handler, with what its destination gives it. */
export interface OpenHandler {
  readonly handler: Handler;
  readonly secrets: HandlerSecrets;
  readonly database?: Database;
}

/** Calls the handler once. */
type Invoke = (means: Pick<HandlerContext, 'db' | 'mark'>) => Promise<void>;

const ALREADY = 'an earlier attempt had committed';

const NO_DATABASE = {
  query(): never {
    throw new UserError('context.db needs "postgres" on the destination: the name of the secret that has its URL');
  },
} as unknown as PoolClient;

export async function callHandler(
  { config, runtime }: LambdaSetup<ProcessorConfig>,
  { handler, secrets, database }: OpenHandler,
  call: Call,
): Promise<string | undefined> {
  const { context, writes } = call;
  const { idempotencyKey, signal } = context;
  const mark = {
    idempotencyKey,
    receivedAt: call.event.receivedAt,
    retentionMs: call.isOnce ? undefined : config.retentionMs,
  };
  const log = handlerLog(runtime.log, call, secrets);

  let calls = 0;
  const invoke: Invoke = async (means) => {
    const event = calls++ === 0 ? call.event : call.copyEvent();
    await handler(event, { ...context, ...means, transact: writes.transact, secret: secrets.read, log });
    writes.assertSound();
  };
  const once = () => (database ? inInboxTransaction(database, call, mark, invoke) : alone(call, mark, invoke));
  return retryingConflicts(runtime, signal, once, () => writes.database !== undefined).catch((error: unknown) => {
    throw secrets.masked(error);
  });
}

async function inInboxTransaction(
  database: Database,
  { destination, context, writes }: Call,
  mark: CommitMark,
  invoke: Invoke,
): Promise<string | undefined> {
  writes.useDatabase('context.db');
  const refuseMark = async (): Promise<never> => {
    const problem = 'with "postgres", the inbox makes the mark itself; use context.db or context.mark, and not both';
    throw loggable(new PermanentError(problem));
  };
  const commit = await commitOnce(database, {
    mark,
    timeoutMs: destination.timeoutMs,
    signal: context.signal,
    work: (db) => invoke({ db, mark: refuseMark }),
    onLate(hasCommitted) {
      writes.isMarked ||= hasCommitted;
      writes.onLate('context.db');
    },
  });
  writes.isMarked = commit !== 'unused';
  return commit === 'already' ? ALREADY : undefined;
}

async function alone({ writes }: Call, wanted: CommitMark, invoke: Invoke): Promise<string | undefined> {
  const own = new OwnTransaction(wanted);
  const mark: HandlerContext['mark'] = async (run) => {
    writes.useDatabase('context.mark');
    return own.mark(run);
  };
  await invoke({ db: NO_DATABASE, mark }).catch((error: unknown) => {
    if (own.state !== 'already' || !(error instanceof AlreadyCommitted)) throw error;
  });
  if (own.fault !== undefined) throw own.fault;
  writes.isMarked = own.state !== 'unmarked';
  return own.state === 'already' ? ALREADY : undefined;
}
