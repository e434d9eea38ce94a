import type { Message } from '../store/queue';
import type { Inbox } from './inbox';

const HIDE_SECONDS = 300;

/** Deletes the DLQ messages that stand for no dead event, so that the DLQ's alarm clears. */
export async function clearVoidLetters({ store }: Inbox): Promise<void> {
  /** Receipts by letter. They stay hidden until the end, so that the walk gets past them. */
  const kept = new Map<string, string>();
  const isVoid = async (key: string, letter: string): Promise<boolean> => {
    const { events, newer } = await store.events.getReadable([key]);
    return newer === 0 && events[0]?.letter?.token !== letter;
  };
  const settle = async ({ key, letter }: Message, receipt: string): Promise<boolean> => {
    if (letter === undefined || (await isVoid(key, letter))) {
      // A nudge is void too: whatever is unfinished is in the sweep's index.
      await store.queue.deleteDeadLetter(receipt);
      return true;
    }
    const isNew = !kept.has(letter);
    kept.set(letter, receipt);
    return isNew;
  };
  const foreign: string[] = [];
  for (let isMoving = true; isMoving; ) {
    const batch = await store.queue.receiveDeadLetters(HIDE_SECONDS);
    foreign.push(...batch.filter(({ message }) => !message).map(({ receipt }) => receipt));
    const moved = await Promise.all(batch.map(({ message, receipt }) => !message || settle(message, receipt)));
    isMoving = moved.includes(true);
  }
  // One that cannot be shown again reappears by itself.
  for (const receipt of [...kept.values(), ...foreign])
    await store.queue.showDeadLetter(receipt).catch(() => undefined);
}
