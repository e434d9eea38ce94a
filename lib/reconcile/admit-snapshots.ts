import pMap from 'p-map';
import { keeps } from '../intake/routing';
import { type Snapshot, snapshotOf } from '../intake/snapshots';
import { Trickle, windowFor } from '../intake/trickle';
import type { IncomingEvent } from '../model/event';
import { objectIdOf } from '../store/keys';
import { isErased } from '../store/object-item';
import type { Admit } from './admit';
import type { PollJob } from './poll-job';
import { type Halt, OUT_OF_TIME } from './poll-state';

/** Stores a backfill's objects, as slowly as their destinations take them. */
export function admitSnapshots(job: PollJob, startedAtMs: number, askedAtMs: number): Admit {
  const { setup, store, intake, source, stopAtMs } = job;
  const { clock } = setup.runtime;
  // Failures of an earlier invocation count too, or a destination that fails slowly would never be stopped for.
  const trickle = new Trickle(setup.runtime, store, askedAtMs);
  let halt: Halt | undefined;

  function goesOn(): boolean {
    if (clock.now() >= stopAtMs) halt ??= OUT_OF_TIME;
    return !halt;
  }

  async function withoutErased(events: readonly IncomingEvent[]): Promise<IncomingEvent[]> {
    const known = await store.objects.getMany(source.name, [
      ...new Set(events.flatMap((one) => objectIdOf(one) ?? [])),
    ]);
    const erased = new Set<string | undefined>(known.filter(isErased).map(({ objectId }) => objectId));
    return events.filter((event) => !erased.has(objectIdOf(event)));
  }

  return async ({ events = [], about = [] }) => {
    halt = undefined;
    const added: IncomingEvent[] = [];
    const admit = async ({ event, takers }: Snapshot): Promise<void> => {
      if (!goesOn()) return;
      if ((await intake.acceptState(source, event, takers)) === 'accepted') added.push(event);
      await trickle.awaitFirstAttempts(source.name, event.id, goesOn);
    };
    const fail = (error: unknown): void => {
      halt ??= { kind: 'failed', error, isOurs: true };
    };

    // Its type is made up, so only the source's filter can judge it.
    const kept = events.filter((event) => keeps({ ...source, events: undefined }, event));
    const wanted = (await withoutErased(kept).catch(fail)) ?? [];
    const destinations = Object.values(setup.config.destinations);
    const snapshots = wanted.map((event) => snapshotOf(source.name, destinations, event, about, startedAtMs));
    const concurrency = windowFor(
      snapshots.flatMap(({ takers }) => takers),
      setup.resources.workers,
    );
    await pMap(snapshots, (snapshot) => admit(snapshot).catch(fail), { concurrency });
    return { added, requested: [], halt };
  };
}
