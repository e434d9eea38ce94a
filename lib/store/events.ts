import { UserError } from '../model/errors';
import type { EventContent, HeaderMap } from '../model/event';
import type { Claim } from '../model/progress';
import type { Schedule } from '../model/schedule';
import type { Runtime } from '../runtime/runtime';
import { type Bodies, unpack } from './bodies';
import { claimAttributesOf } from './claim-item';
import type { DestinationNames } from './destination-names';
import type { StoredEvent } from './event-item';
import {
  asideAttributes,
  decodeHolder,
  eventIn,
  isSweptAway,
  scheduleAttributes,
  stubFor,
  unpackContext,
} from './event-item';
import type { Item } from './expressions';
import { isNewerFormat } from './format';
import { eventKey } from './keys';
import { EVENT_BODY_PREFIX } from './schema';
import type { Table } from './table';

/** What the sweep is about to send. */
export interface Sending {
  readonly resends: number;
  readonly letterToken?: string;
  readonly nudgedAtMs?: number;
  readonly aside?: readonly string[];
}

/** The life of an event's item, apart from its arrival and its progress. */
export class Events {
  constructor(
    private readonly table: Table,
    private readonly bodies: Bodies,
    private readonly runtime: Runtime,
    private readonly names: DestinationNames,
  ) {}

  async get(source: string, id: string): Promise<StoredEvent | undefined> {
    return this.getByKey(eventKey(source, id));
  }

  async getByKey(key: string): Promise<StoredEvent | undefined> {
    return (await this.decode([await this.table.get(key)]))[0];
  }

  async getMany(keys: readonly string[]): Promise<StoredEvent[]> {
    return this.decode(await this.table.getMany(keys));
  }

  /** As `getMany`, but those that a newer release stored are counted, and stop nothing. */
  async getReadable(keys: readonly string[]): Promise<{ events: StoredEvent[]; newer: number }> {
    const items = await this.table.getMany(keys);
    const readable = items.filter((item) => !isNewerFormat(item));
    return { events: await this.decode(readable), newer: items.length - readable.length };
  }

  /** Whether another event has come with this id. It holds even after the first has expired. */
  async isShared(source: string, id: string): Promise<boolean> {
    const item = await this.table.get(eventKey(source, id));
    return item !== undefined && decodeHolder(item).isShared === true;
  }

  headers(event: StoredEvent): HeaderMap {
    return event.packedHeaders ? JSON.parse(unpack(event.packedHeaders).toString()) : {};
  }

  async content(event: StoredEvent): Promise<EventContent> {
    const content = await this.contentIfAny(event);
    if (content) return content;
    const cause = event.erased ? 'was erased, and has no body' : 'has no body, since that has gone from the bucket';
    throw new UserError(`event ${event.id} of ${event.source} ${cause}`);
  }

  /** Undefined if it was erased, or its body has gone. */
  async contentIfAny(event: StoredEvent): Promise<EventContent | undefined> {
    const body = await this.bodies.read(event.packedBody);
    return body && { headers: this.headers(event), body, context: unpackContext(event.packedContext) };
  }

  /**
   * Moves the sweep's own time, and nothing that decides when a destination runs.
   * False when the event has changed since it was read.
   */
  async reschedule(event: StoredEvent, schedule: Schedule, sending: Sending): Promise<boolean> {
    const { letterToken, nudgedAtMs, aside, resends } = sending;
    const { applied, item } = await this.table.update(event.key, {
      set: {
        ...scheduleAttributes(event.key, schedule, isSweptAway(event)),
        snt: resends || undefined,
        ...(letterToken && { ltk: letterToken }),
        ...(nudgedAtMs && { nat: nudgedAtMs }),
      },
      add: asideAttributes(aside),
      condition: `#tok = :token AND #wt = :sweepAt${letterToken ? ' AND attribute_not_exists(#lid)' : ''}`,
      values: { token: event.token, sweepAt: event.sweepAtMs },
    });
    return applied || (letterToken !== undefined && item?.ltk === letterToken);
  }

  /** Notes the first message that carries a letter's token, and returns the event as it is now. */
  async noteLetter(key: string, token: string, messageId: string): Promise<StoredEvent | undefined> {
    const { item } = await this.table.update(
      key,
      { set: { lid: messageId }, condition: '#ltk = :token AND attribute_not_exists(#lid)', values: { token } },
      'ALL_NEW',
    );
    return (await this.decode([item]))[0];
  }

  /** Lets the next worker take over at once, for a caller who knows that this one is dead. */
  async expireClaims(event: StoredEvent, isDead: (claim: Claim) => boolean = () => true): Promise<void> {
    for (const { lane, untilMs } of event.claims.filter(isDead)) {
      const { until } = claimAttributesOf(lane);
      await this.table.update(event.key, {
        set: { [until]: 0 },
        condition: `#${until} = :until`,
        values: { until: untilMs },
      });
    }
  }

  /** Deletes a finished event and its body. It is first marked as erased, so that no replay finds half of it. */
  async expire(event: StoredEvent): Promise<void> {
    const token = this.runtime.token();
    const { applied, item } = await this.table.update(event.key, {
      set: { era: true, tok: token },
      condition: '#tok = :token',
      values: { token: event.token },
    });
    if (!applied && item?.tok !== token) return;
    if (event.packedBody.location) await this.bodies.delete(event.packedBody.location);
    const values = { token };
    const { item: shared } = await this.table.delete(event.key, {
      condition: '#tok = :token AND attribute_not_exists(#shr)',
      values,
    });
    if (shared?.tok === token)
      await this.table.put(stubFor(event, this.runtime.token()), { condition: '#tok = :token', values });
  }

  async deleteBodies(event: StoredEvent): Promise<void> {
    await this.bodies.deleteUnder(`${EVENT_BODY_PREFIX}${event.key}/`);
  }

  private decode(items: readonly (Item | undefined)[]): Promise<StoredEvent[]> {
    return this.names.current(items.flatMap((item) => eventIn(item) ?? []));
  }
}
