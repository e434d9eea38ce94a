import type { InboxEvent, InboxObject } from '../handler/types';
import type { EventContent, ObjectRef } from '../model/event';
import { latestOf, type Outcome } from '../model/object';
import { orderKeyOf } from '../model/order-key';
import type { StoredEvent } from '../store/event-item';
import { digestOf, type ObjectView } from '../store/objects';
import { showContext } from '../template/context';
import { parsePayload, stateOf } from '../template/payload';

export interface Prepared {
  readonly content: EventContent;
  readonly object?: ObjectView & { readonly outcome: Outcome };
  /** It has only now reached its object, and is no newer than an erasure of that. */
  readonly isErased?: boolean;
}

/** Each destination gets a copy of its own, so that one which changes it misleads no other. */
export function toInboxEvent(event: StoredEvent, { content, object }: Prepared): InboxEvent {
  const payload = parsePayload(content.body, event.format);
  return {
    source: event.source,
    id: event.id,
    type: event.type,
    tenant: event.tenant,
    payload,
    rawBody: Buffer.from(content.body),
    headers: { ...content.headers },
    ...showContext(content.context),
    occurredAt: new Date(event.occurredAtMs ?? event.receivedAtMs).toISOString(),
    receivedAt: new Date(event.receivedAtMs).toISOString(),
    origin: event.origin,
    ...(event.madeUp && { madeUp: event.madeUp }),
    ...(event.object && object && { object: toInboxObject(event, event.object, object, payload) }),
  };
}

function toInboxObject(
  { id: eventId, receivedAtMs }: StoredEvent,
  ref: ObjectRef,
  { object, state: latestState, outcome }: NonNullable<Prepared['object']>,
  payload: unknown,
): InboxObject {
  // Once the latest state is gone, the event's own stands in, under a revision and a key that replace no other.
  const isOwn = latestState === undefined;
  const state = structuredClone(isOwn ? stateOf(payload, ref.statePath) : latestState);
  const report = isOwn
    ? { ...ref, eventId, digest: digestOf(state), atMs: ref.fetchedAtMs ?? receivedAtMs }
    : latestOf(object);
  return {
    id: ref.id,
    ...(ref.kind && { kind: ref.kind }),
    version: ref.version.text,
    revision: isOwn ? 0 : object.revision,
    orderKey: orderKeyOf(report),
    outcome,
    state,
    deleted: latestOf(object).deleted,
  };
}
