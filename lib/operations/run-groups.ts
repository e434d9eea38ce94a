import { isUnsettled, lastError, type Run } from '../model/run';
import { sha256Hex } from '../model/sha256';
import type { IndexEntry } from '../store/event-index';
import type { StoredEvent } from '../store/event-item';
import { inBatches } from '../store/streams';
import type { Inbox } from './inbox';

export interface RunGroup {
  /** As a filter, it matches exactly this group's runs. */
  readonly id: string;
  readonly source: string;
  readonly destination: string;
  readonly status: 'pending' | 'retrying' | 'dead';
  readonly error: string | null;
  readonly count: number;
  readonly oldestAt: string;
}

const GROUP_ID_LENGTH = 10;
const ADDRESS = String.raw`[\p{L}\p{N}][\p{L}\p{N}_.+'-]*(?:@|%40)[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*`;
const WITH_DIGIT = String.raw`(?<!HTTP )\b[\w-]*\d[\w-]*`;
/** Splitting by it leaves what may differ at the odd places. */
const PARTICULAR = new RegExp(`(${ADDRESS}|${WITH_DIGIT})`, 'u');

/** Runs with one id wait or fail for one cause. Errors that differ only in ids, numbers or e-mail addresses are one fault. */
export function groupIdOf(source: string, destination: string, run: Run): string {
  const fault = errorOf(run)
    ?.split(PARTICULAR)
    .map((part, index) => (index % 2 === 0 ? part : '*'))
    .join('');
  return sha256Hex(JSON.stringify([source, destination, run.status, fault])).slice(0, GROUP_ID_LENGTH);
}

export async function groupRuns(
  { store }: Inbox,
  entries: readonly IndexEntry[],
  onEvent?: (event: StoredEvent) => void,
): Promise<{ groups: RunGroup[]; newer: number }> {
  const groups = new Map<string, RunGroup>();
  const blends = new Map<string, string[] | undefined>();
  let newer = 0;
  for await (const batch of inBatches(entries, 100)) {
    const found = await store.events.getReadable(batch.map(({ key }) => key));
    newer += found.newer;
    for (const event of found.events) onEvent?.(event);
    for (const { source, runs, receivedAtMs } of found.events) {
      for (const [destination, run] of Object.entries(runs).filter(([, run]) => isUnsettled(run))) {
        const status = run.status as RunGroup['status'];
        const id = groupIdOf(source, destination, run);
        const group = groups.get(id);
        blends.set(id, blend(blends.get(id), errorOf(run)));
        const at = new Date(receivedAtMs).toISOString();
        groups.set(id, {
          ...{ id, source, destination, status, error: blends.get(id)?.join('') ?? null },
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

function errorOf(run: Run): string | null {
  if (run.behind !== undefined) return 'waits for an earlier event of its object';
  return run.status === 'pending' ? null : (lastError(run) ?? null);
}

/** An error in parts, with `*` for each in which it differs from those before it. */
function blend(known: readonly string[] | undefined, error: string | null): string[] | undefined {
  const parts = error?.split(PARTICULAR);
  return known ? known.map((part, index) => (part === parts?.[index] ? part : '*')) : parts;
}
