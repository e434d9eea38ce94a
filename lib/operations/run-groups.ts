import { isUnsettled, lastError } from '../model/run';
import type { IndexEntry } from '../store/event-index';
import { inBatches } from '../store/streams';
import type { Inbox } from './inbox';

export interface RunGroup {
  readonly source: string;
  readonly destination: string;
  readonly status: 'pending' | 'retrying' | 'dead';
  readonly error: string | null;
  readonly count: number;
  readonly oldestAt: string;
}

export async function groupRuns(
  { store }: Inbox,
  entries: readonly IndexEntry[],
): Promise<{ groups: RunGroup[]; newer: number }> {
  const groups = new Map<string, RunGroup>();
  let newer = 0;
  for await (const batch of inBatches(entries, 100)) {
    const found = await store.events.getReadable(batch.map(({ key }) => key));
    newer += found.newer;
    for (const { source, runs, receivedAtMs } of found.events) {
      for (const [destination, run] of Object.entries(runs).filter(([, run]) => isUnsettled(run))) {
        const status = run.status as RunGroup['status'];
        const error = status === 'pending' ? null : (lastError(run) ?? null);
        // Errors that differ only in an id or a number are one fault.
        const key = JSON.stringify([source, destination, status, error?.replace(/(?<!HTTP )\b[\w-]*\d[\w-]*/g, '*')]);
        const group = groups.get(key);
        const at = new Date(receivedAtMs).toISOString();
        groups.set(key, {
          ...{ source, destination, status, error: group ? blendErrors(group.error, error) : error },
          count: (group?.count ?? 0) + 1,
          oldestAt: group && group.oldestAt < at ? group.oldestAt : at,
        });
      }
    }
  }
  const sorted = [...groups.values()].sort(
    (a, b) => Number(b.status === 'dead') - Number(a.status === 'dead') || b.count - a.count,
  );
  return { groups: sorted, newer };
}

/** Puts `*` for each word in which two errors differ, which makes a pattern that `--error` takes. */
function blendErrors(known: string | null, next: string | null): string | null {
  const words = (text: string | null): string[] => text?.split(/([^\w*-]+)/) ?? [];
  const others = words(next);
  return (
    known &&
    words(known)
      .map((word, index) => (word === others[index] ? word : '*'))
      .join('')
  );
}
