import { suggestion } from '../config/nearest';
import type { Source } from '../config/resolved';
import { callsProvider } from '../config/source-traits';
import { snapshotTakers } from '../intake/snapshots';
import { refuseIfPaused } from '../intake/trickle';
import { UserError } from '../model/errors';
import { pendingRun } from '../model/run';
import { type Kind, listedKinds } from '../providers/definition/inspect-api';
import { kindsInScope } from '../reconcile/backfill-scope';
import type { BackfillTask, PollReport } from '../reconcile/task';
import { assertUpToDate, type Inbox, isoTime, sourceNamed } from './inbox';
import { apiDefinitionOf } from './provider-api';
import { refuseApiForTenants } from './tenants';

export interface BackfillRequest {
  readonly source: string;
  readonly kinds?: readonly string[];
  readonly sinceMs?: number;
  /** Begin again, though an earlier one is unfinished. */
  readonly restart?: boolean;
}

/** A backfill that has begun and not ended. */
export interface UnfinishedBackfill {
  readonly kinds: readonly string[];
  readonly since: string | null;
  readonly startedAt: string | null;
  readonly listed: number;
  readonly error: string | null;
  /** The words of the command that goes on with it. */
  readonly command: string;
}

export interface BackfillPlan {
  readonly source: string;
  readonly kinds: readonly string[];
  /** Who runs for each object of which kinds. One with a filter runs only for those that pass. */
  readonly destinations: readonly {
    readonly name: string;
    readonly kinds: readonly string[];
    readonly isFiltered: boolean;
  }[];
  readonly resumes: UnfinishedBackfill | null;
  apply(onProgress?: (progress: BackfillProgress) => void): Promise<BackfillResult>;
}

export interface BackfillProgress {
  readonly listed: number;
  /** Set while the provider has asked for a wait. */
  readonly waitsUntil: string | null;
}

export interface BackfillResult {
  readonly status: 'complete' | 'unfinished' | 'failed';
  /** From its start, over all the runs that it has taken. */
  readonly listed: number;
  readonly error?: string;
}

const LOOK_MS = 1_000;
/** One that moves no further for this long is reported as unfinished. Its place is kept. */
const MAX_STALL_MS = 10 * 60_000;

export async function unfinishedBackfill({ store }: Inbox, source: string): Promise<UnfinishedBackfill | null> {
  const { startMs, walk, error } = (await store.cursors.open(source, 'backfill')).value ?? {};
  if (!walk) return null;
  const [kinds, since] = [kindsInScope(walk.scope), isoTime(walk.sinceMs || undefined)];
  const command = `backfill ${source} --kind ${kinds.join(' ')}${since ? ` --since ${since}` : ''}`;
  return {
    kinds,
    since,
    startedAt: isoTime(startMs),
    listed: walk.listed ?? 0,
    error: error?.message ?? null,
    command,
  };
}

/** It calls no provider. */
export async function planBackfill(inbox: Inbox, request: BackfillRequest): Promise<BackfillPlan> {
  const { config, runtime, store } = inbox;
  const source = sourceNamed(inbox, request.source);
  refuseApiForTenants(source, 'cannot be backfilled');
  const { name } = source;
  const nowMs = runtime.clock.now();
  if ((request.sinceMs ?? 0) > nowMs) throw new UserError('the time to list from lies in the future');
  const chosen = kindsOf(inbox, source, request.kinds);
  const kinds = chosen.map(([kind]) => kind);

  const all = Object.values(config.destinations);
  const destinations = all.flatMap((destination) => {
    const taken = chosen.filter(([, { on }]) => snapshotTakers(name, [destination], on, nowMs).length > 0);
    return taken.length === 0
      ? []
      : { name: destination.name, kinds: taken.map(([kind]) => kind), isFiltered: !!destination.filter };
  });

  const earlier = request.restart ? null : await unfinishedBackfill(inbox, name);
  const earlierSinceMs = Date.parse(earlier?.since ?? '') || 0;
  // `--since 30d` names a later time when it is typed again.
  const drift = (request.sinceMs ?? 0) - earlierSinceMs;
  const isSame =
    earlier &&
    String(earlier.kinds) === String(kinds.toSorted()) &&
    drift >= 0 &&
    drift <= nowMs - Date.parse(earlier.startedAt ?? '') + 60_000;
  const resumes = isSame ? earlier : null;
  const task: BackfillTask = {
    task: 'backfill',
    source: name,
    kinds,
    sinceMs: resumes ? earlierSinceMs : request.sinceMs,
  };

  async function apply(onProgress?: (progress: BackfillProgress) => void): Promise<BackfillResult> {
    await refuseIfPaused(store, name, Object.fromEntries(destinations.map((one) => [one.name, pendingRun(nowMs)])));
    const ended = new AbortController();
    const watching = onProgress && watch(inbox, name, onProgress, ended.signal);
    try {
      return await runToEnd(inbox, task, resumes);
    } finally {
      ended.abort();
      await watching;
    }
  }

  return { source: name, kinds, destinations, resumes, apply };
}

function kindsOf({ isOutdated }: Inbox, source: Source, asked: readonly string[] | undefined): Kind[] {
  const { name } = source;
  const listed = listedKinds(apiDefinitionOf(source));
  if (listed.length === 0) throw new UserError(`no lists of objects are known for ${name}; describe them in its "api"`);
  if (!callsProvider(source))
    throw new UserError(`${name} has no place for an API key; give it "reconcile", and deploy`);
  assertUpToDate({ isOutdated: isOutdated || !source.provider.api }, 'cannot backfill');
  const names = listed.map(([kind]) => kind);
  const wanted = asked
    ?.flatMap((typed) => typed.split(','))
    .map((typed) => typed.trim())
    .filter(Boolean)
    .map((typed) => {
      const kind = names.find((one) => [one.toLowerCase(), `${one.toLowerCase()}s`].includes(typed.toLowerCase()));
      if (!kind) throw new UserError(`${name} lists no kind ${JSON.stringify(typed)}; ${suggestion(typed, names)}`);
      return kind;
    });
  return listed.filter(([kind]) => !wanted?.length || wanted.includes(kind));
}

async function runToEnd(inbox: Inbox, task: BackfillTask, resumes: UnfinishedBackfill | null): Promise<BackfillResult> {
  const { clock } = inbox.runtime;
  const startOf = async () => (await inbox.store.cursors.open(task.source, 'backfill')).value?.startMs;
  const [askedAtMs, earlierStartMs] = [clock.now(), await startOf()];
  let restart = !resumes;
  let listed = resumes?.listed ?? 0;
  for (let movedAtMs = clock.now(); clock.now() - movedAtMs < MAX_STALL_MS; ) {
    const report: PollReport | undefined = (
      await inbox.invokeReconciler({ ...task, restart, follows: !restart, askedAtMs })
    ).polls[0];
    if (!report) throw new Error('the reconciler gave no report');
    const { status, error, recovered, notBeforeMs = 0 } = report;
    if (status === 'complete' || status === 'failed') return { status, listed: report.listed || listed, error };
    const waitMs = status === 'busy' ? LOOK_MS : notBeforeMs - clock.now();
    if (waitMs > 0) await clock.sleep(waitMs);
    if (report.listed > listed || recovered > 0 || waitMs > LOOK_MS) movedAtMs = clock.now();
    listed = Math.max(listed, report.listed);
    // A call that began it may still end as busy, when a second caller joins in.
    restart &&= status === 'busy' && (await startOf()) === earlierStartMs;
  }
  return { status: 'unfinished', listed };
}

async function watch(
  { store, runtime: { clock } }: Inbox,
  source: string,
  onProgress: (progress: BackfillProgress) => void,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      await clock.sleep(LOOK_MS, signal);
      const { walk, notBeforeMs = 0 } = (await store.cursors.open(source, 'backfill')).value ?? {};
      const waitsUntil = notBeforeMs > clock.now() ? isoTime(notBeforeMs) : null;
      if (walk) onProgress({ listed: walk.listed ?? 0, waitsUntil });
    } catch {
      // The backfill itself reports what fails.
    }
  }
}
