import pMap from 'p-map';
import type { Destination } from '../config/resolved';
import { type Lane, Lanes } from '../lanes/lanes';
import type { ShownLimit } from '../model/describe-limit';
import { shareOf } from '../model/flow';
import type { Switches } from '../store/control';
import { take } from '../store/streams';
import type { Backlog } from './backlogs';
import type { Holds } from './holds';
import { type Inbox, isoTime } from './inbox';
import { type SecretState, secretState } from './source-status';

export interface DestinationStatus {
  readonly name: string;
  readonly kind: Destination['target']['kind'];
  /** The secret that says where its PostgreSQL database is. */
  readonly postgres: string | null;
  readonly paused: boolean;
  readonly secret: SecretState | null;
  /** `own` if it has a limit, and `side` while its attempts hang. */
  readonly lane: Lane;
  readonly limit: ShownLimit | null;
  /** Events that are ready to run and have not finished. It is an estimate where the status `isSampled`. */
  readonly backlog: number;
  /** Since when the oldest of them has been ready. */
  readonly oldestWaitingAt: string | null;
  /** The end of the longest wait that it has asked for, if that holds back its other events. */
  readonly heldUntil: string | null;
  /** Set if its backlog holds up the other destinations of the main lane. */
  readonly delaysOthers: {
    readonly attemptMs: number;
    readonly delayMs: number;
    readonly suggestedConcurrency: number;
  } | null;
}

const MIN_DELAY_MS = 5_000;
const TIMED_EVENTS = 50;

export function destinationStatuses(
  inbox: Inbox,
  { paused, sidelined }: Switches,
  backlogs: ReadonlyMap<string, Backlog>,
  holds: Holds,
): Promise<DestinationStatus[]> {
  const lanes = new Lanes(inbox, inbox.store);
  const destinations = Object.values(inbox.config.destinations);

  async function statusOf(destination: Destination): Promise<DestinationStatus> {
    const { name, target } = destination;
    const backlog = backlogs.get(name);
    const holdsMs = (await holds.of(name)).map(({ untilMs }) => untilMs);
    const lane = lanes.laneOf(name, sidelined);
    const hasNeighbours = lane === 'main' && !paused.includes(name) && destinations.length > 1;
    return {
      name,
      kind: target.kind,
      postgres: destination.postgres ?? null,
      paused: paused.includes(name),
      secret:
        target.kind === 'http' ? await secretState(inbox, inbox.store.secrets.destinationRef(destination).id) : null,
      lane,
      limit: shownLimitOf(destination),
      backlog: Math.round(backlog?.count ?? 0),
      oldestWaitingAt: isoTime(backlog?.sinceMs),
      heldUntil: isoTime(holdsMs.length > 0 ? Math.max(...holdsMs) : undefined),
      delaysOthers: backlog && hasNeighbours ? await delayBy(inbox, name, backlog, lanes.workers) : null,
    };
  }
  return pMap(destinations, statusOf, { concurrency: 8 });
}

export function shownLimitOf({ limits }: Destination): ShownLimit | null {
  if (!limits) return null;
  return {
    concurrency: limits.concurrency ?? null,
    rateLimit: limits.rate?.text ?? null,
    limitBy: limits.limitBy ?? null,
  };
}

/** How long the main lane's workers need for this destination's backlog, going by its latest attempts. */
async function delayBy(
  { store }: Inbox,
  name: string,
  { queued, oldestReceivedAtMs }: Backlog,
  workers: number,
): Promise<DestinationStatus['delaysOthers']> {
  if (queued <= workers) return null;
  // What ran last came just before what still waits.
  const entries = await take(store.eventIndex.byTime({ untilMs: oldestReceivedAtMs }, TIMED_EVENTS), TIMED_EVENTS);
  const { events } = await store.events.getReadable(entries.map(({ key }) => key));
  const durations = events.flatMap(({ runs }) => runs[name]?.history?.at(-1)?.durationMs ?? []);
  const attemptMs = Math.round(durations.reduce((sum, ms) => sum + ms, 0) / durations.length);
  const delayMs = Math.round((queued * attemptMs) / workers);
  return delayMs >= MIN_DELAY_MS ? { attemptMs, delayMs, suggestedConcurrency: shareOf(workers) } : null;
}
