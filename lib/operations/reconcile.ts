import { addEarly, type EarlyCount, NONE_EARLY } from '../reconcile/early-count';
import { firstWebhook } from '../reconcile/first-webhook';
import type { PollReport } from '../reconcile/task';
import { type Inbox, isoTime, sourceNamed } from './inbox';

export interface PollRequest {
  readonly source: string;
  readonly sinceMs?: number;
  readonly dryRun?: boolean;
}

export interface Reconciled extends Omit<PollReport, 'early'> {
  /** Only with `sinceMs`. */
  readonly firstEvent?: {
    /** When the inbox got the source's first webhook, to the second. Null where none is known. */
    readonly at: string | null;
    /** If not, the first may have come earlier, and `missingBefore` is an upper bound. */
    readonly isCertain: boolean;
    /** Null where some may have happened before it, and the deployed reconciler is too old to count them. */
    readonly missingBefore: EarlyCount | null;
  };
}

const PAUSE_MS = 1_000;
/** A poll that lists nothing for this long is reported as unfinished. Its place is kept. */
const MAX_STALL_MS = 120_000;

/** Polls now, through as many invocations as it takes. The counts are totals. */
export async function reconcileNow(
  inbox: Inbox,
  request: PollRequest,
  onProgress?: (soFar: PollReport) => void,
): Promise<Reconciled> {
  const { name } = sourceNamed(inbox, request.source);
  const { sinceMs } = request;
  if (sinceMs === undefined) return pollToEnd(inbox, request, onProgress);

  // Found before the poll, since what a provider is asked to send again comes as a webhook.
  const { atMs, isCertain } = await firstWebhook(inbox, name, sinceMs);
  // Most providers give whole seconds.
  const firstAtMs = atMs === undefined ? undefined : Math.floor(atMs / 1000) * 1000;
  const earlyBeforeMs = firstAtMs ?? Number.MAX_SAFE_INTEGER;
  const { early, ...report } = await pollToEnd(inbox, { ...request, earlyBeforeMs }, onProgress);
  const mayHaveEarly = report.recovered > 0 && sinceMs < earlyBeforeMs;
  const missingBefore = early ?? (mayHaveEarly ? null : NONE_EARLY);
  return { ...report, firstEvent: { at: isoTime(firstAtMs), isCertain, missingBefore } };
}

async function pollToEnd(
  inbox: Inbox,
  request: PollRequest & { readonly earlyBeforeMs?: number },
  onProgress?: (soFar: PollReport) => void,
): Promise<PollReport> {
  const { clock } = inbox.runtime;
  let total: PollReport = { source: request.source, status: 'unfinished', listed: 0, recovered: 0 };
  let isFirstCall = true;
  for (let movedAtMs = clock.now(); clock.now() - movedAtMs < MAX_STALL_MS; await clock.sleep(PAUSE_MS)) {
    const report: PollReport | undefined = (await inbox.invokeReconciler({ task: 'poll', ...request, isFirstCall }))
      .polls[0];
    if (!report) throw new Error('the reconciler gave no report');
    isFirstCall &&= report.status === 'busy' && report.listed === 0;
    total = {
      ...report,
      listed: total.listed + report.listed,
      recovered: total.recovered + report.recovered,
      early: report.early ? addEarly(total.early ?? NONE_EARLY, report.early) : total.early,
      lost: report.lost ?? total.lost,
    };
    if (report.status === 'complete' || report.status === 'failed') break;
    if (report.listed > 0) movedAtMs = clock.now();
    onProgress?.(total);
  }
  return total;
}
