import type { Runtime } from '../runtime/runtime';
import { type DestinationNames, PAUSES_KEY } from './destination-names';
import type { Item } from './expressions';
import { FIRST_FORMAT } from './schema';
import type { Table } from './table';

/** What workers and the sweep must know of the whole inbox. */
export interface Switches {
  /** Destinations, and sources as `pauseNameOf` gives them. */
  readonly paused: readonly string[];
  /** The destinations that run in the side lane. */
  readonly sidelined: readonly string[];
}

export interface Pauses extends Switches {
  /** Since when each has been paused, where that is known. */
  readonly sinceMs: Readonly<Record<string, number | undefined>>;
  /** Set by a resume, until the sweep has woken what was held. */
  readonly resumedAtMs?: number;
}

/** In the item of pauses, since every worker reads that anyway. */
export const ROSTER_ATTRIBUTE = 'roster';

const HEARTBEAT_KEY = 'heartbeat';

/** What is paused or in the side lane, and the sweep's heartbeat. */
export class Control {
  /** Whether new objects go into the roster, as of the last read of the pauses. */
  isRosterOn = false;
  private unpaused?: { readonly untilMs: number; readonly sidelined: readonly string[] };

  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
    private readonly names: DestinationNames,
    private readonly isTableGiven = false,
  ) {}

  async pauses(): Promise<Pauses> {
    let item = await this.names.read();
    if (this.isTableGiven && item?.home !== this.table.name) item = await this.adopt();
    this.isRosterOn = item?.[ROSTER_ATTRIBUTE] !== undefined;
    const paused = [...new Set(namesIn(item, 'paused').map((name) => this.names.toCurrent(name)))].sort();
    const sinceOf = (name: string): number | undefined => {
      const times = this.pausedAs(item, name).flatMap((as) => (item?.[sinceAttribute(as)] as number | undefined) ?? []);
      return times.length > 0 ? Math.min(...times) : undefined;
    };
    return {
      paused,
      sidelined: namesIn(item, 'side').map((name) => this.names.toCurrent(name)),
      sinceMs: Object.fromEntries(paused.map((name) => [name, sinceOf(name)])),
      resumedAtMs: item?.resumed as number | undefined,
    };
  }

  /** Cached only while nothing is paused: holding an event on an outdated pause would hide it from the resume. */
  async switchesNow(): Promise<Switches> {
    const nowMs = this.runtime.clock.now();
    if (this.unpaused && nowMs < this.unpaused.untilMs) return { paused: [], sidelined: this.unpaused.sidelined };
    const { paused, sidelined } = await this.pauses();
    await this.names.remember();
    if (paused.length === 0) this.unpaused = { untilMs: nowMs + this.runtime.lifetimes.pauseCacheMs, sidelined };
    return { paused, sidelined };
  }

  /** Moves a destination to the side lane, or back. False if it was there already. */
  async move(destination: string, lane: 'side' | 'main'): Promise<boolean> {
    this.unpaused = undefined;
    const isAside = (name: string): boolean => this.names.toCurrent(name) === destination;
    const names = namesIn(await this.names.read(), 'side').filter(isAside);
    if (names.length > 0 === (lane === 'side')) return false;
    const change =
      lane === 'side'
        ? { add: { side: new Set([this.names.toStored(destination)]) } }
        : { take: { side: new Set(names) } };
    await this.table.update(PAUSES_KEY, { set: { v: FIRST_FORMAT }, ...change });
    return true;
  }

  async pause(name: string): Promise<void> {
    const destination = this.names.toStored(name);
    await this.table.update(PAUSES_KEY, {
      set: { v: FIRST_FORMAT },
      setOnce: { [sinceAttribute(destination)]: this.runtime.clock.now() },
      add: { paused: new Set([destination]) },
    });
  }

  /** Starts the clock of a pause that has none, as those of format 1. */
  async datePause(name: string): Promise<void> {
    const [destination = name] = this.pausedAs(await this.names.read(), name);
    await this.table.update(PAUSES_KEY, {
      setOnce: { [sinceAttribute(destination)]: this.runtime.clock.now() },
      condition: 'contains(#paused, :destination)',
      values: { destination },
    });
  }

  async resume(destination: string): Promise<void> {
    const names = new Set([destination, ...this.pausedAs(await this.names.read(), destination)]);
    const undated = Object.fromEntries([...names].map((name) => [sinceAttribute(name), undefined]));
    const set = { v: FIRST_FORMAT, resumed: this.runtime.clock.now(), ...undated };
    await this.table.update(PAUSES_KEY, { set, take: { paused: names } });
  }

  async finishResume(resumedAtMs: number): Promise<void> {
    await this.table.update(PAUSES_KEY, {
      set: { resumed: undefined },
      condition: '#resumed = :at',
      values: { at: resumedAtMs },
    });
  }

  async recordHeartbeat(): Promise<void> {
    await this.table.put({ pk: HEARTBEAT_KEY, v: FIRST_FORMAT, swept: this.runtime.clock.now() });
  }

  async lastHeartbeatMs(): Promise<number | undefined> {
    return (await this.table.get(HEARTBEAT_KEY))?.swept as number | undefined;
  }

  /** A table that has been used under another name shows as unfinished what may have run since. So all is paused, once. */
  private async adopt(): Promise<Item | undefined> {
    const names = (await this.lastHeartbeatMs()) === undefined ? [] : this.names.allStored();
    const { name: home } = this.table;
    const update = {
      set: { v: FIRST_FORMAT, home },
      add: { paused: names.length > 0 ? new Set(names) : undefined },
      condition: 'attribute_not_exists(#home) OR #home <> :home',
      values: { home },
    };
    return (await this.table.update(PAUSES_KEY, update, 'ALL_NEW')).item;
  }

  /** The names under which a destination is paused. */
  private pausedAs(item: Item | undefined, destination: string): string[] {
    return namesIn(item, 'paused').filter((name) => this.names.toCurrent(name) === destination);
  }
}

export function namesIn(item: Item | undefined, set: 'paused' | 'side'): string[] {
  return [...((item?.[set] as Set<string> | undefined) ?? [])];
}

// In hex, since an expression's names hold no dash.
export function sinceAttribute(destination: string): string {
  return `since_${Buffer.from(destination).toString('hex')}`;
}
