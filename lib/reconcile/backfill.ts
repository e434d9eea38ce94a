import type { Cursor, Walk } from '../model/cursor';
import { describeError, UserError } from '../model/errors';
import { logged } from '../model/logged-error';
import { backfillPoller } from '../providers/api/described-pollers';
import { apiCodeOf, mannersOf } from '../providers/api-of';
import { apiOf, listedKinds } from '../providers/definition/inspect-api';
import { admitSnapshots } from './admit-snapshots';
import { backfillScope } from './backfill-scope';
import { POLL_CLAIM_MS, type PollJob, save } from './poll-job';
import { isKeyOrOutage } from './poll-run';
import { type Halt, type PollState, reportOf, withCursor } from './poll-state';
import type { BackfillTask, PollOutcome } from './task';
import { finishWalk } from './walk';

/** The caller asks again while there is more. One that was killed is so followed soon. */
const MAX_CALL_MS = 30_000;

type Base = Pick<PollJob, 'setup' | 'store' | 'intake' | 'source' | 'stopAtMs'>;

/** One invocation's part of a backfill. `listed` counts from the backfill's start. */
export async function runBackfill(base: Base, request: BackfillTask): Promise<PollOutcome> {
  const { setup, store, source } = base;
  const { clock } = setup.runtime;
  const { api } = source.provider;
  const kinds = listedKinds(apiOf(source.provider)).filter(([name]) => request.kinds.includes(name));
  if (!api || kinds.length < request.kinds.length)
    throw new UserError(`the deployed ${source.name} cannot list ${request.kinds.join(', ')}`);

  const nowMs = clock.now();
  const bookmark = await store.cursors.open(source.name, 'backfill');
  const scope = backfillScope(request.kinds);
  const { sinceMs = 0, askedAtMs = nowMs } = request;
  const earlier = bookmark.value;
  const isSame = earlier?.walk?.scope === scope && earlier.walk.sinceMs === sinceMs;
  if (request.follows && earlier && !isSame) return endOf(source.name, earlier);

  if (!(await bookmark.claim(nowMs + POLL_CLAIM_MS))) return reportOf(source.name, 'busy');
  const job: PollJob = {
    ...base,
    ...{ poller: backfillPoller(api, apiCodeOf(source.provider), kinds), manners: mannersOf(source, api) },
    ...{ track: 'backfill', bookmark, isAsked: true, lagMs: 0, stopAtMs: Math.min(base.stopAtMs, nowMs + MAX_CALL_MS) },
  };

  const resumed = isSame && !request.restart ? earlier : undefined;
  const begun = { startMs: nowMs, throughMs: nowMs, walk: { sinceMs, untilMs: nowMs, scope } };
  const cursor: Cursor = { ...(resumed ?? begun), notBeforeMs: earlier?.notBeforeMs, ranAtMs: nowMs, error: undefined };
  const counts = { listed: cursor.walk?.listed ?? 0, recovered: 0 };
  // Its start is in its events' ids, so it is stored before any of them.
  let state = await save(job, { cursor, ...counts, atPosition: counts, gains: 0 });
  state = await finishWalk(job, admitSnapshots(job, cursor.startMs, askedAtMs), state);
  if (!state.halt)
    state = await save(job, withCursor(state, { completedAtMs: clock.now(), listed: state.listed }), 'release');
  if (!state.halt) return reportOf(source.name, 'complete', state);
  return { ...(await stopAt(job, state, state.halt)), notBeforeMs: state.cursor.notBeforeMs };
}

/** What another run has made of the backfill that the caller follows. */
function endOf(source: string, { walk, error, listed = 0 }: Cursor): PollOutcome {
  const problem = walk ? 'another backfill of this source has begun in its place' : error?.message;
  if (problem === undefined) return reportOf(source, 'complete', { listed, recovered: 0 });
  return { ...reportOf(source, 'failed'), error: problem };
}

/** Unlike a poll's, its walk outlasts every failure: a new one would give each object a second event. */
async function stopAt(job: PollJob, state: PollState, halt: Halt): Promise<PollOutcome> {
  const reportAs = (status: PollOutcome['status']) =>
    reportOf(job.source.name, status, { ...state, listed: state.atPosition.listed });
  if (halt.kind === 'overtaken') return reportAs('busy');

  const { walk } = state.cursor;
  const failure = { atMs: job.setup.runtime.clock.now(), message: describeError(halt.error) };
  // Running out of time is no failure, since a slow destination may take several calls over one object.
  const isFailed = halt.kind === 'failed';
  // The position itself may be what the API refuses.
  const keepsPlace = !isFailed || halt.isOurs || isKeyOrOutage(halt.error);
  const change = { walk: walk && (keepsPlace ? walk : fromStart(walk)), error: isFailed ? failure : undefined };
  const saved = await save(job, withCursor(state, change), 'release');
  if (saved.halt?.kind === 'overtaken') return reportAs('busy');
  if (!isFailed) return reportAs('unfinished');
  return { ...reportAs('failed'), error: failure.message, logged: logged(halt.error) };
}

function fromStart({ sinceMs, untilMs, scope }: Walk): Walk {
  return { sinceMs, untilMs, scope };
}
