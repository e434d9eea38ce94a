import { FIRST_FORMAT, PROBE_KEY, ttlAt } from './schema';
import type { Table } from './table';

/** What `doctor` signs its probes with, while it runs. */
export class ProbeSecret {
  constructor(private readonly table: Table) {}

  async set(secret: string, untilMs: number): Promise<void> {
    await this.table.put({ pk: PROBE_KEY, v: FIRST_FORMAT, secret, ttl: ttlAt(untilMs) });
  }

  /** Unless another `doctor` has set its own since. */
  async drop(secret: string): Promise<void> {
    await this.table.delete(PROBE_KEY, { condition: '#secret = :secret', values: { secret } });
  }

  async get(): Promise<{ secret: string; untilMs: number } | undefined> {
    const item = await this.table.get(PROBE_KEY);
    return item && { secret: String(item.secret), untilMs: Number(item.ttl) * 1000 };
  }
}
