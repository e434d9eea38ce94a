/** The missing events that happened before a source's first webhook. */
export interface EarlyCount {
  readonly events: number;
  /** Those among them that carry no time, and so only may have. */
  readonly undated: number;
  /** How many of them each destination takes. */
  readonly destinations: Readonly<Record<string, number>>;
}

export const NONE_EARLY: EarlyCount = { events: 0, undated: 0, destinations: {} };

export function addEarly(a: EarlyCount, b: EarlyCount): EarlyCount {
  const destinations = new Map(Object.entries(a.destinations));
  for (const [name, count] of Object.entries(b.destinations))
    destinations.set(name, (destinations.get(name) ?? 0) + count);
  return {
    events: a.events + b.events,
    undated: a.undated + b.undated,
    destinations: Object.fromEntries(destinations),
  };
}
