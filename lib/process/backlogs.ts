import type { Lanes } from '../lanes/lanes';
import { hasReachedObject } from '../model/progress';
import type { Run } from '../model/run';
import type { StoredEvent } from '../store/event-item';

/** Since when the runs that one sweep meets have been ready. A wait that a limit explains is its destination's own. */
export class Backlogs {
  readonly oldestLimitedMs = new Map<string, number>();

  constructor(
    private readonly lanes: Lanes,
    public oldestMs: number,
  ) {}

  /** Gives the time at which the run's wait rings its destination's own alarm, if that has one. */
  note(event: StoredEvent, name: string, run: Run): number {
    const sinceMs = run.nextAtMs ?? event.receivedAtMs;
    const limits = this.lanes.limitsOf(name);
    if (!limits || !hasReachedObject(event)) {
      this.oldestMs = Math.min(this.oldestMs, sinceMs);
      return Infinity;
    }
    this.oldestLimitedMs.set(name, Math.min(sinceMs, this.oldestLimitedMs.get(name) ?? Infinity));
    return sinceMs + limits.backlogAlarmMs;
  }
}
