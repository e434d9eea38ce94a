import { Turns } from '../../runtime/turns';

/** The calls that are under way on one database. Reads run at once, and writes take turns. */
export class Traffic {
  private readonly reads = new Set<Promise<unknown>>();
  private readonly turns = new Turns();
  private diskFailure?: unknown;

  constructor(private readonly onDiskFailure?: (error: unknown) => void) {}

  reading<T>(read: Promise<T>): Promise<T> {
    const forget = (): void => void this.reads.delete(read);
    this.reads.add(read);
    read.then(forget, forget);
    return read;
  }

  /** After a write that the disk has refused, none follows: LevelDB could not read its log past half a record. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.turns.take(async () => {
      if (this.diskFailure) throw this.diskFailure;
      return work().catch((error: NodeJS.ErrnoException) => {
        if (error.code === 'LEVEL_IO_ERROR') {
          this.diskFailure = error;
          this.onDiskFailure?.(error);
        }
        throw error;
      });
    });
  }

  /** Waits for the calls that have begun, and for no later one. */
  async ended(): Promise<void> {
    await Promise.allSettled([...this.reads, this.turns.ended()]);
  }
}
