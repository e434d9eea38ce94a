import type { Item } from './expressions';
import { shardsOf, subjectKeyOf, subjectPartition, timelineOf, timelinePosition } from './keys';
import { OBJECT_INDEX, SUBJECT_INDEX, TIME_INDEX, WORK_INDEX } from './schema';
import type { Table } from './table';

/** Indexes lag, so an entry is only a hint: read the event before acting on it. */
export interface IndexEntry {
  readonly key: string;
  readonly receivedAtMs: number;
  /** Only the indexes by time and by subject have these. */
  readonly source?: string;
  readonly type?: string;
}

export interface TimeRange {
  readonly sinceMs?: number;
  readonly untilMs?: number;
}

export interface TimeQuery extends TimeRange {
  readonly source?: string;
  readonly type?: string;
  readonly tenant?: string;
  readonly subject?: string;
}

export type WorkPartition = 'unfinished' | 'dead' | 'expiring';

const END_OF_TIME_MS = 9_999_999_999_999;
const WORK_PAGE_SIZE = 1_000;
const OLDEST_PAGE_SIZE = 500;

/** Finds events without reading them. */
export class EventIndex {
  constructor(private readonly table: Table) {}

  /** What the sweep should look at, longest overdue first. */
  due(partition: WorkPartition, nowMs: number): AsyncGenerator<IndexEntry> {
    return this.work(partition, '#wp = :shard AND #wt <= :now', undefined, { now: nowMs });
  }

  held(partition: WorkPartition): AsyncGenerator<IndexEntry> {
    return this.work(partition, '#wp = :shard', 'attribute_exists(#held)');
  }

  /** The sweep only moves entries later, so walking in its order misses none, though it may repeat one. */
  all(partition: WorkPartition): AsyncGenerator<IndexEntry> {
    return this.work(partition, '#wp = :shard');
  }

  /** Newest first. `expected` is about how many the caller will take. */
  async *byTime(
    { sinceMs = 0, untilMs = END_OF_TIME_MS, source, type, tenant, subject }: TimeQuery,
    expected: number,
  ): AsyncGenerator<IndexEntry> {
    if (sinceMs > untilMs) return;
    const narrowing = Object.entries({ src: source, typ: type, ten: tenant }).filter(
      ([, value]) => value !== undefined,
    );
    const [index, shards] =
      subject === undefined
        ? [TIME_INDEX, shardsOf('time')]
        : [SUBJECT_INDEX, [subjectPartition('event', subjectKeyOf(subject))]];
    const streams = shards.map((shard) =>
      this.table.query({
        index: index.name,
        keys: `#${index.partitionKey} = :shard AND #at BETWEEN :since AND :until`,
        filter: narrowing.map(([name]) => `#${name} = :${name}`).join(' AND ') || undefined,
        values: { shard, since: sinceMs, until: untilMs, ...Object.fromEntries(narrowing) },
        descending: true,
        pageSize: Math.min(1_000, Math.max(narrowing.length > 0 ? 50 : 5, Math.ceil((2 * expected) / shards.length))),
      }),
    );
    for await (const item of merge(streams, (item) => -Number(item.at))) yield toEntry(item);
  }

  /** Every source's events, oldest first. A filter would let one step read pages without bound. */
  async *oldestFirst(sinceMs: number, untilMs: number = END_OF_TIME_MS): AsyncGenerator<IndexEntry> {
    const streams = shardsOf('time').map((shard) =>
      this.table.query({
        index: TIME_INDEX.name,
        keys: '#tp = :shard AND #at BETWEEN :since AND :until',
        values: { shard, since: sinceMs, until: untilMs },
        pageSize: OLDEST_PAGE_SIZE,
      }),
    );
    for await (const item of merge(streams, (item) => Number(item.at))) yield toEntry(item);
  }

  /** One object's events, newest first; with `anyScope`, those of every kind and tenant with that provider's id. */
  async *byObject(
    source: string,
    objectId: string,
    range: TimeRange & { anyScope?: boolean } = {},
  ): AsyncGenerator<IndexEntry> {
    const { sinceMs = 0, untilMs = END_OF_TIME_MS, anyScope } = range;
    if (sinceMs > untilMs) return;
    const { partition, prefix } = timelineOf(source, objectId);
    const items = this.table.query({
      index: OBJECT_INDEX.name,
      keys: anyScope ? '#op = :partition' : '#op = :partition AND #os BETWEEN :since AND :until',
      values: { partition, since: timelinePosition(prefix, sinceMs), until: timelinePosition(prefix, untilMs) },
      descending: true,
      pageSize: 200,
    });
    for await (const item of items) {
      yield { key: String(item.pk), receivedAtMs: Number(String(item.os).slice(prefix.length)) };
    }
  }

  private async *work(
    partition: WorkPartition,
    keys: string,
    filter?: string,
    values: Item = {},
  ): AsyncGenerator<IndexEntry> {
    const streams = shardsOf(partition).map((shard) =>
      this.table.query({
        index: WORK_INDEX.name,
        keys,
        filter,
        values: { ...values, shard },
        pageSize: WORK_PAGE_SIZE,
      }),
    );
    for await (const item of merge(streams, (item) => Number(item.wt))) yield toEntry(item);
  }
}

function toEntry(item: Item): IndexEntry {
  const { src: source, typ: type } = item as { src?: string; typ?: string };
  return { key: String(item.pk), receivedAtMs: Number(item.at), source, type };
}

/** Merges shards that are each sorted by `position`, lowest first. */
async function* merge(streams: AsyncGenerator<Item>[], position: (item: Item) => number): AsyncGenerator<Item> {
  const advance = async (stream: AsyncGenerator<Item>) => {
    const next = await stream.next();
    return next.done ? [] : [{ stream, item: next.value }];
  };
  const heads = (await Promise.all(streams.map(advance))).flat();
  for (;;) {
    const head = heads.sort((a, b) => position(a.item) - position(b.item)).shift();
    if (!head) return;
    yield head.item;
    heads.push(...(await advance(head.stream)));
  }
}
