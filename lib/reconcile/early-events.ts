import type { IncomingEvent } from '../model/event';
import { addEarly, type EarlyCount, NONE_EARLY } from './early-count';
import type { PollJob } from './poll-job';
import { takersOf } from './takers';

/** Counts those of the missing events that happened before the source's first webhook, and who would run them. */
export function countEarly({ setup, source, history }: PollJob, missing: readonly IncomingEvent[]): EarlyCount {
  if (!history) return NONE_EARLY;
  const nowMs = setup.runtime.clock.now();
  return missing
    .filter(({ occurredAtMs = history.sinceMs }) => occurredAtMs < history.earlyBeforeMs)
    .map((event) => ({
      events: 1,
      undated: event.occurredAtMs === undefined ? 1 : 0,
      destinations: Object.fromEntries(takersOf(setup.config, source, event, nowMs).map((name) => [name, 1])),
    }))
    .reduce(addEarly, NONE_EARLY);
}

/** For events that the provider is to send again, of which only the number is known: any destination may run them. */
export function countRequested({ setup, history }: PollJob, count: number): EarlyCount {
  if (!history || count === 0 || history.sinceMs >= history.earlyBeforeMs) return NONE_EARLY;
  const destinations = Object.fromEntries(Object.keys(setup.config.destinations).map((name) => [name, count]));
  return { events: count, undated: count, destinations };
}
