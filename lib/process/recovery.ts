import pMap from 'p-map';
import { isOpen } from '../model/run';
import { parseMessage } from '../store/queue';
import type { Store } from '../store/store';
import { waitingUpTo } from './reorder';

// On AWS, claims run out and the queue survives. These are for a host that knows better, such as local mode.

/** Ends the claims of a worker that died over this message. */
export async function expireClaims(store: Store, messageBody: string): Promise<void> {
  const message = parseMessage(messageBody);
  if (!message || message.letter !== undefined) return;
  const events = message.reorder ? await waitingUpTo(store, message.key) : await store.events.getMany([message.key]);
  const { errand } = message;
  const its = store.progress.laneFor(errand && store.destinationNames.toCurrent(errand.destination));
  for (const event of events) await store.events.expireClaims(event, ({ lane }) => lane === its);
}

/** After every worker and the queues were lost: ends each claim, and sends a nudge for each unfinished event. */
export async function requeueUnfinished(store: Store): Promise<void> {
  const keys: string[] = [];
  for (const partition of ['unfinished', 'dead'] as const) {
    for await (const { key } of store.eventIndex.all(partition)) keys.push(key);
  }
  const requeue = async (key: string): Promise<void> => {
    const [event] = (await store.events.getReadable([key])).events;
    if (!event || !Object.values(event.runs).some(isOpen)) return;
    await store.events.expireClaims(event);
    await store.queue.sendNudge(event);
  };
  await pMap(keys, requeue, { concurrency: 8 });
}
