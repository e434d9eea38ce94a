import { discard, isUnsettled } from '../model/run';
import { type EventFilter, matchingRuns } from './event-filter';
import { findEvents } from './find-events';
import type { Inbox } from './inbox';
import { type Plan, planRuns } from './plan';

/** Gives up the matching runs that are unfinished or dead. A replay can bring them back, until retention ends. */
export function planDiscard(inbox: Inbox, filter: EventFilter): Promise<Plan> {
  return planRuns(inbox, findEvents(inbox, filter, { isByRun: true, isUnfinishedOnly: true }), (event) => {
    const chosen = Object.entries(matchingRuns(event, filter)).filter(([, run]) => isUnsettled(run));
    return { runs: Object.fromEntries(chosen.map(([name, run]) => [name, discard(run)])) };
  });
}
