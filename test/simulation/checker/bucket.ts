import { type CallFault, HARMLESS_FAULTS } from '../../../virtual-aws/faults';
import type { S3 } from '../../../virtual-aws/s3';
import { DAY } from '../../../virtual-aws/scheduler';
import type { Call } from '../../../virtual-aws/wire';
import type { World } from '../../../virtual-aws/world';
import type { TableView } from './table';

/** What an item names stays in S3, and nothing else does. Only what a fault struck may wait for the sweep to find it. */
export class Bucket {
  /** By location, the invocations that uploaded it, or took it from an item that stays. */
  private readonly keepers = new Map<string, unknown[]>();
  private readonly troubled = new Set<unknown>();

  private readonly suspectedAtMs = new Map<string, number>();

  constructor(
    private readonly world: World,
    private readonly s3: S3,
    private readonly table: TableView,
  ) {}

  struck({ caller }: Call, fault: CallFault): void {
    if (!HARMLESS_FAULTS.includes(fault)) this.troubled.add(caller.job);
  }

  leftTo(call: Call | undefined, location: string | undefined): void {
    if (call?.operation === 'PutObject' && location) this.suspectedAtMs.delete(location);
    if (call && location) this.keepers.set(location, [...(this.keepers.get(location) ?? []), call.caller.job]);
  }

  /** The sweep has found that no item names it. It may have looked between an upload and its item's write. */
  suspected(location: string): void {
    const isNamed = [...this.table.events.values()].some(({ packedBody }) => packedBody.location === location);
    if (!isNamed && !this.suspectedAtMs.has(location)) this.suspectedAtMs.set(location, this.world.nowMs);
  }

  named(location: string): void {
    this.suspectedAtMs.delete(location);
  }

  deleted(location: string): void {
    const { world, table } = this;
    // The sweep's search is for what faults leave, and must not cover up for code that forgets to tidy.
    if (world.nowMs > (this.suspectedAtMs.get(location) ?? Infinity) + DAY) this.requireExcused(location);
    world.count('deletions from S3');
    for (const { id, erased, packedBody } of table.events.values())
      world.require(erased || packedBody.location !== location, 'body-stays', `the body of ${id} was deleted`);
    for (const { objectId, snapshot } of table.objects.values())
      world.require(snapshot.location !== location, 'snapshot-stays', `the snapshot of ${objectId} was deleted`);
  }

  /** Once every event has expired: what no object names. */
  leftovers(): string[] {
    const inUse = [...this.table.objects.values()].map(({ snapshot }) => snapshot.location);
    return [...this.s3.objects.keys()].filter((location) => !inUse.includes(location));
  }

  private requireExcused(location: string): void {
    const isExcused = this.keepers.get(location)?.some((job) => this.troubled.has(job));
    this.world.require(isExcused, 'bucket-is-tidy', `${location} was left in S3 without a fault`);
    this.world.count('left in S3 by a fault');
  }
}
