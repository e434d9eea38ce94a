import { DAY_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import { FORMAT_VERSION, ttlAt } from './schema';
import type { Table } from './table';

/** Longer than any slot or hold lies ahead. */
const LIFETIME_MS = 7 * DAY_MS;

/** For each limited destination and key: the next time at which an attempt may start. */
export class Gates {
  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  /** A start time that nobody else gets, no sooner than `earliestMs`. A call that fails or is repeated only wastes one. */
  async reserve(gate: string, earliestMs: number, spacingMs: number): Promise<number> {
    // Each rate has a line of its own, so that a raised one does not wait behind the old.
    const next = `next_${Math.round(spacingMs * 1000)}`;
    const values = { earliest: earliestMs };
    const { applied } = await this.table.update(gate, {
      set: { ...this.upkeep(), [next]: earliestMs + spacingMs },
      condition: `attribute_not_exists(#${next}) OR #${next} <= :earliest`,
      values,
    });
    if (applied) return earliestMs;
    // Adding needs no read, so workers that come together do not fail each other.
    const { item } = await this.table.update(gate, { set: this.upkeep(), add: { [next]: spacingMs } }, 'ALL_OLD');
    return Number(item?.[next]);
  }

  /** Lets nothing start before this time. */
  async hold(gate: string, untilMs: number): Promise<void> {
    await this.table.update(gate, {
      set: { ...this.upkeep(), hold: untilMs },
      condition: 'attribute_not_exists(#hold) OR #hold < :until',
      values: { until: untilMs },
    });
  }

  async heldUntilMs(gate: string): Promise<number> {
    return Number((await this.table.get(gate))?.hold ?? 0);
  }

  /** Those of the gates that are held now, each with the end of its hold. */
  async holdsAmong(gates: readonly string[]): Promise<{ gate: string; untilMs: number }[]> {
    const holds = (await this.table.getMany(gates)).map(({ pk, hold }) => ({
      gate: String(pk),
      untilMs: Number(hold),
    }));
    return holds.filter(({ untilMs }) => untilMs > this.runtime.clock.now());
  }

  async lift(gate: string): Promise<void> {
    await this.table.update(gate, { set: { hold: undefined }, condition: 'attribute_exists(#hold)' });
  }

  private upkeep(): { v: number; ttl: number } {
    return { v: FORMAT_VERSION, ttl: ttlAt(this.runtime.clock.now() + LIFETIME_MS) };
  }
}
