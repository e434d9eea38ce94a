import type { HandlerContext, InboxEvent } from '../../../lib/handler/types';
import type { Process } from '../../../virtual-aws/process';
import { SECOND } from '../../../virtual-aws/scheduler';
import type { QueuedMessage } from '../../../virtual-aws/sqs';
import type { World } from '../../../virtual-aws/world';
import { limitOf, type Settings } from '../config';

/** How long a destination's request for a wait may take to reach a worker that is about to start. */
const HOLD_DELAY_MS = SECOND;

export interface Start {
  readonly name: string;
  readonly event: InboxEvent;
  readonly attempt: number;
  readonly atMs: number;
  /** Starts with one key share their limits. A change of the limits or of the name makes another. */
  readonly key?: string;
  readonly process: Process;
  readonly job: QueuedMessage;
  readonly signal: AbortSignal;
  /** The handler is called again after a deadlock. */
  readonly isSameAttempt: boolean;
  isOver?: boolean;
}

/** Holds the times at which handlers ran against their destinations' limits (P7). */
export class Flow {
  readonly starts: Start[] = [];
  private readonly holds: { key: string; fromMs: number; untilMs: number }[] = [];

  constructor(
    private readonly world: World,
    private readonly settings: Settings,
  ) {}

  started(name: string, event: InboxEvent, { attempt, signal }: HandlerContext, process: Process): Start {
    const { world, settings } = this;
    const { release } = process;
    const limit = limitOf(settings, release, name);
    const key =
      limit && JSON.stringify([name, limit, limit.isByTenant && event.tenant, settings.renames && release > 2]);
    const job = process.job as QueuedMessage;
    const isSameAttempt = this.starts.some((other) => other.signal === signal);
    const start = { name, event, attempt, atMs: world.nowMs, key, process, job, signal, isSameAttempt };
    const what = `${name} for ${event.id}`;

    const unfinished = this.starts.filter((other) => !other.isOver && other.process.isAlive);
    const leftover = unfinished.find((other) => other.process === process);
    world.require(
      !leftover,
      'no-leftover-handler',
      `${what} ran beside what was left of ${leftover?.name} for ${leftover?.event.id}`,
    );
    const running = unfinished.filter((other) => !other.signal.aborted);
    const siblings = running.filter((other) => other.event.id === event.id);
    world.require(
      siblings.every((other) => other.name !== name),
      'one-worker-per-run',
      `${what} ran in two workers at once`,
    );
    if (siblings.length > 0) world.count('events running in two lanes at once');
    if (job.queue.includes('_side')) world.count('calls in the side lane');
    if (job.hops > 1) world.count('calls after a change of group');
    if (limit && !isSameAttempt) this.requireWithin(limit, start, running);
    this.starts.push(start);
    return start;
  }

  /** Only where no call to AWS fails is the wait sure to be stored. */
  askedToWait({ key }: Start, waitMs: number): void {
    const { nowMs, rates, script } = this.world;
    this.world.count('waits asked for');
    if (key && !script && Object.keys(rates).length === 0)
      this.holds.push({ key, fromMs: nowMs + HOLD_DELAY_MS, untilMs: nowMs + waitMs });
  }

  private requireWithin(
    { concurrency = Infinity, everyMs = 0 },
    { name, key, atMs, job }: Start,
    running: Start[],
  ): void {
    const { world } = this;
    const atOnce = running.filter((other) => other.key === key).length + 1;
    world.require(
      atOnce <= concurrency,
      'concurrency-holds',
      `${name} ran ${atOnce} attempts at once, and its limit is ${concurrency}`,
    );
    if (concurrency < Infinity) world.count('calls under a concurrency');

    const earlier = this.starts.filter((other) => other.key === key && !other.isSameAttempt).reverse();
    const crowded = earlier.findIndex((other, between) => atMs - other.atMs < between * everyMs);
    const windowMs = atMs - earlier[crowded]?.atMs;
    world.require(
      crowded < 0,
      'rate-holds',
      `${name} started ${crowded + 2} attempts in ${windowMs} ms, at a rate of one in ${everyMs} ms`,
    );
    if (everyMs > 0)
      world.count(job.receives > 1 ? 'calls that had waited in the queue for a rate' : 'calls under a rate');

    const hold = this.holds.find((one) => one.key === key && one.fromMs <= atMs && atMs < one.untilMs);
    world.require(!hold, 'wait-is-honoured', `${name} was called during a wait that it had asked for`);
  }
}
