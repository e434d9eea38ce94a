import pMap from 'p-map';
import type { ReconcilerConfig } from '../config/function-configs';
import { storeMirrorSync } from '../intake/mirror-sync';
import { latestOf } from '../model/object';
import { erasedProgress, isClaimed } from '../model/progress';
import { discard, isUnsettled } from '../model/run';
import { scheduleOf } from '../model/schedule';
import { DAY_MS } from '../model/time-units';
import type { LambdaSetup } from '../runtime/runtime';
import type { DueChore } from '../store/chores';
import { hasState } from '../store/object-item';
import type { Store } from '../store/store';
import { inBatches } from '../store/streams';

/** A retry of a delivery uploads to the same address for up to a day, and may yet give it an item. */
const STRAY_WAIT_MS = 2 * DAY_MS;
const BATCH_SIZE = 25;

/** Removes what has outlived its time: tombstones' state, stray bodies, old rows, and what an erasure left for later. */
export async function doChores(
  setup: LambdaSetup<ReconcilerConfig>,
  store: Store,
  stopAtMs: number,
  report: (error: unknown) => void,
): Promise<void> {
  const { clock } = setup.runtime;

  /** Resolves to when it should be looked at again, if it should. */
  async function dropTombstone(key: string): Promise<number | undefined> {
    const object = await store.objects.getByKey(key);
    if (!object || !latestOf(object).deleted || !hasState(object)) return undefined;
    const { eventId } = latestOf(object);
    const event = await store.events.get(object.source, eventId);
    const expiresAtMs = event && (event.expiresAtMs ?? clock.now() + setup.config.retentionMs);
    if (expiresAtMs !== undefined && expiresAtMs > clock.now()) return expiresAtMs;
    await store.objects.dropState(object, eventId);
    return undefined;
  }

  /** A late write of the old versions may have replaced a mirror's row, since its key is higher. */
  async function mendMirrors(key: string): Promise<undefined> {
    const object = await store.objects.getByKey(key);
    if (object) await storeMirrorSync({ ...setup, store }, object);
  }

  async function deleteStray(location: string): Promise<undefined> {
    for (const stray of await store.strayBodies.among([location])) await store.bodies.delete(stray);
  }

  /** For an event that was under way when a handler's erasure covered it. It waits until no work is left. */
  async function eraseFinished(key: string): Promise<number | undefined> {
    const event = await store.events.getByKey(key);
    if (!event) return undefined;
    const nowMs = clock.now();
    if (isClaimed(event, nowMs) || Object.values(event.runs).some(isUnsettled)) return nowMs;
    // Its own run may have written a mirror's row from what it had read before the erasure.
    const { source, objectId } = event;
    if (objectId !== undefined) await storeMirrorSync({ ...setup, store }, { source, objectId });
    const schedule = scheduleOf(event.runs, { nowMs, retentionMs: setup.config.retentionMs, waitMs: 0 });
    if ((await store.progress.save(event, { progress: erasedProgress(event, discard), schedule })) === 'lost')
      return nowMs;
    await store.events.deleteBodies(event);
    return undefined;
  }

  const steps = { tombstone: dropTombstone, restart: mendMirrors, erasure: eraseFinished, 'stray-body': deleteStray };

  async function perform(chore: DueChore): Promise<void> {
    const againAtMs = await steps[chore.kind](chore.target);
    await (againAtMs === undefined ? store.chores.finish(chore) : store.chores.postpone(chore, againAtMs));
  }

  /** One page in each sweep, so that a pass costs little however large the bucket is. */
  async function searchBucket(): Promise<void> {
    const bookmark = await store.strayBodies.openPassIfDue();
    if (!bookmark) return;
    const { beganAtMs = 0, after } = bookmark.value ?? {};
    const { locations, last } = await store.bodies.list(after);
    const add = (target: string): Promise<void> => store.chores.add({ kind: 'stray-body', target }, STRAY_WAIT_MS);
    await pMap(await store.strayBodies.among(locations), add, { concurrency: BATCH_SIZE });
    await bookmark.save({ beganAtMs: after === undefined ? clock.now() : beganAtMs, after: last });
  }

  for await (const batch of inBatches(store.chores.due(clock.now()), BATCH_SIZE)) {
    await Promise.all(batch.map((chore) => perform(chore).catch(report)));
    if (clock.now() >= stopAtMs) return;
  }
  if (clock.now() < stopAtMs) await searchBucket().catch(report);
}
