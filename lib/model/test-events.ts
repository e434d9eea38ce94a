import type { EventRecord } from './progress';

export const STRAY_TEST =
  'it is a test event, and its source has taken a live one; set "testEvents": true on the source to run such events';

export function isSkippedAsTest({ test, runs }: Pick<EventRecord, 'test' | 'runs'>): boolean {
  const all = Object.values(runs);
  return all.length === 0 ? test === 'stray' : all.some(({ asTest }) => asTest === 'skipped');
}
