import type { ObjectRef } from '../model/event';
import { loggable } from '../model/logged-error';
import { MAX_TURN_MS } from '../model/mirror';
import type { Outcome, Report } from '../model/object';
import { applyEvent, applyFetched, futureOf, latestOf, withoutDoubts, withoutVersion } from '../model/object';
import type { Runtime } from '../runtime/runtime';
import { type Bodies, type Packed, pack } from './bodies';
import type { Chores } from './chores';
import type { Control } from './control';
import type { StoredEvent } from './event-item';
import { hash, objectKey, subjectKeyOf } from './keys';
import { decodeObject, hasState, isErased, isErasedWith, objectAttributes, type StoredObject } from './object-item';
import { FIRST_FORMAT, FORMAT_VERSION, SNAPSHOT_PREFIX } from './schema';
import type { Table } from './table';

/** What one event, or one fetch, says of an object. */
export interface Sighting {
  readonly source: string;
  readonly objectId: string;
  readonly eventId: string;
  readonly receivedAtMs: number;
  readonly ref: ObjectRef;
  readonly state: unknown;
  readonly subject?: string;
  /** The object has seen it before, so a write is unlikely to be needed. */
  readonly isRepeat?: boolean;
}

export interface ObjectView {
  readonly object: StoredObject;
  /** The latest state; undefined once erased or dropped. */
  readonly state: unknown;
}

type Merged = { object: StoredObject; outcome: Outcome };

export interface AppliedView extends ObjectView {
  readonly outcome: Outcome;
  /** The sighting is no newer than an erasure of the object. */
  readonly isErased: boolean;
}

/** A snapshot is written once, so it may be larger than an event's body before S3 costs less. */
const MAX_INLINE_SNAPSHOT_BYTES = 8 * 1024;
const MAX_TRIES = 10;

/** Whether this account of an object differs from the one that it holds. */
export function isChangedBy(object: StoredObject, state: unknown, deleted: boolean): boolean {
  const latest = latestOf(object);
  return digestOf(state) !== latest.digest || deleted !== latest.deleted;
}

export function digestOf(state: unknown): string {
  return hash(JSON.stringify(state ?? null));
}

export class Objects {
  constructor(
    private readonly table: Table,
    private readonly bodies: Bodies,
    private readonly runtime: Runtime,
    private readonly chores: Chores,
    private readonly control: Pick<Control, 'isRosterOn'>,
  ) {}

  /** Safe to repeat, and to race: each write is conditional on what it was worked out from. */
  async apply(sighting: Sighting): Promise<AppliedView> {
    const applied = await this.fold(sighting);
    const { object, outcome } = applied;
    if (latestOf(object).deleted && hasState(object)) await this.chores.add({ kind: 'tombstone', target: object.key });
    const report = { ...sighting.ref, eventId: sighting.eventId, atMs: sighting.receivedAtMs };
    return { ...applied, isErased: isErased(object) || (outcome !== 'current' && isErasedWith(object, report)) };
  }

  private async fold(sighting: Sighting): Promise<ObjectView & Merged> {
    const { source, objectId, ref } = sighting;
    const key = objectKey(source, objectId);
    const json = JSON.stringify(sighting.state ?? null);
    const bytes = pack(json);
    const report: Report = {
      eventId: sighting.eventId,
      version: ref.version,
      rank: ref.rank,
      tieBreak: ref.tieBreak,
      deleted: ref.deleted,
      revives: ref.revives,
      isUndated: ref.isUndated,
      digest: hash(json),
      atMs: ref.fetchedAtMs ?? sighting.receivedAtMs,
    };
    const take = ref.fetchedAtMs === undefined ? applyEvent : applyFetched;
    const merged = (known: StoredObject | undefined, snapshot: Packed): Merged => {
      const { object, outcome } = take(known, report);
      const isLatest = outcome === 'current' || object.revision !== known?.revision;
      const isInRoster = known?.isInRoster || this.control.isRosterOn;
      const identity = { key, source, objectId, address: ref.address ?? known?.address, isInRoster };
      const subject = subjectAfter(known, sighting, isLatest);
      const kept = { snapshot, doubtSinceMs: known?.doubtSinceMs, token: this.runtime.token() };
      // After a reset, the versions that follow are no measure against it.
      const erased = known?.isReset ? undefined : known?.erased;
      const restartedAtMs = endsReset(known, object) ? this.runtime.clock.now() : known?.restartedAtMs;
      return {
        object: { ...object, ...identity, ...kept, subject, erased, restartedAtMs, isStateDropped: undefined },
        outcome,
      };
    };
    // Handlers may change what they are given, so the state is not the payload's own.
    const ownState = (): unknown => JSON.parse(json);

    let known: StoredObject | undefined;
    const isPlain = take === applyEvent && !sighting.isRepeat && !report.isUndated && !futureOf(report);
    if (isPlain && bytes.length <= MAX_INLINE_SNAPSHOT_BYTES) {
      const { applied, before } = await this.advance(merged(undefined, { bytes }).object);
      if (applied) return { ...merged(before, { bytes }), state: ownState() };
      known = before;
    } else {
      known = await this.getByKey(key);
    }

    for (let tries = 1; tries <= MAX_TRIES; tries++) {
      const next = merged(known, known?.snapshot ?? {});
      // Only what is newer for certain brings an erased object back.
      const replaces =
        !known || (next.object.revision !== known.revision && !(isErased(known) && next.outcome === 'tie'));
      if (replaces) next.object = { ...next.object, snapshot: await this.keep(key, bytes) };
      else if (known && !hasState(known)) next.object = withoutState(next.object, known.isStateDropped);

      // Before the write, so that no crash leaves it out.
      if (known && isRestart(known, next.object)) await this.chores.add({ kind: 'restart', target: key }, MAX_TURN_MS);
      const { won, current } = await this.replace(known, next.object);
      if (won && replaces) return { ...next, state: ownState() };
      if (won) {
        const view = await this.view(next.object);
        if (view.object.revision === next.object.revision) return { ...view, outcome: next.outcome };
        // Another lane has replaced the state while it was being read, so the outcome no longer holds.
        known = view.object;
        continue;
      }
      // Without the item's word for it, a write that looks lost may yet have applied.
      const upload = replaces ? next.object.snapshot.location : undefined;
      if (upload !== current?.snapshot.location) await this.discardSnapshot(upload);
      known = current;
    }
    throw loggable(new Error(`object ${objectId} kept changing while it was being updated`));
  }

  get(source: string, objectId: string): Promise<StoredObject | undefined> {
    return this.getByKey(objectKey(source, objectId));
  }

  /** Those that the inbox knows, in any order. */
  async getMany(source: string, objectIds: readonly string[]): Promise<StoredObject[]> {
    return (await this.table.getMany(objectIds.map((objectId) => objectKey(source, objectId)))).map(decodeObject);
  }

  /** Whether an event is no newer than an erasure of its object. It changes nothing. */
  async wasErased({ source, objectId, object: ref, id, receivedAtMs }: StoredEvent): Promise<boolean> {
    const object = objectId === undefined ? undefined : await this.get(source, objectId);
    return Boolean(object && ref && isErasedWith(object, { ...ref, eventId: id, atMs: receivedAtMs }));
  }

  async read(source: string, objectId: string): Promise<ObjectView | undefined> {
    const object = await this.get(source, objectId);
    return object && this.view(object);
  }

  /** Closes the doubts that the caller has read. False when the object has changed since. */
  async dismissDoubts(object: StoredObject): Promise<boolean> {
    return (await this.replace(object, { ...object, ...withoutDoubts(object), token: this.runtime.token() })).won;
  }

  /** Forgets the version that the caller has read. False when the object's state has changed since. */
  async reset(object: StoredObject): Promise<boolean> {
    let known: StoredObject | undefined = object;
    for (let tries = 1; tries <= MAX_TRIES && known?.revision === object.revision; tries++) {
      const next: StoredObject = {
        ...known,
        ...withoutVersion(known, this.runtime.clock.now()),
        token: this.runtime.token(),
      };
      const { won, current } = await this.replace(known, next);
      if (won) return true;
      known = current;
    }
    return false;
  }

  /** Removes the state and keeps the version. An event that is no newer is erased in its turn. */
  async erase(object: StoredObject): Promise<void> {
    await this.removeState(object, (known) => ({ ...withoutState(known, false), erased: latestOf(known) }));
  }

  /** Removes the state if it is still that event's. Other events are not affected. */
  async dropState(object: StoredObject, eventId: string): Promise<void> {
    await this.removeState(object, (known) =>
      latestOf(known).eventId === eventId && hasState(known) ? withoutState(known, true) : known,
    );
  }

  /** Leaves nothing, not even the version. Only for the object of `doctor`'s probes. */
  async remove(key: string): Promise<void> {
    await this.table.delete(key);
    await this.bodies.deleteUnder(`${SNAPSHOT_PREFIX}${key}/`);
  }

  /** For an erasure, which must also reach the snapshots that a crash left behind. */
  async deleteSpareSnapshots({ key }: StoredObject): Promise<void> {
    await this.bodies.deleteUnder(
      `${SNAPSHOT_PREFIX}${key}/`,
      async () => (await this.getByKey(key))?.snapshot.location,
    );
  }

  async getByKey(key: string): Promise<StoredObject | undefined> {
    const item = await this.table.get(key);
    return item && decodeObject(item);
  }

  private async removeState(object: StoredObject, change: (known: StoredObject) => StoredObject): Promise<void> {
    for (let known: StoredObject | undefined = object; known; ) {
      const { won, current } = await this.replace(known, { ...change(known), token: this.runtime.token() });
      known = won ? undefined : current;
    }
  }

  /** The usual case in one call: the next version of an object that is small and not in doubt. */
  private async advance(first: StoredObject): Promise<{ applied: boolean; before?: StoredObject }> {
    const { order, value } = first.top.version;
    const { v, rev, low, adr, fst, fgt, rsa, ers, ...rest } = objectAttributes(first, 0);
    // What stays in the item may need the newer format, although this event does not.
    const [set, once] = v === FIRST_FORMAT ? [rest, { v }] : [{ ...rest, v }, {}];
    const follows = [
      order === 'sequence' ? '#hi = :previous' : '#hi < :version',
      '#top.#ord = :order',
      '(attribute_not_exists(#fgt) OR #fgt < :at)',
    ].join(' AND ');
    const { applied, item } = await this.table.update(
      first.key,
      {
        set: adr === undefined ? set : { ...set, adr },
        setOnce: { low, ...once },
        add: { rev },
        condition: `attribute_not_exists(#pk) OR (${follows} AND #v <= :format AND attribute_not_exists(#wp) AND attribute_exists(#bod))`,
        values: { version: value, previous: value - 1n, order, at: first.top.atMs, format: FORMAT_VERSION },
      },
      'ALL_OLD',
    );
    return { applied, before: item && decodeObject(item) };
  }

  private async replace(
    known: StoredObject | undefined,
    next: StoredObject,
  ): Promise<{ won: boolean; current?: StoredObject }> {
    if (known && isSame(known, next)) return { won: true };
    const { applied, item } = await this.table.put(
      { pk: next.key, ...objectAttributes(next, this.runtime.clock.now()) },
      known
        ? { condition: '#tok = :token', values: { token: known.token } }
        : { condition: 'attribute_not_exists(#pk)' },
    );
    const won = applied || item?.tok === next.token;
    const current = won ? undefined : item && decodeObject(item);
    // A write whose reply was lost may have applied and been replaced since. Then nobody else knows of the old snapshot.
    const holder = won ? next : current;
    if (holder && known?.snapshot.location !== holder.snapshot.location)
      await this.discardSnapshot(known?.snapshot.location);
    return { won, current };
  }

  private async keep(key: string, bytes: Uint8Array): Promise<Packed> {
    if (bytes.length <= MAX_INLINE_SNAPSHOT_BYTES) return { bytes };
    // A name of its own for each write, so that deleting an old snapshot can never hit a new one.
    const location = `${SNAPSHOT_PREFIX}${key}/${this.runtime.token()}`;
    await this.bodies.put(location, bytes);
    return { location };
  }

  // A snapshot left behind costs little, and `erase` finds it; failing the event over it would cost more.
  private async discardSnapshot(location: string | undefined): Promise<void> {
    if (location !== undefined) await this.bodies.delete(location).catch(() => undefined);
  }

  /** The object with its state, or a newer one. A state that has gone from the bucket counts as dropped. */
  async view(object: StoredObject): Promise<ObjectView> {
    const { location } = object.snapshot;
    const [read] = await Promise.allSettled([this.bodies.read(object.snapshot)]);
    if (read.status === 'fulfilled' && (read.value || location === undefined))
      return { object, state: read.value && JSON.parse(read.value.toString()) };
    // A newer snapshot may have replaced this one since the item was read.
    const current = await this.getByKey(object.key);
    if (current && current.snapshot.location !== location) return this.view(current);
    if (read.status === 'rejected') throw read.reason;
    return { object: { ...object, snapshot: {}, isStateDropped: true }, state: undefined };
  }
}

function endsReset(before: StoredObject | undefined, after: Pick<StoredObject, 'isReset'>): boolean {
  return Boolean(before?.isReset) && !after.isReset;
}

/** Whether its versions start again, after a reset or a change of its source's `order`. */
function isRestart(before: StoredObject, after: StoredObject): boolean {
  return before.isReset ? endsReset(before, after) : before.top.version.order !== after.top.version.order;
}

/** Events that name nobody leave it as it is, so a late one may still be the highest that names somebody. */
function subjectAfter(
  known: StoredObject | undefined,
  { subject, ref }: Sighting,
  isLatest: boolean,
): StoredObject['subject'] {
  const version = ref.version.value;
  const isHighest = isLatest || !known?.subject || version > known.subject.version;
  return subject !== undefined && isHighest ? { key: subjectKeyOf(subject), version } : known?.subject;
}

export function withoutState(object: StoredObject, isStateDropped: boolean | undefined): StoredObject {
  // A doubt would have the state fetched again, which only a living object that was not erased should be.
  const isAlive = isStateDropped && !latestOf(object).deleted;
  return { ...object, ...(!isAlive && withoutDoubts(object)), snapshot: {}, isStateDropped };
}

export function isSame(a: StoredObject, b: StoredObject): boolean {
  const text = (object: StoredObject): string => {
    const attributes = objectAttributes({ ...object, token: '' }, 0);
    return JSON.stringify({ ...attributes, hi: undefined, bod: attributes.bod !== undefined });
  };
  return text(a) === text(b);
}
