import { Turns } from '../../runtime/turns';

/** The calls that are under way on one database. Reads run at once, and writes take turns. */
export class Traffic {
  private readonly reads = new Set<Promise<unknown>>();
  private readonly turns = new Turns();

  reading<T>(read: Promise<T>): Promise<T> {
    const forget = (): void => void this.reads.delete(read);
    this.reads.add(read);
    read.then(forget, forget);
    return read;
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.turns.take(work);
  }

  /** Waits for the calls that have begun, and for no later one. */
  async ended(): Promise<void> {
    await Promise.allSettled([...this.reads, this.turns.ended()]);
  }
}
