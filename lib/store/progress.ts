import type { TransactWriteItem } from '@aws-sdk/client-dynamodb';
import type { TransactItem } from '../handler/types';
import { loggable } from '../model/logged-error';
import type { ClaimChange } from '../model/next-step';
import type { Claim, Progress } from '../model/progress';
import { hasDeadRun } from '../model/schedule';
import type { Runtime } from '../runtime/runtime';
import type { DestinationNames } from './destination-names';
import type { EventAttributes } from './event-item';
import { decodeEvent, isSweptAway, progressAttributes, type StoredEvent, scheduleAttributes } from './event-item';
import { type Item, toWire, type Update } from './expressions';
import { encodeClaim } from './run-item';
import { FIRST_FORMAT, FORMAT_VERSION } from './schema';
import type { Cancellation, Table } from './table';

export type Change = { readonly progress: Progress } & ClaimChange;

/** The event as written, or `lost` when someone else has changed it since it was read. */
export type Saved = StoredEvent | 'lost';

export interface Commit {
  readonly change: Change;
  readonly writes: readonly TransactWriteItem[];
  /** What to record instead if the transaction does not apply. */
  orElse(cause: Error): Change;
}

/** Every change to an event's runs. Each is conditional on the event's token and replaces it. */
export class ProgressStore {
  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
    private readonly names: DestinationNames,
  ) {}

  /** Takes the event and reads it in one call. Undefined when nothing is due or another worker holds it. */
  async claim(key: string, untilMs: number, paused: readonly string[]): Promise<StoredEvent | undefined> {
    const token = this.runtime.token();
    const nowMs = this.runtime.clock.now();
    const stored = paused.map((name) => this.names.toStored(name));
    const claim: Claim = { token, atMs: nowMs, paused: stored.length > 0 ? stored : undefined };
    const { item } = await this.table.update(
      key,
      {
        set: { tok: token, til: untilMs },
        // An abandoned claim stays, as the evidence of what was running.
        setOnce: { clm: encodeClaim(claim) },
        condition: '#due <= :now AND #v <= :format AND (attribute_not_exists(#til) OR #til <= :now)',
        values: { now: nowMs, format: FORMAT_VERSION },
      },
      'ALL_NEW',
    );
    return item?.tok === token ? (await this.names.current([decodeEvent(item)]))[0] : undefined;
  }

  async save(event: StoredEvent, change: Change): Promise<Saved> {
    return (await this.write(event, change)).saved;
  }

  /** Records a success together with a handler's writes, or else the failure. Never both. */
  async commit(event: StoredEvent, { change, writes, orElse }: Commit): Promise<Saved> {
    const { update, next } = this.prepare(event, change);
    let cause: Error;
    try {
      const cancelled = await this.table.transact([this.table.updateMember(event.key, update), ...writes]);
      if (!cancelled || cancelled.item?.tok === next.token) return next;
      if (wasShared(event, cancelled.item))
        return await this.commit({ ...event, isShared: true }, { change, writes, orElse });
      if (isTokenMismatch(cancelled)) return 'lost';
      // DynamoDB's own message may quote the handler's values.
      const logText = describeCancellation({ ...cancelled, message: undefined }, writes);
      cause = loggable(new Error(describeCancellation(cancelled, writes)), logText);
    } catch (error) {
      cause = loggable(new Error('the transaction failed', { cause: error }));
    }

    // The transaction may have applied unseen, or still be on its way. Both need the same token, so only one can win.
    const { saved, found } = await this.write(event, orElse(cause));
    return found?.tok === next.token ? next : saved;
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
    const { update, next } = this.prepare(event, change);
    const cancelled = await this.table.transact([this.table.updateMember(event.key, update), ...members]);
    if (!cancelled || cancelled.item?.tok === next.token) return next;
    if (wasShared(event, cancelled.item)) return this.saveWith({ ...event, isShared: true }, change, members, refused);
    if (isTokenMismatch(cancelled)) return 'lost';
    if (cancelled.code === 'ConditionalCheckFailed') return refused(cancelled.item);
    throw loggable(new Error(`could not update event ${event.id}: ${cancelled.code}`));
  }

  private async write(event: StoredEvent, change: Change): Promise<{ saved: Saved; found?: Item }> {
    const { update, next } = this.prepare(event, change);
    const { applied, item } = await this.table.update(event.key, update);
    if (!applied && wasShared(event, item)) return this.write({ ...event, isShared: true }, change);
    return { saved: applied || item?.tok === next.token ? next : 'lost', found: item };
  }

  private prepare(event: StoredEvent, change: Change): { update: Update; next: StoredEvent } {
    const token = this.runtime.token();
    const { runs, outcome, erased, copyOf = event.copyOf } = change.progress;
    const claim = 'running' in change ? { token, atMs: this.runtime.clock.now(), running: change.running } : undefined;
    const set: EventAttributes = {
      ...progressAttributes({ ...change.progress, runs: this.names.storedRuns(runs) }),
      tok: token,
      clm: claim && encodeClaim({ ...claim, running: this.names.toStored(claim.running) }),
      ...('schedule' in change && {
        ...scheduleAttributes(event.key, change.schedule, isSweptAway(event, erased)),
        til: undefined,
        snt: undefined,
      }),
      ...(!hasDeadRun(runs) && { ltk: undefined, lid: undefined }),
    };
    const isLeftToTtl = set.ttl !== undefined;
    const condition = `#tok = :token${isLeftToTtl ? ' AND attribute_not_exists(#shr)' : ''}`;
    return {
      update: { set, condition, values: { token: event.token } },
      next: { ...event, runs, outcome, erased, copyOf, token, claim, claimedUntilMs: claim && event.claimedUntilMs },
    };
  }
}

/** Ingest marks an id as shared without taking the token, and the event must then expire in another way. */
function wasShared(event: StoredEvent, found: Item | undefined): boolean {
  return !event.isShared && found?.tok === event.token && found.shr === true;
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
