import type { Progress } from '../model/progress';
import type { StoredEvent } from '../store/event-item';
import { NewerFormatError } from '../store/format';
import { parsePayload, stateOf } from '../template/payload';
import type { Inbox } from './inbox';

type Counted = Pick<Progress, 'outcome' | 'copyOf' | 'erased'>;

/**
 * For an event that an operator ends before the processor has seen it. It still owns its fact and its version still
 * counts, or a copy would run in its place and an older event would pass for current. Safe to repeat.
 */
export function countUnseen(inbox: Inbox, event: StoredEvent): Promise<Counted> {
  return count(inbox, event).catch(unlessLasting);
}

async function count({ store }: Inbox, event: StoredEvent): Promise<Counted> {
  const { source, id, object: ref, objectId, fact, receivedAtMs, subject } = event;
  if (event.outcome !== undefined || event.copyOf !== undefined || event.erased || event.test === 'stray') return {};
  const copyOf = fact === undefined ? undefined : await store.facts.take(event, fact);
  if (copyOf !== undefined) return { copyOf };
  // A correction that no destination hears of must not change the state.
  if (!ref || objectId === undefined || ref.fetchedAtMs !== undefined || ref.restates) return {};
  const content = await store.events.contentIfAny(event);
  if (!content) return {};

  const state = stateOf(parsePayload(content.body, event.format), ref.statePath);
  const sighting = { source, objectId, eventId: id, receivedAtMs, ref, state, subject };
  const { outcome, isErased } = await store.objects.apply(sighting);
  return isErased ? { outcome, erased: true } : { outcome };
}

/** An event whose object cannot be read, must still be possible to end. */
function unlessLasting(error: unknown): Counted {
  if (error instanceof NewerFormatError) return {};
  throw error;
}
