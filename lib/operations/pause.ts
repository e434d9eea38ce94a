import { pauseNameOf } from '../model/pauses';
import { liftHolds } from './holds';
import { assertUpToDate, destinationNamed, type Inbox, sourceNamed } from './inbox';

/** Its events are still accepted, and spend no attempts. */
export async function pause(inbox: Inbox, destination: string): Promise<void> {
  await inbox.store.control.pause(destinationNamed(inbox, destination).name);
}

/** The next sweep wakes what was held. It also ends any wait that the destination has asked for. */
export async function resume(inbox: Inbox, destination: string): Promise<void> {
  const { paused } = await inbox.store.control.pauses();
  // A destination that has left the config can still be resumed, so that its events end.
  if (!paused.includes(destination)) destinationNamed(inbox, destination);
  await inbox.store.control.resume(destination);
  await liftHolds(inbox, destination);
}

/** Holds all that the source's events would run. They are still accepted, and still update their objects. */
export async function pauseSource(inbox: Inbox, source: string): Promise<void> {
  const { name } = sourceNamed(inbox, source);
  assertUpToDate(inbox, 'can pause only destinations');
  await inbox.store.control.pause(pauseNameOf(name));
}

export async function resumeSource(inbox: Inbox, source: string): Promise<void> {
  const { paused } = await inbox.store.control.pauses();
  if (!paused.includes(pauseNameOf(source))) sourceNamed(inbox, source);
  await inbox.store.control.resume(pauseNameOf(source));
}
