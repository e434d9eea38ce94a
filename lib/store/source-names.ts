import { DAY_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import { hash } from './keys';
import { FORMAT_VERSION, REMOVED_SOURCE_PREFIX, SOURCES_KEY, ttlAt } from './schema';
import type { Table } from './table';

/** When each source was last seen in the config. */
type Seen = Readonly<Record<string, number>>;

/** Longer than any provider retries. After it, a sender that still calls is one that the operator has let go. */
const REMEMBERED_MS = 35 * DAY_MS;
const CALL_SHOWN_MS = 7 * DAY_MS;

/** Tells a source that has left the config from a name that a stranger made up. */
export class SourceNames {
  private notedAtMs = -Infinity;
  private cached?: { readonly seen: Promise<Seen>; readonly untilMs: number };
  private readonly callsNotedUntilMs = new Map<string, number>();

  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  /** For each sweep. It writes once in a process, and then daily. */
  async noteConfigured(names: readonly string[]): Promise<void> {
    const nowMs = this.runtime.clock.now();
    if (nowMs < this.notedAtMs + DAY_MS) return;
    const seen = { ...(await this.read()), ...Object.fromEntries(names.map((name) => [name, nowMs])) };
    await this.table.put({ pk: SOURCES_KEY, v: FORMAT_VERSION, seen });
    this.notedAtMs = nowMs;
  }

  /** For a name that the config lacks: whether it was a source's. However many ask, it makes few calls. */
  async noteCallIfRemoved(name: string): Promise<boolean> {
    const nowMs = this.runtime.clock.now();
    const untilMs = nowMs + this.runtime.lifetimes.secretCacheMs;
    if (!this.cached || nowMs >= this.cached.untilMs) this.cached = { seen: this.read(), untilMs };
    if (!Object.hasOwn(await this.cached.seen, name)) return false;

    if (nowMs >= (this.callsNotedUntilMs.get(name) ?? 0)) {
      this.callsNotedUntilMs.set(name, untilMs);
      const ttl = ttlAt(nowMs + CALL_SHOWN_MS);
      // The alarm does not depend on this, only what `status` can say.
      await this.table.put({ pk: callKey(name), v: FORMAT_VERSION, src: name, cal: nowMs, ttl }).catch(() => undefined);
    }
    return true;
  }

  /** The sources that are not among these, and were called within the last week. */
  async calledBesides(configured: readonly string[]): Promise<{ name: string; calledAtMs: number }[]> {
    const removed = Object.keys(await this.read()).filter((name) => !configured.includes(name));
    return (await this.table.getMany(removed.map(callKey)))
      .map(({ src, cal }) => ({ name: String(src), calledAtMs: Number(cal) }))
      .filter(({ calledAtMs }) => this.runtime.clock.now() < calledAtMs + CALL_SHOWN_MS);
  }

  private async read(): Promise<Seen> {
    const seen = ((await this.table.get(SOURCES_KEY))?.seen ?? {}) as Seen;
    const sinceMs = this.runtime.clock.now() - REMEMBERED_MS;
    return Object.fromEntries(Object.entries(seen).filter(([, atMs]) => atMs > sinceMs));
  }
}

function callKey(name: string): string {
  return REMOVED_SOURCE_PREFIX + hash(name);
}
