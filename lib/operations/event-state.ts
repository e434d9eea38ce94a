import { parsePayload, stateOf } from '../template/payload';
import type { Inbox } from './inbox';
import { maskedBody } from './masking';

/** The object as one event gave it, with credentials masked. Null when the event is gone, erased or about no object. */
export async function eventState(inbox: Inbox, source: string, id: string): Promise<unknown> {
  const event = await inbox.store.events.get(source, id);
  if (!event?.object || event.erased) return null;
  const { value: body } = maskedBody(inbox, event, (await inbox.store.events.content(event)).body);
  return (body && stateOf(parsePayload(body, event.format), event.object.statePath)) ?? null;
}
