import type { EventContent, EventIdentity, HeaderMap, ReceivedEvent } from '../model/event';
import { derivedId, differingMark } from '../model/marks';
import type { Runs } from '../model/run';
import type { Schedule } from '../model/schedule';
import { DAY_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import { type Bodies, pack, unpack } from './bodies';
import type { EventAttributes, Holder, StoredEvent } from './event-item';
import {
  decodeHolder,
  eventIn,
  packContext,
  progressAttributes,
  receivedAttributes,
  scheduleAttributes,
} from './event-item';
import type { Item } from './expressions';
import { type Claimant, Facts } from './facts';
import { isNewerFormat } from './format';
import { eventKey, hash } from './keys';
import { EVENT_BODY_PREFIX } from './schema';
import type { Table } from './table';

/** The item is written three times. Past this, S3's put, get and delete cost less. */
const MAX_INLINE_BODY_BYTES = 6 * 1024;
/** However well it compresses, a body that may not fit a destination's message needs an address in S3. */
const MAX_INLINE_RAW_BYTES = 32 * 1024;
/** An id is derived once for each mark at most. The rest is for races. */
const MAX_TRIES = 12;

export interface NewEvent {
  readonly event: ReceivedEvent;
  readonly content: EventContent;
  readonly runs: Runs;
  readonly schedule: Schedule;
  readonly retentionMs: number;
  /** Its stored bytes prove other events too. One of those must not reach the processor, and the fact, before it. */
  readonly takesFactNow?: boolean;
}

/** `id` is the one under which the event is stored: its own, or one derived from it. */
export type Arrived =
  | { readonly kind: 'new'; readonly id: string }
  /** `differs` unless its bytes, type and tenant are those that are stored, or can no longer be told. */
  | { readonly kind: 'duplicate'; readonly id: string; readonly differs: boolean };

/** Decides whether an event is new, and stores it if so. Another event under its id does not make it a duplicate. */
export class Arrivals {
  private lastHeaders?: { readonly json: string; readonly packed: Buffer };

  constructor(
    private readonly table: Table,
    private readonly bodies: Bodies,
    private readonly runtime: Runtime,
  ) {}

  async put(arrival: NewEvent): Promise<Arrived> {
    const { event, content } = arrival;
    const body = pack(content.body);
    const isLarge = body.length > MAX_INLINE_BODY_BYTES || content.body.length > MAX_INLINE_RAW_BYTES;
    for (let id = event.id, tries = 0; tries < MAX_TRIES; tries++) {
      const write = (stub?: Holder) => this.write({ ...arrival, event: { ...event, id } }, body, isLarge, stub);
      // A large duplicate's body must not be uploaded, since the event that would own it may be about to expire.
      const item = (isLarge && (await this.table.get(eventKey(event.source, id)))) || (await write());
      if (item === 'written') return { kind: 'new', id };
      if (!item) continue;
      if (isNewerFormat(item)) return { kind: 'duplicate', id, differs: false };

      const holder = decodeHolder(item);
      const mark = differingMark(event.marks, holder.marks);
      if (mark) {
        if (await this.share(holder)) id = derivedId(id, mark);
      } else if (holder.event) {
        // The try that stored it may have failed here.
        await this.takeFact(arrival, holder.event);
        return { kind: 'duplicate', id, differs: differs(arrival, holder.event) };
      } else if ((await write(holder)) === 'written') {
        return { kind: 'new', id };
      }
    }
    throw new Error(`the item of event ${event.id} kept changing while it was being stored`);
  }

  /** Those of the events that `put` would not find duplicates. */
  async missing<Event extends EventIdentity>(source: string, events: readonly Event[]): Promise<Event[]> {
    const stored = new Set<Event>();
    for (let sought = events.map((event) => ({ event, id: event.id })); sought.length > 0; ) {
      const found = await this.table.getMany(sought.map(({ id }) => eventKey(source, id)));
      const items = new Map(found.map((item) => [item.pk, item]));
      sought = sought.flatMap(({ event, id }) => {
        const item = items.get(eventKey(source, id));
        const holder = item && !isNewerFormat(item) ? decodeHolder(item) : undefined;
        const mark = differingMark(event.marks, holder?.marks);
        if (mark) return [{ event, id: derivedId(id, mark) }];
        if (item && (!holder || holder.event)) stored.add(event);
        return [];
      });
    }
    return events.filter((event) => !stored.has(event));
  }

  /** Takes a free id, or a stub's. Otherwise it gives the item that stood in the way. */
  private async write(
    arrival: NewEvent,
    body: Buffer,
    isLarge: boolean,
    stub?: Holder,
  ): Promise<'written' | Item | undefined> {
    const { event, content, runs, schedule, retentionMs } = arrival;
    const key = eventKey(event.source, event.id);
    // With the period in it, the body of an expiring event is never that of its namesake, arriving anew.
    const period = Math.floor(event.receivedAtMs / Math.min(DAY_MS, retentionMs / 2));
    const loc = isLarge ? `${EVENT_BODY_PREFIX}${key}/${period}-${hash(content.body)}` : undefined;
    if (loc) await this.bodies.put(loc, body);

    const token = this.runtime.token();
    const { applied, item } = await this.table.put(
      {
        hdr: this.packHeaders(content.headers),
        ctx: packContext(content.context),
        bod: loc ? undefined : body,
        loc,
        put: token,
        tok: token,
        shr: stub && true,
        // A stub's marks stay, since they lead to the other events with its id.
        ...receivedAttributes(stub ? { ...event, marks: stub.marks } : event),
        ...progressAttributes({ runs }),
        ...scheduleAttributes(key, schedule, isLarge || stub !== undefined),
      } satisfies EventAttributes,
      stub ? { condition: '#tok = :token', values: { token: stub.token } } : { condition: 'attribute_not_exists(#pk)' },
    );
    // The SDK resends a put whose reply was lost, and the second one fails on the first.
    if (applied || item?.put === token) {
      await this.takeFact(arrival, { ...event, putToken: token });
      return 'written';
    }
    if (loc && item && !isNewerFormat(item)) await this.dropSpareBody(loc, eventIn(item));
    return item;
  }

  /** The processor asks again, and it is the one that ends a copy. */
  private async takeFact({ takesFactNow }: NewEvent, stored: Claimant & Pick<EventIdentity, 'fact'>): Promise<void> {
    if (takesFactNow && stored.fact !== undefined) await new Facts(this.table).take(stored, stored.fact);
  }

  /** Keeps the id from ever falling free, or a retry of the newcomer would take it. False if its holder has changed. */
  async share({ key, token, isShared, event }: Holder): Promise<boolean> {
    if (isShared) return true;
    const expiresAtMs = event?.expiresAtMs;
    const expiry = expiresAtMs === undefined ? {} : scheduleAttributes(key, { kind: 'finished', expiresAtMs }, true);
    // The token stays, so that a worker who holds the event does not lose it.
    const set: EventAttributes = { shr: true, ...expiry };
    return (await this.table.update(key, { set, condition: '#tok = :token', values: { token } })).applied;
  }

  /** A batch's events share their headers, and many providers send the same ones every time. */
  private packHeaders(headers: HeaderMap): Buffer {
    const json = JSON.stringify(headers);
    if (this.lastHeaders?.json !== json) this.lastHeaders = { json, packed: pack(json) };
    return this.lastHeaders.packed;
  }

  /** For a copy that lost the race to one which is stored with other bytes. */
  private async dropSpareBody(location: string, stored: StoredEvent | undefined): Promise<void> {
    // Once the stored event has expired, another copy may be stored with this very body.
    const mayBeGone = !stored || (stored.expiresAtMs ?? Infinity) < this.runtime.clock.now() + 60_000;
    if (mayBeGone || location === stored.packedBody.location) return;
    // The event is safe either way, so a failure here is no reason to refuse it.
    await this.bodies.delete(location).catch(() => undefined);
  }
}

function differs({ event, content }: NewEvent, stored: StoredEvent): boolean {
  const { bytes, location } = stored.packedBody;
  const isSameBody = bytes ? unpack(bytes).equals(content.body) : (location?.endsWith(hash(content.body)) ?? true);
  return !isSameBody || event.type !== stored.type || event.tenant !== stored.tenant;
}
