import { setMaxListeners } from 'node:events';
import pMap from 'p-map';
import type { Destination } from '../config/resolved';
import { Lanes } from '../lanes/lanes';
import { pausedFor } from '../model/pauses';
import {
  dueRuns,
  type EventStatus,
  isClaimed,
  keepingAbandonedAttempts,
  type Progress,
  statusOf,
} from '../model/progress';
import { isOpen } from '../model/run';
import { scheduleOf } from '../model/schedule';
import { moveOn } from '../order/move-on';
import { KeyedTurns } from '../runtime/turns';
import type { StoredEvent } from '../store/event-item';
import { groupOf } from '../store/keys';
import { countUnseen } from './count-unseen';
import type { Inbox } from './inbox';

export interface ApplyOptions {
  /** Events a second. */
  readonly rate?: number;
  onProgress?(done: number, total: number): void;
  /** With that of an action which failed, it goes on where that one stopped. */
  readonly ledger?: Ledger;
}

/** How an event stood that needed no change. */
type LeftAs = EventStatus | 'expired';

type Outcome = 'changed' | 'busy' | LeftAs;

/** What an action has done, and what it still owes for that. */
export class Ledger {
  /** By event key. */
  readonly outcomes = new Map<string, Outcome>();
  /** What must follow an event's change, until it has. */
  readonly owed = new Map<string, () => Promise<void>>();
  /** The lines in which an event has ended. */
  readonly freed = new Map<string, [Destination, StoredEvent]>();

  /** How many events it has been through. */
  get done(): number {
    return this.outcomes.size;
  }

  /** Why it has passed over events that its preview counted, as a sentence. */
  get shortfall(): string | undefined {
    const counts = new Map<Outcome, number>();
    const left = [...this.outcomes.values()].filter((outcome) => outcome !== 'changed' && outcome !== 'busy');
    for (const outcome of left) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
    if (left.length === 0) return undefined;
    const standings = [...counts].map(([outcome, count]) => `${count} ${outcome}`).join(', ');
    const events = left.length === 1 ? '1 event was left as it was' : `${left.length} events were left as they were`;
    return `${events} by then (${standings}): since the preview, a retry, another action or retention had come first.`;
  }
}

export interface BulkResult {
  readonly changed: number;
  /** Events that a processor held throughout. Running the command again takes them. */
  readonly busy: number;
}

/** The event's new progress, or undefined to leave it alone. */
export type Edit = (event: StoredEvent) => Promise<Progress | undefined> | Progress | undefined;

const CONCURRENCY = 16;
const BUSY_PAUSE_MS = 500;
const MAX_BUSY_WAIT_MS = 35_000;

/**
 * Works each edit out afresh from the event as it is by then, and wakes whatever it leaves due. `groups` has each event's
 * key and its group. One group's events are edited in the order given, so that they run in it, and no two race for their object.
 * After a failure it begins no other event, and throws once those under way have ended.
 */
export async function editAll(
  inbox: Inbox,
  groups: readonly (readonly [key: string, group: string])[],
  edit: Edit,
  { rate = Infinity, onProgress, ledger = new Ledger() }: ApplyOptions = {},
): Promise<BulkResult> {
  const { store, config, runtime } = inbox;
  const { clock } = runtime;
  const { paused: pauses, sidelined } = await store.control.pauses();
  const lanes = new Lanes(inbox, store);
  const { outcomes, owed, freed } = ledger;
  for (const [key, outcome] of outcomes) if (outcome === 'busy') outcomes.delete(key);

  const stopper = new AbortController();
  const stop = stopper.signal;
  setMaxListeners(CONCURRENCY, stop);
  // A rejection would end pMap at once, and leave the others at work.
  const unlessStopped = async (work: () => Promise<void>): Promise<void> => {
    if (!stop.aborted) await work().catch((error: unknown) => stopper.abort(error));
  };

  async function editOne(key: string): Promise<Outcome> {
    for (
      const giveUpAtMs = clock.now() + MAX_BUSY_WAIT_MS;
      clock.now() < giveUpAtMs;
      await clock.sleep(BUSY_PAUSE_MS, stop)
    ) {
      const event = await store.events.getByKey(key);
      const progress = event && (await edit(event));
      if (!event || !progress) return event ? statusOf(event) : 'expired';
      // Taking it from a running handler would leave that handler's effect unrecorded.
      if (isClaimed(event, clock.now())) continue;

      const timing = { nowMs: clock.now(), retentionMs: config.retentionMs, waitMs: runtime.lifetimes.resendAfterMs };
      const paused = pausedFor(pauses, { ...event, runs: progress.runs });
      const schedule = scheduleOf(progress.runs, { ...timing, paused, letter: event.letter });
      const counted = schedule.kind === 'finished' ? await countUnseen(inbox, event) : {};
      const change = { progress: { ...keepingAbandonedAttempts(event, progress), ...counted }, schedule };
      if ((await store.progress.saveAndFreeKeys(event, change)) === 'lost') continue;
      // A paused run's event still goes to its object.
      const names = dueRuns(progress.runs, clock.now(), []).map(([name]) => name);
      for (const destination of endedInLine(event, progress))
        freed.set(`${destination.name} ${groupOf(event)}`, [destination, event]);
      owed.set(key, async () => {
        if (names.length > 0) await lanes.nudge(event, { names, sidelined });
        if (change.progress.erased) await store.events.deleteBodies(event);
      });
      return 'changed';
    }
    return 'busy';
  }

  const endedInLine = ({ object, runs }: StoredEvent, after: Progress): Destination[] =>
    Object.values(config.destinations).filter(({ name, isOrdered }) => {
      const [run, edited] = [runs[name], after.runs[name]];
      return isOrdered && object && run && edited && isOpen(run) && !isOpen(edited);
    });

  const turns = new KeyedTurns();
  let nextTurnMs = clock.now();
  const editInTurn = async (key: string): Promise<void> => {
    if (!outcomes.has(key)) {
      const waitMs = nextTurnMs - clock.now();
      nextTurnMs = Math.max(nextTurnMs, clock.now()) + 1000 / rate;
      if (waitMs > 0) await clock.sleep(waitMs, stop);
      outcomes.set(key, await editOne(key));
      onProgress?.(ledger.done, groups.length);
    }
    await owed.get(key)?.();
    owed.delete(key);
  };
  await pMap(groups, ([key, group]) => turns.take(group, () => unlessStopped(() => editInTurn(key))), {
    concurrency: CONCURRENCY,
  });
  // Only now, or the next in a line would be sent just before its own discard.
  const mover = { ...inbox, lanes, paused: pauses, sidelined, hops: 0 };
  await pMap(freed.values(), ([destination, event]) => unlessStopped(() => moveOn(mover, destination, event)), {
    concurrency: CONCURRENCY,
  });
  stop.throwIfAborted();
  const count = (sought: Outcome): number => [...outcomes.values()].filter((outcome) => outcome === sought).length;
  return { changed: count('changed'), busy: count('busy') };
}
