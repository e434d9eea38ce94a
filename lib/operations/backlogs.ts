import { pausedFor } from '../model/pauses';
import { dueRuns } from '../model/progress';
import type { IndexEntry } from '../store/event-index';
import type { StoredEvent } from '../store/event-item';

/** The runs of one destination that are ready and have not finished. */
export interface Backlog {
  readonly count: number;
  /** Those that no pause holds. */
  readonly queued: number;
  readonly sinceMs: number;
  readonly oldestReceivedAtMs: number;
}

const MAX_SAMPLED = 500;

/** Counts events into their destinations' backlogs. */
export class BacklogTally {
  readonly backlogs = new Map<string, Backlog>();

  constructor(
    private readonly nowMs: number,
    private readonly paused: readonly string[],
  ) {}

  /** `weight` is how many events this one stands for. */
  add(event: StoredEvent, weight = 1): void {
    const { receivedAtMs } = event;
    const paused = pausedFor(this.paused, event);
    for (const [name, { nextAtMs = receivedAtMs }] of dueRuns(event.runs, this.nowMs, [])) {
      const known = this.backlogs.get(name);
      this.backlogs.set(name, {
        count: (known?.count ?? 0) + weight,
        queued: (known?.queued ?? 0) + (paused.includes(name) ? 0 : weight),
        sinceMs: Math.min(known?.sinceMs ?? Infinity, nextAtMs),
        oldestReceivedAtMs: Math.min(known?.oldestReceivedAtMs ?? Infinity, receivedAtMs),
      });
    }
  }
}

/** An even spread of entries that are too many to read, beginning with the oldest. */
export function sampleOf(newestFirst: readonly IndexEntry[]): { keys: string[]; weight: number } {
  const step = Math.ceil(newestFirst.length / MAX_SAMPLED);
  const keys = newestFirst.toReversed().flatMap(({ key }, index) => (index % step === 0 ? key : []));
  return { keys, weight: newestFirst.length / keys.length };
}
