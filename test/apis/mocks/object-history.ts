export interface Version {
  readonly kind: string;
  readonly id: string;
  /** Counts the objects from 1, in the order of their first change. */
  readonly number: number;
  readonly note: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly listedAt: number;
}

/** A provider's objects, where a list may still show an older state than a fetch does. */
export class ObjectHistory {
  private versions: Version[] = [];
  private count = 0;

  constructor(private readonly idOf: (number: number, kind: string) => string) {}

  change(now: number, options: { kind: string; id?: string; note?: string; lagMs?: number }): Version {
    const { kind, id, note = '', lagMs = 0 } = options;
    const last = this.versions.findLast((version) => version.id === id);
    if (id !== undefined && !last) throw new Error(`There is no object ${id}`);
    const number = last?.number ?? ++this.count;
    // A new object is a little older than its first change, so that every change is an update.
    const object = last ?? { kind, id: this.idOf(number, kind), number, createdAt: now - 1000 };
    const version = { ...object, note, updatedAt: now, listedAt: now + lagMs };
    this.versions.push(version);
    return version;
  }

  find(kind: string, matches: (version: Version) => boolean): Version | undefined {
    return this.versions.findLast((version) => version.kind === kind && matches(version));
  }

  list(kind: string, now: number): Version[] {
    const shown = this.versions.filter((version) => version.kind === kind && version.listedAt <= now);
    return [...new Map(shown.map((version) => [version.id, version])).values()];
  }

  remove(id: string): Version | undefined {
    const last = this.versions.findLast((version) => version.id === id);
    this.versions = this.versions.filter((version) => version.id !== id);
    return last;
  }
}
