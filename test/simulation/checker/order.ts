import type { InboxEvent } from '../../../lib/handler/types';
import type { StoredEvent } from '../../../lib/store/event-item';
import { hash } from '../../../lib/store/keys';
import type { StoredObject } from '../../../lib/store/object-item';
import type { Call } from '../../../virtual-aws/wire';
import type { World } from '../../../virtual-aws/world';
import type { Settings } from '../config';
import { type Command, type Fact, objectNameIn, objectNameOf, type Truth } from '../truth';
import type { Stay, TableView } from './table';

type ObjectFact = Fact & { readonly object: NonNullable<Fact['object']> };

/** Works out from the providers' side what each object's state must be (P5). */
export class Order {
  /** Events that have certainly reached their object: a handler has seen them, or they have ended, even by a discard. */
  readonly applied = new Set<Fact>();
  /** By object. What was received up to then came before its reset. */
  private readonly resetAtMs = new Map<string | undefined, number>();
  private readonly revisions = new Map<string, unknown>();

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
    private readonly table: TableView,
    private readonly settings: Settings,
  ) {}

  changed(before: StoredObject | undefined, after: StoredObject, { caller }: Call): void {
    const { world } = this;
    const { objectId, revision } = after;
    const versionOf = (object?: StoredObject): bigint => (object?.fetched ?? object?.top)?.version.value ?? 0n;
    if (after.isReset && !before?.isReset) {
      // What is received while the command runs may count as either.
      const { startedAtMs } = caller.job as Command;
      const chosenMs = Math.min(after.forgottenAtMs ?? 0, world.nowMs);
      this.resetAtMs.set(objectNameOf(objectId), Math.max(startedAtMs - 1, chosenMs));
    }
    if (before?.isReset && !after.isReset) world.count('versions started again');
    world.require(
      versionOf(after) >= versionOf(before) || before?.isReset,
      'version-rises',
      `${objectId} rolled back from version ${versionOf(before)} to ${versionOf(after)}`,
    );
    world.require(revision >= (before?.revision ?? 0), 'revision-rises', `the revision of ${objectId} fell`);
    const text = this.table.text(after.snapshot);
    if (text !== undefined) this.sawRevision(objectNameOf(objectId), revision, JSON.parse(text));
    else world.require(this.isErased(objectNameOf(objectId)), 'object-has-state', `${objectId} has no snapshot`);
  }

  delivered(event: InboxEvent, fact: Fact | undefined): void {
    const { object, id } = event;
    const name = objectNameIn(event);
    this.world.require(
      Boolean(object) === (!fact || Boolean(fact.object)),
      'object-is-given',
      `${id} came without its object`,
    );
    if (!object) return;
    this.world.require(object.state !== undefined, 'state-is-given', `${id} came without a state`);
    if (object.revision > 0) this.sawRevision(name, object.revision, object.state);
    else
      this.world.require(
        this.isErased(name),
        'own-state-needs-erasure',
        `${id} came with its own state, and nothing was erased`,
      );
    if (!fact) return;
    this.applied.add(fact);
    this.world.count(`calls marked ${object.outcome}`);
    if (this.isForgotten(this.table.stayOf(fact) as Stay)) return;
    const isSuperseded =
      this.stored(name).some((other) => standing(other, fact as ObjectFact) > 0) ||
      (fact.source === 'stripe' && this.truth.hasBackfilled);
    this.world.require(
      object.outcome !== 'stale' || isSuperseded,
      'stale-is-true',
      `${id} is marked stale, and nothing newer has come`,
    );
    if (fact.source === 'stripe' || object.revision === 0) return;
    const { version } = object.state as { version: number };
    // After retention an event counts as a new one, so under another derived id it ties with itself.
    const mayTie =
      this.stored(name).some((other) => other !== fact && standing(other, fact as ObjectFact) === 0) ||
      this.table.stays.some((stay) => stay.fact === fact && stay.id !== id);
    const allowed = version > Number(object.version) ? ['stale'] : mayTie ? ['current', 'tie'] : ['current'];
    const isRight = version >= Number(object.version) && allowed.includes(object.outcome);
    this.world.require(
      isRight,
      'outcome-is-right',
      `${id} has version ${object.version}, and came as ${object.outcome} beside version ${version}`,
    );
  }

  /** The processor has erased an event that nobody named. */
  erasedOnArrival(fact: Fact, { objectId, copyOf }: StoredEvent): void {
    const { world, truth } = this;
    const object = [...this.table.objects.values()].find((one) => one.objectId === objectId);
    const isOfErased = truth.isErased(fact.object?.id);
    world.count('events erased on arrival');
    world.require(
      isOfErased || truth.erased.has(copyOf ?? ''),
      'erasure-was-asked',
      `${fact.id} was erased, and nobody asked for that`,
    );
    // It holds a version at least as high, so the event had no news.
    const isNews = copyOf === undefined && Number(object?.top.version.text) < Number(fact.object?.version);
    world.require(!isNews, 'newer-than-erasure-runs', `${fact.id} is newer than what was erased, and did not run`);
  }

  /** Once all work has ended. */
  requireSettled(): void {
    const ids = new Set([...this.applied].flatMap(({ object }) => object?.id ?? []));
    for (const id of ids) {
      const facts = this.stored(id).sort((a, b) => standing(a, b) || (tieBreakOf(a) < tieBreakOf(b) ? -1 : 1));
      // Whether a dead event got as far as its object is the inbox's own affair.
      if (facts.length === 0 || !facts.every((fact) => this.applied.has(fact))) continue;
      const object = this.table.objectNamed(id);
      this.world.require(object, 'object-is-stored', `${id} has no state`);
      if (object) this.compare(object, facts);
      this.world.count('objects compared');
    }
  }

  private compare(object: StoredObject, facts: readonly ObjectFact[]): void {
    const { world } = this;
    const top = facts.at(-1) as ObjectFact;
    const state = JSON.parse(this.table.text(object.snapshot) ?? 'null');
    const what = `after ${facts.map(({ id }) => id).join(', ')}, ${object.objectId}`;
    const isRefetched = top.source === 'stripe' && (this.settings.refetch || this.truth.hasBackfilled);
    if (this.isErased(top.object.id)) {
      world.require(
        isRefetched || object.top.version.text === String(top.object.version),
        'erased-keeps-version',
        `${what} lacks the version of ${top.id}`,
      );
      return;
    }
    if (isRefetched) {
      const history = [...this.truth.facts.values()].filter((fact) => fact.object?.id === top.object.id);
      const newest = history.findLastIndex((fact) => facts.includes(fact as ObjectFact));
      const isRecent = history.slice(newest).some((fact) => isSame(fact.object?.state, state));
      world.require(
        isRecent || object.contested,
        'fetched-is-recent',
        `${what} holds an old state, and is in no doubt`,
      );
      return;
    }

    world.require(isSame(state, top.object.state), 'final-state', `${what} does not hold the state of ${top.id}`);
    const rivals = facts.filter((fact) => fact !== top && standing(fact, top) === 0);
    const isTied = rivals.length > 0;
    if (rivals.some(({ providerId }) => providerId === top.providerId)) world.count('namesakes tied on one object');
    world.require(
      object.contested === isTied,
      'tie-is-shown',
      `${what} ${isTied ? 'hides a tie' : 'shows a tie that is none'}`,
    );
    if (top.source === 'stripe') return;
    const seen = facts.map((fact) => fact.object.version);
    const gaps = seen.flatMap((version, index) => {
      const from = (seen[index - 1] ?? version) + 1;
      return from < version ? [`${from},${version - 1}`] : [];
    });
    world.require(
      object.gaps.join(';') === gaps.join(';'),
      'gaps-are-right',
      `${what} has the gaps [${object.gaps.join(';')}], not [${gaps.join(';')}]`,
    );
  }

  /** The events that may count for an object. A copy does only once the operator has named it. */
  private stored(objectId: string): ObjectFact[] {
    const stays = this.table.stays.filter(
      (stay) => !this.isForgotten(stay) && (!stay.isCopy || this.truth.replayedById.has(stay.id)),
    );
    return [...new Set(stays.map(({ fact }) => fact))].filter(
      (fact): fact is ObjectFact => fact.object?.id === objectId,
    );
  }

  private isForgotten({ fact, receivedAtMs }: Stay): boolean {
    return receivedAtMs <= (this.resetAtMs.get(fact.object?.id) ?? -Infinity);
  }

  private isErased(objectId: string): boolean {
    if (this.truth.isErased(objectId)) return true;
    return this.table.stays.some(({ id, fact }) => fact.object?.id === objectId && this.truth.erased.has(id));
  }

  /** Users guard their own copies with the revision, so it must name one state. */
  private sawRevision(id: string, revision: number, state: unknown): void {
    const known = this.revisions.get(`${id} ${revision}`) ?? state;
    this.revisions.set(`${id} ${revision}`, known);
    this.world.require(
      isSame(known, state),
      'revision-names-one-state',
      `revision ${revision} of ${id} stands for two states`,
    );
  }
}

function standing(a: ObjectFact, b: ObjectFact): number {
  return a.object.version - b.object.version || a.object.rank - b.object.rank;
}

/** Made only of what the provider sent, so that arrival has no say. */
function tieBreakOf({ providerId, object }: ObjectFact): string {
  return `${providerId} ${hash(JSON.stringify(object.state))}`;
}

// Under jest, a clone has other prototypes than its original, which isDeepStrictEqual holds against it.
function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
