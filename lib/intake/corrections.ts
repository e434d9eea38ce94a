import type { IntakeSource, Subscriber } from '../config/function-configs';
import { type IncomingEvent, REFRESHED_TYPE } from '../model/event';
import { passesFilter } from '../model/filter';
import type { FetchedObject } from '../model/object';
import { parseObjectId } from '../model/object-id';
import { RANK } from '../model/version';
import { rulesOf } from '../providers/definition/inspect';
import { eventKey } from '../store/keys';
import { isChangedBy, type ObjectView } from '../store/objects';
import type { Store } from '../store/store';
import { take } from '../store/streams';
import { readField, valueAt } from '../template/fields';
import { parsePayload } from '../template/payload';
import { mirrorsOf } from './mirror-sync';
import { type Routable, takesType } from './routing';
import { stateEvent } from './state-event';

/** Of an object's latest events, so many are asked who took them. */
const MAX_CONSULTED = 100;

/** What the provider's API said of an object, as an event. Destinations take it only if it changes the state. */
export async function correctionOf(
  store: Store,
  source: IntakeSource,
  destinations: readonly Subscriber[],
  known: ObjectView,
  fetched: FetchedObject & { readonly fetchedAtMs: number },
  nowMs: number,
): Promise<{ event: IncomingEvent; takers: string[] }> {
  const { version, deleted, fetchedAtMs } = fetched;
  const { objectId, subject } = known.object;
  const state = fetched.state ?? known.state ?? null;
  const { id, kind, tenant } = parseObjectId(objectId);
  const event = stateEvent({ id: `${objectId}@${fetchedAtMs}`, tenant, subjectKey: subject?.key }, state);
  const hearers = await hearersOf(store, source, destinations, known, event, nowMs);
  const subscribers = [...new Set([...hearers, ...mirrorsOf(destinations, source.name)])];
  const onlyConfirms = subscribers.length > 0 && !isChangedBy(known.object, state, deleted);
  const object = { id, kind, version, rank: RANK.fetched, deleted, fetchedAtMs, onlyConfirms };
  return { event: { ...event, object }, takers: onlyConfirms ? [] : subscribers };
}

/**
 * The destinations that should hear of a correction. Its payload is the bare state, whereas filters are written for
 * webhooks. So a destination also hears if it took one of the object's events, or would take the latest with this state.
 */
async function hearersOf(
  store: Store,
  { provider }: IntakeSource,
  destinations: readonly Subscriber[],
  { object }: ObjectView,
  correction: Routable,
  nowMs: number,
): Promise<string[]> {
  const { source, objectId } = object;
  const willing = destinations.filter((one) => takesType(one, source, correction, nowMs));
  if (willing.every(({ filter }) => !filter)) return willing.map(({ name }) => name);

  const entries = await take(store.eventIndex.byObject(source, objectId), MAX_CONSULTED);
  // The index lags, and the highest event may have only just come.
  const keys = new Set([eventKey(source, object.top.eventId), ...entries.map(({ key }) => key)]);
  const { events } = await store.events.getReadable([...keys]);
  const webhook = events.find(({ type, erased }) => type !== REFRESHED_TYPE && !erased);
  const content = webhook && (await store.events.contentIfAny(webhook));
  const scope = content && { headers: content.headers, payload: parsePayload(content.body, webhook.format) };
  const statePath = webhook?.object?.statePath;
  // Once the webhooks have expired, only the provider's rules tell where they held the state.
  const places = webhook
    ? [statePath === undefined ? 'body' : `body.${statePath}`]
    : rulesOf(provider).flatMap(({ state }) => state ?? []);

  const read = (field: string): unknown => {
    const place = places.find((one) => field.startsWith(`${one}.`));
    if (place !== undefined) return valueAt(correction.payload, field.slice(place.length + 1));
    return (scope && readField(field, scope)) ?? readField(field, correction);
  };
  return willing
    .filter(({ name, filter }) => events.some(({ runs }) => Object.hasOwn(runs, name)) || passesFilter(filter, read))
    .map(({ name }) => name);
}
