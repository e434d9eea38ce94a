import { storeMirrorSync } from '../../intake/mirror-sync';
import { latestOf } from '../../model/object';
import { erasedProgress } from '../../model/progress';
import { discard, isOwnRun, isUnsettled } from '../../model/run';
import { eventIn, type StoredEvent } from '../../store/event-item';
import type { Item } from '../../store/expressions';
import { groupOf } from '../../store/keys';
import { isErasedWith, type StoredObject } from '../../store/object-item';
import { eachAtOnce, inBatches } from '../../store/streams';
import { EventImport, type Imported } from '../../store/transfer/import-events';
import { KeyImport } from '../../store/transfer/import-keys';
import { firstNameIn, importLine, importNote, importPauses } from '../../store/transfer/import-notes';
import { importObject } from '../../store/transfer/import-objects';
import { deferredErasureIn, kindOf, type Parcel, type ParcelKind, phaseOf } from '../../store/transfer/parcel';
import { editAll } from '../bulk';
import { clearVoidLetters } from '../dead-letters';
import { assertUpToDate, type Inbox } from '../inbox';
import { type Header, readBackup } from './file';

/** Nothing has been written until `apply`, which can be interrupted and run again. */
export interface RestorePlan {
  /** The inbox that the file is from, and when. */
  readonly from: Pick<Header, 'inbox' | 'at'>;
  readonly events: number;
  /** Those of the events that have work left, dead ones included. */
  readonly unfinished: number;
  readonly objects: number;
  /** Sources of its events, and destinations with work left, that this inbox's config lacks. */
  readonly unknown: { readonly sources: readonly string[]; readonly destinations: readonly string[] };
  apply(onProgress?: (done: number, total: number) => void): Promise<RestoreResult>;
}

export interface RestoreResult {
  readonly events: Readonly<Record<Imported, number>>;
  readonly objects: Readonly<Record<Imported, number>>;
  /** The pauses that it has brought, as `Control` names them. */
  readonly paused: readonly string[];
}

/** Each may hold a body of 4 MiB. */
const AT_ONCE = 16;

/** Reads the whole file, and refuses it unless it is whole. */
export async function planRestore(
  inbox: Inbox,
  file: string,
  onChecked?: (items: number) => void,
): Promise<RestorePlan> {
  const { config, store } = inbox;
  assertUpToDate(inbox, 'could not read all that a restore writes');
  let from: RestorePlan['from'] = { inbox: '', at: '' };
  const counts = { events: 0, unfinished: 0, objects: 0 };
  const [sources, destinations, phases] = [new Set<string>(), new Set<string>(), new Set<number>()];
  const toErase = new Set<string>();
  let pauses: Item | undefined;
  let total = 0;
  const noteHeader = ({ inbox: name, at }: Header): void => {
    from = { inbox: name, at };
  };
  for await (const parcel of readBackup(file, noteHeader)) {
    const kind = kindOf(parcel.item.pk);
    const event = kind === 'event' ? eventIn(parcel.item) : undefined;
    const left = Object.entries(event?.runs ?? {}).filter(([, run]) => isUnsettled(run));
    for (const [name] of left) destinations.add(name);
    if (event) sources.add(event.source);
    counts.events += Number(event !== undefined);
    counts.unfinished += Number(left.length > 0);
    counts.objects += Number(kind === 'object');
    if (kind === 'pauses') pauses = parcel.item;
    const deferred = deferredErasureIn(parcel);
    if (deferred !== undefined) toErase.add(deferred);
    phases.add(phaseOf(parcel));
    total++;
    onChecked?.(total);
  }

  const names = store.destinationNames;
  await names.read();
  const firstNames = names.allStored().map((name) => firstNameIn(pauses, name));
  const isLacking = (stored: string): boolean =>
    !isOwnRun(stored) &&
    !Object.hasOwn(config.destinations, names.toCurrent(stored)) &&
    !firstNames.includes(firstNameIn(pauses, stored));
  const unknown = {
    sources: [...sources].filter((name) => !Object.hasOwn(config.sources, name)).sort(),
    destinations: [...destinations].filter(isLacking).sort(),
  };
  return {
    ...{ from, ...counts, unknown },
    async apply(onProgress) {
      const { merge, result } = merger(inbox, toErase);
      let done = 0;
      // The file is read again for each phase, so that memory does not grow with it.
      for (const phase of [...phases].sort((a, b) => a - b)) {
        await eachAtOnce(parcelsOf(file, phase), AT_ONCE, async (parcel) => {
          await merge(parcel);
          done++;
          onProgress?.(done, total);
        });
      }
      await store.lastEvents.startAgain();
      if ((await store.queue.deadLetterDepth()) > 0) await clearVoidLetters(inbox);
      await inbox.purgeRemoved?.();
      return result;
    },
  };
}

async function* parcelsOf(file: string, phase: number): AsyncGenerator<Parcel> {
  for await (const parcel of readBackup(file)) if (phaseOf(parcel) === phase) yield parcel;
}

function merger(
  inbox: Inbox,
  toErase: ReadonlySet<string>,
): { merge(parcel: Parcel): Promise<void>; result: RestoreResult } {
  const { store, runtime, config } = inbox;
  const keys = new KeyImport(store, runtime, Object.keys(config.sources));
  const events = new EventImport(store, runtime, config.retentionMs, keys, toErase);
  const none = (): Record<Imported, number> => ({ added: 0, merged: 0, kept: 0, busy: 0 });
  const result = { events: none(), objects: none(), paused: [] as string[] };

  const merges: Record<ParcelKind, (parcel: Parcel) => Promise<unknown>> = {
    async pauses({ item }) {
      result.paused.push(...(await importPauses(store, runtime, item)));
      // Until every worker has heard of them.
      if (result.paused.length > 0) await runtime.clock.sleep(runtime.lifetimes.pauseCacheMs);
      await store.control.pauses();
    },
    key: ({ item }) => keys.merge(item),
    async note(parcel) {
      // Such a chore comes with its event, which may have another key here.
      if (deferredErasureIn(parcel) === undefined) await importNote(store, runtime, parcel.item);
    },
    line: ({ item }) => importLine(store, item),
    async object(parcel) {
      const { result: outcome, erased } = await importObject(store, runtime, parcel);
      result.objects[outcome]++;
      if (erased) result.events.busy += await eraseAlong(inbox, erased, outcome, toErase);
    },
    async event(parcel) {
      const outcome = await events.merge(parcel);
      // A stub has no id, and is no event.
      if ('id' in parcel.item) result.events[outcome]++;
    },
  };
  return { result, merge: async (parcel) => void (await merges[kindOf(parcel.item.pk) as ParcelKind](parcel)) };
}

/** An erasure in the other inbox also reaches this one's events of that object, and its mirrors. Gives the number that were busy. */
async function eraseAlong(
  inbox: Inbox,
  object: StoredObject,
  outcome: Imported,
  toErase: ReadonlySet<string>,
): Promise<number> {
  const { store } = inbox;
  // Also if it needed nothing, since an interrupted restore may have stopped just here.
  if (outcome === 'merged' || (outcome === 'kept' && (object.erased || !latestOf(object).deleted)))
    await storeMirrorSync(inbox, object);
  if (!object.erased) return 0;
  const isCovered = async ({ key, id, object: ref, receivedAtMs, erased }: StoredEvent): Promise<boolean> =>
    ref !== undefined &&
    !erased &&
    isErasedWith(object, { ...ref, eventId: id, atMs: receivedAtMs }) &&
    !toErase.has(key) &&
    !(await store.chores.has({ kind: 'erasure', target: key }));
  const erase = async (event: StoredEvent) => ((await isCovered(event)) ? erasedProgress(event, discard) : undefined);
  let busy = 0;
  for await (const entries of inBatches(store.eventIndex.byObject(object.source, object.objectId), 100)) {
    const { events } = await store.events.getReadable(entries.map(({ key }) => key));
    // An interrupted restore may have left their bodies.
    for (const event of events) if (event.erased) await store.events.deleteBodies(event);
    const groups = events.filter(({ erased }) => !erased).map((event) => [event.key, groupOf(event)] as const);
    if (groups.length > 0) busy += (await editAll(inbox, groups, erase)).busy;
  }
  return busy;
}
