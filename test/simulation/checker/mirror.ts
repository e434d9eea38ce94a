import { isDeepStrictEqual } from 'node:util';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { StoredEvent } from '../../../lib/store/event-item';
import type { StoredObject } from '../../../lib/store/object-item';
import type { ItemChange } from '../../../virtual-aws/dynamodb';
import type { Call } from '../../../virtual-aws/wire';
import type { World } from '../../../virtual-aws/world';
import type { Settings } from '../config';
import { type Command, objectNameOf, RENUMBERED } from '../truth';
import type { TableView } from './table';

interface Row {
  readonly version: string;
  readonly state: unknown;
}

/** Holds the mirror's rows against the inbox's objects (P5). */
export class Mirror {
  /** These two go by source and `objectId`, as the mirror's own key does. */
  private readonly rows = new Map<string, Row>();
  /** The commands that have changed an object, or given up a write of its row. */
  private readonly commands = new Map<string, Set<Command>>();
  /** The keys of the chores that will have a row written again. */
  private readonly restarts = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly table: TableView,
    private readonly settings: Settings,
  ) {}

  changed({ key, after = {} }: ItemChange): void {
    const { world } = this;
    const [before, row] = [this.rows.get(key), unmarshall(after) as Row];
    this.rows.set(key, row);
    world.count(row.state === null ? 'rows emptied' : 'rows written');
    world.note('mirror', `${key}: ${row.state === null ? 'nothing' : 'a state'} at ${row.version}`);
    const hasFallen = before !== undefined && timeOrNumber(row.version) < timeOrNumber(before.version);
    if (hasFallen && objectNameOf(key) === RENUMBERED) world.count('rows that followed a reset');
    else
      world.require(
        !hasFallen,
        'row-never-rolls-back',
        `the row ${key} fell from ${before?.version} to ${row.version}`,
      );
  }

  eventChanged(before: StoredEvent | undefined, event: StoredEvent, call: Call): void {
    const isGivenUp = event.runs.copy?.status === 'discarded' && before?.runs.copy?.status !== 'discarded';
    if (isGivenUp) this.note(this.keyFor(event), call);
  }

  objectChanged({ source, objectId }: StoredObject, call: Call): void {
    this.note(`${source}:${objectId}`, call);
  }

  choreChanged({ key, after }: ItemChange): void {
    if (after?.knd.S === 'restart') this.restarts.add(key);
    else this.restarts.delete(key);
  }

  get isMending(): boolean {
    return Boolean(this.settings.mirror) && this.restarts.size > 0;
  }

  /** Once all work has ended. */
  requireCurrent(): void {
    const { world, table } = this;
    for (const object of this.settings.mirror ? table.objects.values() : []) {
      const key = `${object.source}:${object.objectId}`;
      if (this.mayLag(key)) continue;
      const [state, row] = [table.stateOf(object), this.rows.get(key)];
      if (state === undefined) {
        world.count('erased rows compared');
        world.require((row?.state ?? null) === null, 'row-is-erased', `the row ${key} keeps what was erased`);
      } else {
        world.count(object.fetched ? 'rows of fetched states compared' : 'rows compared');
        const isSame = isDeepStrictEqual(plain(row?.state ?? null), plain(state));
        world.require(isSame, 'row-is-current', `the row ${key} does not hold its object's state`);
      }
    }
  }

  /** A write that is dead waits for a redrive, one that was discarded for a replay, and an erasure that failed for its repeat. */
  private mayLag(key: string): boolean {
    const isDead = (event: StoredEvent): boolean => event.runs.copy?.status === 'dead' && this.keyFor(event) === key;
    const leavesIt = ({ command, isDone }: Command): boolean => command === 'events discard' || !isDone;
    return [...this.table.events.values()].some(isDead) || [...(this.commands.get(key) ?? [])].some(leavesIt);
  }

  /** The event that has the mirror read an object again names it in its body. */
  private keyFor({ source, objectId, packedBody }: StoredEvent): string {
    return `${source}:${objectId ?? /"objectId":"(.*?)"/.exec(this.table.text(packedBody) ?? '')?.[1]}`;
  }

  private note(key: string, { caller }: Call): void {
    if (caller.name.startsWith('operator'))
      this.commands.set(key, (this.commands.get(key) ?? new Set()).add(caller.job as Command));
  }
}

/** A fetched state's version is a time in ISO form, and a Stripe event's one in seconds. */
function timeOrNumber(version: string): number {
  return /^\d+$/.test(version) ? Number(version) : Math.floor(Date.parse(version) / 1000);
}

// Under jest, values from different modules have different prototypes.
function plain(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}
