import pMap from 'p-map';
import type { ReconcilerConfig } from '../config/function-configs';
import { Lanes } from '../lanes/lanes';
import { describeError } from '../model/errors';
import { pausedFor } from '../model/pauses';
import { dueRuns } from '../model/progress';
import { needsLetter, resendWaitMs, scheduleOf } from '../model/schedule';
import type { Invocation, LambdaSetup } from '../runtime/runtime';
import type { IndexEntry } from '../store/event-index';
import type { StoredEvent } from '../store/event-item';
import type { Store } from '../store/store';
import { inBatches, take } from '../store/streams';
import { Backlogs } from './backlogs';
import { doChores } from './chores';
import { learnModes } from './learn-modes';
import { isWaiting } from './reorder';
import { Resends } from './resends';

const CONCURRENCY = 25;
const BATCH_SIZE = 100;
/** The next sweep takes over, so one need not outlast its minute. */
const MAX_DURATION_MS = 50_000;
const CLOSING_MS = 5_000;
/** An alarm needs only to know that there are some, and a sweep's cost must not grow with them. */
const MAX_COUNTED = 1_000;

/** Sends a nudge for whatever is due, a letter for whatever has died, and removes what has expired. */
export async function sweep(setup: LambdaSetup<ReconcilerConfig>, store: Store, invocation: Invocation): Promise<void> {
  const { config, runtime } = setup;
  const { clock, log, lifetimes } = runtime;
  const startedAtMs = clock.now();
  const stopAtMs = startedAtMs + Math.min(MAX_DURATION_MS, invocation.getRemainingTimeInMillis() - CLOSING_MS);
  const { paused: pauses, sidelined, sinceMs, resumedAtMs } = await store.control.pauses();
  const lanes = new Lanes(setup, store);
  const backlogs = new Backlogs(lanes, startedAtMs);
  const resends = new Resends(lanes, store, sidelined);
  const totals = { nudges: 0, letters: 0, expired: 0, failures: 0 };
  let newer = 0;

  async function visit(event: StoredEvent, isWaking: boolean): Promise<void> {
    const nowMs = clock.now();
    if (event.sweepAtMs === undefined) return;
    const isDue = event.sweepAtMs <= nowMs;
    if (event.expiresAtMs !== undefined) {
      if (!isDue) return;
      await store.events.expire(event);
      totals.expired++;
      return;
    }

    const paused = pausedFor(pauses, event);
    const ready = dueRuns(event.runs, nowMs, paused);
    if (!isDue && !(isWaking && event.held && dueRuns(event.runs, Infinity, paused).length > 0)) return;
    const alarmsAtMs = ready.map(([name, run]) => backlogs.note(event, name, run)).filter((atMs) => atMs > nowMs);

    const names: string[] = [];
    for (const [name, run] of ready) if (await resends.needsNudge(event, name, run, nowMs)) names.push(name);
    const sendsNudge = names.length > 0;
    const letter = isDue && needsLetter(event.runs, event.letter) ? runtime.token() : undefined;
    const resendAtMs = nowMs + resendWaitMs(lifetimes.resendAfterMs, event.resends);
    // If a worker never reschedules the event, look again as its claim ends.
    const claimEndsMs = event.claims.map(({ untilMs }) => untilMs).filter((atMs) => atMs > nowMs);
    const waitMs = Math.min(resendAtMs, ...claimEndsMs, ...alarmsAtMs) - nowMs;
    const schedule = scheduleOf(event.runs, {
      nowMs,
      retentionMs: config.retentionMs,
      paused,
      letter: event.letter,
      waitMs,
    });
    const outside = names.filter((name) => lanes.knownPlaceOf(name, event, sidelined));
    const sending = {
      resends: event.resends + (letter || (ready.length > 0 && claimEndsMs.length === 0) ? 1 : 0),
      letterToken: letter,
      nudgedAtMs: outside.length > 0 ? nowMs : undefined,
      aside: lanes.asideAmong(outside),
    };
    // Whoever moves the time sends the message, so two sweeps at once send one.
    if (!(await store.events.reschedule(event, schedule, sending))) return;

    if (sendsNudge) {
      // Through the main queue, it would overtake the lower versions that wait in a reorder window.
      const reorderWindowMs = isWaiting(event) ? config.sources[event.source]?.reorderWindowMs : undefined;
      await lanes.nudge(event, { names, sidelined, reorderWindowMs });
      totals.nudges++;
    }
    if (letter) {
      await store.queue.sendLetter(event, letter);
      totals.letters++;
    }
  }

  /** False when time ran out first. */
  async function walk(entries: AsyncIterable<IndexEntry>, isWaking = false): Promise<boolean> {
    const visitAlone = (event: StoredEvent): Promise<void> =>
      visit(event, isWaking).catch((error: unknown) => {
        totals.failures++;
        log({
          level: 'error',
          message: 'sweep-failed',
          source: event.source,
          eventId: event.id,
          detail: describeError(error),
        });
      });
    for await (const batch of inBatches(entries, BATCH_SIZE)) {
      const found = await store.events.getReadable(batch.map(({ key }) => key));
      newer += found.newer;
      await pMap(found.events, visitAlone, { concurrency: CONCURRENCY });
      if (clock.now() >= stopAtMs) return false;
    }
    return true;
  }

  const { eventIndex } = store;
  await walk(eventIndex.due('unfinished', startedAtMs));
  await walk(eventIndex.due('dead', startedAtMs));
  if (resumedAtMs !== undefined) {
    const isComplete = (await walk(eventIndex.held('unfinished'), true)) && (await walk(eventIndex.held('dead'), true));
    // A worker may hold an event just as the resume lands, and the index lags, so one walk is not enough.
    const isSettled = startedAtMs > resumedAtMs + 2 * lifetimes.resendAfterMs;
    if (isComplete && isSettled && totals.failures === 0) await store.control.finishResume(resumedAtMs);
  }
  await walk(eventIndex.due('expiring', startedAtMs));

  const dead = await take(eventIndex.all('dead'), MAX_COUNTED);
  const doubts = await take(store.objectIndex.doubtEntries(), MAX_COUNTED);
  for (const name of pauses) if (sinceMs[name] === undefined) await store.control.datePause(name);
  await store.sourceNames.noteConfigured(Object.keys(config.sources));
  await store.control.recordHeartbeat();
  const pausesMs = pauses.map((name) => sinceMs[name] ?? startedAtMs);
  const secondsSince = (atMs: number): number => Math.max(0, Math.round((startedAtMs - atMs) / 1000));
  log({
    level: 'info',
    message: 'swept',
    ...totals,
    metrics: {
      SweepHeartbeat: 1,
      DeadEvents: dead.length,
      OldestUnfinishedAge: secondsSince(backlogs.oldestMs),
      OpenDoubts: doubts.length,
      OldestDoubtAge: secondsSince(doubts[0]?.sinceMs ?? startedAtMs),
      ...(pausesMs.length > 0 && { OldestPauseAge: secondsSince(Math.min(...pausesMs)) }),
      ...(newer > 0 && { NewerEvents: newer }),
    },
  });
  for (const [destination, atMs] of backlogs.oldestLimitedMs)
    log({ level: 'info', message: 'backlog', destination, metrics: { BacklogAge: secondsSince(atMs) } });
  // Last, since no alarm or retry should wait for these.
  const report = (error: unknown): void =>
    log({ level: 'error', message: 'sweep-failed', detail: describeError(error) });
  await learnModes(setup.config, store).catch(report);
  await doChores(setup, store, stopAtMs, report);
  if (clock.now() < stopAtMs) await store.lastEvents.bringUpToDate(stopAtMs).catch(report);
}
