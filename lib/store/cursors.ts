import type { Cursor, DoubtPass, FirstWebhookSearch, Redeliveries, Track } from '../model/cursor';
import { TRACKS } from '../model/cursor';
import type { Runtime } from '../runtime/runtime';
import { Bookmark } from './bookmark';
import { cursorCodec, doubtPassCodec, searchCodec } from './cursor-item';
import { hash } from './keys';
import { FIRST_FORMAT } from './schema';
import type { Table } from './table';

const DOUBT_PASS_KEY = 'c-doubts';

export interface PollStatus extends Pick<Cursor, 'throughMs' | 'completedAtMs' | 'error' | 'lost'> {
  /** A walk has begun and not ended. */
  readonly isUnderWay: boolean;
}

/** Longer than any provider lists a delivery. */
const REDELIVERY_MEMORY_MS = 14 * 86_400_000;

/** Where the reconciler's polls have got to. */
export class Cursors {
  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  open(source: string, track: Track): Promise<Bookmark<Cursor>> {
    return Bookmark.open(this.table, this.runtime, cursorKey(source, track), cursorCodec);
  }

  /** Lets the next poll start at once, for a caller who knows that every earlier one is dead. */
  async expireClaims(sources: readonly string[]): Promise<void> {
    const keys = sources.flatMap((source) => TRACKS.map((track) => cursorKey(source, track)));
    for (const { pk, til } of await this.table.getMany([...keys, DOUBT_PASS_KEY])) {
      if (til !== undefined) await this.table.update(String(pk), { set: { til: undefined } });
    }
  }

  openDoubtPass(): Promise<Bookmark<DoubtPass>> {
    return Bookmark.open(this.table, this.runtime, DOUBT_PASS_KEY, doubtPassCodec);
  }

  openFirstWebhookSearch(source: string): Promise<Bookmark<FirstWebhookSearch>> {
    return Bookmark.open(this.table, this.runtime, `c-first-${hash(source)}`, searchCodec);
  }

  /** Undefined until the source's first poll. `error` is cleared by a complete poll; `lost` is the latest such range. */
  async status(source: string): Promise<PollStatus | undefined> {
    const { value } = await this.open(source, 'live');
    if (!value) return undefined;
    const { throughMs, completedAtMs, error, lost, walk } = value;
    return { throughMs, completedAtMs, error, lost, isUnderWay: walk !== undefined };
  }

  async redeliveries(source: string, eventId: string): Promise<Redeliveries | undefined> {
    const item = await this.table.get(redeliveryKey(source, eventId));
    return item && { count: Number(item.cnt), askedAtMs: Number(item.ask) };
  }

  async noteRedelivery(source: string, eventId: string, count: number): Promise<void> {
    const nowMs = this.runtime.clock.now();
    const ttl = Math.ceil((nowMs + REDELIVERY_MEMORY_MS) / 1000);
    await this.table.put({ pk: redeliveryKey(source, eventId), v: FIRST_FORMAT, cnt: count, ask: nowMs, ttl });
  }
}

function cursorKey(source: string, track: Track): string {
  return `c-${track}-${hash(source)}`;
}

function redeliveryKey(source: string, eventId: string): string {
  return `r-${hash(JSON.stringify([source, eventId]))}`;
}
