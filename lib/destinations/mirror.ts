import { REFRESHED_TYPE } from '../model/event';
import { MAX_TURN_MS, MIRROR_SYNC_TYPE, type MirrorWrite } from '../model/mirror';
import { latestOf } from '../model/object';
import { parseObjectId } from '../model/object-id';
import { orderKeyOf } from '../model/order-key';
import { matchesAny } from '../model/pattern';
import type { Clock } from '../runtime/runtime';
import { hasState } from '../store/object-item';
import type { Store } from '../store/store';
import type { Call } from './call';

/** Resolves to whether the row was written. */
export type WriteRow = (write: MirrorWrite, signal: AbortSignal) => Promise<boolean>;

/** Brings an object's row up to its latest state, whichever event that came from. */
export async function updateMirror(store: Store, clock: Clock, writeRow: WriteRow, call: Call): Promise<string> {
  const { event, destination } = call;
  const isSync = event.type === MIRROR_SYNC_TYPE;
  const latest = isSync ? await readNamed(store, clock, call) : call.latest;
  if (!latest) return 'the inbox has no such object';

  const { object, readFromMs } = latest;
  // A refetch hands its answer on even where that state was erased, and is not stored again.
  const state = hasState(object) ? latest.state : undefined;
  const { tenant = '', kind = '', id } = parseObjectId(object.objectId);
  const report = latestOf(object);
  // Every mirror hears of corrections. One that takes only some events has a row already for each object that it wants.
  const isCorrection = event.type === REFRESHED_TYPE && !event.madeUp && !call.isRestated;
  const takesAll = !destination.filter && matchesAny(destination.on, `${event.source}:${event.type}`);
  const isErasure = isSync && state === undefined;
  const overrulesUntilMs = isErasure ? readFromMs : object.restartedAtMs && object.restartedAtMs + MAX_TURN_MS;
  const write: MirrorWrite = {
    row: {
      ...{ source: event.source, tenant, kind, id },
      version: report.version.text,
      order_key: orderKeyOf(report),
      deleted: report.deleted,
      state,
      updated_at: new Date(clock.now()).toISOString(),
    },
    readFrom: new Date(readFromMs).toISOString(),
    overrulesUntil:
      overrulesUntilMs === undefined ? undefined : new Date(Math.min(readFromMs, overrulesUntilMs)).toISOString(),
    isErasure,
    mayAdd: !isSync && (!isCorrection || takesAll),
  };
  return (await writeRow(write, call.context.signal)) ? 'wrote the row' : 'no row was older';
}

async function readNamed(store: Store, clock: Clock, { event }: Call): Promise<Call['latest']> {
  const readFromMs = clock.now();
  const view = await store.objects.read(event.source, (event.payload as { objectId: string }).objectId);
  return view && { ...view, readFromMs };
}
