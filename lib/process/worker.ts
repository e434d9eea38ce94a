import type { ProcessorConfig } from '../config/function-configs';
import type { Destination } from '../config/resolved';
import type { CallDestination } from '../destinations/call';
import { RetryAfterError } from '../destinations/call';
import { isPermanent } from '../handler/permanent-error';
import { describeError, orElse } from '../model/errors';
import type { LoggedError } from '../model/logged-error';
import type { Circumstances, Turn } from '../model/next-step';
import { claimAfter } from '../model/next-step';
import type { Attempt, Failure, Run, Runs } from '../model/run';
import { DEFAULT_RETRY_MS, fail } from '../model/run';
import { RECORDING_MS } from '../model/time-budget';
import type { Invocation, LambdaSetup } from '../runtime/runtime';
import type { StoredEvent } from '../store/event-item';
import type { Change, Saved } from '../store/progress';
import type { Store } from '../store/store';
import type { Prepared } from './event-view';
import type { Prepare } from './prepare';
import { logRuns } from './run-log';

/** What a worker needs for any event. */
export interface WorkerSetup extends LambdaSetup<ProcessorConfig> {
  readonly store: Store;
  readonly prepare: Prepare;
  readonly call: CallDestination;
}

export interface WorkerTurn extends Turn {
  readonly event: StoredEvent;
  /** When preparing began. */
  readonly preparedFromMs?: number;
  readonly prepared?: Prepared;
}

/** One invocation's means to judge and record. Each write gives the turn as it then is, or undefined if it was lost. */
export class Worker {
  constructor(
    readonly setup: WorkerSetup,
    private readonly paused: readonly string[],
    private readonly invocation: Invocation,
  ) {}

  now(): Circumstances {
    const { config, runtime } = this.setup;
    const fits = (name: string): boolean => {
      const destination = this.destination(name);
      return !destination || destination.timeoutMs + RECORDING_MS <= this.invocation.getRemainingTimeInMillis();
    };
    return { nowMs: runtime.clock.now(), paused: this.paused, retentionMs: config.retentionMs, fits };
  }

  destination(name: string): Destination | undefined {
    const { destinations } = this.setup.config;
    return Object.hasOwn(destinations, name) ? destinations[name] : undefined;
  }

  failed(name: string, run: Run, failure: Pick<Failure, 'attempt' | 'kind' | 'retryAfterMs'>): Run {
    const { clock, random } = this.setup.runtime;
    const retryMs = this.destination(name)?.retryMs ?? DEFAULT_RETRY_MS;
    return fail(run, { ...failure, retryMs, nowMs: clock.now(), jitter: random() });
  }

  failedWith(name: string, run: Run, attempt: Attempt, error: unknown): Run {
    return this.failed(name, run, {
      attempt: { ...attempt, error: describeError(error) },
      kind: isPermanent(error) ? 'permanent' : 'ordinary',
      retryAfterMs: orElse(() => (error instanceof RetryAfterError ? error.retryAfterMs : undefined), undefined),
    });
  }

  /** The write that leaves the event with these runs. */
  changeTo(turn: WorkerTurn, runs: Runs, now: Circumstances = this.now()): Change {
    const outcome = (turn.prepared ? turn.prepared.object : turn.event)?.outcome;
    return { progress: { runs, outcome }, ...claimAfter({ ...turn, event: { ...turn.event, runs } }, now) };
  }

  async save(turn: WorkerTurn, change: Change, failure?: LoggedError): Promise<WorkerTurn | undefined> {
    return this.adopt(turn, await this.setup.store.progress.save(turn.event, change), failure);
  }

  adopt(turn: WorkerTurn, saved: Saved, failure?: LoggedError): WorkerTurn | undefined {
    logRuns(this.setup, turn.event, saved, failure);
    return saved === 'lost' ? undefined : { ...turn, event: saved };
  }
}
