import { UserError } from '../model/errors';
import { matchesAny, overlap } from '../model/pattern';
import { spelt } from '../providers/api/endpoints';
import type { ApiEndpoints } from '../providers/definition/api-definition';
import { PRESET_EVENT_TYPES } from '../providers/presets';
import type { InboxConfig, Source } from './resolved';
import { mayTake } from './sources-of';

// Which types a source's endpoint should be subscribed to.

/** A pattern of types that config asks for, and who does. */
export interface Want {
  readonly pattern: string;
  readonly by: string;
}

/** What the source's destinations take or, without any, what it keeps. */
export function wantsOf({ destinations }: InboxConfig, { name, events = ['*'] }: Source): Want[] {
  const wants = Object.values(destinations).flatMap(({ name: by, on }) =>
    on
      .filter((pattern) => mayTake({ on: [pattern] }, name))
      .map((pattern) => ({ pattern: pattern.includes(':') ? pattern.replace(/^.*?:/s, '') : '*', by }))
      .filter(({ pattern }) => !pattern.startsWith('inbox.') && events.some((kept) => overlap(kept, pattern))),
  );
  return wants.length > 0 ? wants : events.map((pattern) => ({ pattern, by: name }));
}

/** Those for which an endpoint with these types sends nothing. One that gets a part of a pattern may be meant to. */
export function unmet(description: ApiEndpoints, types: readonly string[], wants: readonly Want[]): Want[] {
  return wants.filter(({ pattern }) => !sendsSome(description, types, [pattern]));
}

/** Whether any of the wants is for this type, as the provider spells it. */
export function isWanted(description: ApiEndpoints, type: string, wants: readonly Want[]): boolean {
  return wants.some(({ pattern }) => sendsSome(description, [type], [pattern]));
}

/** Whether an endpoint with these types sends something for one of the patterns. */
export function sendsSome(description: ApiEndpoints, types: readonly string[], patterns: readonly string[]): boolean {
  return patterns.some((pattern) => types.some((type) => overlap(spelt(description, pattern), type)));
}

/** The types that these patterns stand for, as the provider spells them. */
export function typesFor(description: ApiEndpoints, source: Source, patterns: readonly string[]): string[] {
  const { offered = [], only = ['*'], except = [] } = description;
  const { provider, events } = source;
  if (offered.includes('*') && patterns.includes('*') && !events) return ['*'];
  const known = [...(PRESET_EVENT_TYPES[provider.preset ?? ''] ?? []), ...offered, ...(events ?? [])]
    .filter((type) => !type.includes('*') && matchesAny(events ?? ['*'], type))
    .filter((type) => matchesAny(only, type) && !matchesAny(except, type));
  const types = patterns.flatMap((pattern) => {
    const found = spelt(description, pattern).includes('*')
      ? known.filter((type) => matchesAny([pattern], type))
      : [pattern];
    if (found.length === 0)
      throw new UserError(
        `it is not known which types of ${source.name} "${pattern}" stands for; name them with --events`,
      );
    return found;
  });
  return [...new Set(types.map((type) => spelt(description, type)))];
}
