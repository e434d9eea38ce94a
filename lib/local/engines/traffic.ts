/** The calls that are under way on one database. Reads run at once, and writes take turns. */
export class Traffic {
  private readonly reads = new Set<Promise<unknown>>();
  private lastTurn: Promise<unknown> = Promise.resolve();

  reading<T>(read: Promise<T>): Promise<T> {
    const forget = (): void => void this.reads.delete(read);
    this.reads.add(read);
    read.then(forget, forget);
    return read;
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.lastTurn.then(work);
    this.lastTurn = turn.catch(() => undefined);
    return turn;
  }

  /** Waits for the calls that have begun, and for no later one. */
  async ended(): Promise<void> {
    await Promise.allSettled([...this.reads, this.lastTurn]);
  }
}
