import { UserError } from '../model/errors';
import { parseObjectId } from '../model/object-id';
import type { StoredEvent } from '../store/event-item';
import { take } from '../store/streams';
import { findEvents } from './find-events';
import type { Inbox } from './inbox';

/** An `objectId`, from itself or from the provider's own id where only one object has that. */
export async function resolveObjectId(inbox: Inbox, source: string, id: string): Promise<string> {
  if (await inbox.store.objects.get(source, id)) return id;
  const events: StoredEvent[] = await take(findEvents(inbox, { source, object: id }), 100);
  const [objectId = id, ...others] = new Set(events.map((event) => event.objectId ?? id));
  if (others.length === 0) return objectId;
  throw new UserError(
    `several objects have the id ${parseObjectId(objectId).id}; give one of ${[objectId, ...others].join(', ')}`,
  );
}
