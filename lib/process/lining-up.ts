import type { Destination } from '../config/resolved';
import { describeError } from '../model/errors';
import { recheckAtMs } from '../model/line';
import { hasReachedObject } from '../model/progress';
import { dueAtMs, isOpen, type Run, skip, waitBehind } from '../model/run';
import { Membership, type Standing } from '../order/membership';
import { moveOn } from '../order/move-on';
import { isStaleFor, overtakerOf } from '../order/overtaken';
import type { StoredEvent } from '../store/event-item';
import type { Prepared } from './event-view';
import type { Worker, WorkerTurn } from './worker';

// A worker's part in keeping order for the destinations that need it.

/** Before the event's object has seen it, so that its place holds whenever, and in whichever lane, it runs. */
export async function joinLines(worker: Worker, event: StoredEvent): Promise<void> {
  if (hasReachedObject(event)) return;
  const open = orderedOf(worker, event).filter(({ name }) => isOpen(event.runs[name] as Run));
  await Promise.all(open.map((destination) => join(worker, event, destination)));
}

/** What becomes of the run in the place of an attempt, if the event must wait or has been overtaken. */
export async function holdBack(
  worker: Worker,
  { event, prepared }: WorkerTurn,
  destination: Destination,
): Promise<((run: Run) => Run) | undefined> {
  if (!destination.isOrdered || !event.object) return undefined;
  const { line, head } = worker.lines.get(destination.name) ?? (await join(worker, event, destination));
  const { quiet } = line;
  const nowMs = worker.setup.runtime.clock.now();
  if (head && head.key !== event.key) return (run) => waitBehind(run, head.id, recheckAtMs(event, nowMs));

  const { content, object } = prepared as Prepared;
  const isForced = event.runs[destination.name]?.isForced;
  const overtaker = isForced ? undefined : overtakerOf(line, event, object?.object, content.body);
  if (overtaker !== undefined) return (run) => skip(run, overtaker, 'overtaken');
  if (quiet && quiet.untilMs > nowMs && quiet.eventId !== event.id)
    return (run) => waitBehind(run, quiet.eventId, quiet.untilMs);
  return undefined;
}

/** For an event whose turn has come. Undefined unless the destination takes events in order. */
export function isStaleAt(worker: Worker, { event, prepared }: WorkerTurn, name: string): boolean | undefined {
  const standing = worker.lines.get(name);
  return standing && isStaleFor(standing.line, event, prepared?.object?.object);
}

/** Once the turn's last write is made. A failure here only delays a line, since whoever waits looks again by itself. */
export async function moveLinesOn(worker: Worker, claimed: StoredEvent, event: StoredEvent): Promise<void> {
  const { setup, position, paused } = worker;
  const mover = { ...setup, paused, sidelined: position.sidelined, hops: position.hops + 1 };
  for (const destination of orderedOf(worker, event)) {
    const { name } = destination;
    const [before, run] = [claimed.runs[name], event.runs[name] as Run];
    const hasEnded = before !== undefined && isOpen(before) && !isOpen(run);
    // Whoever was ahead may have ended before this wait was stored, and woken nobody.
    const waits = run.behind !== undefined && dueAtMs(run) !== (before && dueAtMs(before));
    if (!hasEnded && !waits) continue;
    const known = hasEnded ? worker.lines.get(name)?.line : undefined;
    await moveOn(mover, destination, event, { known, isArrival: waits && before?.behind === undefined }).catch(
      (error: unknown) => {
        const about = { source: event.source, eventId: event.id, destination: name };
        const detail = `${describeError(error)}; the events that wait look again by themselves`;
        setup.runtime.log({ level: 'warn', message: 'wake-failed', ...about, detail });
      },
    );
  }
}

async function join(worker: Worker, event: StoredEvent, destination: Destination): Promise<Standing> {
  const standing = await new Membership(worker.setup.store, destination).join(event);
  worker.lines.set(destination.name, standing);
  return standing;
}

function orderedOf(worker: Worker, { object, runs }: StoredEvent): Destination[] {
  const destinations = object ? Object.keys(runs).flatMap((name) => worker.destination(name) ?? []) : [];
  return destinations.filter(({ isOrdered }) => isOrdered);
}
