import type { InboxEvent } from '../../../lib/handler/types';
import type { Report } from '../../../lib/model/object';
import type { StoredEvent } from '../../../lib/store/event-item';
import type { StoredObject } from '../../../lib/store/object-item';
import { MAX_INDEX_LAG_MS } from '../../../virtual-aws/indexes';
import type { S3 } from '../../../virtual-aws/s3';
import type { Call } from '../../../virtual-aws/wire';
import type { World } from '../../../virtual-aws/world';
import {
  ageOf,
  type Command,
  type Erasure,
  type Fact,
  isNamedBy,
  objectNameIn,
  objectNameOf,
  type Truth,
} from '../truth';
import type { TableView } from './table';

/** An object's loss of its state. */
interface Wipe {
  readonly atMs: number;
  /** Of the last state that it had. */
  readonly age: number;
  readonly latest: Report;
  /** Otherwise only the state of one event went, and other events are not affected. */
  readonly isOfObject: boolean;
}

/** An erasure removes all that it names and no more, and none of that comes back. */
export class Erasures {
  /** These two go by the object's name. */
  private readonly held = new Map<string, { readonly age: number; readonly sinceMs: number }>();
  private readonly wipes = new Map<string, Wipe>();

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
    private readonly table: TableView,
    private readonly s3: S3,
  ) {}

  eventChanged(before: StoredEvent | undefined, event: StoredEvent, { caller }: Call): void {
    const { world, truth } = this;
    const isBack = before?.erased && (!event.erased || (hasContent(event) && !hasContent(before)));
    world.require(!isBack, 'erased-event-stays-empty', `${event.id} was erased, and is back`);

    const fact = this.table.facts.get(event.key);
    const { command } = (caller.job ?? {}) as Partial<Command>;
    if (!fact || !event.erased || before?.erased || !command?.startsWith('erase')) return;
    world.count(`events gone by ${command}`);
    const isCovered =
      truth.erased.has(event.id) ||
      truth.erasedObjects.has(fact.object?.id ?? '') ||
      truth.erasures.some((erasure) => isNamedBy(erasure, fact)) ||
      (fact.subject === undefined && truth.isErased(fact.object?.id));
    world.require(isCovered, 'erasure-is-bounded', `${command} took ${fact.id}, which is another's`);
  }

  objectChanged(before: StoredObject | undefined, after: StoredObject): void {
    const { world, table } = this;
    const name = objectNameOf(after.objectId);
    const state = table.stateOf(after);
    const latest = after.fetched ?? after.top;
    const wipe = this.wipes.get(name);
    if (state === undefined) {
      const isOfObject = !after.isStateDropped;
      const isNew = table.stateOf(before) !== undefined || !wipe || before?.snapshot.location !== undefined;
      if (isNew || (isOfObject && !wipe.isOfObject))
        this.wipes.set(name, { atMs: world.nowMs, age: this.held.get(name)?.age ?? 0, latest, isOfObject });
      return;
    }

    if (before?.revision !== after.revision) this.held.set(name, { age: ageOf(state), sinceMs: world.nowMs });
    if (!wipe || before?.snapshot.bytes || before?.snapshot.location) return;
    world.count('erased objects given a newer state');
    const standing = Number(latest.version.value - wipe.latest.version.value) || latest.rank - wipe.latest.rank;
    const isSame = standing === 0 && (wipe.isOfObject || latest.digest === wipe.latest.digest);
    const isBack = after.fetched ? ageOf(state) <= wipe.age : standing < 0 || isSame;
    world.require(
      !isBack,
      'erased-state-stays-gone',
      `${after.objectId} has a state again that is no newer than its erasure`,
    );
  }

  delivered(event: InboxEvent): void {
    const wipe = this.wipes.get(objectNameIn(event));
    const stored = this.table.eventNamed(event.source, event.id);
    if (!wipe?.isOfObject || !stored?.object || stored.receivedAtMs <= wipe.atMs) return;
    const { version, rank } = stored.object;
    const isNewer = (Number(version.value - wipe.latest.version.value) || rank - wipe.latest.rank) > 0;
    this.world.require(
      isNewer,
      'late-event-runs-nothing',
      `${event.id} is no newer than an erasure before it, and ran`,
    );
  }

  /** Before an erasure begins. Gives the check for when it has ended, of all that the indexes are sure to show. */
  expect(erasure: Erasure): () => void {
    const { world, table, truth } = this;
    const isIndexed = (sinceMs = Infinity): boolean => sinceMs + MAX_INDEX_LAG_MS < world.nowMs;
    const isNamed = (fact: Fact | undefined): fact is Fact => fact !== undefined && isNamedBy(erasure, fact);
    const events = [...table.events.values()].filter(({ key }) => {
      const fact = table.facts.get(key);
      return isNamed(fact) && isIndexed(table.stayOf(fact)?.fromMs);
    });
    const objects = [...table.objects.values()].filter(
      ({ snapshot, objectId }) =>
        isNamed(truth.factIn(table.text(snapshot) ?? '')) && isIndexed(this.held.get(objectNameOf(objectId))?.sinceMs),
    );

    return () => {
      const hasFiles = (key: string): boolean => [...this.s3.objects.keys()].some((location) => location.includes(key));
      const leftEvent = events.find(({ key, putToken }) => {
        const event = table.events.get(key);
        // One that is on its way out is the sweep's to finish.
        const stays = event?.putToken === putToken && (event.expiresAtMs ?? Infinity) > world.nowMs;
        return stays && (hasContent(event) || (hasFiles(key) && Object.keys(world.rates).length === 0));
      });
      const leftObject = objects.find(({ key, revision }) => {
        const object = table.objects.get(key);
        return object?.revision === revision && table.stateOf(object) !== undefined;
      });
      world.count('erased items looked for', events.length + objects.length);
      world.require(!leftEvent, 'erasure-takes-events', `${leftEvent?.id} outlived the erasure that named it`);
      world.require(!leftObject, 'erasure-takes-objects', `${leftObject?.objectId} outlived the erasure that named it`);
    };
  }
}

function hasContent({ packedBody, packedHeaders, subject }: StoredEvent): boolean {
  return (packedBody.bytes ?? packedBody.location ?? packedHeaders ?? subject) !== undefined;
}
