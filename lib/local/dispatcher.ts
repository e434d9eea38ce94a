import { setTimeout } from 'node:timers/promises';
import type { SQSEvent } from 'aws-lambda';
import { describeError } from '../model/errors';
import { expireClaims } from '../process/recovery';
import type { Runtime } from '../runtime/runtime';
import type { Store } from '../store/store';
import { type Received, receiveOne } from './event-source';
import type { Reply } from './worker-protocol';

/** Resolves to nothing if the worker died. The worker calls `onIdle` when it only waits for a time. */
export type Invoke = (batch: SQSEvent, onIdle: (untilMs: number) => void) => Promise<Reply | undefined>;

/** A message that is out of its queue. */
interface Held {
  readonly group: string;
  /** Nothing happens to it before this time. */
  idleUntilMs: number;
}

const STOP_WAIT_MS = 2_000;
/** How often a hidden message looks at the clock, which a test may have moved. */
const CLOCK_CHECK_MS = 20;

/** Does the part of Lambda's event source: it takes messages one by one, and hands each to the processor. */
export class Dispatcher {
  private readonly workers = new Map<string, number>();
  private readonly running = new Set<Promise<void>>();
  private readonly held = new Set<Held>();
  private isStopped = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly store: Store,
    private readonly invoke: Invoke,
  ) {}

  /** By group, the times that messages wait for. Undefined while any is being worked on. */
  get waits(): ReadonlyMap<string, number> | undefined {
    const nowMs = this.runtime.clock.now();
    const waits = [...this.held].map(({ group, idleUntilMs }) => [group, idleUntilMs] as const);
    return waits.every(([, untilMs]) => untilMs > nowMs) ? new Map(waits) : undefined;
  }

  watch(queueUrl: string, workers: number): void {
    const isNew = !this.workers.has(queueUrl);
    this.workers.set(queueUrl, workers);
    if (isNew) void this.poll(queueUrl);
  }

  /** Gives running work a moment to end, so that it spends no attempt. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.race([Promise.all(this.running), setTimeout(STOP_WAIT_MS, undefined, { ref: false })]);
  }

  private async poll(queueUrl: string): Promise<void> {
    const own = new Set<Promise<void>>();
    while (!this.isStopped) {
      while (own.size >= (this.workers.get(queueUrl) as number)) await Promise.race(own);
      const message = await receiveOne(this.runtime.aws, queueUrl, 1).catch((error: unknown) => this.recover(error));
      if (!message || this.isStopped) continue;
      const work: Promise<void> = this.handle(message)
        .catch((error: unknown) => this.recover(error))
        .finally(() => own.delete(work) && this.running.delete(work));
      own.add(work);
      this.running.add(work);
    }
  }

  private async handle(message: Received): Promise<void> {
    const held: Held = { group: message.group, idleUntilMs: 0 };
    this.held.add(held);
    try {
      const reply = await this.invoke(message.batch, (untilMs) => {
        held.idleUntilMs = untilMs;
      });
      if (reply?.isDone) return await message.delete();
      if (reply)
        return void this.hide(message, reply.returnAfterSeconds ?? 1).catch((error: unknown) => this.recover(error));
      // On AWS the claim has to run out. Here the worker is known to be dead.
      await expireClaims(this.store, message.body);
      await message.retry();
    } finally {
      this.held.delete(held);
    }
  }

  private async hide(message: Received, seconds: number): Promise<void> {
    const { clock } = this.runtime;
    const held: Held = { group: message.group, idleUntilMs: clock.now() + seconds * 1000 };
    this.held.add(held);
    try {
      while (!this.isStopped && clock.now() < held.idleUntilMs) await setTimeout(CLOCK_CHECK_MS);
      if (!this.isStopped) await message.returnAfter(0);
    } finally {
      this.held.delete(held);
    }
  }

  private async recover(error: unknown): Promise<undefined> {
    if (this.isStopped) return;
    this.runtime.log({ level: 'error', message: 'processor-failed', detail: describeError(error) });
    await setTimeout(1_000);
  }
}
