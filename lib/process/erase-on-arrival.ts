import { erasedProgress } from '../model/progress';
import { skip } from '../model/run';
import type { StoredEvent } from '../store/event-item';
import { isErased } from '../store/object-item';
import type { Worker, WorkerTurn } from './worker';

/** Whether the event has only now reached its object, and found it erased. Work that had begun is never given up. */
export function isOfErasedObject({ event, prepared }: WorkerTurn): boolean {
  return event.outcome === undefined && prepared?.object !== undefined && isErased(prepared.object.object);
}

/** Whether a copy holds what an operator has erased. */
export async function repeatsErased(
  worker: Worker,
  { source, objectId }: StoredEvent,
  ownerId: string,
): Promise<boolean> {
  const { store, runtime } = worker.setup;
  const owner = await store.events.get(source, ownerId);
  // The sweep marks an event as erased on its way to deleting it.
  if (owner && (owner.expiresAtMs ?? Infinity) > runtime.clock.now()) return owner.erased === true;
  const object = objectId === undefined ? undefined : await store.objects.get(source, objectId);
  return object !== undefined && isErased(object);
}

/** Ends the turn with nothing run, and nothing kept but ids. */
export async function eraseOnArrival(
  worker: Worker,
  turn: WorkerTurn,
  copyOf?: string,
): Promise<WorkerTurn | undefined> {
  const { runs } = erasedProgress(turn.event, (run) => skip(run, copyOf));
  const change = worker.changeTo(turn, runs);
  const saved = await worker.save(turn, { ...change, progress: { ...change.progress, erased: true, copyOf } });
  const { location } = turn.event.packedBody;
  // No item names it any more, so the sweep finds it if this fails.
  if (saved && location !== undefined) await worker.setup.store.bodies.delete(location).catch(() => undefined);
  return saved;
}
