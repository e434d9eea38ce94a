import { withTimeout } from '../runtime/deadline';
import type { Clock } from '../runtime/runtime';

/** For a handler that heeds its signal to wind up. */
const GRACE_MS = 250;

/** Watches a handler whose attempt has failed under it. JavaScript can stop one only by ending its process. */
export class Overrun {
  private ended?: Promise<unknown>;

  get isRunning(): boolean {
    return this.ended !== undefined;
  }

  watch(ended: Promise<unknown>): void {
    this.ended = ended.then(() => {
      this.ended = undefined;
    });
  }

  async allowGrace(clock: Clock): Promise<void> {
    const { ended } = this;
    if (ended) await withTimeout(clock, GRACE_MS, () => ended).catch(() => undefined);
  }
}
