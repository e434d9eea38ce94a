import type { Source } from '../config/resolved';
import type { IntakeStore } from '../store/intake-store';

/** Whether a source's test events are skipped by now. */
export async function skipsTests(
  { liveSources }: IntakeStore,
  source: Pick<Source, 'name' | 'testEvents'>,
): Promise<boolean> {
  return !source.testEvents && (await liveSources.isLive(source.name));
}
