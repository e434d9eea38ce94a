import type { LogEntry } from '../../../lib/runtime/log';
import { type ItemChange, LEDGER_TABLE } from '../../../virtual-aws/dynamodb';
import type { World } from '../../../virtual-aws/world';
import { subscribersOf } from '../config';
import { isProgramError } from '../trace';
import type { Fact, Request, Truth } from '../truth';
import { describeRuns, type TableView } from './table';

export interface Account {
  readonly name: 'old' | 'new';
  readonly table: TableView;
}

/** Judges a move by what the two inboxes did together, as if they were one. */
export class Accounts {
  private readonly acknowledged = new Set<Fact>();
  private readonly commits = new Set<string>();
  /** By destination and event. */
  private readonly calls = new Map<string, { readonly key: string; readonly account: Account['name'] }>();

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
  ) {}

  answered({ facts }: Request, status: number): void {
    if (status === 200) for (const fact of facts) this.acknowledged.add(fact);
  }

  logged(entry: LogEntry): void {
    this.world.require(!isProgramError(JSON.stringify(entry)), 'program', String(entry.detail));
  }

  changed({ name, table }: Account, { table: tableName, key, after }: ItemChange): void {
    const { world } = this;
    if (tableName === LEDGER_TABLE) {
      world.note('ledger', `${name}: ${key}`);
      world.count(name === 'old' ? 'commits before a move' : 'commits after a move');
      world.require(
        !this.commits.has(key),
        'move-commits-once',
        `the writes of ${key} committed again in the ${name} inbox`,
      );
      this.commits.add(key);
    } else if (key.startsWith('o-')) table.updateObject(key, after);
    else if (key.startsWith('e-')) {
      const event = table.updateEvent(key, after);
      const fact = event && this.truth.factIn(table.text(event.packedBody) ?? '');
      if (event) world.note('table', `${name}: ${event.id} is ${fact?.id}: ${describeRuns(event)}`);
    }
  }

  called(account: Account['name'], destination: string, fact: Fact, key: string): void {
    const { world } = this;
    const run = `${destination} for ${destination === 'receipt' ? fact.object?.id : fact.id}`;
    const earlier = this.calls.get(run);
    const [other] = [...this.calls].find(([name, call]) => name !== run && call.key === key) ?? [];
    if (earlier && earlier.account !== account) world.count('runs carried on after a move');
    world.require((earlier?.key ?? key) === key, 'move-keeps-keys', `${run} changed its idempotency key`);
    world.require(!other, 'move-keeps-keys-apart', `${run} shares its idempotency key with ${other}`);
    this.calls.set(run, { key, account });
  }

  /** Once the new inbox has done all its work. */
  requireMoved({ table }: Account): void {
    const { world } = this;
    for (const fact of this.acknowledged) {
      const counters = { ledger: fact.occurrence ?? fact.id, receipt: fact.object?.id };
      const lost = subscribersOf(fact, { retentionMs: Infinity }, 1).find(
        (name) => name in counters && !this.commits.has(`${name} ${counters[name]}`),
      );
      world.require(!lost, 'move-loses-nothing', `${fact.id} was acknowledged, and ${lost} never committed for it`);
      if (!fact.object) continue;
      const version = Number(table.objectNamed(fact.object.id)?.top.version.text ?? 0);
      world.require(
        version >= fact.object.version,
        'move-keeps-newest',
        `${fact.object.id} ends at version ${version}, and ${fact.id} has ${fact.object.version}`,
      );
    }
  }
}
