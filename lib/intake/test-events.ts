import type { IntakeSource } from '../config/function-configs';
import type { IncomingEvent } from '../model/event';
import type { Store } from '../store/store';

export const STRAY_TEST =
  'it is a test event, and its source has taken a live one; set "testEvents": true on the source to run such events';

/** Whether it is a test event that must not run. */
export async function isStrayTest(
  { liveSources }: Store,
  { name, testEvents }: IntakeSource,
  { mode }: IncomingEvent,
): Promise<boolean> {
  return mode === 'test' && !testEvents && (await liveSources.isLive(name));
}
