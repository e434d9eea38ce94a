import type { Destination } from '../config/resolved';
import { subscribes, takesType } from '../intake/routing';
import { UserError } from '../model/errors';
import { pauseNameOf } from '../model/pauses';
import { isOwnRun, isUnsettled, pendingRun, type Run, revive } from '../model/run';
import type { Round } from '../store/bulk-rounds';
import type { StoredEvent } from '../store/event-item';
import { parsePayload } from '../template/payload';
import { type EventFilter, isOneId, matchingRuns } from './event-filter';
import { assertKnownNames, findEvents } from './find-events';
import { hasLeftConfig, isKeyTaken, isUnwantedTest, reasonToLeave } from './hindrances';
import { destinationNamed, type Inbox } from './inbox';
import { isOvertaken } from './lines';
import { type Choice, type Plan, planRuns } from './plan';
import { explainHindrance, type Hindrance } from './preview';

export interface ReplayOptions {
  /** Runs the filter's destination again after a success, under a new idempotency key. */
  readonly rerun?: boolean;
  /** Lets a rerun, or a destination that may be an earlier one renamed, repeat writes that were committed. */
  readonly repeatWrites?: boolean;
}

/** Reruns with other filters may reach a run while one is interrupted. */
const MAX_ROUNDS_MARKED = 4;

/** Revives every dead run. It rests on the table, since the DLQ forgets after 14 days. */
export function planRedrive(inbox: Inbox): Promise<Plan> {
  return planReplay(inbox, { status: 'dead' });
}

/** Revives the matching runs that have not succeeded. A destination also gets the events from before it was added. */
export async function planReplay(
  inbox: Inbox,
  filter: EventFilter,
  { rerun, repeatWrites }: ReplayOptions = {},
): Promise<Plan> {
  const { store, runtime } = inbox;
  if (rerun && filter.destination === undefined)
    throw new UserError('--rerun needs --destination, to say what should run again');
  if (repeatWrites && filter.destination === undefined)
    throw new UserError('--repeat-writes only has a meaning with --rerun or --destination');
  const destination = await destinationOf(inbox, filter);
  // A run that does not exist yet has no status, error or group.
  const newcomer = (filter.status ?? filter.error ?? filter.group) === undefined ? destination : undefined;
  const { paused } = await store.control.pauses();

  // A rerun that is repeated before it has ended must not run again what it had reached.
  // Relative times differ from call to call.
  const command = JSON.stringify(
    Object.entries({ ...filter, sinceMs: 0, untilMs: 0 })
      .filter(([, value]) => value)
      .sort(),
  );
  const round = rerun ? await store.bulkRounds.of(command) : undefined;
  const marked = (run: Run): Run =>
    round ? { ...run, reachedBy: [...(run.reachedBy ?? []), round.id].slice(-MAX_ROUNDS_MARKED) } : run;

  const isWanted = (run: Run): boolean => (round ? !wasReached(run, round) : run.status !== 'succeeded');

  async function choose(event: StoredEvent): Promise<Choice> {
    const nowMs = runtime.clock.now();
    const wanted: [string, Run?][] = Object.entries(matchingRuns(event, filter)).filter(([, run]) => isWanted(run));
    if (newcomer && (await isOwed(inbox, newcomer, event))) wanted.push([newcomer.name]);

    const runs: Record<string, Run> = {};
    const hindrances: Record<string, Hindrance> = {};
    for (const [name, run] of wanted) {
      const isTest = !isOneId(filter.id) && (await isUnwantedTest(inbox, event, run));
      // An unsettled one goes to the processor, whose skipping ends it.
      const isSettled = !(run && isUnsettled(run));
      const reason = reasonToLeave(inbox, filter, event, name, run) ?? (isTest && isSettled ? 'test' : undefined);
      const isOld = !reason && (await isOvertaken(inbox, event, name));
      if (reason || (isOld && isSettled && !isOneId(filter.id))) {
        hindrances[name] = reason ?? 'overtaken';
        continue;
      }
      if (destination && !repeatWrites) assertNoRepeatedWrites(inbox, destination, event);
      if (isTest) hindrances[name] = 'test';
      else if (isOld && !isSettled) hindrances[name] = 'overtaken';
      else if (paused.includes(name)) hindrances[name] = 'paused';
      else if (paused.includes(pauseNameOf(event.source)) && !isOwnRun(name)) hindrances[name] = 'source-paused';
      else if (await isKeyTaken(inbox, event, name)) hindrances[name] = 'once';
      else if (run?.behind !== undefined) hindrances[name] = 'behind';
      const isWaitingAlready = hindrances[name]?.endsWith('paused') && run?.status === 'pending' && !round;
      if (isWaitingAlready) continue;
      const fresh = marked(run ? revive(run, nowMs) : pendingRun(nowMs));
      const revived: Run = isOld && isSettled ? { ...fresh, isForced: true } : fresh;
      runs[name] = event.test !== undefined && isOneId(filter.id) ? { ...revived, asTest: 'allowed' } : revived;
    }
    return { runs, hindrances };
  }

  const plan = await planRuns(inbox, findEvents(inbox, filter, { isByRun: true }), choose);
  if (!round) return plan;
  return {
    ...plan,
    async apply(options) {
      await store.bulkRounds.begin(round);
      const result = await plan.apply(options);
      if (result.busy === 0) await store.bulkRounds.end(round);
      return result;
    },
  };
}

/** Undefined unless the filter names a destination of the config. */
async function destinationOf(inbox: Inbox, { destination: name }: EventFilter): Promise<Destination | undefined> {
  if (name === undefined || isOwnRun(name)) return undefined;
  if (!hasLeftConfig(inbox, name)) return destinationNamed(inbox, name);
  // It tells a typo, or a name from before a rename, from a destination that has left runs behind.
  await assertKnownNames(inbox, { destination: name });
  throw new UserError(`nothing can run for ${name}: ${explainHindrance('removed', name, inbox.runtime.hints)}`);
}

function wasReached(
  { reachedBy = [], status, reruns, history }: Run,
  { id, unmarkedSinceMs = Infinity }: Round,
): boolean {
  const hasRerunSince = status === 'succeeded' && Boolean(reruns) && (history?.at(-1)?.atMs ?? 0) >= unmarkedSinceMs;
  return reachedBy.includes(id) || hasRerunSince;
}

function assertNoRepeatedWrites(
  { config }: Inbox,
  { name, renamedFrom, target, isMirror }: Destination,
  { id, runs }: StoredEvent,
): void {
  // Its guard lets nothing be written twice.
  if (isMirror) return;
  if (Object.hasOwn(runs, name)) {
    if (runs[name]?.status !== 'succeeded' || !runs[name].committed) return;
    throw new UserError(
      `${name} committed writes for ${id}, and a rerun would make them again; pass --repeat-writes if you mean that`,
    );
  }
  // A destination that is gone may be this one under an earlier name.
  // PostgreSQL may have committed an attempt that the inbox has on record as failed.
  const mayHaveCommitted = ({ committed, status, attempts }: Run): boolean =>
    committed || (target.kind === 'handler' && status !== 'succeeded' && attempts > 0);
  const [gone, run] =
    Object.entries(runs).find(
      ([other, its]) => !isOwnRun(other) && !Object.hasOwn(config.destinations, other) && mayHaveCommitted(its),
    ) ?? [];
  if (gone === undefined) return;
  const instead = renamedFrom === undefined ? '' : ` in place of "${renamedFrom}"`;
  throw new UserError(
    `${gone}, which has left the config, ${run?.committed ? '' : 'may have '}committed writes for ${id}. If ${name} is its new name, give it "renamedFrom": "${gone}"${instead} and deploy, or the writes would be made again. If it is another destination, pass --repeat-writes`,
  );
}

/** Whether the destination subscribes to an event that came before it was added. */
async function isOwed({ store }: Inbox, destination: Destination, event: StoredEvent): Promise<boolean> {
  if (event.erased || Object.hasOwn(event.runs, destination.name)) return false;
  const happenedAtMs = event.occurredAtMs ?? event.receivedAtMs;
  if (!takesType(destination, event.source, { type: event.type }, happenedAtMs)) return false;
  if (!destination.filter) return true;
  const { headers, body } = (await store.events.contentIfAny(event)) ?? {};
  if (!headers || !body) return false;
  return subscribes(
    destination,
    event.source,
    { type: event.type, payload: parsePayload(body, event.format), headers },
    happenedAtMs,
  );
}
