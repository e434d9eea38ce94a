import type { Runtime } from '../runtime/runtime';
import { hash } from './keys';
import { FORMAT_VERSION, LIVE_SOURCE_PREFIX } from './schema';
import type { Table } from './table';

/** Which sources have taken a live event. That never ends, so each process writes or learns it once. */
export class LiveSources {
  private readonly known = new Set<string>();
  private readonly judged = new Set<string>();
  private readonly notLiveUntilMs = new Map<string, number>();

  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  async noteLive(source: string): Promise<void> {
    if (this.known.has(source)) return;
    await this.table.put({ pk: keyOf(source), v: FORMAT_VERSION, live: true });
    this.known.add(source);
  }

  /** Another process's first live event counts here within seconds, as a pause does. */
  async isLive(source: string): Promise<boolean> {
    const nowMs = this.runtime.clock.now();
    if (!this.known.has(source) && nowMs >= (this.notLiveUntilMs.get(source) ?? 0)) {
      if ((await this.table.get(keyOf(source)))?.live) this.known.add(source);
      else this.notLiveUntilMs.set(source, nowMs + this.runtime.lifetimes.pauseCacheMs);
    }
    return this.known.has(source);
  }

  /** Those of which nothing is noted, one way or the other. */
  async unjudged(sources: readonly string[]): Promise<string[]> {
    const isOpen = (source: string): boolean => !this.judged.has(keyOf(source));
    for (const { pk } of await this.table.getMany(sources.filter(isOpen).map(keyOf))) this.judged.add(String(pk));
    return sources.filter(isOpen);
  }

  /** Its stored events have been looked through, and need not be again. */
  async noteNotLive(source: string): Promise<void> {
    await this.table.put({ pk: keyOf(source), v: FORMAT_VERSION }, { condition: 'attribute_not_exists(#pk)' });
  }
}

function keyOf(source: string): string {
  return LIVE_SOURCE_PREFIX + hash(source);
}
