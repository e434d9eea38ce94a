import { skipsTests } from '../intake/test-events';
import { isTaken } from '../model/next-step';
import { mapRuns } from '../model/progress';
import { isUnsettled, type Run, skip } from '../model/run';
import type { StoredEvent } from '../store/event-item';
import { eraseOnArrival } from './erase-on-arrival';
import type { Edit, Worker, WorkerTurn } from './worker';

export type TestVerdict = 'run' | 'skip' | 'erase';

/** What becomes of a test event's runs, but for those that an operator has asked for by id. */
export async function judgeTest({ setup }: Worker, event: StoredEvent): Promise<TestVerdict> {
  const { config, store, runtime } = setup;
  const source = config.sources[event.source] ?? { name: event.source };
  const runs = Object.values(event.runs);
  // Ingest has just judged it. After a retry, a pause or a backlog, the source may have gone live.
  const isOnTime =
    event.outcome === undefined &&
    runs.every(({ attempts }) => attempts === 0) &&
    runtime.clock.now() < event.receivedAtMs + runtime.lifetimes.resendAfterMs;
  if ((event.test === 'early' && isOnTime) || !runs.some(isUnasked) || !(await skipsTests(store, source))) return 'run';
  return event.outcome === undefined && (await store.objects.wasErased(event)) ? 'erase' : 'skip';
}

export async function carryOutVerdict(
  worker: Worker,
  turn: WorkerTurn,
  verdict: TestVerdict,
): Promise<WorkerTurn | undefined> {
  const judged: WorkerTurn = { ...turn, stage: 'judged' };
  if (verdict === 'run') return judged;
  if (verdict === 'erase') return eraseOnArrival(worker, turn);
  const skipped: Edit = (now) =>
    mapRuns(now.event.runs, (run, name) =>
      isUnasked(run) && !isTaken(now, name) ? { ...skip(run), asTest: 'skipped' } : run,
    );
  return worker.save(judged, worker.changeTo(turn, skipped));
}

function isUnasked(run: Run): boolean {
  return isUnsettled(run) && run.asTest !== 'allowed';
}
