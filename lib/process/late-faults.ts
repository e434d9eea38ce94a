import type { ProcessorConfig } from '../config/function-configs';
import { describeError } from '../model/errors';
import { logged } from '../model/logged-error';
import { runningUnder, withRun } from '../model/progress';
import { faultAfterwards } from '../model/run';
import { scheduleOf } from '../model/schedule';
import type { LambdaSetup } from '../runtime/runtime';
import type { StoredEvent } from '../store/event-item';
import type { Store } from '../store/store';
import type { LateFault } from './attempt';
import type { Mask } from './discretion';

/** The attempt whose handler left the work behind. */
export interface Culprit {
  readonly event: StoredEvent;
  readonly destination: string;
  readonly attempt: number;
  readonly mask: Mask;
  /** Whether its run should die, for an operator to redrive. */
  readonly isFatal: boolean;
}

/**
 * Records what handlers do after they have returned, on the events that they were called for.
 * There is one for each processor, since leftover work outlives the invocation that started it.
 */
export class LateFaults {
  private readonly waiting = new Set<Culprit & LateFault>();
  private recording: Promise<void> = Promise.resolve();

  constructor(
    private readonly setup: LambdaSetup<ProcessorConfig>,
    private readonly store: Store,
  ) {}

  report(culprit: Culprit, fault: LateFault): void {
    const { event, destination, attempt } = culprit;
    const { error, hadFailed } = fault;
    this.setup.runtime.log({
      level: hadFailed ? 'warn' : 'error',
      message: 'late-work',
      ...{ source: event.source, eventId: event.id, deliveryId: event.deliveryId, type: event.type },
      ...{ destination, attempt, ...logged(error), privateDetail: culprit.mask(describeError(error)) },
      metrics: hadFailed ? undefined : { LateWrites: 1 },
    });
    if (hadFailed) return;
    this.waiting.add({ ...culprit, ...fault });
    void this.record();
  }

  /** Never rejects. What cannot be recorded now waits for the next call. */
  record(): Promise<void> {
    this.recording = this.recording.then(async () => {
      for (const fault of this.waiting) if (await this.recordOne(fault).catch(() => false)) this.waiting.delete(fault);
    });
    return this.recording;
  }

  private async recordOne(fault: Culprit & LateFault): Promise<boolean> {
    const { config, runtime } = this.setup;
    const event = await this.store.events.getByKey(fault.event.key);
    if (event?.putToken !== fault.event.putToken || event.erased) return true;
    const nowMs = runtime.clock.now();
    // The attempt has yet to be recorded, or another is under way.
    const { claims } = event;
    if (claims.some((claim) => claim.untilMs > nowMs && runningUnder(claim, event.runs) === fault.destination))
      return false;

    const runs = withRun(event.runs, fault.destination, (run) =>
      faultAfterwards(run, fault.attempt, fault.mask(describeError(fault.error)), fault.isFatal),
    );
    if (runs[fault.destination] === event.runs[fault.destination]) return true;
    const schedule = scheduleOf(runs, { nowMs, retentionMs: config.retentionMs, letter: event.letter });
    const saved = await this.store.progress.save(event, { progress: { ...event, runs }, schedule, keeps: claims });
    // Another lane has written first.
    return saved !== 'lost' || this.recordOne(fault);
  }
}
