import { DAY_MS } from './time-units';
/** `status` is for providers without a clock, where the rank of the status is the version. */
export type Order = 'sequence' | 'time' | 'status';

export interface Version {
  readonly order: Order;
  /** As the provider spelt it. */
  readonly text: string;
  /** The sequence number, nanoseconds since 1970 (see `asFinal`), or the status's place. From 0 to 10^38 - 1. */
  readonly value: bigint;
}

/** What decides between events of one version. Stored, so the numbers never change. */
export const RANK = {
  created: 0,
  updated: 1,
  /** The first ranked status; later ones count up from here. */
  firstStatus: 2,
  deleted: 900,
  fetched: 1000,
} as const;

/** Added to the time of an event that ends its object's life. It is higher than any time that can be spelt. */
const FINAL = 10n ** 30n;
/** Room for a sender's wrong clock, and for a local time that is read as UTC. */
const MAX_LEAD_MS = DAY_MS;

/** The same time, above every time that is not final. */
export function asFinal(version: Version): Version {
  return { ...version, value: version.value + FINAL };
}

/** Whether this is a time too far beyond the moment at which we learnt of it to be true. */
export function isAhead({ order, value }: Version, atMs: number): boolean {
  return order === 'time' && Number((value % FINAL) / 1_000_000n) > atMs + MAX_LEAD_MS;
}

/** Rounded down, since a later change may carry no finer time and must not look older. */
export function wholeSecondOf(atMs: number): Version {
  const seconds = Math.floor(atMs / 1000);
  return { order: 'time', text: new Date(seconds * 1000).toISOString(), value: BigInt(seconds) * 1_000_000_000n };
}

/** Spelt the same, and below every other account of that version. */
export function justBelow(version: Version): Version {
  return { ...version, value: version.value > 0n ? version.value - 1n : 0n };
}

/** For what was read at this time. A change within that second may not be in it, so each such change must be newer. */
export function asReadAt(version: Version, atMs: number): Version {
  const second = wholeSecondOf(atMs).value;
  const isOfThatSecond = version.order === 'time' && second <= version.value && version.value < FINAL;
  return isOfThatSecond ? { ...version, value: second - 1_000_000n } : version;
}
