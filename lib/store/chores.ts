import type { Runtime } from '../runtime/runtime';
import { isNewerFormat } from './format';
import { hash, shardOf, shardsOf } from './keys';
import { CHORE_PREFIX, FORMAT_VERSION, WORK_INDEX } from './schema';
import { inBatches } from './streams';
import type { Table } from './table';

/** Something for the sweep to look at later: an object or an event to erase, by its key, or an address in S3. */
export interface Chore {
  readonly kind: 'tombstone' | 'restart' | 'erasure' | 'stray-body';
  readonly target: string;
}

export interface DueChore extends Chore {
  readonly key: string;
  readonly token: string;
}

const PAGE_SIZE = 100;

/** A chore that is added again while the sweep is at it stays, since each change needs the token that was read. */
export class Chores {
  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  async add(chore: Chore, afterMs = 0): Promise<void> {
    const { kind, target } = chore;
    const pk = keyOf(chore);
    const due = { wp: shardOf('chore', pk), wt: this.runtime.clock.now() + afterMs };
    await this.table.put({ pk, v: FORMAT_VERSION, knd: kind, sub: target, tok: this.runtime.token(), ...due });
  }

  async has(chore: Chore): Promise<boolean> {
    return (await this.table.get(keyOf(chore))) !== undefined;
  }

  /** Longest overdue first. */
  async *due(nowMs: number): AsyncGenerator<DueChore> {
    for (const shard of shardsOf('chore')) {
      const keys = '#wp = :shard AND #wt <= :now';
      const entries = this.table.query({
        index: WORK_INDEX.name,
        keys,
        values: { shard, now: nowMs },
        pageSize: PAGE_SIZE,
      });
      for await (const batch of inBatches(entries, PAGE_SIZE)) {
        for (const item of await this.table.getMany(batch.map(({ pk }) => String(pk)))) {
          if (isNewerFormat(item) || Number(item.wt) > nowMs) continue;
          yield {
            key: String(item.pk),
            token: String(item.tok),
            kind: item.knd as Chore['kind'],
            target: String(item.sub),
          };
        }
      }
    }
  }

  async postpone({ key, token }: DueChore, untilMs: number): Promise<void> {
    await this.table.update(key, { set: { wt: untilMs }, condition: '#tok = :token', values: { token } });
  }

  async finish({ key, token }: DueChore): Promise<void> {
    await this.table.delete(key, { condition: '#tok = :token', values: { token } });
  }
}

function keyOf({ kind, target }: Chore): string {
  return CHORE_PREFIX + hash(`${kind} ${target}`);
}
