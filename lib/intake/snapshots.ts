import type { Subscriber } from '../config/function-configs';
import { type IncomingEvent, type ObjectRef, REFRESHED_TYPE } from '../model/event';
import { passesFilter } from '../model/filter';
import { overlap } from '../model/pattern';
import { RANK } from '../model/version';
import { objectIdOf } from '../store/keys';
import { readField } from '../template/fields';
import { jsonAt } from '../template/json-text';
import { stateOf } from '../template/payload';
import { takesType } from './routing';
import { stateEvent } from './state-event';

/** An object that a backfill has listed, as the event that is stored, and who gets that. */
export interface Snapshot {
  readonly event: IncomingEvent;
  readonly takers: readonly Subscriber[];
}

/** Who may get a backfill's objects of one kind, filters aside. `about` are patterns of its webhooks' types. */
export function snapshotTakers(
  source: string,
  destinations: readonly Subscriber[],
  about: readonly string[],
  nowMs: number,
): Subscriber[] {
  const mirrorsKind = ({ isMirror, on }: Subscriber): boolean =>
    isMirror === true && on.some((pattern) => about.some((type) => overlap(pattern, `${source}:${type}`)));
  return destinations.filter((one) => mirrorsKind(one) || takesType(one, source, { type: REFRESHED_TYPE }, nowMs));
}

/** `listed` has a webhook's shape, for which filters are written. The stored payload is the bare state, as a correction's is. */
export function snapshotOf(
  source: string,
  destinations: readonly Subscriber[],
  listed: IncomingEvent,
  about: readonly string[],
  startedAtMs: number,
): Snapshot {
  const { id, kind, version, deleted, address, fetchedAtMs, statePath } = listed.object as ObjectRef;
  const { tenant, subject, mode, madeUp } = listed;
  const object = { id, kind, version, rank: RANK.fetched, deleted, address, fetchedAtMs, onlyConfirms: false };
  const event = stateEvent(
    { id: `${objectIdOf(listed)}@${startedAtMs}`, tenant, subject, mode, madeUp, object },
    stateOf(listed.payload, statePath),
    statePath ? Buffer.from(jsonAt(listed.body.toString(), statePath)) : listed.body,
  );
  const read = (field: string): unknown => readField(field, listed) ?? readField(field, event);
  const takers = snapshotTakers(source, destinations, about, startedAtMs);
  return { event, takers: takers.filter(({ filter }) => passesFilter(filter, read)) };
}
