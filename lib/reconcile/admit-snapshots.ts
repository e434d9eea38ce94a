import pMap from 'p-map';
import type { Subscriber } from '../config/function-configs';
import { keeps } from '../intake/routing';
import { type Snapshot, snapshotOf } from '../intake/snapshots';
import { UserError } from '../model/errors';
import type { IncomingEvent } from '../model/event';
import { pausedFor } from '../model/pauses';
import { isOwnRun, type Runs } from '../model/run';
import { objectIdOf } from '../store/keys';
import { isErased } from '../store/object-item';
import type { Admit } from './admit';
import type { PollJob } from './poll-job';
import { type Halt, OUT_OF_TIME } from './poll-state';

const USUAL_WORKERS = 20;
const FIRST_LOOK_MS = 20;
const LONGEST_LOOK_MS = 1_000;
/** After so many failed first attempts in a row, a destination is taken to be down. */
const MAX_FAILURES = 20;

/**
 * Stores a backfill's objects a few at a time, and each only once an earlier one has had its first attempt. So no
 * queue ever holds many, and a live event finds a free worker.
 */
export function admitSnapshots(job: PollJob, startedAtMs: number, askedAtMs: number): Admit {
  const { setup, store, intake, source, stopAtMs } = job;
  const { clock, hints } = setup.runtime;
  const failures = new Map<string, number>();
  let halt: Halt | undefined;

  /** Those of an event from before the caller began are waited for, but not given. */
  async function firstAttempts(id: string): Promise<Runs> {
    for (let waitMs = FIRST_LOOK_MS; !halt; waitMs = Math.min(1.5 * waitMs, LONGEST_LOOK_MS)) {
      await clock.sleep(waitMs);
      const { runs = {}, receivedAtMs = 0 } = (await store.events.get(source.name, id)) ?? {};
      const waiting = Object.entries(runs).filter(([, run]) => run.status === 'pending' && run.behind === undefined);
      if (waiting.length === 0) return receivedAtMs >= askedAtMs ? runs : {};
      if (waitMs === LONGEST_LOOK_MS) await refuseIfPaused(Object.fromEntries(waiting));
      if (clock.now() >= stopAtMs) halt ??= OUT_OF_TIME;
    }
    return {};
  }

  async function refuseIfPaused(runs: Runs): Promise<void> {
    const paused = pausedFor((await store.control.pauses()).paused, { source: source.name, runs });
    const name = paused.find((one) => Object.hasOwn(runs, one));
    if (name) throw new UserError(`${name} or its source is paused, and the objects would pile up; resume it first`);
  }

  function countFailures(runs: Runs): void {
    for (const [name, { status }] of Object.entries(runs)) {
      const count = status === 'retrying' || status === 'dead' ? (failures.get(name) ?? 0) + 1 : 0;
      failures.set(name, count);
      if (count < MAX_FAILURES) continue;
      const who = isOwnRun(name) ? 'the inbox' : name;
      throw new UserError(`${who} has failed on ${count} objects in a row; see why with: ${hints.command('status')}`);
    }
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
      if (clock.now() >= stopAtMs) halt ??= OUT_OF_TIME;
      if (halt) return;
      if ((await intake.acceptSnapshot(source, event, takers)) === 'accepted') added.push(event);
      // Those of an earlier invocation count too, or a destination that fails slowly would never be stopped for.
      countFailures(await firstAttempts(event.id));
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

/** Half of what can run at once, or start in a second. */
function windowFor(takers: readonly Subscriber[], workers = USUAL_WORKERS): number {
  const bounds = [...new Set(takers)].flatMap(({ limits }) => [
    limits?.concurrency ?? Infinity,
    1000 / (limits?.rate?.intervalMs ?? 0),
  ]);
  return Math.max(1, Math.floor(Math.min(workers, ...bounds) / 2));
}
