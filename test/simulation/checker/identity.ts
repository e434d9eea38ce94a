import type { StoredEvent } from '../../../lib/store/event-item';
import type { World } from '../../../virtual-aws/world';
import { differenceOf, type Fact, type Truth } from '../truth';
import type { Stay, TableView } from './table';

/** Holds the inbox to the providers' view of which events are one: namesakes are two, and copies are one (P4). */
export class Identity {
  /** By `occurrence`, the first that ran or changed an object unasked. */
  private readonly originals = new Map<string, Stay>();

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
    private readonly table: TableView,
  ) {}

  stored(fact: Fact, event: StoredEvent): void {
    const { world, table } = this;
    const ids = table.eventsOf(fact).map(({ id }) => id);
    world.require(ids.length === 1, 'stored-once', `${fact.id} is stored twice, as ${ids.join(' and ')}`);
    const namesake = this.namesakesOf(fact).find(({ untilMs }) => untilMs === undefined);
    if (!namesake) return;
    world.count(`namesakes told apart by ${differenceOf(fact, namesake.fact)}`);
    if (event.origin === 'reconcile') world.count('namesakes found by a poll');
  }

  /** Only counts, so that a campaign can show that these races happen. */
  acknowledged(fact: Fact, sinceMs: number): void {
    const { world } = this;
    const own = this.table.stayOf(fact);
    if (!own) return;
    const isRecent = ({ fromMs }: Stay): boolean => fromMs >= sinceMs;
    const namesakes = this.namesakesOf(fact);
    if (isRecent(own)) {
      if (namesakes.some(isRecent)) world.count('namesakes stored at once');
      if (this.twinsOf(own).some(isRecent)) world.count('copies stored at once');
    } else if (own.id !== fact.providerId && namesakes.length > 0) {
      const isHeld = namesakes.some(({ id, untilMs }) => id === fact.providerId && untilMs === undefined);
      world.count(isHeld ? 'namesakes retried' : 'namesakes retried after the first expired');
    }
  }

  acknowledgedForTenant(fact: Fact): void {
    const { world, table } = this;
    const idInBody = ({ providerId }: Fact): string | undefined => providerId.split(':')[1];
    const twin = table.stays.find(({ fact: other }) => other.shop !== fact.shop && idInBody(other) === idInBody(fact));
    if (!twin) return;
    world.count("events with another tenant's id");
    if (twin.fact.occurrence && fact.occurrence) world.count("events with another tenant's fact");
    const [own, theirs] = [table.stayOf(fact), twin].map((stay) => stay?.id.split('~~')[0]);
    world.require(
      own && own !== theirs,
      'tenant-has-own-ids',
      `${twin.fact.shop} has used up the id of ${fact.shop}'s ${fact.id}`,
    );
  }

  markedAsCopy(fact: Fact, ownerId: string): void {
    const { world } = this;
    const stay = this.table.stayOf(fact) as Stay;
    const owner = this.twinsOf(stay).find(({ id, isCopy }) => id === ownerId && !isCopy);
    world.require(
      owner,
      'copy-has-original',
      `${fact.id} is taken for a copy of ${ownerId}, which is not its original`,
    );
    world.require(
      this.originals.get(fact.occurrence ?? '') !== stay,
      'original-stays',
      `${fact.id} ran, and is now a copy`,
    );
    stay.isCopy = true;
    world.count(owner?.untilMs === undefined ? 'copies' : 'copies after retention');
  }

  /** `deed` is what only one report of an occurrence may do, unless the operator names another. */
  acted(fact: Fact, deed: string): void {
    const stay = this.table.stayOf(fact);
    if (!stay || (fact.occurrence === undefined && !stay.isCopy)) return;
    if (stay.isCopy && this.truth.replayedById.has(stay.id)) {
      this.world.count('copies replayed by id');
      return;
    }
    const { occurrence = fact.id } = fact;
    const original = this.originals.get(occurrence) ?? stay;
    this.originals.set(occurrence, original);
    this.world.require(original === stay && !stay.isCopy, 'copy-does-nothing', `${fact.id} is a copy, and ${deed}`);
  }

  private namesakesOf({ id, providerId }: Fact): Stay[] {
    return this.table.stays.filter(({ fact }) => fact.providerId === providerId && fact.id !== id);
  }

  /** Other reports of the same occurrence, and the very same event before it expired. */
  private twinsOf(stay: Stay): Stay[] {
    const nameOf = ({ fact }: Stay): string => fact.occurrence ?? fact.id;
    return this.table.stays.filter((other) => other !== stay && nameOf(other) === nameOf(stay));
  }
}
