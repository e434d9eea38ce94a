import { compare } from '../model/report';
import { isUnsettled, lastError, type RunStatus, STATE_RUN } from '../model/run';
import type { StoredEvent } from '../store/event-item';
import type { EventFilter } from './event-filter';
import { type EventSummary, summarise } from './events';
import { findEvents } from './find-events';
import type { Inbox } from './inbox';
import { hasSubjects } from './subjects';

export interface FoundEvent extends EventSummary {
  /** Its place in any list that holds it. */
  readonly position: string;
  readonly destinations: Readonly<Record<string, RunStatus>>;
  /** The latest error of a destination that is dead or still trying. */
  readonly error: string | null;
}

export interface EventSearch {
  /** An event's, an object's or a subject's, since whoever holds one may not know which. */
  readonly id?: string;
  /** The `position` at which the list starts. */
  readonly from?: string;
  readonly limit: number;
}

/** Newest first, and always in the same order, so that a list can go on from any of its rows. */
export async function searchEvents(inbox: Inbox, filter: EventFilter, search: EventSearch): Promise<FoundEvent[]> {
  const { id, from, limit } = search;
  const fromMs = from === undefined ? Infinity : Number.parseInt(from, 10);
  const isBeyond = (event: StoredEvent): boolean => event.receivedAtMs === fromMs && positionOf(event) > String(from);

  /** Events of one millisecond come in no order, so the last one's are all taken. */
  async function first(narrowing: EventFilter): Promise<StoredEvent[]> {
    const events: StoredEvent[] = [];
    const untilMs = from === undefined ? filter.untilMs : Math.min(fromMs, filter.untilMs ?? Infinity);
    for await (const event of findEvents(inbox, { ...filter, ...narrowing, untilMs }, { expected: limit + 1 })) {
      if (events.length >= limit && event.receivedAtMs !== events.at(-1)?.receivedAtMs) break;
      if (!isBeyond(event)) events.push(event);
    }
    return events;
  }

  const asSubject = filter.subject === undefined && hasSubjects(inbox, filter.source) ? [{ subject: id }] : [];
  const lists = await Promise.all((id === undefined ? [{}] : [{ id }, { object: id }, ...asSubject]).map(first));
  return [...new Map(lists.flat().map((event) => [event.key, event])).values()]
    .sort((a, b) => b.receivedAtMs - a.receivedAtMs || compare(b.key, a.key))
    .slice(0, limit)
    .map(found);
}

function positionOf({ receivedAtMs, key }: StoredEvent): string {
  return `${receivedAtMs}${key}`;
}

function found(event: StoredEvent): FoundEvent {
  const runs = Object.entries(event.runs);
  return {
    ...summarise(event),
    position: positionOf(event),
    destinations: Object.fromEntries(
      runs.filter(([name]) => name !== STATE_RUN).map(([name, run]) => [name, run.status]),
    ),
    error: runs.map(([, run]) => isUnsettled(run) && lastError(run)).find(Boolean) || null,
  };
}
