import { type Gap, gapsAfter } from './gaps';
import { compare, compareRanks, compareReports, compareVersions, differ, type Report, rivals } from './report';
import { isAhead, type Version } from './version';

export { compareReports, type Report };

export type Outcome = 'current' | 'stale' | 'tie';

/** What the provider's API says of an object. */
export interface FetchedObject {
  /** Undefined when the API no longer has the object. */
  readonly state: unknown;
  readonly deleted: boolean;
  /** The snapshot's own; or else the provider's time at the start of the fetch, or the known version without a clock. */
  readonly version: Version;
}

/** What is known of an object, apart from its snapshot. */
export interface ObjectState {
  /** The highest event by version, rank, tie-break and id. */
  readonly top: Report;
  /** The events that share its version, rank and tie-break, itself included, when there are several. */
  readonly tied: readonly string[];
  /** The highest lower event that rivals it, or that would rival a deletion of its version. */
  readonly rival?: Report;
  /** When the last event of its version was received. */
  readonly heardAtMs: number;
  /** The provider's own answer, for as long as no event has a higher version. */
  readonly fetched?: Report;
  /** Whether accounts of the highest version disagree, with nothing to decide between them. */
  readonly contested: boolean;
  readonly lowest: bigint;
  readonly gaps: readonly Gap[];
  /** The highest event whose time is far ahead of its receipt, with the last receipt of any such event. */
  readonly future?: Future;
  /** Such events that were received up to this time open no doubt again. */
  readonly futureSettledAtMs?: number;
  /** Whether it has been reset, and waits for the event that starts its versions again. */
  readonly isReset?: boolean;
  /** What was received up to this time came before a reset, so that no retry brings the forgotten version back. */
  readonly forgottenAtMs?: number;
  readonly revision: number;
}

export type Future = Pick<Report, 'eventId' | 'version' | 'atMs'>;

export interface Applied {
  readonly object: ObjectState;
  readonly outcome: Outcome;
}

export type Doubt =
  | { readonly kind: 'gap'; readonly from: string; readonly to: string }
  | { readonly kind: 'tie'; readonly version: string; readonly events: readonly string[] }
  | { readonly kind: 'future'; readonly version: string; readonly event: string };

export const MAX_TIED = 20;

/** The account whose state the object holds. */
export function latestOf(object: ObjectState): Report {
  return object.fetched ?? object.top;
}

/** The version that a newer account must reach. An object that was reset, or whose time is far ahead, has none. */
export function versionToReach(object: ObjectState): Version | undefined {
  const { version, atMs } = latestOf(object);
  return object.isReset || isAhead(version, atMs) ? undefined : version;
}

/**
 * Takes in an event. Applying one twice changes nothing, and the order of events changes only `revision`.
 *
 * The outcome is judged against other events alone. A fetch reaches handlers only through the event that
 * caused it, so it must not make that event's retry look stale.
 */
export function applyEvent(object: ObjectState | undefined, event: Report): Applied {
  if (!object) return { object: firstState(event), outcome: 'current' };

  const { top, forgottenAtMs } = object;
  if (isForgotten(object, event)) return { object, outcome: event.eventId === top.eventId ? 'current' : 'stale' };
  if (object.isReset || event.version.order !== top.version.order) {
    if (!object.isReset && compareVersions(event, { ...top, atMs: object.heardAtMs }) < 0)
      return { object, outcome: 'stale' };
    return { object: { ...firstState(event), forgottenAtMs, revision: object.revision + 1 }, outcome: 'current' };
  }

  const versionStanding = compareVersions(event, top);
  const standing = versionStanding || compareRanks(event, top);
  const wins = compareReports(event, top) > 0;
  const [higher, lower] = wins ? [event, top] : [top, event];
  const tied = standing > 0 ? [] : standing === 0 ? withTied(object, event.eventId) : object.tied;
  const fetched = object.fetched && wins && compareVersions(event, object.fetched) > 0 ? undefined : object.fetched;
  const range = { lowest: object.lowest, highest: latestOf(object).version.value, gaps: object.gaps };
  const rival = rivalBelow(higher, [lower, object.rival]);
  const isRivalled = rival !== undefined && rivals(rival, higher);
  const opensRivalry = isRivalled && !fetched && (wins || rival.eventId !== object.rival?.eventId);
  // `tied` holds ids, and so misses an event that has the id of one which has expired.
  const isTied = tied.length > 0 || (standing === 0 && differ(event, top));
  const isUndecided = standing < 0 ? rivals(event, top) : isTied || isRivalled;

  return {
    object: {
      top: higher,
      tied,
      rival,
      heardAtMs: versionStanding > 0 ? event.atMs : Math.max(object.heardAtMs, versionStanding === 0 ? event.atMs : 0),
      fetched,
      contested: opensRivalry || isContested(object, event, standing, fetched),
      lowest: compare(event.version.value, object.lowest) < 0 ? event.version.value : object.lowest,
      gaps: event.version.order === 'sequence' ? gapsAfter(range, event.version.value) : object.gaps,
      future: futureAfter(object, event),
      futureSettledAtMs: object.futureSettledAtMs,
      forgottenAtMs,
      revision: object.revision + (wins && !fetched ? 1 : 0),
    },
    outcome: isUndecided ? 'tie' : standing < 0 ? 'stale' : 'current',
  };
}

/** Takes in the provider's own answer, which settles every doubt up to its version. */
export function applyFetched(object: ObjectState | undefined, fetched: Report): Applied {
  if (!object) return { object: { ...firstState(fetched), fetched, lowest: 0n }, outcome: 'current' };

  const latest = latestOf(object);
  // Its version may have been taken from one that no longer counts.
  if (object.isReset || isForgotten(object, fetched) || fetched.version.order !== latest.version.order)
    return { object, outcome: 'stale' };
  const standing = compareVersions(fetched, latest) || (object.fetched ? fetched.atMs - latest.atMs : 1);
  if (standing < 0) return { object, outcome: 'stale' };
  if (standing === 0 && latest.eventId === fetched.eventId) return { object, outcome: 'current' };

  const changes = differ(fetched, latest);
  // An event that came while the fetch was under way may be the newer of the two.
  const overtaken = fetched.version.value === object.top.version.value && object.heardAtMs > fetched.atMs;
  return {
    object: {
      ...(object.future && object.future.atMs <= fetched.atMs ? withoutFuture(object) : object),
      fetched,
      contested: overtaken && (changes || object.contested),
      lowest: 0n,
      gaps: [],
      revision: object.revision + (changes ? 1 : 0),
    },
    outcome: 'current',
  };
}

export function doubtsOf(object: ObjectState): Doubt[] {
  const { top, tied, rival, future } = object;
  const doubts = object.gaps.map(([from, to]): Doubt => ({ kind: 'gap', from: String(from), to: String(to) }));
  if (object.contested) {
    const events = [
      ...(tied.length > 0 ? tied : [top.eventId]),
      ...(rival && rivals(rival, top) ? [rival.eventId] : []),
    ];
    doubts.push({ kind: 'tie', version: latestOf(object).version.text, events: events.sort() });
  }
  if (future) doubts.push({ kind: 'future', version: future.version.text, event: future.eventId });
  return doubts;
}

export function isInDoubt(object: ObjectState): boolean {
  return object.contested || object.gaps.length > 0 || object.future !== undefined;
}

export function withoutDoubts(object: ObjectState): ObjectState {
  return { ...withoutFuture(object), contested: false, gaps: [] };
}

/** The state and the revision stay, and the next event is current whatever its version. */
export function withoutVersion(object: ObjectState, nowMs: number): ObjectState {
  // The object has no time for a lower version that came later. Its own times count in case this clock is behind.
  const forgottenAtMs = Math.max(nowMs - 1, object.heardAtMs, latestOf(object).atMs, object.future?.atMs ?? 0);
  return { ...withoutDoubts(object), isReset: true, forgottenAtMs };
}

/** The doubt that this report opens, if its time is far ahead. */
export function futureOf({ eventId, version, atMs }: Report): Future | undefined {
  return isAhead(version, atMs) ? { eventId, version, atMs } : undefined;
}

function firstState(top: Report): ObjectState {
  const lowest = top.version.value;
  return { top, tied: [], heardAtMs: top.atMs, contested: false, lowest, gaps: [], future: futureOf(top), revision: 1 };
}

function isForgotten({ forgottenAtMs = -Infinity }: ObjectState, { atMs }: Report): boolean {
  return atMs <= forgottenAtMs;
}

// Later events leave this doubt open: nothing tells whether they happened after the one that has no true time.
function futureAfter({ future, futureSettledAtMs = -Infinity }: ObjectState, event: Report): Future | undefined {
  const next = event.atMs > futureSettledAtMs ? futureOf(event) : undefined;
  if (!next || !future) return next ?? future;
  const standing = compare(next.version.value, future.version.value) || compare(next.eventId, future.eventId);
  return { ...(standing > 0 ? next : future), atMs: Math.max(next.atMs, future.atMs) };
}

function withoutFuture(object: ObjectState): ObjectState {
  return { ...object, future: undefined, futureSettledAtMs: object.future?.atMs ?? object.futureSettledAtMs };
}

function rivalBelow(top: Report, others: readonly (Report | undefined)[]): Report | undefined {
  return others
    .filter((other) => other !== undefined)
    .filter((other) => other.eventId !== top.eventId && rivals(other, other.revives ? { ...top, deleted: true } : top))
    .sort(compareReports)
    .at(-1);
}

// Events that tie but say the same leave nothing in doubt, and neither does one that was seen before.
function isContested(object: ObjectState, event: Report, standing: number, fetched: Report | undefined): boolean {
  // Once an event has expired, another may have its id.
  const isNew = event.eventId === object.top.eventId ? differ(event, object.top) : !object.tied.includes(event.eventId);
  if (fetched) {
    const reopens = event.version.value === fetched.version.value && event.atMs > fetched.atMs;
    return object.contested || (isNew && reopens && differ(event, fetched));
  }
  if (standing > 0) return false;
  return object.contested || (isNew && standing === 0 && differ(event, object.top));
}

function withTied({ tied, top }: ObjectState, eventId: string): readonly string[] {
  const ids = [...new Set([...tied, top.eventId, eventId])].sort();
  return ids.length > 1 ? ids.slice(-MAX_TIED) : [];
}
