import type { Cursor } from '../model/cursor';
import { describeError } from '../model/errors';
import { logged } from '../model/logged-error';
import { ApiRefusal, retryWaitMs } from '../providers/api/client';
import { hash } from '../store/keys';
import { createAdmit } from './admit';
import { NONE_EARLY } from './early-count';
import type { PollJob } from './poll-job';
import { noteLoss, save } from './poll-job';
import type { Halt, PollState } from './poll-state';
import { reportOf, withCursor } from './poll-state';
import type { PollOutcome } from './task';
import { finishWalk } from './walk';
import { planWalk } from './window';

/** `--since 30d` is a moment older than 30 days by the time it arrives. */
const ASKED_LOSS_SLACK_MS = 60_000;

/** The form of a described poll's positions. A walk that an earlier form began starts again. */
const POSITIONS = 2;

/** One invocation's poll of one source. */
export async function runPoll(job: PollJob, cursor: Cursor): Promise<PollOutcome> {
  const { clock } = job.setup.runtime;
  const admit = createAdmit(job);
  const counts = { listed: 0, recovered: 0, early: job.history && NONE_EARLY };
  let state = planned(job, {
    cursor: { ...cursor, interruptedAtMs: undefined, ranAtMs: clock.now() },
    ...{ ...counts, atPosition: counts, gains: 0 },
    // An operator's last report must name all that their poll lost, over however many calls.
    lost: job.track === 'live' ? undefined : cursor.lost,
  });

  // A walk left from earlier ends in the past, and "complete" must mean up to when the poll was called for.
  const { walk } = state.cursor;
  const isTakenUp = cursor.walk?.scope === walk?.scope && cursor.walk?.untilMs === walk?.untilMs;
  if (isTakenUp && cursor.interruptedAtMs === undefined) {
    state = await finishWalk(job, admit, state);
    if (state.halt) return stop(job, state, state.halt, false);
    state = planned(job, state);
  }

  state = await finishWalk(job, admit, state);
  if (!state.halt)
    state = await save(job, withCursor(state, { completedAtMs: clock.now(), error: undefined }), 'release');
  return state.halt ? stop(job, state, state.halt, job.isAsked) : reportOf(job.source.name, 'complete', state);
}

/** With the walk that is under way, or a new one. */
function planned(job: PollJob, state: PollState): PollState {
  const { setup, source, poller, lagMs, stopAtMs } = job;
  const nowMs = setup.runtime.clock.now();
  const { walk, throughMs, lost } = planWalk(state.cursor, {
    overlapMs: source.reconcile?.overlapMs ?? 0,
    // An event that expired while this poll was under way would come in again as new.
    floorMs: Math.max(nowMs - poller.reachMs(source), Math.min(nowMs, stopAtMs - setup.config.retentionMs)),
    untilMs: nowMs - lagMs,
    scope: hash(JSON.stringify([source.reconcile, source.events, ...(source.reconcile?.module ? [] : [POSITIONS])])),
  });
  const next = withCursor(state, { walk, throughMs });
  const isLoss = lost && (job.track === 'live' || lost.untilMs - lost.fromMs > ASKED_LOSS_SLACK_MS);
  return isLoss ? noteLoss(job, next, lost) : next;
}

/** With `willBeCalledAgain`, an operator goes on with this very walk, which then needs no second one after it. */
async function stop(job: PollJob, state: PollState, halt: Halt, willBeCalledAgain: boolean): Promise<PollOutcome> {
  const { name } = job.source;
  // A dry run stores nothing, so the next call would count the events of a half-read page again.
  const soFar = job.track === 'dry-run' ? { ...state, ...state.atPosition } : state;
  if (halt.kind === 'overtaken') return reportOf(name, 'busy', soFar);
  const nowMs = job.setup.runtime.clock.now();
  const error = describeError(halt.error);
  // Without a gain, "unfinished" would have the caller ask again for ever.
  const isUnfinished = halt.kind === 'out-of-time' && state.gains > 0;
  // The position itself may be what the API refuses, and keeping it would then fail every poll to come.
  const isPassing = halt.kind === 'out-of-time' || isKeyOrOutage(halt.error);
  const { walk } = state.cursor;
  const change = isUnfinished
    ? { interruptedAtMs: willBeCalledAgain ? nowMs : undefined, error: undefined }
    : { walk: isPassing && walk?.position !== undefined ? walk : undefined, error: { atMs: nowMs, message: error } };

  const saved = await save(job, withCursor(state, change), 'release');
  if (saved.halt?.kind === 'overtaken') return reportOf(name, 'busy', soFar);
  return isUnfinished && !saved.halt
    ? reportOf(name, 'unfinished', soFar)
    : { ...reportOf(name, 'failed', state), error, logged: logged(halt.error) };
}

export function isKeyOrOutage(error: unknown): boolean {
  return retryWaitMs(error, 1, 0) !== undefined || (error instanceof ApiRefusal && error.status === 401);
}
