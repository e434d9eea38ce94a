import type { Cursor, DoubtPass, FirstWebhookSearch, Redeliveries, Track } from '../model/cursor';
import { TRACKS } from '../model/cursor';
import type { EndpointNote } from '../model/endpoint';
import { DAY_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import { Bookmark } from './bookmark';
import { cursorCodec, doubtPassCodec, endpointCodec, searchCodec } from './cursor-item';
import { hash } from './keys';
import { FIRST_FORMAT, ttlAt } from './schema';
import type { Table } from './table';

const DOUBT_PASS_KEY = 'c-doubts';

export interface PollStatus extends Pick<Cursor, 'throughMs' | 'completedAtMs' | 'error' | 'lost'> {
  /** A walk has begun and not ended. */
  readonly isUnderWay: boolean;
}

/** Longer than any provider lists a delivery. */
const REDELIVERY_MEMORY_MS = 14 * DAY_MS;
const MAX_NOTE_TRIES = 5;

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

  async endpoint(source: string): Promise<EndpointNote> {
    return (await this.openEndpoint(source)).value ?? {};
  }

  /** Sets these fields of the note, and leaves the others as a poll or a `connect` has just set them. */
  async noteEndpoint(source: string, change: EndpointNote): Promise<void> {
    const textOf = (note: EndpointNote = {}): string => JSON.stringify(endpointCodec.encode(note));
    for (let tries = 0; tries < MAX_NOTE_TRIES; tries++) {
      const bookmark = await this.openEndpoint(source);
      const note = { ...bookmark.value, ...change };
      if (textOf(note) === textOf(bookmark.value) || (await bookmark.save(note))) return;
    }
    throw new Error(`the note of ${source}'s endpoint kept changing while it was being written`);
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
    const ttl = ttlAt(nowMs + REDELIVERY_MEMORY_MS);
    await this.table.put({ pk: redeliveryKey(source, eventId), v: FIRST_FORMAT, cnt: count, ask: nowMs, ttl });
  }

  private openEndpoint(source: string): Promise<Bookmark<EndpointNote>> {
    return Bookmark.open(this.table, this.runtime, `c-endpoint-${hash(source)}`, endpointCodec);
  }
}

function cursorKey(source: string, track: Track): string {
  return `c-${track}-${hash(source)}`;
}

function redeliveryKey(source: string, eventId: string): string {
  return `r-${hash(JSON.stringify([source, eventId]))}`;
}
