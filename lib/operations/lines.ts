import { isUpdate } from '../model/line';
import { Membership } from '../order/membership';
import { isStaleFor, overtakerOf } from '../order/overtaken';
import type { StoredEvent } from '../store/event-item';
import { keyOfMember } from '../store/lines';
import type { Inbox } from './inbox';

// What an operator should know of an event's place at a destination that takes events in order.

/** Whether the processor would skip this update. */
export async function isOvertaken(inbox: Inbox, event: StoredEvent, name: string): Promise<boolean> {
  const { store } = inbox;
  const line = isUpdate(event) ? await membershipOf(inbox, event, name)?.read(event) : undefined;
  if (!line?.accepted) return false;
  const object = await store.objects.get(event.source, event.objectId as string);
  if (!isStaleFor(line, event, object)) return false;
  const content = await store.events.contentIfAny(event);
  return content !== undefined && overtakerOf(line, event, object, content.body) !== undefined;
}

/** The event, with each run that waits naming the one whose turn it is now. */
export async function withCurrentWaits(inbox: Inbox, event: StoredEvent): Promise<StoredEvent> {
  const runs = { ...event.runs };
  for (const [name, run] of Object.entries(runs).filter(([, { behind }]) => behind !== undefined)) {
    const line = await membershipOf(inbox, event, name)?.read(event);
    const [first = event.key] = line?.members.slice(0, 1).map(keyOfMember) ?? [];
    const [head] = first === event.key ? [] : (await inbox.store.events.getReadable([first])).events;
    if (head) runs[name] = { ...run, behind: head.id };
  }
  return { ...event, runs };
}

function membershipOf({ config, store }: Inbox, { object }: StoredEvent, name: string): Membership | undefined {
  const destination = config.destinations[name];
  return destination?.isOrdered && object ? new Membership(store, destination) : undefined;
}
