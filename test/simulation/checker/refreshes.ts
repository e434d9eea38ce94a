import type { StoredEvent } from '../../../lib/store/event-item';
import type { StoredObject } from '../../../lib/store/object-item';
import { MAX_INDEX_LAG_MS } from '../../../virtual-aws/indexes';
import type { QueuedMessage } from '../../../virtual-aws/sqs';
import type { Call } from '../../../virtual-aws/wire';
import type { World } from '../../../virtual-aws/world';
import { ageOf } from '../truth';
import { destinationsIn, type TableView } from './table';

/** What must hold for the events that the inbox makes of objects: in a backfill, and in a replay of objects. */
export class Refreshes {
  /** These three go by the object's key. */
  private readonly ages = new Map<string, number>();
  private readonly storedAtMs = new Map<string, number>();
  private readonly restated = new Set<string>();
  /** By `objectId`. */
  private readonly listed = new Set<string | undefined>();

  constructor(
    private readonly world: World,
    private readonly table: TableView,
  ) {}

  stored(event: StoredEvent): void {
    const { world } = this;
    if (event.madeUp) {
      world.count('objects backfilled');
      if (this.objectOf(event)) world.count('backfilled objects that were known');
      this.listed.add(event.objectId);
    }
    if (!event.object?.restates) return;
    world.count('objects replayed');
    this.restated.add(this.objectOf(event)?.key ?? '');
    const takers = destinationsIn(event.runs);
    world.require(takers.length === 1, 'replay-has-one-taker', `${event.id} goes to [${takers}]`);
  }

  objectChanged(before: StoredObject | undefined, after: StoredObject, { caller }: Call): void {
    const { world, table } = this;
    const { key, objectId } = after;
    if (!before) this.storedAtMs.set(key, world.nowMs);
    const { body = '{}' } = (caller.job ?? {}) as Partial<QueuedMessage>;
    const nudge = JSON.parse(body);
    // A worker in a reorder window also takes the events that wait there.
    const isRestating = !nudge.reorder && table.events.get(nudge.key)?.object?.restates;
    world.require(!isRestating, 'replay-changes-no-object', `a replay of ${objectId} changed it`);

    const state = table.stateOf(after);
    if (state === undefined) return;
    const [age, earlier = 0] = [ageOf(state), this.ages.get(key)];
    this.ages.set(key, age);
    const isBackfilled = table.eventNamed(after.source, after.fetched?.eventId)?.madeUp;
    if (isBackfilled && before?.revision !== after.revision)
      world.require(
        age >= earlier,
        'backfill-keeps-newer',
        `a backfill took ${objectId} from state ${earlier} back to ${age}`,
      );
  }

  /** Once a backfill has said that it is complete. */
  requireListed(objectIds: readonly string[]): void {
    const missed = objectIds.find((objectId) => !this.listed.has(objectId));
    this.world.count('backfills completed');
    this.world.require(!missed, 'backfill-is-whole', `a backfill ended without ${missed}`);
  }

  /** Before a replay of a source's objects begins. Gives the check for when it has ended. */
  expectReplay(source: string): () => void {
    const { world, table } = this;
    const indexed = [...table.objects.values()].filter(
      (object) => object.source === source && Number(this.storedAtMs.get(object.key)) + MAX_INDEX_LAG_MS < world.nowMs,
    );
    return () => {
      const hasKept = (object: StoredObject): boolean => {
        const now = table.objects.get(object.key);
        return now?.revision === object.revision && table.stateOf(now) !== undefined;
      };
      const missed = indexed.find((object) => hasKept(object) && !this.restated.has(object.key));
      world.count('replays of objects completed');
      world.require(!missed, 'replay-is-whole', `a replay of objects ended without ${missed?.objectId}`);
    };
  }

  private objectOf({ source, objectId }: StoredEvent): StoredObject | undefined {
    return [...this.table.objects.values()].find((object) => object.source === source && object.objectId === objectId);
  }
}
