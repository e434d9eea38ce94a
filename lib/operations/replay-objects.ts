import type { Destination, Source } from '../config/resolved';
import { mayTake, sourcesOf } from '../config/sources-of';
import { createIntake } from '../intake/intake';
import { fieldsBeyondState, passesOnState, restatementOf } from '../intake/restatement';
import { refuseIfPaused, Trickle, windowFor } from '../intake/trickle';
import { UserError } from '../model/errors';
import { REFRESHED_TYPE } from '../model/event';
import { parseObjectId } from '../model/object-id';
import { matchesAny } from '../model/pattern';
import { pendingRun } from '../model/run';
import { hasState, type StoredObject } from '../store/object-item';
import type { ObjectView } from '../store/objects';
import { eachAtOnce } from '../store/streams';
import { findObjects, type ObjectFilter, type OnMigrating } from './find-objects';
import { assertUpToDate, destinationNamed, type Inbox, sourceNamed } from './inbox';

export interface ObjectReplayRequest extends Omit<ObjectFilter, 'subject'> {
  readonly destination: string;
  /** Leaves out the rules of the destination's filter that a state cannot answer. */
  readonly partialFilter?: boolean;
}

/** Nothing has been stored until `apply`, which can be interrupted and run again. */
export interface ObjectReplayPlan {
  readonly destination: string;
  readonly count: number;
  /** The counts by source, and by kind where objects have one, as `stripe invoice`. */
  readonly kinds: Readonly<Record<string, number>>;
  /** Objects that are passed over, since their state was erased or has gone. */
  readonly withoutState: number;
  /** Resolves to how many have had a first attempt. */
  apply(onProgress?: (done: number) => void): Promise<number>;
}

/** Gives one destination each object's latest state. It changes no object, and no other destination hears of it. */
export async function planObjectReplay(
  inbox: Inbox,
  request: ObjectReplayRequest,
  onMigrating?: OnMigrating,
): Promise<ObjectReplayPlan> {
  const { store, runtime, resources } = inbox;
  const { tenant, kind } = request;
  const destination = destinationNamed(inbox, request.destination);
  const sources = sourcesFor(inbox, destination, request);

  /** Undefined for one that the destination's filter leaves out. */
  async function wanted(source: Source, object: StoredObject): Promise<ObjectView | undefined> {
    const view = await store.objects.view(object);
    return view.state === undefined || passesOnState(source, destination, view.state) ? view : undefined;
  }

  const kinds: Record<string, number> = {};
  let [count, withoutState] = [0, 0];
  for (const source of sources) {
    const found = new Set<string>();
    for await (const stored of findObjects(inbox, { source: source.name, tenant, kind }, onMigrating)) {
      const object = destination.filter ? (await wanted(source, stored))?.object : stored;
      if (object && !hasState(object)) withoutState++;
      if (!object || !hasState(object)) continue;
      const { kind: its = '' } = parseObjectId(object.objectId);
      const label = `${source.name} ${its}`.trim();
      kinds[label] = (kinds[label] ?? 0) + 1;
      found.add(its);
      count++;
    }
    assertOneKind(destination, source, [...found].sort());
  }

  async function apply(onProgress?: (done: number) => void): Promise<number> {
    const startedAtMs = runtime.clock.now();
    const runs = { [destination.name]: pendingRun(startedAtMs) };
    for (const { name } of sources) await refuseIfPaused(store, name, runs);
    // A replay that was interrupted keeps its round, so that the events which it had stored are duplicates now.
    const round = await store.bulkRounds.of(
      JSON.stringify(['objects', destination.name, request.source, tenant, kind]),
    );
    await store.bulkRounds.begin(round);
    const intake = createIntake({ ...inbox, modules: {} }, store);
    const trickle = new Trickle(runtime, store, startedAtMs);
    let done = 0;
    for (const source of sources) {
      const give = async ({ key }: StoredObject): Promise<void> => {
        // Its page may have been read long ago, and it may have been erased since.
        const object = await store.objects.getByKey(key);
        const view = object && (await wanted(source, object));
        if (view?.state === undefined) return;
        const event = restatementOf(view, round.id);
        await intake.acceptState(source, event, [destination]);
        await trickle.awaitFirstAttempts(source.name, event.id);
        done++;
        onProgress?.(done);
      };
      const objects = findObjects(inbox, { source: source.name, tenant, kind });
      await eachAtOnce(objects, windowFor([destination], resources.workers), give);
    }
    await store.bulkRounds.end(round);
    return done;
  }

  return { destination: destination.name, count, kinds, withoutState, apply };
}

function sourcesFor(inbox: Inbox, destination: Destination, request: ObjectReplayRequest): Source[] {
  const { name } = destination;
  assertUpToDate(inbox, 'cannot replay objects');
  if (destination.signsAsProvider)
    throw new UserError(`${name} signs as the provider, and gets only what a provider sent; use events replay instead`);
  const sources =
    request.source === undefined ? sourcesOf(destination, inbox.config.sources) : [sourceNamed(inbox, request.source)];
  for (const source of sources) {
    if (!mayTake(destination, source.name))
      throw new UserError(`${name} takes no events of ${source.name}; add them to its "on", and deploy`);
    const fields = source.provider.object && !request.partialFilter ? fieldsBeyondState(source, destination) : [];
    if (fields.length > 0)
      throw new UserError(
        `${name}'s filter reads ${fields.join(' and ')}, which the state of ${source.name}'s objects lacks; to go by the rest of the filter alone, pass --partial-filter`,
      );
  }
  return sources;
}

/** An object does not know the types of its events, so nothing tells which kinds a narrow `on` means. */
function assertOneKind({ name, on }: Destination, source: Source, kinds: readonly string[]): void {
  if (kinds.length < 2 || matchesAny(on, `${source.name}:${REFRESHED_TYPE}`)) return;
  throw new UserError(
    `${name} takes only some of ${source.name}'s events, and its objects are of several kinds (${kinds.filter(Boolean).join(', ')}); choose one with --kind`,
  );
}
