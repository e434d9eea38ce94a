import type { Source } from '../../config/resolved';
import { isWanted, typesFor, unmet, type Want } from '../../config/subscriptions';
import type { EndpointNote } from '../../model/endpoint';
import { addressOf, type Endpoint, isAimedAt } from '../../providers/api/endpoints';
import type { ApiEndpoints } from '../../providers/definition/api-definition';

/** What `connect` has found, and what it is asked for. */
export interface Situation {
  readonly source: Source;
  readonly description: ApiEndpoints;
  readonly endpoints: readonly Endpoint[];
  readonly note: EndpointNote;
  readonly url: string;
  readonly wants: readonly Want[];
  /** Exactly these, instead of adding to what is there. */
  readonly events?: readonly string[];
  /** The inbox chooses the secret, and the provider is not known to have the present one. */
  readonly mustSendSecret: boolean;
}

/** Without `endpoint`, one is to be created. */
export interface EndpointChange {
  readonly endpoint?: Endpoint;
  readonly url: string;
  readonly types?: readonly string[];
  /** In words, for the operator. */
  readonly summary: string;
}

const MAX_TYPES_SHOWN = 8;

/** Empty where the provider has all that it should. */
export function changesFor(situation: Situation): EndpointChange[] {
  const { description, endpoints, url } = situation;
  const best = bestFirst(endpoints, url);
  if (!description.perType) return changeOf(situation, best[0], desiredTypes(situation, best.slice(0, 1)));
  const types = new Set([
    ...(desiredTypes(situation, endpoints) ?? []),
    ...endpoints.flatMap(({ types }) => types ?? []),
  ]);
  return [...types].flatMap((type) =>
    changeOf(
      situation,
      best.find(({ types }) => types?.includes(type)),
      [type],
    ),
  );
}

export function bestFirst(endpoints: readonly Endpoint[], url: string): Endpoint[] {
  const faultsOf = (endpoint: Endpoint): number => Number(endpoint.isDisabled) + 2 * Number(!isAimedAt(endpoint, url));
  return endpoints.toSorted((a, b) => faultsOf(a) - faultsOf(b));
}

/** An endpoint that has gone comes back with the types that it had. */
function desiredTypes(situation: Situation, endpoints: readonly Endpoint[]): string[] | undefined {
  const { source, description, note, wants, events } = situation;
  if (description.types === undefined) return undefined;
  if (events) return typesFor(description, { ...source, events: undefined }, events);
  if (endpoints.some(({ types }) => !types)) return undefined;
  const stillWanted = note.types?.filter((type) => isWanted(description, type, wants));
  const remembered = description.perType ? stillWanted : endpoints.length === 0 ? note.types : [];
  const base = [...endpoints.flatMap(({ types }) => types ?? []), ...(remembered ?? [])];
  const lacking = unmet(description, base, wants).map(({ pattern }) => pattern);
  return [...new Set([...base, ...typesFor(description, source, lacking)])];
}

function changeOf(
  { url, mustSendSecret }: Situation,
  endpoint: Endpoint | undefined,
  types: readonly string[] | undefined,
): EndpointChange[] {
  if (!endpoint) return [{ url, types, summary: `Create an endpoint at ${addressOf(url)}, for ${listed(types)}` }];
  const added = types?.filter((type) => !endpoint.types?.includes(type)) ?? [];
  const dropped = (types && endpoint.types?.filter((type) => !types.includes(type))) ?? [];
  const isAimed = isAimedAt(endpoint, url);
  const origin = URL.canParse(endpoint.url) ? new URL(endpoint.url).origin : 'nowhere';
  const parts = [
    !isAimed && `aim it at ${addressOf(url)} instead of ${origin}`,
    endpoint.isDisabled && 'enable it',
    added.length > 0 && `add ${listed(added)}`,
    dropped.length > 0 && `drop ${listed(dropped)}`,
    mustSendSecret && "give it the source's secret",
  ].filter(Boolean);
  const summary = `Change the endpoint ${endpoint.id}: ${parts.join('; ')}`;
  return parts.length === 0 ? [] : [{ endpoint, url: isAimed ? endpoint.url : url, types, summary }];
}

function listed(types: readonly string[] = ['*']): string {
  const more = types.length - MAX_TYPES_SHOWN;
  if (types.includes('*')) return 'every type';
  return `${types.slice(0, MAX_TYPES_SHOWN).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}
