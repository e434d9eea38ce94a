import type { IncomingEvent } from '../model/event';
import { addEarly, type EarlyCount, NONE_EARLY } from './early-count';
import type { PollJob } from './poll-job';
import { takersOf } from './takers';

/** Counts those of the missing events that happened before the source's first webhook, and who would run them. */
export async function countEarly(job: PollJob, missing: readonly IncomingEvent[]): Promise<EarlyCount> {
  const { setup, store, source, history } = job;
  let count = NONE_EARLY;
  for (const event of missing) {
    if (!history || (event.occurredAtMs ?? history.sinceMs) >= history.earlyBeforeMs) continue;
    const takers = await takersOf({ ...setup, store }, source, event);
    const destinations = Object.fromEntries(takers.map((name) => [name, 1]));
    count = addEarly(count, { events: 1, undated: event.occurredAtMs === undefined ? 1 : 0, destinations });
  }
  return count;
}

/** For events that the provider is to send again, of which only the number is known: any destination may run them. */
export function countRequested({ setup, history }: PollJob, count: number): EarlyCount {
  if (!history || count === 0 || history.sinceMs >= history.earlyBeforeMs) return NONE_EARLY;
  const destinations = Object.fromEntries(Object.keys(setup.config.destinations).map((name) => [name, count]));
  return { events: count, undated: count, destinations };
}
