import { doubtsOf, latestOf } from '../model/object';
import { compareRanks, compareReports, compareVersions, type Report, rivals } from '../model/report';
import type { StoredEvent } from '../store/event-item';
import { eventKey } from '../store/keys';
import { take } from '../store/streams';
import { type EventSummary, summarise } from './events';
import type { Inbox } from './inbox';
import { requireObject } from './objects';
import { type Timed, timeOf } from './version-time';

export interface TimelineEntry extends EventSummary, Timed {
  readonly version: string;
  readonly deleted: boolean;
  readonly erased: boolean;
  /** Whether the object's state comes from this event. */
  readonly isLatest: boolean;
  /** Whether nothing tells if it came before or after another event. `outcome` says so only of the later to run. */
  readonly isTied: boolean;
}

interface Account {
  readonly event: StoredEvent;
  readonly report: Report;
}

/** Lowest version first: the events on which the object's state and doubts rest, and then the last to arrive. */
export async function objectTimeline(
  inbox: Inbox,
  source: string,
  id: string,
  limit: number,
): Promise<TimelineEntry[]> {
  const { events, eventIndex } = inbox.store;
  const { object } = await requireObject(inbox, source, id);
  const doubts = doubtsOf(object);
  const inTie = doubts.flatMap((doubt) => (doubt.kind === 'tie' ? doubt.events : []));
  const named = [latestOf(object).eventId, object.top.eventId, ...inTie, object.future?.eventId ?? []].flat();
  const arrived = await take(eventIndex.byObject(source, object.objectId), limit);
  const keys = new Set([...named.map((one) => eventKey(source, one)), ...arrived.map(({ key }) => key)]);
  const accounts = (await events.getReadable([...keys])).events
    // Once an event has expired, another object's may have its id.
    .filter(({ objectId }) => objectId === object.objectId)
    .slice(0, limit)
    .flatMap(accountOf)
    .sort((a, b) => compareReports(a.report, b.report));
  const tied = new Set([...inTie, ...tiedAmong(accounts)]);
  return accounts.map(({ event, report }) => ({
    ...summarise(event),
    version: report.version.text,
    ...timeOf(report.version),
    deleted: report.deleted,
    erased: event.erased ?? false,
    isLatest: event.id === latestOf(object).eventId,
    isTied: event.outcome === 'tie' || tied.has(event.id),
  }));
}

function accountOf(event: StoredEvent): Account[] {
  const { object: ref, id: eventId, receivedAtMs } = event;
  return ref ? [{ event, report: { ...ref, eventId, atMs: ref.fetchedAtMs ?? receivedAtMs, digest: '' } }] : [];
}

/** An object forgets a tie once it is overtaken. Copies, and what the inbox itself has fetched or restated, tie with nothing. */
function tiedAmong(sorted: readonly Account[]): string[] {
  const reports = sorted
    .filter(({ event: { outcome, object } }) => outcome && object?.fetchedAtMs === undefined && !object?.restates)
    .map(({ report }) => report);
  return reports.flatMap((higher, index) => {
    const lower = reports[index - 1];
    const isTie =
      lower && ((compareVersions(lower, higher) || compareRanks(lower, higher)) === 0 || rivals(lower, higher));
    return isTie ? [lower.eventId, higher.eventId] : [];
  });
}
