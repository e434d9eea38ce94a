import type { Lanes } from '../lanes/lanes';
import type { Run } from '../model/run';
import type { StoredEvent } from '../store/event-item';
import { queueSuffixOf } from '../store/queue';
import type { Store } from '../store/store';

/** Past this many messages, a run that waits is far more likely queued than lost. */
const DEEP_LANE = 1_000;
const FIRST_DEEP_RESEND_MS = 1_800_000;

/**
 * Decides, for one sweep, which due runs get a nudge. Copies would lie behind a long backlog until its end, and SQS
 * looks for a free group only among a queue's first 120,000 messages.
 */
export class Resends {
  private readonly depths = new Map<string, Promise<number>>();

  constructor(
    private readonly lanes: Lanes,
    private readonly store: Store,
    private readonly sidelined: readonly string[],
  ) {}

  async needsNudge(event: StoredEvent, name: string, run: Run, nowMs: number): Promise<boolean> {
    const place = this.lanes.knownPlaceOf(name, event, this.sidelined);
    // A worker that holds a run reschedules the event when it is done.
    const lanes = [this.store.progress.laneFor(name), ...(place ? [] : [this.store.progress.laneFor(undefined)])];
    if (event.claims.some(({ lane, untilMs }) => untilMs > nowMs && lanes.includes(lane))) return false;

    const readyAtMs = run.nextAtMs ?? event.receivedAtMs;
    const nudgedAtMs = event.nudgedAtMs ?? event.receivedAtMs;
    if (!place || event.held || nudgedAtMs < readyAtMs) return true;
    if (nowMs - nudgedAtMs >= Math.max(FIRST_DEEP_RESEND_MS, nudgedAtMs - readyAtMs)) return true;
    const suffix = queueSuffixOf({ lane: place.lane, destination: this.store.destinationNames.toStored(name) });
    if (!this.depths.has(suffix))
      this.depths.set(
        suffix,
        this.store.queue.depthOf(suffix).catch(() => 0),
      );
    return Number(await this.depths.get(suffix)) < DEEP_LANE;
  }
}
