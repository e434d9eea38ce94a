import { posix } from 'node:path';
import { idForKeysOf } from '../../model/marks';
import { mergeProgress } from '../../model/merge-progress';
import { erasedProgress, isClaimed, keepingAbandonedAttempts, mapRuns, type Progress } from '../../model/progress';
import { discard } from '../../model/run';
import { hasDeadRun, type Schedule, scheduleOf } from '../../model/schedule';
import type { Runtime } from '../../runtime/runtime';
import { eventIn, progressAttributes, type StoredEvent, scheduleAttributes, stubFor } from '../event-item';
import type { Condition, Item } from '../expressions';
import { shardOf } from '../keys';
import { EVENT_BODY_PREFIX, FORMAT_VERSION } from '../schema';
import type { Store } from '../store';
import type { KeyImport } from './import-keys';
import { hasMerged, originAttributes } from './origin';
import type { Parcel } from './parcel';
import { type Place, Places } from './places';

/** `busy`: a worker held it throughout. */
export type Imported = 'added' | 'merged' | 'kept' | 'busy';

/** Claims, which have ended or are another inbox's, and what the sweep has sent. */
const WORKERS_ATTRIBUTES = /^(?:(?:clm|til)(?:_\w+)?|snt|nat)$/;
const NO_LETTER = { ltk: undefined, lid: undefined };
const BUSY_PAUSE_MS = 500;
const MAX_BUSY_WAIT_MS = 35_000;

/** Merges another inbox's events into this one's, as if each had come to both and run once. */
export class EventImport {
  private readonly places: Places;

  /** `toErase` has the keys of the other inbox's events that wait to be erased. */
  constructor(
    private readonly store: Store,
    private readonly runtime: Runtime,
    private readonly retentionMs: number,
    private readonly keys: KeyImport,
    private readonly toErase: ReadonlySet<string>,
  ) {
    this.places = new Places(store, runtime);
  }

  async merge(parcel: Parcel): Promise<Imported> {
    const { clock } = this.runtime;
    const theirs = eventIn(parcel.item);
    if (!theirs) return this.keepStub(parcel.item);

    for (const giveUpAtMs = clock.now() + MAX_BUSY_WAIT_MS; clock.now() < giveUpAtMs; ) {
      const place = await this.places.of(theirs);
      // One that has expired still tells what has become of the same event here.
      if ((theirs.expiresAtMs ?? Infinity) <= clock.now() && !eventIn(place.found))
        return theirs.isShared ? this.keepStub(stubFor(theirs, this.runtime.token())) : 'kept';
      const result = hasMerged(place.found, theirs) ? 'kept' : await this.write(parcel, theirs, place);
      if (result !== 'busy') {
        await this.finish(parcel, theirs, place, result);
        return result;
      }
      await clock.sleep(BUSY_PAUSE_MS);
    }
    return 'busy';
  }

  private async keepStub(stub: Item): Promise<Imported> {
    await this.places.keepStub(stub);
    return 'kept';
  }

  private async write(parcel: Parcel, stored: StoredEvent, place: Place): Promise<Imported> {
    const { table, destinationNames } = this.store;
    const { id, key, found } = place;
    const held = eventIn(found);
    if (held && isClaimed(held, this.runtime.clock.now())) return 'busy';
    // The two inboxes may store one destination under different names.
    const [theirs = stored, ours] = await destinationNames.current(held ? [stored, held] : [stored]);

    const brought = await this.progressOf(theirs, place);
    const merged = ours ? mergeProgress(keepingAbandonedAttempts(ours, ours), brought) : brought;
    if (held && ours && (await this.keys.release(held, ours, merged)))
      return this.write(parcel, stored, await this.places.of(stored));
    const progress = await this.keys.handOver(theirs, merged, { id, putToken: (ours ?? theirs).putToken });

    const isShared = found?.shr === true || (id === theirs.id && theirs.isShared === true);
    const base = ours ? (found as Item) : await this.newItem(parcel, place, progress);
    const token = this.runtime.token();
    const isSweptAway = isShared || (base.loc !== undefined && !progress.erased);
    const item = {
      ...Object.fromEntries(Object.entries(base).filter(([name]) => !WORKERS_ATTRIBUTES.test(name))),
      ...progressAttributes({ ...progress, runs: destinationNames.storedRuns(progress.runs) }),
      ...scheduleAttributes(key, this.scheduleFor(progress, theirs, ours), isSweptAway),
      ...(!hasDeadRun(progress.runs) && NO_LETTER),
      ...originAttributes(theirs),
      ...{ v: FORMAT_VERSION, tok: token, cpy: progress.copyOf, shr: isShared || undefined },
    };
    const result = await table.put(item, unchanged(found));
    if (!result.applied && result.item?.tok !== token) return 'busy';
    if (!ours) return 'added';
    return textOf(progress) === textOf(ours) ? 'kept' : 'merged';
  }

  /** Also where nothing has changed, since an interrupted restore may have left this undone. */
  private async finish({ body }: Parcel, theirs: StoredEvent, { key, found }: Place, result: Imported): Promise<void> {
    const { events, bodies, chores } = this.store;
    if (this.toErase.has(theirs.key) && !found?.era) await chores.add({ kind: 'erasure', target: key });
    if (!body && !found?.loc && !found?.era) return;
    const event = await events.getByKey(key);
    const { location } = event?.packedBody ?? {};
    if (event?.erased) await events.deleteBodies(event);
    else if (body && location && result !== 'added' && !(await bodies.readPacked({ location })))
      await bodies.put(location, body);
  }

  /** Its progress as it counts here: erased if its object was, and with the idempotency keys that it has used. */
  private async progressOf(theirs: StoredEvent, { id, key }: Place): Promise<Progress> {
    const { objects, chores } = this.store;
    const { outcome, erased, copyOf } = theirs;
    const runs = mapRuns(keepingAbandonedAttempts(theirs, theirs).runs, (run) => ({
      ...run,
      keyEventId: run.keyEventId ?? (id !== theirs.id && run.attempts > 0 ? idForKeysOf(theirs) : undefined),
    }));
    // One whose own handler asked for the erasure goes once it has finished.
    const isErased =
      !erased &&
      !this.toErase.has(theirs.key) &&
      (await objects.wasErased(theirs)) &&
      !(await chores.has({ kind: 'erasure', target: key }));
    return { ...(isErased ? erasedProgress({ runs, outcome }, discard) : { runs, outcome, erased }), copyOf };
  }

  private async newItem(
    { item, body }: Parcel,
    { id, key: pk, found: stub }: Place,
    { erased }: Progress,
  ): Promise<Item> {
    const loc = body && !erased ? `${EVENT_BODY_PREFIX}${pk}/${posix.basename(String(item.loc))}` : undefined;
    if (body && loc) await this.store.bodies.put(loc, body);
    // A stub's marks stay, since they lead to the other events with its id.
    return { ...item, ...NO_LETTER, sid: undefined, pk, id, loc, tp: shardOf('time', pk), mrk: (stub ?? item).mrk };
  }

  private scheduleFor({ runs }: Progress, theirs: StoredEvent, ours: StoredEvent | undefined): Schedule {
    const { retentionMs } = this;
    // As of its receipt, so that the sweep takes a backlog in the order in which it came.
    const schedule = scheduleOf(runs, { nowMs: theirs.receivedAtMs, retentionMs, letter: ours?.letter });
    if (schedule.kind !== 'finished') return schedule;
    const nowMs = this.runtime.clock.now();
    // One that was unfinished here has all its retention ahead.
    const ownAtMs = ours ? (ours.expiresAtMs ?? nowMs + retentionMs) : 0;
    const expiresAtMs = Math.max(theirs.expiresAtMs ?? 0, ownAtMs);
    return { kind: 'finished', expiresAtMs: expiresAtMs > nowMs ? expiresAtMs : nowMs + retentionMs };
  }
}

/** Not every write replaces the token. */
function unchanged(found: Item | undefined): Condition {
  if (!found) return { condition: 'attribute_not_exists(#pk)' };
  const same = ['tok', 'cls', 'shr', 'ltk', 'lid'].map((name) =>
    found[name] === undefined ? `attribute_not_exists(#${name})` : `#${name} = :${name}`,
  );
  return { condition: same.join(' AND '), values: found };
}

function textOf({ runs, outcome, erased, copyOf }: Progress): string {
  const sorted = Object.entries(runs).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify([sorted, outcome, erased, copyOf]);
}
