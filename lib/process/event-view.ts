import type { InboxEvent } from '../handler/types';
import { showContext } from '../model/context';
import type { EventContent } from '../model/event';
import { latestOf, type Outcome } from '../model/object';
import type { StoredEvent } from '../store/event-item';
import type { ObjectView } from '../store/objects';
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
    ...(event.object &&
      object && {
        object: {
          id: event.object.id,
          version: event.object.version.text,
          // Once the latest state is gone, the event's own stands in, under a revision that replaces no other.
          revision: object.state === undefined ? 0 : object.object.revision,
          outcome: object.outcome,
          state: structuredClone(object.state === undefined ? stateOf(payload, event.object.statePath) : object.state),
          deleted: latestOf(object.object).deleted,
        },
      }),
  };
}
