import type { Runtime } from '../runtime/runtime';
import { Bookmark, type Codec } from './bookmark';
import { EventIndex, type IndexEntry } from './event-index';
import type { Table } from './table';

export interface LastEventSearch {
  /** By source. An event may have expired since. */
  readonly found: ReadonlyMap<string, IndexEntry>;
  /** Set if the search ended early. Then the sources that it has not found are only known to have had none since. */
  readonly cutAtMs?: number;
}

interface Note {
  /** All that was received before this time has been seen. */
  readonly throughMs: number;
  readonly last: ReadonlyMap<string, IndexEntry>;
}

interface StoredNote {
  throughMs: number;
  last: { src: string; key: string; at: number }[];
}

const KEY = 'last-events';
/** Longer than an event takes from its receipt to the index. */
const LAG_MS = 5 * 60_000;
const EVERY_MS = 15 * 60_000;
const MAX_NOTED_AT_ONCE = 100_000;
const MAX_SEARCHED = 50_000;

const codec: Codec<Note, StoredNote> = {
  encode: ({ throughMs, last }) => ({
    throughMs,
    last: [...last].map(([src, { key, receivedAtMs }]) => ({ src, key, at: receivedAtMs })),
  }),
  decode: ({ throughMs, last }) => ({
    throughMs,
    last: new Map(last.map(({ src, key, at }) => [src, { key, receivedAtMs: at }])),
  }),
};

/**
 * Each source's last event. An index by source would cost every event a write, so the sweep keeps a note of what it
 * has seen in the index by time, and a search reads only what has come since.
 */
export class LastEvents {
  private dueAtMs = 0;

  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  async of(sources: readonly string[], maxSearched: number = MAX_SEARCHED): Promise<LastEventSearch> {
    const found = new Map<string, IndexEntry>();
    if (sources.length === 0) return { found };
    const { throughMs = 0, last = [] } = (await this.open()).value ?? {};
    const sought = new Set(sources);
    let searched = 0;
    for await (const entry of new EventIndex(this.table).byTime({ sinceMs: throughMs }, maxSearched)) {
      if (entry.source !== undefined && sought.delete(entry.source)) found.set(entry.source, entry);
      if (sought.size === 0) break;
      if (++searched >= maxSearched) return { found, cutAtMs: entry.receivedAtMs };
    }
    for (const [source, entry] of last) if (sought.has(source)) found.set(source, entry);
    return { found };
  }

  /** For each sweep. Most have nothing to do. */
  async bringUpToDate(stopAtMs: number): Promise<void> {
    const { clock } = this.runtime;
    if (clock.now() < this.dueAtMs) return;
    const bookmark = await this.open();
    const fromMs = bookmark.value?.throughMs ?? 0;
    this.dueAtMs = fromMs + LAG_MS + EVERY_MS;
    if (clock.now() < this.dueAtMs) return;
    let throughMs = clock.now() - LAG_MS;
    const last = new Map(bookmark.value?.last);
    let seen = 0;
    for await (const entry of new EventIndex(this.table).oldestFirst(fromMs, throughMs)) {
      const { source = '', receivedAtMs } = entry;
      if (receivedAtMs >= (last.get(source)?.receivedAtMs ?? 0)) last.set(source, entry);
      if (++seen < MAX_NOTED_AT_ONCE && clock.now() < stopAtMs) continue;
      throughMs = receivedAtMs;
      break;
    }
    await bookmark.save({ throughMs, last });
  }

  /** For after events have been stored with an earlier time of receipt. */
  async startAgain(): Promise<void> {
    for (let isSaved = false; !isSaved; ) {
      const bookmark = await this.open();
      isSaved = await bookmark.save({ throughMs: 0, last: bookmark.value?.last ?? new Map() });
    }
  }

  private open(): Promise<Bookmark<Note>> {
    return Bookmark.open(this.table, this.runtime, KEY, codec);
  }
}
