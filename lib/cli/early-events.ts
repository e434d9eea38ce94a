import type { Reconciled } from '../operations/reconcile';
import type { EarlyCount } from '../reconcile/early-count';
import { counted, shortTime } from './output';

type FirstEvent = NonNullable<Reconciled['firstEvent']>;

/** Sentences on the missing events that happened before the source's first. `isPlan` until they have been stored. */
export function aboutEarlyEvents({ source, recovered, firstEvent }: Reconciled, isPlan: boolean): string[] {
  if (!firstEvent || recovered === 0) return [];
  const { at, missingBefore: early } = firstEvent;
  const first = `the first event of ${source} (${at ? `it came at ${shortTime(at)}` : 'no webhook is on record'})`;
  if (early?.events === 0) return [`None of them happened before ${first}.`];

  const found = `${howMany(firstEvent)} happened before ${first}, so an earlier endpoint may have handled those.`;
  if (!early) {
    const upgrade = 'The deployed reconciler is too old to count those, or to name their destinations; run cdk deploy.';
    return [found, upgrade, ...(isPlan ? [howToLeaveOut(at, true)] : [])];
  }
  const takers = Object.entries(early.destinations).map(([name, count]) => `${name} (${counted(count, 'event')})`);
  return [
    found,
    ...aboutUndated(early),
    takers.length > 0
      ? `For those, these destinations ${isPlan ? 'would run' : 'run'}: ${takers.sort().join(', ')}.`
      : 'No destination takes those.',
    ...(isPlan && takers.length > 0 ? [howToLeaveOut(at, early.undated === 0)] : []),
  ];
}

function howMany({ at, isCertain, missingBefore: early }: FirstEvent): string {
  if (!early) return at === null && isCertain ? 'All of them' : 'Some of them may have';
  const isExact = isCertain && (at === null || early.undated === 0);
  return `${isExact ? '' : 'Up to '}${early.events} of them`;
}

function aboutUndated({ undated }: EarlyCount): string[] {
  return undated > 0 ? [`The provider gives no time for ${undated}.`] : [];
}

/** `startAt` takes an event without a time for one of today. */
function howToLeaveOut(firstAt: string | null, areDated: boolean): string {
  const since = firstAt ? `--since ${shortTime(firstAt)}` : 'a later --since';
  return `To leave them out, pass ${since}${areDated ? ', or deploy the destinations with a startAt' : ''}.`;
}
