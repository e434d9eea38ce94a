import type { Cursor } from '../model/cursor';
import { UserError } from '../model/errors';
import { backfillPoller } from '../providers/api/described-pollers';
import { apiCodeOf, mannersOf } from '../providers/api-of';
import { listedKinds } from '../providers/definition/inspect-api';
import { admitSnapshots } from './admit-snapshots';
import { backfillScope } from './backfill-scope';
import { POLL_CLAIM_MS, type PollJob, save } from './poll-job';
import { stop } from './poll-run';
import { reportOf, withCursor } from './poll-state';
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
  const kinds = listedKinds(api || {}).filter(([name]) => request.kinds.includes(name));
  if (!api || kinds.length < request.kinds.length)
    throw new UserError(`the deployed ${source.name} cannot list ${request.kinds.join(', ')}`);

  const nowMs = clock.now();
  const bookmark = await store.cursors.open(source.name, 'backfill');
  if (!(await bookmark.claim(nowMs + POLL_CLAIM_MS))) return reportOf(source.name, 'busy');
  const job: PollJob = {
    ...base,
    ...{ poller: backfillPoller(api, apiCodeOf(source.provider), kinds), manners: mannersOf(source, api) },
    ...{ track: 'backfill', bookmark, isAsked: true, lagMs: 0, stopAtMs: Math.min(base.stopAtMs, nowMs + MAX_CALL_MS) },
  };

  const scope = backfillScope(request.kinds);
  const { sinceMs = 0 } = request;
  const earlier = bookmark.value;
  const isSame = earlier?.walk?.scope === scope && earlier.walk.sinceMs === sinceMs;
  const resumed = isSame && !request.restart ? earlier : undefined;
  const begun = { startMs: nowMs, throughMs: nowMs, walk: { sinceMs, untilMs: nowMs, scope } };
  const cursor: Cursor = { ...(resumed ?? begun), notBeforeMs: earlier?.notBeforeMs, ranAtMs: nowMs };
  const counts = { listed: cursor.walk?.listed ?? 0, recovered: 0 };
  // Its start is in its events' ids, so it is stored before any of them.
  let state = await save(job, { cursor, ...counts, atPosition: counts, gains: 0 });
  state = await finishWalk(job, admitSnapshots(job, cursor.startMs), state);
  if (!state.halt)
    state = await save(job, withCursor(state, { completedAtMs: clock.now(), error: undefined }), 'release');
  if (!state.halt) return reportOf(source.name, 'complete', state);

  const { notBeforeMs } = state.cursor;
  // Its caller sees whether it moves, and a slow destination may take several calls over one object.
  const waiting = state.halt.kind === 'out-of-time' ? { ...state, gains: 1 } : state;
  const report = await stop(job, { ...waiting, listed: state.atPosition.listed }, state.halt, true);
  return { ...report, notBeforeMs };
}
