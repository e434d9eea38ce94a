import type { IntakeSource, Subscriber } from '../config/function-configs';
import { type HeaderMap, isOwnEvent, type MadeUp } from '../model/event';
import { passesFilter } from '../model/filter';
import { MIRROR_SYNC_TYPE } from '../model/mirror';
import { matchesAny } from '../model/pattern';
import { readsBody } from '../providers/definition/inspect';
import { readField } from '../template/fields';
import { fieldsOf } from '../template/template';
import { PROBE_SOURCE } from './probe-source';

/** The parts of an event that routing looks at. */
export interface Routable {
  readonly type: string;
  readonly payload: unknown;
  readonly headers: HeaderMap;
  readonly madeUp?: MadeUp;
}

/** Whether the source stores this event at all. What cannot be judged without a payload does not count against it. */
export function keeps(source: IntakeSource, event: Routable): boolean {
  const isBlind = event.payload === undefined;
  const judgesType = !isBlind || !fieldsOf(source.provider.type).some(isOfBody);
  const rules = Object.entries(source.filter ?? {}).filter(([field]) => !isBlind || !isOfBody(field));
  return (
    (source.events === undefined || !judgesType || matchesAny(source.events, event.type)) &&
    passesFilter(Object.fromEntries(rules), (field) => readField(field, event))
  );
}

/** Whether the source's `events` or filter might have left this event out, could its body be parsed. */
function isUnjudged(source: IntakeSource, event: Routable): boolean {
  const fields = [...(source.events ? fieldsOf(source.provider.type) : []), ...Object.keys(source.filter ?? {})];
  return event.payload === undefined && fields.some(isOfBody);
}

/** Whether the event lacks a payload that its provider, its source or one of these destinations needs. */
export function isUnparsed(source: IntakeSource, destinations: readonly Subscriber[], event: Routable): boolean {
  if (event.payload !== undefined) return false;
  const filters = destinations
    .filter(({ on }) => matchesAny(on, `${source.name}:${event.type}`))
    .map(({ filter }) => filter ?? {});
  return readsBody(source.provider) || isUnjudged(source, event) || filters.flatMap(Object.keys).some(isOfBody);
}

/** The destinations that an event goes to, if it is stored now. */
export function subscribersOf(
  source: IntakeSource,
  destinations: readonly Subscriber[],
  event: Routable & { readonly occurredAtMs?: number },
  nowMs: number,
): string[] {
  if (source === PROBE_SOURCE || isUnjudged(source, event)) return [];
  return destinations
    .filter((one) => subscribes(one, source.name, event, event.occurredAtMs ?? nowMs))
    .map(({ name }) => name);
}

/** `happenedAtMs` is the provider's time for the event or, where it gives none, ours. */
export function subscribes(destination: Subscriber, source: string, event: Routable, happenedAtMs: number): boolean {
  return (
    takesType(destination, source, event, happenedAtMs) &&
    passesFilter(destination.filter, (field) => readField(field, event))
  );
}

/** Whether it subscribes, its filter aside. */
export function takesType(
  destination: Subscriber,
  source: string,
  event: Pick<Routable, 'type' | 'madeUp'>,
  happenedAtMs: number,
): boolean {
  return (
    event.type !== MIRROR_SYNC_TYPE &&
    !(destination.signsAsProvider && isOwnEvent(event)) &&
    matchesAny(destination.on, `${source}:${event.type}`) &&
    happenedAtMs >= (destination.startAtMs ?? -Infinity)
  );
}

function isOfBody(field: string): boolean {
  return /^(body|parent)\./.test(field);
}
