import type { FirstWebhookSearch } from '../model/cursor';
import { HOUR_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import type { Store } from '../store/store';
import { inBatches } from '../store/streams';

/** When the inbox began to get a source's webhooks. What happened earlier may have been handled elsewhere. */
export interface FirstWebhook {
  /** Undefined where none is known. */
  readonly atMs?: number;
  /** If not, the first may have come earlier than that. */
  readonly isCertain: boolean;
}

interface Searcher {
  readonly store: Store;
  readonly runtime: Runtime;
  readonly config: { readonly retentionMs: number };
}

/** What one look may read: entries of the index, and events of the source. */
const MAX_ENTRIES = 50_000;
const MAX_EVENTS = 2_000;
const BATCH_SIZE = 100;
/** An event is dated before it is written, and the index lags behind the write. */
const INDEX_LAG_MS = 300_000;
const MAX_REST_MS = HOUR_MS;

/** For a poll that reaches back to `sinceMs`. */
export async function firstWebhook(searcher: Searcher, source: string, sinceMs: number): Promise<FirstWebhook> {
  const { throughMs, isFound, isLate, isCutShort } = await searchOn(searcher, source);
  if (!isCutShort) return { atMs: isFound ? throughMs : undefined, isCertain: !isLate };
  // The first webhook is no later than any other, so one from the poll's own period will do for a bound.
  const bound = await look(searcher, source, Math.max(throughMs, sinceMs));
  return { atMs: bound.isFound ? bound.throughMs : undefined, isCertain: false };
}

/** For the schedule, which so notes a source's first webhook before that expires. */
export function createFirstWebhookWatch(searcher: Searcher): (source: string) => Promise<void> {
  const { runtime, config } = searcher;
  const restMs = Math.min(MAX_REST_MS, config.retentionMs / 2);
  const restsUntilMs = new Map<string, number>();
  return async (source) => {
    if (runtime.clock.now() < (restsUntilMs.get(source) ?? 0)) return;
    const { isFound, isCutShort } = await searchOn(searcher, source);
    if (!isCutShort) restsUntilMs.set(source, isFound ? Infinity : runtime.clock.now() + restMs);
  };
}

interface Look extends Omit<FirstWebhookSearch, 'isLate'> {
  readonly isCutShort?: boolean;
}

async function searchOn(searcher: Searcher, source: string): Promise<FirstWebhookSearch & Look> {
  const bookmark = await searcher.store.cursors.openFirstWebhookSearch(source);
  const known = bookmark.value;
  if (known?.isFound) return known;
  const isLate = known?.isLate ?? (await hasOutlivedRetention(searcher, source));
  const search = { ...(await look(searcher, source, known?.throughMs ?? 0)), isLate };
  // Of two searches at once either may be kept, since both are true.
  await bookmark.save(search);
  return search;
}

async function hasOutlivedRetention({ store, runtime, config }: Searcher, source: string): Promise<boolean> {
  const { value } = await store.cursors.open(source, 'live');
  return value !== undefined && value.startMs + config.retentionMs < runtime.clock.now();
}

async function look({ store, runtime }: Searcher, source: string, fromMs: number): Promise<Look> {
  const indexedThroughMs = Math.max(fromMs, runtime.clock.now() - INDEX_LAG_MS);
  let [entries, read] = [0, 0];
  for await (const batch of inBatches(store.eventIndex.oldestFirst(fromMs), BATCH_SIZE)) {
    const keys = batch.filter((entry) => entry.source === source).map(({ key }) => key);
    const { events } = await store.events.getReadable(keys);
    const first = events.find(({ origin }) => origin === 'webhook');
    if (first) return { throughMs: first.receivedAtMs, isFound: true };

    entries += batch.length;
    read += keys.length;
    if (entries < MAX_ENTRIES && read < MAX_EVENTS) continue;
    const throughMs = Math.min(indexedThroughMs, batch.at(-1)?.receivedAtMs ?? fromMs);
    return { throughMs, isFound: false, isCutShort: true };
  }
  return { throughMs: indexedThroughMs, isFound: false };
}
