import type { Lanes } from '../lanes/lanes';
import { MAX_HOPS } from '../model/flow';
import { pausedFor } from '../model/pauses';
import { withRun } from '../model/progress';
import { dueAtMs, hurry, isOpen, type Run, wake } from '../model/run';
import { scheduleOf } from '../model/schedule';
import type { Runtime } from '../runtime/runtime';
import type { StoredEvent } from '../store/event-item';
import { keyOfMember, type StoredLine } from '../store/lines';
import type { Store } from '../store/store';
import { Membership, type Ordered } from './membership';

export interface Mover {
  readonly config: { readonly retentionMs: number };
  readonly runtime: Runtime;
  readonly store: Store;
  readonly lanes: Lanes;
  readonly paused: readonly string[];
  readonly sidelined: readonly string[];
  /** How many workers in a row have sent a nudge, with this one. */
  readonly hops: number;
}

export interface Occasion {
  /** The line as the event's worker last saw it. */
  readonly known?: StoredLine;
  /** The event has only now begun to wait, which makes the retry ahead of it due. */
  readonly isArrival?: boolean;
}

/** If each woke only the next, that would be a chain of messages, which Lambda cuts. */
const WOKEN_AT_ONCE = 25;
const MAX_TRIES = 3;

/** Gets a line moving, after one of its events has ended or has begun to wait. */
export async function moveOn(
  mover: Mover,
  destination: Ordered,
  event: StoredEvent,
  { known, isArrival }: Occasion = {},
): Promise<void> {
  const { store, runtime, hops } = mover;
  const { name } = destination;
  const { line, head } = await new Membership(store, destination).tidy(event, known);
  const run = head?.runs[name];
  if (!head || !run) return;

  const nowMs = runtime.clock.now();
  if (run.behind === undefined) {
    if (isArrival) await bringForward(mover, head, name, (one) => hurry(one, nowMs));
    return;
  }
  const atMs = Math.max(nowMs, line.quiet?.untilMs ?? 0);
  if (dueAtMs(run) <= atMs) return;
  const keys = atMs === nowMs && hops <= MAX_HOPS ? line.members.slice(1, WOKEN_AT_ONCE).map(keyOfMember) : [];
  const { events: others } = await store.events.getReadable(keys);
  for (const member of [head, ...others]) await bringForward(mover, member, name, (one) => wake(one, atMs));
}

/** Only a run's time changes, so a worker that holds the event goes on undisturbed. */
async function bringForward(mover: Mover, found: StoredEvent, name: string, change: (run: Run) => Run): Promise<void> {
  const { config, runtime, store, lanes, sidelined, hops } = mover;
  let event: StoredEvent | undefined = found;
  for (let tries = 0; event && tries < MAX_TRIES; tries++) {
    const before = event.runs[name];
    const after = before && isOpen(before) ? change(before) : before;
    if (!after || after === before) return;

    const nowMs = runtime.clock.now();
    const paused = pausedFor(mover.paused, event);
    const nudges = dueAtMs(after) <= nowMs && hops <= MAX_HOPS && !paused.includes(name);
    const runs = withRun(event.runs, name, () => after);
    const waitMs = nudges ? runtime.lifetimes.resendAfterMs : 0;
    const schedule = scheduleOf(runs, { nowMs, retentionMs: config.retentionMs, paused, letter: event.letter, waitMs });
    const saved = await store.progress.save(event, { progress: { ...event, runs }, keeps: event.claims, schedule });
    if (saved !== 'lost') return nudges ? lanes.nudge(event, { names: [name], sidelined, hops }) : undefined;
    event = await store.events.getByKey(event.key);
  }
}
