import { UserError } from '../model/errors';
import { latestOf } from '../model/object';
import { mapRuns } from '../model/progress';
import { discard, isUnsettled } from '../model/run';
import { type Edit, editAll, type Plan } from './bulk';
import { clearVoidLetters } from './dead-letters';
import { matchesId } from './event-filter';
import { findEvents } from './find-events';
import type { Inbox } from './inbox';
import { resolveObjectId } from './resolve-object';

/** A source, with exactly one of the others. */
export interface EraseTarget {
  readonly source: string;
  readonly id?: string;
  readonly object?: string;
  readonly tenant?: string;
}

// An event that is erased already is edited again, since an interrupted run may have left its body.
const eraseEvent: Edit = (event) => ({
  outcome: event.outcome,
  erased: true,
  runs: mapRuns(event.runs, (run) => ({
    ...(isUnsettled(run) ? discard(run) : run),
    history: run.history?.map(({ atMs, durationMs, error }) => ({ atMs, durationMs, error: error && '(erased)' })),
  })),
});

/** Removes bodies, headers, state and error text. Ids and versions stay, so that nothing comes back as new. */
export async function planErase(inbox: Inbox, target: EraseTarget): Promise<Plan & { readonly objectCount: number }> {
  const { store } = inbox;
  const { source, id, tenant } = target;
  if ([id, target.object, tenant].filter(Boolean).length !== 1)
    throw new UserError('give exactly one of --id, --object and --tenant');
  const object = target.object ? await resolveObjectId(inbox, source, target.object) : undefined;

  const keys: string[] = [];
  const objectIds = new Set(object === undefined ? [] : [object]);
  // Objects outlive their events.
  if (tenant) for await (const { objectId } of store.objects.ofTenant(source, tenant)) objectIds.add(objectId);
  const isSourceKnown =
    object === undefined ? objectIds.size > 0 : (await store.objects.get(source, object)) !== undefined;
  const filter = { source, id: id || undefined, object, tenant: tenant || undefined };
  for await (const event of findEvents(inbox, filter, { isSourceKnown, isExhaustive: true })) {
    if (object !== undefined && event.objectId !== object) continue;
    keys.push(event.key);
    if (event.objectId !== undefined) objectIds.add(event.objectId);
  }

  /** With `--id`, only state that came from that very event. */
  async function* objectsToErase() {
    for (const objectId of objectIds) {
      const stored = await store.objects.get(source, objectId);
      if (stored && (!id || matchesId(id, latestOf(stored).eventId))) yield stored;
    }
  }
  let objectCount = 0;
  for await (const _ of objectsToErase()) objectCount++;

  return {
    count: keys.length,
    objectCount,
    async apply(options) {
      // Events first, or one that was still to run would write the state again.
      const result = await editAll(inbox, keys, eraseEvent, options, (event) => store.events.deleteBodies(event));
      for await (const stored of objectsToErase())
        await store.objects.erase(stored, id ? latestOf(stored).eventId : undefined);
      await clearVoidLetters(inbox);
      return result;
    },
  };
}
