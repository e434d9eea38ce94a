import { PermanentError } from '../../lib/handler/permanent-error';
import { RetryAfter } from '../../lib/handler/retry-after';
import type { Handler, HandlerContext, InboxEvent, TransactItem } from '../../lib/handler/types';
import { type Modules, POSTGRES_DRIVER } from '../../lib/model/modules';
import { LEDGER_TABLE } from '../../virtual-aws/dynamodb';
import type { Process } from '../../virtual-aws/process';
import { HOUR, SECOND } from '../../virtual-aws/scheduler';
import type { Start } from './checker/flow';
import { HANDLER_TIMEOUT_MS } from './config';
import type { Stage } from './stage';
import type { Fact } from './truth';

/**
 * The user's handlers. None guards itself against repeats: `ledger` and `receipt` add 1 to a counter through
 * `transact` or in PostgreSQL, and `mailer` and `audit` have an effect outside DynamoDB.
 */
export function handlersFor(process: Process, { world, truth, checker, settings, postgres }: Stage): Modules {
  const { clock } = process.runtime;

  async function misbehave(how: NonNullable<Fact['poisons']>['how'] | undefined): Promise<void> {
    if (how === 'throws') throw new Error('the handler failed');
    if (how === 'gives up') throw new PermanentError('the handler gave up');
    if (how === 'hangs') return clock.sleep(HOUR);
    if (how === undefined) return;
    process.crash('is killed by its handler');
    await new Promise(() => undefined);
  }

  async function stumble(): Promise<void> {
    // It ignores its signal, and carries on after the inbox has given up on it.
    if (world.strikes('handler hangs')) await clock.sleep(HANDLER_TIMEOUT_MS + world.random.between(-50, 3_000));
    if (world.strikes('handler throws')) await misbehave('throws');
    if (world.strikes('handler kills its process')) await misbehave('kills its process');
  }

  async function handle(name: string, event: InboxEvent, context: HandlerContext, start: Start): Promise<void> {
    const fact = truth.factOf(event);
    const call = checker.effects.called(name, event, context, process);
    await clock.sleep(fact?.takesMs ?? world.random.between(1, 300));
    if (fact?.poisons?.destination === name && !truth.areHandlersMended) await misbehave(fact.poisons.how);
    const waitMs = world.strikes('handler asks to wait')
      ? world.random.between(SECOND, 40 * SECOND)
      : context.attempt === 1 && fact?.asksToWaitMs;
    if (waitMs) {
      checker.flow.askedToWait(start, waitMs);
      throw new RetryAfter(waitMs);
    }
    await stumble();
    const counter = { ledger: `ledger ${fact?.id}`, receipt: `receipt ${fact?.object?.id}` }[name];
    if (!counter) call.tookEffect();
    else if (settings.postgres === 'context.db') await context.db.query(`ADD ${counter}`);
    else if (settings.postgres === 'context.mark') await addInOwnTransaction(counter, context);
    else context.transact(increment(counter));
    await stumble();
  }

  async function addInOwnTransaction(counter: string, { mark }: HandlerContext): Promise<void> {
    const { client, cut } = postgres.connect(process);
    try {
      await client.query('BEGIN');
      await mark(async (sql) => (await client.query(sql)).rowCount);
      await client.query(`ADD ${counter}`);
      await stumble();
      await client.query('COMMIT');
    } finally {
      cut();
    }
  }

  const handlerOf =
    (name: string): Handler =>
    (event, context) => {
      world.note(process.name, `runs ${name} for ${event.id}, attempt ${context.attempt}`);
      const start = checker.flow.started(name, event, context, process);
      return handle(name, event, context, start).finally(() => Object.assign(start, { isOver: true }));
    };

  async function toMessage(event: InboxEvent): Promise<unknown> {
    await stumble();
    const fact = truth.factOf(event);
    return fact?.quiet ? null : { about: fact?.id };
  }

  const names = ['ledger', 'mailer', 'receipt', 'audit'];
  return {
    ...Object.fromEntries(names.map((name) => [`/handlers/${name}.ts`, async () => ({ default: handlerOf(name) })])),
    '/handlers/chat.ts': async () => ({ default: toMessage }),
    [POSTGRES_DRIVER]: async () => async () => postgres.connect(process),
  };
}

export function increment(pk: string): TransactItem {
  return {
    Update: {
      TableName: LEDGER_TABLE,
      Key: { pk },
      UpdateExpression: 'ADD n :one',
      ExpressionAttributeValues: { ':one': 1 },
    },
  };
}
