import type { IntakeSource, Subscriber } from '../config/function-configs';
import type { IncomingEvent } from '../model/event';
import { passesFilter } from '../model/filter';
import { latestOf } from '../model/object';
import { parseObjectId } from '../model/object-id';
import { rulesOf } from '../providers/definition/inspect';
import type { ObjectView } from '../store/objects';
import { valueAt } from '../template/fields';
import { stateEvent } from './state-event';

/** The event that gives a destination an object's latest state. `round` keeps one replay's events apart from another's. */
export function restatementOf({ object, state }: ObjectView, round: string): IncomingEvent {
  const { id, kind, tenant } = parseObjectId(object.objectId);
  const { version, rank, tieBreak, deleted } = latestOf(object);
  const ref = { id, kind, version, rank, tieBreak, deleted, restates: true } as const;
  return stateEvent(
    { id: `${object.objectId}@replay-${round}`, tenant, subjectKey: object.subject?.key, object: ref },
    state,
  );
}

/** A filter is written for webhooks. These of its fields lie outside their object's state, which is all that is kept. */
export function fieldsBeyondState(source: IntakeSource, { filter = {} }: Subscriber): string[] {
  return Object.keys(filter).filter((field) => pathsInState(source, field).length === 0);
}

/** By the part of the filter that a state can answer. */
export function passesOnState(source: IntakeSource, { filter = {} }: Subscriber, state: unknown): boolean {
  const rules = Object.entries(filter).filter(([field]) => pathsInState(source, field).length > 0);
  const read = (field: string): unknown =>
    pathsInState(source, field)
      .map((path) => valueAt(state, path))
      .find((value) => value !== undefined);
  return passesFilter(Object.fromEntries(rules), read);
}

function pathsInState({ provider }: IntakeSource, field: string): string[] {
  return rulesOf(provider).flatMap(({ state = 'body' }) =>
    field.startsWith(`${state}.`) ? field.slice(state.length + 1) : [],
  );
}
