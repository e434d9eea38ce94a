import { type ObjectRef, REFRESHED_TYPE, type ReceivedEvent } from './event';
import { SLOW_FAILURE_MS } from './flow';
import { compareRanks, compareVersions, type Report, rivals } from './report';
import type { Run } from './run';
import { HOUR_MS } from './time-units';
import { isAhead, RANK } from './version';

/** One object's events on their way to one destination that takes them in order. Only the first may be sent. */
export interface Line {
  /** The events, as they came. One whose run has ended stays until somebody notices. */
  readonly members: readonly string[];
  /** The account of the first, once it may have been sent, in case it expires before anybody sees that it has ended. */
  readonly first?: Account;
  /** The newest event that the destination has accepted. */
  readonly accepted?: Report;
  /** The newest of those that is an update or a deletion. */
  readonly updated?: Report;
  /** The destination may still be at work on a call that it never answered, so no other event goes before this time. */
  readonly quiet?: { readonly eventId: string; readonly untilMs: number };
}

export interface Account extends Report {
  /** It is the provider's own word on the object's state, or its deletion. */
  readonly replacesState: boolean;
}

/** Each write is billed on all of them. An event that finds no room waits all the same, and joins when it can. */
const MAX_MEMBERS = 2_000;

const MIN_RECHECK_MS = 60_000;
const MAX_RECHECK_MS = HOUR_MS;

/** As `order.updated`, `products/update`, `issues.edited` or `invoice_updated`, but not `charge.amount_updated`. */
export function saysUpdated(type: string): boolean {
  return /(?:^|[./:]|^[^./:]*[_-])(?:updated?|edited)$/i.test(type);
}

/** Whether a newer event of its object tells all that this one does. */
export function isUpdate({ type, object }: Pick<ReceivedEvent, 'type' | 'object'>): boolean {
  return type === REFRESHED_TYPE || (object?.isUpdate ?? saysUpdated(type));
}

/** For an event that has an object. */
export function reportOf(event: ReceivedEvent): Account {
  const ref = event.object as ObjectRef;
  const replacesState = event.type !== REFRESHED_TYPE && (ref.deleted || isUpdate(event));
  return { ...ref, eventId: event.id, digest: '', atMs: ref.fetchedAtMs ?? event.receivedAtMs, replacesState };
}

/**
 * Where versions cannot tell, the one that came later counts as newer, as it would at a route without the inbox.
 * What came up to `forgottenAtMs` is from before a reset of the object.
 */
export function isNewer(a: Report, b: Report, forgottenAtMs: number = -Infinity): boolean {
  const resets = Number(a.atMs > forgottenAtMs) - Number(b.atMs > forgottenAtMs);
  return (resets || standingOf(a, b) || a.atMs - b.atMs) > 0;
}

export function joined(line: Line, member: string): Line {
  const { members } = line;
  return members.includes(member) || members.length >= MAX_MEMBERS ? line : { ...line, members: [...members, member] };
}

/** Until when a call of this run that hung may take effect. A gateway in front of the route may have given up first. */
export function lingersUntilMs({ history = [] }: Run, timeoutMs: number): number {
  const hungMs = Math.min(timeoutMs / 2, SLOW_FAILURE_MS);
  const unanswered = history.filter(({ durationMs = Infinity, error }) => error && durationMs >= hungMs);
  return Math.max(0, ...unanswered.map(({ atMs }) => atMs + 2 * timeoutMs));
}

/** An event is woken when its turn comes. This is for a waking that was lost. */
export function recheckAtMs({ receivedAtMs }: ReceivedEvent, nowMs: number): number {
  return nowMs + Math.min(Math.max(nowMs - receivedAtMs, MIN_RECHECK_MS), MAX_RECHECK_MS);
}

function standingOf(a: Report, b: Report): number {
  if ([a, b].some(({ version, atMs }) => isAhead(version, atMs)) || rivals(a, b) || rivals(b, a)) return 0;
  return compareVersions(a, b) || ([a.rank, b.rank].includes(RANK.fetched) ? 0 : compareRanks(a, b));
}
