import type { ReconcilerConfig, ReconcilerSource } from '../config/function-configs';
import { createIntake } from '../intake/intake';
import type { Cursor, Track } from '../model/cursor';
import { bounded, describeError, UserError } from '../model/errors';
import { logged } from '../model/logged-error';
import type { Modules } from '../model/modules';
import { createDoubtSettler } from '../process/doubts';
import { describedPoller } from '../providers/api/described-pollers';
import { modulePoller } from '../providers/api/module-poller';
import { apiCodeOf, mannersOf } from '../providers/api-of';
import type { Invocation, LambdaSetup } from '../runtime/runtime';
import type { Store } from '../store/store';
import { runBackfill } from './backfill';
import { createEndpointReport } from './endpoint-report';
import { createFirstWebhookWatch } from './first-webhook';
import { POLL_CLAIM_MS, type PollJob } from './poll-job';
import { runPoll } from './poll-run';
import { reportOf } from './poll-state';
import type { BackfillTask, PollOutcome, PollReport, ReconcilerResult, ReconcilerTask } from './task';
import { isTurn } from './window';

type PollTask = Exclude<ReconcilerTask, { task: 'sweep' }>;
type Request = Extract<PollTask, { task: 'poll' }>;

/** What is kept back from the invocation's time, to save the cursor and report. */
const CLOSING_MS = 5_000;
/** A scheduled poll leaves the last moments to the webhooks that are on their way. */
const MAX_LAG_MS = 30_000;
/** An operator's poll that is not called again within this time has been given up. */
const CONTINUE_WITHIN_MS = 60_000;

export function createPolls(
  setup: LambdaSetup<ReconcilerConfig>,
  store: Store,
): (task: PollTask, invocation: Invocation) => Promise<ReconcilerResult> {
  const { config, runtime } = setup;
  const { clock, log } = runtime;
  const intake = createIntake(setup, store);
  const doubts = createDoubtSettler(setup, store, intake);
  const reportEndpoint = createEndpointReport(runtime, store);
  const watchFirstWebhook = createFirstWebhookWatch({ store, runtime, config });

  /** Undefined when it is not the source's turn. */
  async function poll(source: ReconcilerSource, stopAtMs: number, request?: Request): Promise<PollReport | undefined> {
    const { name } = source;
    const polling = pollingOf(source, setup.modules);
    const everyMs = source.reconcile?.everyMs ?? 0;
    const nowMs = clock.now();
    if ((request?.sinceMs ?? 0) > nowMs) throw new UserError('the time to poll from lies in the future');

    const track = trackOf(request);
    const live = await store.cursors.open(name, 'live');
    if (!request && !isTurn(live.value, everyMs, nowMs)) return undefined;
    // Saved before anything can fail, so that the first poll to succeed starts from the first that was tried.
    if (track !== 'dry-run' && !live.value) await live.save(startingAt(nowMs));

    const bookmark = track === 'live' ? live : await store.cursors.open(name, track);
    if (!(await bookmark.claim(nowMs + POLL_CLAIM_MS))) return reportOf(name, 'busy');
    const cursor = cursorFor(track, bookmark.value, live.value ?? startingAt(nowMs), request, nowMs);
    const lagMs = request ? 0 : Math.min(MAX_LAG_MS, Math.floor(everyMs / 10));
    const job = {
      setup,
      store,
      intake,
      source,
      ...polling,
      track,
      history: historyOf(request),
      bookmark,
      isAsked: request !== undefined,
      lagMs,
      stopAtMs,
    };
    return runPoll(job, cursor);
  }

  async function pollScheduled(source: ReconcilerSource, stopAtMs: number): Promise<PollReport[]> {
    const reports = await reported(source.name, poll(source, stopAtMs));
    await reportEndpoint(source, reports.length > 0).catch((error: unknown) =>
      log({ level: 'warn', message: 'endpoint-not-read', source: source.name, detail: describeError(error) }),
    );
    return reports;
  }

  function sourceNamed(name: string): ReconcilerSource {
    const source = Object.hasOwn(config.sources, name) ? config.sources[name] : undefined;
    if (source) return source;
    throw new UserError(`there is no source named ${name}; there are: ${Object.keys(config.sources).join(', ')}`);
  }

  async function backfill(request: BackfillTask, stopAtMs: number): Promise<PollOutcome> {
    return runBackfill({ setup, store, intake, source: sourceNamed(request.source), stopAtMs }, request);
  }

  /** An operator's `reconcile` also refetches the source's objects in doubt, whether or not their turn has come. */
  async function pollAsked(request: Request, stopAtMs: number): Promise<PollReport | undefined> {
    const name = request.source;
    const source = sourceNamed(name);
    const settles = source.refetch !== undefined && trackOf(request) === 'live';
    if (settles && source.reconcile?.everyMs === undefined) {
      const error = await doubts.settleSource(name, stopAtMs);
      return error === undefined ? reportOf(name, 'complete') : { ...reportOf(name, 'failed'), error };
    }
    const report = await poll(source, stopAtMs, request);
    if (settles && report?.status === 'complete') await doubts.settleSource(name, stopAtMs).catch(logDoubtsFailure);
    return report;
  }

  function logDoubtsFailure(error: unknown): void {
    log({ level: 'error', message: 'refetch-failed', detail: describeError(error) });
  }

  function noteFirstWebhook(source: string): Promise<void> {
    return watchFirstWebhook(source).catch((error: unknown) =>
      log({ level: 'warn', message: 'first-webhook-not-noted', source, detail: describeError(error) }),
    );
  }

  async function reported(
    source: string,
    work: Promise<PollOutcome | undefined>,
    request?: Request | BackfillTask,
  ): Promise<PollReport[]> {
    const outcome = await work.catch((error: unknown) => ({
      ...reportOf(source, 'failed'),
      error: describeError(error),
      logged: logged(error),
    }));
    if (!outcome) return [];

    const { logged: failure, ...report } = outcome;
    const { status, listed, recovered, error } = report;
    const track = trackOf(request);
    const about = { source: bounded(source, 100), track };
    // An operator sees the answer to their own poll, so it raises no alarm.
    const metrics = {
      ...(track !== 'dry-run' && track !== 'backfill' && recovered > 0 && { Recovered: recovered }),
      ...(!request && status !== 'busy' && { PollFailed: status === 'failed' ? 1 : 0 }),
    };
    log({
      level: status === 'failed' ? 'error' : 'info',
      message: status === 'failed' ? 'poll-failed' : 'polled',
      ...{ ...about, status, listed, recovered, ...failure, privateDetail: error },
      metrics: Object.keys(metrics).length > 0 ? metrics : undefined,
    });
    return [report];
  }

  return async (task, invocation) => {
    const remainingMs = invocation.getRemainingTimeInMillis();
    const stopAtMs = clock.now() + remainingMs - Math.min(CLOSING_MS, Math.floor(remainingMs / 5));
    if (task.task === 'poll') return { polls: await reported(task.source, pollAsked(task, stopAtMs), task) };
    if (task.task === 'backfill') return { polls: await reported(task.source, backfill(task, stopAtMs), task) };

    // All at once, so that a source which is slow or throttled takes no time from the others.
    const scheduled = Object.values(config.sources).filter(({ reconcile }) => reconcile?.everyMs !== undefined);
    const [reports] = await Promise.all([
      Promise.all(scheduled.map((source) => pollScheduled(source, stopAtMs))),
      doubts.settleDue(stopAtMs).catch(logDoubtsFailure),
      ...scheduled.map(({ name }) => noteFirstWebhook(name)),
    ]);
    return { polls: reports.flat() };
  };
}

function pollingOf(source: ReconcilerSource, modules: Modules): Pick<PollJob, 'poller' | 'manners'> {
  const { name, provider, reconcile } = source;
  if (reconcile?.module) return { poller: modulePoller(modules, reconcile.module), manners: mannersOf(source) };
  const code = apiCodeOf(provider);
  if (provider.api && reconcile?.everyMs !== undefined)
    return { poller: describedPoller(provider.api, code), manners: mannersOf(source, provider.api) };
  const setting = code.endpointKey ? `reconcile.${code.endpointKey}` : 'reconcile';
  throw new UserError(`${name} has nothing to poll; set sources.${name}.${setting}`);
}

function trackOf(request: Request | BackfillTask | undefined): Track {
  if (request?.task === 'backfill') return 'backfill';
  return request?.dryRun ? 'dry-run' : request?.sinceMs === undefined ? 'live' : 'history';
}

function historyOf(request: Request | undefined): PollJob['history'] {
  const { sinceMs, earlyBeforeMs } = request ?? {};
  return sinceMs === undefined || earlyBeforeMs === undefined ? undefined : { sinceMs, earlyBeforeMs };
}

function startingAt(startMs: number): Cursor {
  return { startMs, throughMs: startMs };
}

function cursorFor(
  track: Track,
  own: Cursor | undefined,
  live: Cursor,
  request: Request | undefined,
  nowMs: number,
): Cursor {
  const mayContinue = request !== undefined && !(track === 'dry-run' && request.isFirstCall);
  const isContinued = mayContinue && nowMs - (own?.interruptedAtMs ?? -Infinity) < CONTINUE_WITHIN_MS;
  const { startMs, throughMs } = request?.sinceMs === undefined ? live : startingAt(request.sinceMs);
  // A dry run that took up an old walk would count too few.
  const resumes = track === 'live' || (own?.walk && own.startMs === startMs && (track === 'history' || isContinued));
  if (own && resumes) return { ...own, interruptedAtMs: isContinued ? own.interruptedAtMs : undefined };
  return { startMs, throughMs, notBeforeMs: own?.notBeforeMs };
}
