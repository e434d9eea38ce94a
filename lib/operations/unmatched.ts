import type { InboxConfig } from '../config/resolved';
import { nameBehindTypo } from '../model/nearest-name';
import { matchesAny } from '../model/pattern';
import type { IndexEntry } from '../store/event-index';

/** A pattern in config that none of its sources' latest events has matched. It may be mistyped, or only rare. */
export interface UnmatchedPattern {
  /** Its place in config, as `destinations.credit.on`. */
  readonly setting: string;
  readonly pattern: string;
  /** How many events it was tried on. */
  readonly events: number;
  /** A pattern that is spelt nearly the same, and would have matched. */
  readonly nearest: string | null;
}

/** A source without recent events says nothing of its patterns. */
export function unmatchedPatterns(
  { sources, destinations }: InboxConfig,
  recent: readonly IndexEntry[],
): UnmatchedPattern[] {
  const entries = recent.filter(({ source = '' }) => Object.hasOwn(sources, source));
  const ofSources = Object.values(sources).flatMap(({ name, events = [] }) => {
    const types = entries.filter(({ source }) => source === name).map(({ type = '' }) => type);
    return events.flatMap((pattern) => judge(`sources.${name}.events`, pattern, types));
  });
  const ofDestinations = Object.values(destinations).flatMap(({ name, on }) =>
    // Corrections are rare by nature.
    on
      .filter((pattern) => !pattern.includes(':inbox.'))
      .flatMap((pattern) => {
        const [sourcePart = ''] = pattern.split(':');
        const own = entries.filter(({ source = '' }) => matchesAny([sourcePart], source));
        return judge(
          `destinations.${name}.on`,
          pattern,
          own.map(({ source, type }) => `${source}:${type}`),
        );
      }),
  );
  return [...ofSources, ...ofDestinations];
}

function judge(setting: string, pattern: string, seen: readonly string[]): UnmatchedPattern[] {
  const names = [...new Set(seen)];
  if (names.length === 0 || names.some((name) => matchesAny([pattern], name))) return [];
  return [{ setting, pattern, events: seen.length, nearest: nameBehindTypo(pattern, names) ?? null }];
}
