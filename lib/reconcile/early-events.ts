import { takesType } from '../intake/routing';
import { takersOf } from '../intake/takers';
import type { IncomingEvent } from '../model/event';
import { addEarly, type EarlyCount, NONE_EARLY } from './early-count';
import type { PollJob } from './poll-job';

/** Counts those of the missing events that happened before the source's first webhook, and who would run them. */
export async function countEarly(
  job: PollJob,
  found: readonly IncomingEvent[],
  requested: readonly IncomingEvent[],
): Promise<EarlyCount> {
  const { setup, store, source, history } = job;
  let count = NONE_EARLY;
  for (const event of [...found, ...requested]) {
    if (!history || (event.occurredAtMs ?? history.sinceMs) >= history.earlyBeforeMs) continue;
    const isUnseen = event.payload === undefined && requested.includes(event);
    const takers = isUnseen ? possibleTakers(job, event) : await takersOf({ ...setup, store }, source, event);
    const destinations = Object.fromEntries(takers.map((name) => [name, 1]));
    count = addEarly(count, { events: 1, undated: event.occurredAtMs === undefined ? 1 : 0, destinations });
  }
  return count;
}

/** An event that is yet to be sent again, with neither its time nor a known payload: only its type rules one out. */
function possibleTakers({ setup, source }: PollJob, event: IncomingEvent): string[] {
  return Object.values(setup.config.destinations)
    .filter((one) => takesType(one, source.name, event, setup.runtime.clock.now()))
    .map(({ name }) => name);
}
