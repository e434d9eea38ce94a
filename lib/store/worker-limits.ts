import { storedAs, type Whole } from './format';
import { FIRST_FORMAT } from './schema';
import type { Table } from './table';

/** What the sweep last found of the account's concurrency quota. */
export interface WorkerLimit {
  /** Absent until it has been read. */
  readonly quota?: number;
  /** What config gives all queues together. */
  readonly wanted?: number;
  /** The triggers may differ from config, so they are to be put back once the quota allows. */
  readonly isLowered?: true;
  /** The names of the queues whose triggers the sweep has switched off. */
  readonly resting: readonly string[];
  /** When a sweep last set out to change a trigger. */
  readonly changedAtMs?: number;
  /** Why the latest try failed. */
  readonly problem?: string;
}

/** As it was read. */
export interface KnownLimit extends WorkerLimit {
  readonly revision?: number;
}

interface StoredLimit {
  v: number;
  rev?: number;
  quota?: number;
  wanted?: number;
  low?: true;
  rest: string[];
  chg?: number;
  err?: string;
}

const KEY = 'workers';

export class WorkerLimits {
  constructor(private readonly table: Table) {}

  async get(): Promise<KnownLimit> {
    const item = await this.table.get(KEY);
    return item ? decode(storedAs<StoredLimit>(item, 'the item')) : { resting: [] };
  }

  /** Writes only a change, which most minutes lack. Undefined if another sweep has written since `known` was read. */
  async replace(known: KnownLimit, limit: WorkerLimit): Promise<KnownLimit | undefined> {
    if (JSON.stringify(encode(known)) === JSON.stringify(encode(limit))) return known;
    const revision = (known.revision ?? 0) + 1;
    const { applied } = await this.table.put(
      { pk: KEY, ...encode(limit), rev: revision },
      known.revision === undefined
        ? { condition: 'attribute_not_exists(#rev)' }
        : { condition: '#rev = :revision', values: { revision: known.revision } },
    );
    return applied ? { ...limit, revision } : undefined;
  }
}

function encode({
  quota,
  wanted,
  isLowered,
  resting,
  changedAtMs,
  problem,
}: WorkerLimit): Whole<Omit<StoredLimit, 'rev'>> {
  return { v: FIRST_FORMAT, quota, wanted, low: isLowered, rest: [...resting], chg: changedAtMs, err: problem };
}

function decode({ rev, quota, wanted, low, rest, chg, err }: StoredLimit): Whole<KnownLimit> {
  return { revision: rev, quota, wanted, isLowered: low, resting: rest, changedAtMs: chg, problem: err };
}
