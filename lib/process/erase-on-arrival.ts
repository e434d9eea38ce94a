import { erasedProgress } from '../model/progress';
import { skip } from '../model/run';
import type { StoredEvent } from '../store/event-item';
import type { Edit, Worker, WorkerTurn } from './worker';

/** Whether a copy holds what an operator has erased. */
export async function repeatsErased({ setup }: Worker, copy: StoredEvent, ownerId: string): Promise<boolean> {
  // Once the owner has expired, its id may be the copy's own, or another event's.
  const held = ownerId === copy.id ? undefined : await setup.store.events.get(copy.source, ownerId);
  const owner = held?.fact === copy.fact ? held : undefined;
  // The sweep marks an event as erased on its way to deleting it.
  if (owner && (owner.expiresAtMs ?? Infinity) > setup.runtime.clock.now()) return owner.erased === true;
  return setup.store.objects.wasErased(copy);
}

/** Ends the turn with nothing run, and nothing kept but ids. */
export async function eraseOnArrival(
  worker: Worker,
  turn: WorkerTurn,
  copyOf?: string,
): Promise<WorkerTurn | undefined> {
  const emptied: Edit = ({ event }) => erasedProgress(event, (run) => skip(run, copyOf)).runs;
  const saved = await worker.save(turn, worker.changeTo(turn, emptied, { progress: { erased: true, copyOf } }));
  const { location } = turn.event.packedBody;
  // No item names it any more, so the sweep finds it if this fails.
  if (saved && location !== undefined) await worker.setup.store.bodies.delete(location).catch(() => undefined);
  return saved;
}
