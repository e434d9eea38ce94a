/** A provider's objects. A fetch sees a change at once, and a list may see it later. */
export class LaggingObjects<T> {
  private readonly histories = new Map<string, { object: T; listedAtMs: number }[]>();

  set(key: string, object: T, listedAtMs = -Infinity): void {
    this.histories.set(key, [...(this.histories.get(key) ?? []), { object, listedAtMs }]);
  }

  get(key: string): T | undefined {
    return this.histories.get(key)?.at(-1)?.object;
  }

  delete(key: string): void {
    this.histories.delete(key);
  }

  keys(): string[] {
    return [...this.histories.keys()];
  }

  /** In the order of their creation. */
  listed(nowMs: number, isWanted: (key: string) => boolean = () => true): T[] {
    return [...this.histories]
      .filter(([key]) => isWanted(key))
      .flatMap(([, history]) => history.findLast(({ listedAtMs }) => listedAtMs <= nowMs)?.object ?? []);
  }
}
