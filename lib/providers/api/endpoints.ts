import type { EndpointNote } from '../../model/endpoint';
import { bounded, UserError } from '../../model/errors';
import { listOf } from '../../model/list';
import { valueAt } from '../../template/fields';
import type { Condition } from '../../template/template';
import type { ApiEndpoints } from '../definition/api-definition';
import { ApiRefusal } from './client';
import { type Fields, meetsAny, textOf, valueOfField } from './fields';
import { allItems } from './pages';
import type { Session } from './session';

/** A webhook endpoint, as its provider lists it. */
export interface Endpoint {
  readonly id: string;
  readonly url: string;
  readonly isDisabled: boolean;
  /** As the provider spells them. Undefined where it gets all. */
  readonly types?: readonly string[];
  /** What it was read from, which may hold its secret. */
  readonly fields: Fields;
}

/** A source's endpoints. */
export interface Found {
  readonly endpoints: readonly Endpoint[];
  /** Of the source's URLs, the one that they have or should have. */
  readonly url: string;
}

export function endpointIn(description: ApiEndpoints, fields: Fields): Endpoint {
  const { id = '{item.id}', url = '{item.url}', disabled, types } = description;
  const [list = '', name = ''] = types?.split(/\[\]\.?/) ?? [];
  const given = types === undefined ? undefined : (valueOfField(list, fields) ?? undefined);
  return {
    id: textOf(id, fields) ?? '',
    url: textOf(url, fields) ?? '',
    isDisabled: meetsAny(disabled, fields),
    types: given === undefined ? undefined : listOf(given).map((one) => String(valueAt(one, name))),
    fields,
  };
}

/** The one that config names, or else those with one of the source's URLs, or else those that once had it. */
export async function findEndpoints(
  session: Session,
  description: ApiEndpoints,
  urls: readonly string[],
  { ids }: EndpointNote,
): Promise<Found> {
  const named = textOf('{reconcile.endpoint}', session.fields);
  const all: Endpoint[] = [];
  for await (const fields of allItems(session, description.list)) {
    const endpoint = endpointIn(description, fields);
    if (named === undefined || endpoint.id === named) all.push(endpoint);
  }
  const isInUse = (url: string): boolean => all.some((endpoint) => !endpoint.isDisabled && isAimedAt(endpoint, url));
  const url =
    urls.find(isInUse) ?? urls.find((one) => all.some((endpoint) => isAimedAt(endpoint, one))) ?? urls[0] ?? '';
  const aimed = all.filter((endpoint) => named !== undefined || isAimedAt(endpoint, url));
  const moved = all.filter((endpoint) => !aimed.includes(endpoint) && ids?.includes(endpoint.id));
  return { url, endpoints: aimed.length === 0 || description.perType ? [...aimed, ...moved] : aimed };
}

/** What the description's `fields` read of an endpoint. */
export function fieldsNoted({ fields: described = {} }: ApiEndpoints, fields: Fields): Record<string, string> {
  const texts = Object.entries(described).map(([name, how]) => {
    const isTemplate = typeof how === 'string' || Array.isArray(how);
    return [name, isTemplate ? textOf(how, fields) : meetsAny(how as Condition, fields) ? 'true' : undefined];
  });
  return Object.fromEntries(texts.filter(([, text]) => text !== undefined));
}

/** The inbox takes a longer path and any query, and a provider may keep a user in the URL. */
export function isAimedAt(endpoint: Pick<Endpoint, 'url'>, url: string): boolean {
  const [theirs, ours] = [endpoint.url, url].map(addressOf);
  return `${theirs}/`.startsWith(`${ours}/`);
}

/** A URL without the parts that may hold a credential. */
export function addressOf(url: string): string {
  if (!URL.canParse(url)) return '';
  const { origin, pathname } = new URL(url);
  return `${origin}${pathname.replace(/\/+$/, '')}`;
}

/**
 * What to note of the source's endpoints. What was last seen of one that has gone is kept, so that polls go on as
 * before. `isWanted` tells whether a type that has gone is missed.
 */
export function judged(
  description: ApiEndpoints,
  { endpoints, url }: Found,
  note: EndpointNote,
  isWanted: (spelt: string) => boolean = () => false,
): EndpointNote {
  if (endpoints.length === 0) {
    if (!description.incomplete || note.ids?.length) return { state: 'missing', detail: addressOf(url) };
    return { state: 'unknown', detail: "the provider's API lists only the endpoints that were made through it" };
  }
  const working = endpoints.filter((endpoint) => !endpoint.isDisabled && isAimedAt(endpoint, url));
  const counted = description.perType || working.length === 0 ? endpoints : working;
  const types = counted.some((one) => !one.types) ? undefined : [...new Set(counted.flatMap((one) => one.types ?? []))];
  const gone = description.perType ? (note.types ?? []).filter((one) => !types?.includes(one) && isWanted(one)) : [];
  const seen = {
    ids: counted.map(({ id }) => id),
    types: types && [...types, ...gone].sort(),
    fields: fieldsNoted(description, counted[0]?.fields ?? {}),
  };

  const isCovered = ({ types: own }: Endpoint): boolean => working.some((other) => String(other.types) === String(own));
  const broken = counted.find((endpoint) => !isCovered(endpoint));
  if (broken && !isAimedAt(broken, url)) {
    // Another's path may be its secret.
    const origin = URL.canParse(broken.url) ? new URL(broken.url).origin : 'no URL';
    const detail = origin === new URL(url).origin ? `another path of ${origin}` : origin;
    return { ...seen, state: 'elsewhere', detail: bounded(detail, 200) };
  }
  if (broken) return { ...seen, state: 'disabled', detail: undefined };
  if (gone.length > 0) return { ...seen, state: 'missing', detail: bounded(gone.join(', '), 200) };
  return { ...seen, state: 'working', detail: undefined };
}

/** For a list of endpoints that was refused. It throws a failure that may pass. */
export function unknownFor(error: unknown): EndpointNote {
  if (!(error instanceof UserError)) throw error;
  const isForbidden = error instanceof ApiRefusal && [401, 403, 404].includes(error.status);
  return { state: 'unknown', detail: isForbidden ? 'the API key may not read endpoints' : bounded(error.message, 300) };
}

/** A type, or a pattern of types, as the provider's endpoints name it. */
export function spelt({ typeNames }: Pick<ApiEndpoints, 'typeNames'>, type: string): string {
  if (typeNames === 'resource') return type.replace(/\..*/s, '');
  return typeNames === 'constant' ? type.toUpperCase().replace(/[^A-Z\d*]+/g, '_') : type;
}

/** Whether an endpoint with these types gets events of this one. */
function isSubscribed(description: ApiEndpoints, types: readonly string[] | undefined, type: string): boolean {
  return !types || types.includes('*') || types.includes(spelt(description, type));
}

/** The same, by a note. Once its types can no longer be read, the endpoint may have gained any that is taken. */
export function maySend(
  description: ApiEndpoints | undefined,
  { state, types }: EndpointNote,
  isTaken: (type: string) => boolean,
): (type: string) => boolean {
  return (type) => !description || isSubscribed(description, types, type) || (state === 'unknown' && isTaken(type));
}
