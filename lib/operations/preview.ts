import type { Hints } from '../runtime/hints';

/** What an action would change. These shapes are in the CLI's JSON output, so they only ever gain fields. */
export interface Preview {
  /** Events. */
  readonly count: number;
  /** The runs that would change, by destination. */
  readonly destinations: Readonly<Record<string, number>>;
  /** Runs that match and will not run now, whether or not they change. */
  readonly notRunning: readonly NotRunning[];
}

export interface NotRunning {
  readonly destination: string;
  readonly count: number;
  readonly reason: Hindrance;
  /** The cause and the way round it, as a sentence. */
  readonly detail: string;
}

export type Hindrance = keyof typeof WHY;

const WHY = {
  paused: (name: string, hints: Hints) => `it is paused; they run after: ${hints.command(`resume ${name}`)}`,
  'source-paused': (_name: string, hints: Hints) =>
    `their source is paused; see which with: ${hints.command('status')}`,
  removed: (name: string) =>
    `it has left the config; add it again, give its successor "renamedFrom": "${name}", or discard them`,
  discarded: () => 'discarded; only a replay by id, or of the status discarded, revives those',
  once: () => 'another event has their once key, so they are skipped again',
  overtaken: () =>
    'updates that are older than what the destination has accepted; once skipped, a replay by id sends one',
  behind: () => 'they wait for an earlier event of their object, whose retry is made due',
  copy: () => 'copies of other events; only a replay by id runs one',
  test: () => 'test events, which a live source skips; only a replay by id runs one',
  erased: () => 'erased, so nothing is left to run',
  unparsed: () => 'their bodies cannot be parsed; read each with --raw, and discard it',
};

export function explainHindrance(reason: Hindrance, destination: string, hints: Hints): string {
  return WHY[reason](destination, hints);
}

/** Counts each event once, with the destinations whose runs change and those that are hindered. */
export class Tally {
  /** By event key, in the order of counting. Events with nothing to change are left out. */
  readonly changes = new Map<string, readonly string[]>();
  private readonly hindered = new Map<string, NotRunning>();
  private readonly seen = new Set<string>();

  constructor(private readonly hints: Hints) {}

  add(key: string, changed: readonly string[], hindrances: Readonly<Record<string, Hindrance>> = {}): void {
    if (this.seen.has(key) || changed.length + Object.keys(hindrances).length === 0) return;
    this.seen.add(key);
    if (changed.length > 0) this.changes.set(key, changed);
    for (const [destination, reason] of Object.entries(hindrances)) {
      const group = `${destination} ${reason}`;
      const count = (this.hindered.get(group)?.count ?? 0) + 1;
      this.hindered.set(group, {
        destination,
        count,
        reason,
        detail: explainHindrance(reason, destination, this.hints),
      });
    }
  }

  preview(): Preview {
    const counts = new Map<string, number>();
    for (const name of [...this.changes.values()].flat().sort()) counts.set(name, (counts.get(name) ?? 0) + 1);
    return {
      count: this.changes.size,
      destinations: Object.fromEntries(counts),
      notRunning: [...this.hindered.keys()].sort().flatMap((group) => this.hindered.get(group) ?? []),
    };
  }
}
