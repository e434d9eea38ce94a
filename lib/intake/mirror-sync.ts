import type { Subscriber } from '../config/function-configs';
import { mayTake } from '../config/sources-of';
import type { ReceivedEvent } from '../model/event';
import { MIRROR_SYNC_TYPE } from '../model/mirror';
import { pendingRun } from '../model/run';
import { scheduleOf } from '../model/schedule';
import type { Runtime } from '../runtime/runtime';
import type { StoredObject } from '../store/object-item';
import type { Store } from '../store/store';

interface Syncer {
  readonly config: { readonly retentionMs: number; readonly destinations: Readonly<Record<string, Subscriber>> };
  readonly runtime: Runtime;
  readonly store: Store;
}

/** The mirrors that may hold a source's objects. */
export function mirrorsOf(destinations: readonly Subscriber[], source: string): string[] {
  return destinations.filter((one) => one.isMirror && mayTake(one, source)).map(({ name }) => name);
}

/**
 * For a change of an object that no event will bring to its mirrors. It stores an event that has them read the object
 * again, and gives it, unless there are none. The sweep sends it after a minute, if the caller does not.
 */
export async function storeMirrorSync(
  { config, runtime, store }: Syncer,
  { source, objectId }: Pick<StoredObject, 'source' | 'objectId'>,
): Promise<ReceivedEvent | undefined> {
  const mirrors = mirrorsOf(Object.values(config.destinations), source);
  if (mirrors.length === 0) return undefined;
  const { retentionMs } = config;
  const nowMs = runtime.clock.now();
  const id = `sync-${runtime.token()}`;
  const event = {
    source,
    id,
    type: MIRROR_SYNC_TYPE,
    format: 'json',
    origin: 'reconcile',
    receivedAtMs: nowMs,
  } as const;
  const runs = Object.fromEntries(mirrors.map((name) => [name, pendingRun(nowMs)]));
  await store.arrivals.put({
    event,
    content: { headers: {}, body: Buffer.from(JSON.stringify({ objectId })) },
    runs: store.destinationNames.storedRuns(runs),
    schedule: scheduleOf(runs, { nowMs, retentionMs, waitMs: runtime.lifetimes.resendAfterMs }),
    retentionMs,
  });
  return event;
}
