import { erasedProgress, type Progress } from './progress';
import { discard, isUnsettled, type Run } from './run';

/** What two inboxes together know of one event. Merging the same account again changes nothing that matters. */
export function mergeProgress(ours: Progress, theirs: Progress): Progress {
  const runs = { ...theirs.runs, ...ours.runs };
  for (const [name, run] of Object.entries(ours.runs)) {
    const other = theirs.runs[name];
    if (other) runs[name] = isFurther(other, run) ? mergeRuns(other, run) : mergeRuns(run, other);
  }
  const merged = { runs, outcome: ours.outcome ?? theirs.outcome };
  // Each inbox may have taken another of two copies for the first. The processor judges again, by the merged keys.
  const copyOf = theirs.copyOf === undefined ? undefined : ours.copyOf;
  return { ...(ours.erased || theirs.erased ? erasedProgress(merged, discard) : merged), copyOf };
}

/** Whether it has ended in a way that frees its `once` key. */
export function hasGivenUp({ status, skipCause }: Run): boolean {
  return status === 'discarded' || skipCause === 'transform';
}

function mergeRuns(further: Run, other: Run): Run {
  const onceKey = further.onceKey ?? (hasGivenUp(further) ? undefined : other.onceKey);
  const keyEventId = further.keyEventId ?? (further.attempts === 0 ? other.keyEventId : undefined);
  return { ...further, onceKey, keyEventId, committed: further.committed || other.committed };
}

function isFurther(theirs: Run, ours: Run): boolean {
  const moreReruns = (theirs.reruns ?? 0) - (ours.reruns ?? 0);
  if (moreReruns !== 0) return moreReruns > 0;
  if (theirs.status === 'succeeded' || ours.status === 'succeeded') return ours.status !== 'succeeded';
  if (isLeftToAnother(ours) || isLeftToAnother(theirs)) return isLeftToAnother(ours) && isUnsettled(theirs);
  return isUnsettled(ours) && (theirs.attempts - ours.attempts || stageOf(theirs) - stageOf(ours)) > 0;
}

/** Orders runs with as many attempts. One that is pending after an attempt has been revived by an operator. */
function stageOf(run: Run): number {
  if (run.status === 'pending') return run.attempts > 0 ? 2 : 0;
  return isUnsettled(run) ? Number(run.status === 'dead') : 2;
}

/** Skipped only because another event owned its key in that inbox. */
function isLeftToAnother({ status, skippedFor, skipCause }: Run): boolean {
  return status === 'skipped' && skippedFor !== undefined && skipCause === undefined;
}
