import { providerIdOf } from './marks';
import { isAhead, type Version } from './version';

/** One account of an object, from an event or from the provider's API. */
export interface Report {
  readonly eventId: string;
  readonly version: Version;
  readonly rank: number;
  readonly tieBreak?: bigint;
  readonly deleted: boolean;
  /** It brings the object into being, perhaps after a deletion. */
  readonly revives?: boolean;
  /** Its version is only the time of its receipt. */
  readonly isUndated?: boolean;
  /** A hash of the state. */
  readonly digest: string;
  /** By our clock: when the event was received, or when the fetch began. */
  readonly atMs: number;
}

type Dated = Pick<Report, 'version'> & Partial<Pick<Report, 'atMs'>>;
export type Ranked = Dated & Pick<Report, 'rank' | 'tieBreak' | 'eventId'> & Partial<Pick<Report, 'digest'>>;

/** Highest last. Of two events under one provider's id, arrival decides whose id is derived, so their states decide here. */
export function compareReports(a: Ranked, b: Ranked): number {
  return (
    compareVersions(a, b) ||
    compareRanks(a, b) ||
    compare(providerIdOf(a.eventId), providerIdOf(b.eventId)) ||
    compare(a.digest ?? '', b.digest ?? '') ||
    compare(a.eventId, b.eventId)
  );
}

/**
 * A time that is far ahead of its receipt is below all others. Versions of two orders have no common measure, but the
 * one received later was read under the newer config. Without `atMs`, only the values count.
 */
export function compareVersions(a: Dated, b: Dated): number {
  if (a.atMs === undefined || b.atMs === undefined) return compare(a.version.value, b.version.value);
  if (a.version.order !== b.version.order) return a.atMs - b.atMs || compare(a.version.order, b.version.order);
  return (
    Number(isAhead(b.version, b.atMs)) - Number(isAhead(a.version, a.atMs)) || compare(a.version.value, b.version.value)
  );
}

/** For events of one version. */
export function compareRanks(a: Ranked, b: Ranked): number {
  return a.rank - b.rank || compare(a.tieBreak ?? -1n, b.tieBreak ?? -1n);
}

/** Whether an event that sorts below the top one may yet have happened after it. */
export function rivals(lower: Report, top: Report): boolean {
  const isOfVersion = compareVersions(lower, top) === 0;
  if (lower.revives && top.deleted) return isOfVersion || top.isUndated === true;
  return isOfVersion && lower.rank === top.rank && lower.tieBreak === undefined && top.tieBreak !== undefined;
}

export function differ(a: Report, b: Report): boolean {
  return a.digest !== b.digest || a.deleted !== b.deleted;
}

export function compare<T extends bigint | string>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
