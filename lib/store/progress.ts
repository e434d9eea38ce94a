import type { TransactWriteItem } from '@aws-sdk/client-dynamodb';
import type { TransactItem } from '../handler/types';
import { loggable } from '../model/logged-error';
import type { ClaimChange, Turn } from '../model/next-step';
import { type Claim, MAIN_LANE, type Progress } from '../model/progress';
import type { Runs } from '../model/run';
import { hasDeadRun } from '../model/schedule';
import type { Runtime } from '../runtime/runtime';
import { claimAttributesOf, encodeClaim } from './claim-item';
import type { DestinationNames } from './destination-names';
import type { EventAttributes } from './event-item';
import {
  asideAttributes,
  eventIn,
  isSweptAway,
  progressAttributes,
  type StoredEvent,
  scheduleAttributes,
} from './event-item';
import { type Item, toWire, type Update } from './expressions';
import { isNewerFormat } from './format';
import { laneIdOf } from './keys';
import { FIRST_FORMAT, FORMAT_VERSION } from './schema';
import type { Cancellation, Table } from './table';

export type Change = {
  readonly progress: Progress;
  /** The claims that stay, beside a worker's own. All others end. */
  readonly keeps?: readonly Claim[];
  /** Added to the event's `aside`. */
  readonly aside?: readonly string[];
  /** Absent for a change that is no worker's, and is lost if anything has changed. */
  readonly worker?: {
    /** Of its claim. */
    readonly lane: string;
    /** The same change, to the event as other lanes have left it. */
    again(event: StoredEvent): Change;
  };
} & ClaimChange;

/** The event as written, with the runs that the write replaced. `lost` when someone else has taken it since it was read. */
export type Saved = (StoredEvent & { readonly runsBefore: Runs }) | 'lost';

export type Claimed =
  | { readonly event: StoredEvent; readonly hold: Turn['hold'] }
  /** Another worker of this lane holds the event. */
  | { readonly busyUntilMs: number };

export interface Commit {
  readonly change: Change;
  readonly writes: readonly TransactWriteItem[];
  /** What to record instead if the transaction does not apply. */
  orElse(cause: Error): Change;
}

/** A change on its way to the table. */
interface Write {
  readonly event: StoredEvent;
  readonly change: Change;
  readonly update: Update;
  readonly next: Exclude<Saved, 'lost'>;
}

const isFree = (until: string): string => `attribute_not_exists(#${until}) OR #${until} <= :now`;
/** A worker for format 1 would lose its result to another lane's claim. */
const NO_OLD_WORKER = `#v = :format OR ${isFree(claimAttributesOf(MAIN_LANE).until)}`;

/** Every change to an event's runs. Each is conditional on the event's token and replaces it. */
export class ProgressStore {
  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
    private readonly names: DestinationNames,
  ) {}

  /**
   * Takes the event and reads it in one call: for the main lane, or with `only` for that destination's.
   * Undefined when nothing is due.
   */
  async claim(
    key: string,
    untilMs: number,
    passedOver: readonly string[],
    only?: string,
  ): Promise<Claimed | undefined> {
    const token = this.runtime.token();
    const nowMs = this.runtime.clock.now();
    const lane = this.laneFor(only);
    const isMain = lane === MAIN_LANE;
    const { claim, until } = claimAttributesOf(lane);
    const stored = {
      passedOver: passedOver.map((name) => this.names.toStored(name)),
      only: only && this.names.toStored(only),
    };
    const { item } = await this.table.update(
      key,
      {
        // Code for format 1 sees only the main lane's claim, and must leave the event alone from now on.
        set: { tok: token, [until]: untilMs, ...(!isMain && { v: FORMAT_VERSION }) },
        // An abandoned claim stays, as the evidence of what was running.
        setOnce: { [claim]: encodeClaim({ token, atMs: nowMs, ...stored }) },
        add: { cls: 1 },
        condition: `#due <= :now AND #v <= :format AND (${isFree(until)})${isMain ? '' : ` AND (${NO_OLD_WORKER})`}`,
        values: { now: nowMs, format: FORMAT_VERSION },
      },
      'ALL_NEW',
    );
    const event = await this.read(item);
    const found = event?.claims.find((one) => one.lane === lane);
    // The SDK resends a call whose reply was lost, and another lane may write before the second fails on the first.
    if (event && (event.token === token || found?.token === token)) return { event, hold: { lane, token } };
    const { untilMs: busyUntilMs = 0 } = found ?? event?.claims.find((one) => one.lane === MAIN_LANE) ?? {};
    return busyUntilMs > nowMs ? { busyUntilMs } : undefined;
  }

  /** The lane of the claim that a worker takes for this destination alone, or for all of the main lane's. */
  laneFor(only: string | undefined): string {
    return only === undefined ? MAIN_LANE : laneIdOf(this.names.toStored(only));
  }

  async save(event: StoredEvent, change: Change): Promise<Saved> {
    return (await this.write(this.prepare(event, change))).saved;
  }

  /** Records a success together with a handler's writes, or else the failure. Never both. */
  async commit(event: StoredEvent, { change, writes, orElse }: Commit): Promise<Saved> {
    let write = this.prepare(event, change);
    let cause: Error;
    try {
      const result = await this.transact(write, writes, (again) => {
        write = again;
      });
      if (result === 'lost' || !('code' in result)) return result;
      // DynamoDB's own message may quote the handler's values.
      const logText = describeCancellation({ ...result, message: undefined }, writes);
      cause = loggable(new Error(describeCancellation(result, writes)), logText);
    } catch (error) {
      cause = loggable(new Error('the transaction failed', { cause: error }));
    }

    // The transaction may have applied unseen, or still be on its way. Both need the same claim, so only one can win.
    const { saved, found } = await this.write(this.prepare(event, orElse(cause)));
    return saved === 'lost' && hasApplied(write, found) ? write.next : saved;
  }

  /** Saves a change and takes a `once` key with it, unless another event owns that key. */
  async saveWithKey(event: StoredEvent, change: Change, key: string): Promise<Saved | { readonly ownerId: string }> {
    const take = this.table.updateMember(key, {
      set: { v: FIRST_FORMAT, own: event.putToken, id: event.id },
      condition: 'attribute_not_exists(#pk) OR #own = :owner',
      values: { owner: event.putToken },
    });
    return this.saveWith(event, change, [take], (item) => ({ ownerId: String(item?.id) }));
  }

  /** The id of another event that owns one of these `once` keys. */
  async otherOwner(event: StoredEvent, keys: readonly string[]): Promise<string | undefined> {
    const owner = (await this.table.getMany(keys)).find(({ own }) => own !== event.putToken);
    return owner && String(owner.id);
  }

  /** Saves a change and frees the `once` keys that its runs no longer hold. */
  async saveAndFreeKeys(event: StoredEvent, change: Change): Promise<Saved> {
    const freed = Object.entries(event.runs).flatMap(([name, { onceKey }]) =>
      onceKey && !change.progress.runs[name]?.onceKey ? [this.table.deleteMember(onceKey)] : [],
    );
    return freed.length === 0 ? this.save(event, change) : this.saveWith(event, change, freed, () => 'lost' as const);
  }

  private async saveWith<Refusal>(
    event: StoredEvent,
    change: Change,
    members: TransactWriteItem[],
    refused: (item: Item | undefined) => Refusal,
  ): Promise<Saved | Refusal> {
    const result = await this.transact(this.prepare(event, change), members);
    if (result === 'lost' || !('code' in result)) return result;
    if (result.code === 'ConditionalCheckFailed') return refused(result.item);
    throw loggable(new Error(`could not update event ${event.id}: ${result.code}`));
  }

  /** Gives the cancellation, unless its cause is that the event has changed. */
  private async transact(
    write: Write,
    members: readonly TransactWriteItem[],
    onAgain?: (write: Write) => void,
  ): Promise<Saved | Cancellation> {
    const cancelled = await this.table.transact([this.table.updateMember(write.event.key, write.update), ...members]);
    if (!cancelled) return write.next;
    if (!isTokenMismatch(cancelled)) return cancelled;
    const found = await this.read(cancelled.item);
    const again = this.again(write, found);
    if (!again) return hasApplied(write, found) ? write.next : 'lost';
    onAgain?.(again);
    return this.transact(again, members, onAgain);
  }

  private async write(write: Write): Promise<{ saved: Saved; found?: StoredEvent }> {
    const { applied, item } = await this.table.update(write.event.key, write.update);
    if (applied) return { saved: write.next };
    const found = await this.read(item);
    const again = this.again(write, found);
    return again ? this.write(again) : { saved: hasApplied(write, found) ? write.next : 'lost', found };
  }

  /** What to write instead, after a failed condition. Each failure follows another's write, so the tries end. */
  private again({ event, change }: Write, found: StoredEvent | undefined): Write | undefined {
    // Ingest marks an id as shared without taking the token, and the event must then expire in another way.
    if (found?.token === event.token && found.isShared && !event.isShared)
      return this.prepare({ ...event, isShared: true }, change);
    const { worker } = change;
    if (!found || !worker) return undefined;
    const [held, holds] = [event, found].map(({ claims }) => claims.find(({ lane }) => lane === worker.lane));
    const isStillHeld = held && holds?.token === held.token && holds.untilMs === held.untilMs;
    return isStillHeld ? this.prepare(found, worker.again(found)) : undefined;
  }

  private async read(item: Item | undefined): Promise<StoredEvent | undefined> {
    const event = item && !isNewerFormat(item) ? eventIn(item) : undefined;
    return event && (await this.names.current([event]))[0];
  }

  private prepare(event: StoredEvent, change: Change): Write {
    const token = this.runtime.token();
    const { runs, outcome, erased = event.erased, copyOf = event.copyOf } = change.progress;
    const { keeps = [], aside, worker } = change;
    const held = event.claims.find(({ lane }) => lane === worker?.lane);
    const claim: Claim | undefined =
      held && 'running' in change
        ? { lane: held.lane, token, atMs: this.runtime.clock.now(), untilMs: held.untilMs, running: change.running }
        : undefined;
    const claims = [...keeps, ...(claim ? [claim] : [])];
    const ended = event.claims.filter(({ lane }) => !claims.some((kept) => kept.lane === lane));
    const set: EventAttributes = {
      ...progressAttributes({ ...change.progress, runs: this.names.storedRuns(runs) }),
      tok: token,
      ...Object.fromEntries(
        ended.flatMap(({ lane }) => Object.values(claimAttributesOf(lane)).map((name) => [name, undefined])),
      ),
      ...(claim && {
        [claimAttributesOf(claim.lane).claim]: encodeClaim({
          ...claim,
          running: this.names.toStored(claim.running as string),
        }),
      }),
      ...('schedule' in change && {
        ...scheduleAttributes(event.key, change.schedule, isSweptAway(event, erased)),
        ...(!('isQueued' in change.schedule) && { snt: undefined }),
      }),
      ...(!hasDeadRun(runs) && { ltk: undefined, lid: undefined }),
    };
    const isLeftToTtl = set.ttl !== undefined;
    const isUnchanged = `#tok = :token${event.claimCount === undefined ? '' : ' AND #cls = :claims'}`;
    const condition = `${isUnchanged}${isLeftToTtl ? ' AND attribute_not_exists(#shr)' : ''}`;
    return {
      event,
      change,
      update: { set, add: asideAttributes(aside), condition, values: { token: event.token, claims: event.claimCount } },
      next: { ...event, runs, outcome, erased, copyOf, token, claims, runsBefore: event.runs },
    };
  }
}

/** Whether a write that seemed to fail had applied, as when its reply was lost. Other lanes may have written since. */
function hasApplied({ next, change }: Write, found: StoredEvent | undefined): boolean {
  if (!found) return false;
  if ([found, ...found.claims].some(({ token }) => token === next.token)) return true;
  if (!change.worker || 'running' in change) return false;
  const trace = ({ runs }: Progress, name: string): string => {
    const { status, attempts, nextAtMs, slot } = runs[name] ?? {};
    return JSON.stringify([status, attempts, nextAtMs, slot?.atMs]);
  };
  const changed = Object.keys(next.runs).filter((name) => next.runs[name] !== next.runsBefore[name]);
  return changed.every((name) => trace(found, name) === trace(next, name));
}

function isTokenMismatch({ index, code }: Cancellation): boolean {
  return index === 0 && code === 'ConditionalCheckFailed';
}

/** From the document client's form to the wire's, sharing nothing that the handler could still change. */
export function toMember(write: TransactItem): TransactWriteItem {
  const members = Object.entries(write).flatMap(([kind, member]: [string, Item | undefined]) => {
    if (!member) return [];
    const wire = (name: string): Item | undefined =>
      member[name] ? { [name]: toWire(member[name] as Item) } : undefined;
    return [[kind, { ...member, ...wire('Item'), ...wire('Key'), ...wire('ExpressionAttributeValues') }]];
  });
  return structuredClone(Object.fromEntries(members));
}

function describeCancellation({ index, code, message }: Cancellation, writes: readonly TransactWriteItem[]): string {
  const [kind, member] = Object.entries(writes[index - 1] ?? {})[0] ?? [];
  const subject = member ? `transact item ${index} (${kind} on ${member.TableName})` : 'the success mark';
  switch (code) {
    case 'ConditionalCheckFailed':
      return `the condition of ${subject} failed`;
    case 'TransactionConflict':
      return `${subject} kept conflicting with other transactions`;
    case 'ThrottlingError':
    case 'ProvisionedThroughputExceeded':
      return `${subject} was throttled`;
    default:
      return `${subject} was refused: ${message ?? code}`;
  }
}
