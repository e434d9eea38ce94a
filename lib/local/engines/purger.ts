import { Turns } from '../../runtime/turns';
import { type Compactable, compactFully } from './compaction';
import type { Traffic } from './traffic';

const MIN_PAUSE_MS = 1_000;
/** After a purge that took a second, the next one that nobody waits for comes after this many. */
const PAUSE_FACTOR = 5;

/** Keeps removed content out of a database's files, where LevelDB would leave it for an unknown time. */
export class Purger {
  private readonly purges = new Turns();
  private pauseMs = MIN_PAUSE_MS;
  private timer?: NodeJS.Timeout;
  private hasRemoved = false;

  constructor(
    private readonly db: Compactable,
    private readonly traffic: Traffic,
  ) {
    // The last run may have been killed between a removal and its purge.
    this.schedule();
  }

  /** For after a write that removed content. */
  purgeSoon(): void {
    this.hasRemoved = true;
    this.schedule();
  }

  /** When it resolves, no file holds what was overwritten or deleted before the call. */
  purge(): Promise<void> {
    return this.purges.take(async () => {
      this.cancel();
      this.hasRemoved = false;
      const startMs = performance.now();
      await compactFully(this.db, this.traffic);
      this.pauseMs = Math.max(MIN_PAUSE_MS, PAUSE_FACTOR * (performance.now() - startMs));
    });
  }

  async close(): Promise<void> {
    await this.purges.ended();
    this.cancel();
    if (this.hasRemoved) await this.purge();
  }

  private schedule(): void {
    // It fails only on a disk that fails every write too, and the next start purges again.
    this.timer ??= setTimeout(() => this.purge().catch(() => undefined), this.pauseMs).unref();
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
