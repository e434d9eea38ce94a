import { REFRESHED_TYPE } from '../../../lib/model/event';
import { MIRROR_SYNC_TYPE } from '../../../lib/model/mirror';
import { UNPARSED_RUN } from '../../../lib/model/run';
import type { LogEntry } from '../../../lib/runtime/log';
import type { StoredEvent } from '../../../lib/store/event-item';
import type { Cloud } from '../../../virtual-aws/cloud';
import { type ItemChange, LEDGER_TABLE, MIRROR_TABLE } from '../../../virtual-aws/dynamodb';
import type { Process } from '../../../virtual-aws/process';
import { DAY, SECOND } from '../../../virtual-aws/scheduler';
import { DEAD_LETTER_QUEUE_URL } from '../../../virtual-aws/sqs';
import type { Call } from '../../../virtual-aws/wire';
import type { World } from '../../../virtual-aws/world';
import { isKept, type Settings, subscribersOf } from '../config';
import { isProgramError } from '../trace';
import type { Fact, Request, Truth } from '../truth';
import { Bucket } from './bucket';
import { Chat } from './chat';
import { Effects } from './effects';
import { Erasures } from './erasures';
import { Flow } from './flow';
import { Identity } from './identity';
import { Mirror } from './mirror';
import { Order } from './order';
import { Quota } from './quota';
import { Refreshes } from './refreshes';
import { Senders } from './senders';
import { describeRuns, destinationsIn, hasRun, type Stay, TableView } from './table';

const NOTABLE = {
  sidelined: 'moves to the side lane',
  recovered: 'moves back to the main lane',
  'process-ended': 'processes ended under a handler',
};

/** Watches every reply, write, log line and handler call, and ends the run at the first broken promise. */
export class Checker {
  readonly table: TableView;
  readonly effects: Effects;
  readonly flow: Flow;
  readonly order: Order;
  readonly bucket: Bucket;
  readonly erasures: Erasures;
  readonly mirror: Mirror;
  readonly chat: Chat;
  readonly quota: Quota;
  readonly refreshes: Refreshes;
  onExpiry: (fact: Fact) => void = () => undefined;
  onRecorded: (fact: Fact, before: StoredEvent | undefined, after: StoredEvent) => void = () => undefined;
  /** What the latest sweep told the alarm. */
  deadEventsMetric = 0;
  private readonly lostRanges: { fromMs: number; untilMs: number }[] = [];
  private readonly identity: Identity;
  private readonly senders: Senders;

  constructor(
    private readonly world: World,
    private readonly cloud: Cloud,
    private readonly truth: Truth,
    private readonly settings: Settings,
  ) {
    this.table = new TableView(world, cloud.s3);
    this.effects = new Effects(world, truth, this.table, settings);
    this.flow = new Flow(world, settings);
    this.order = new Order(world, truth, this.table, settings);
    this.bucket = new Bucket(world, cloud.s3, this.table);
    this.identity = new Identity(world, truth, this.table);
    this.senders = new Senders(world, truth);
    this.erasures = new Erasures(world, truth, this.table, cloud.s3);
    this.mirror = new Mirror(world, this.table, settings);
    this.quota = new Quota(world, cloud);
    this.chat = new Chat(world, truth);
    this.refreshes = new Refreshes(world, this.table);
    this.effects.onCall = (event, fact) => {
      if (fact) this.identity.acted(fact, 'a handler got it');
      this.order.delivered(event, fact);
      this.erasures.delivered(event);
    };
    cloud.dynamodb.onChange = (change) => this.changed(change);
    cloud.s3.onDelete = (location) => this.bucket.deleted(location);
    cloud.onFault = (call, fault) => this.bucket.struck(call, fault);
  }

  nameOf(key: string): string {
    return this.table.nameOf(key);
  }

  applied(call: Call): void {
    if (call.operation === 'PutObject') this.bucket.leftTo(call, call.input.Key);
    if (call.service === 'lambda') this.quota.changed();
    this.senders.applied(call);
  }

  answered(request: Request, status: number, process: Process): void {
    const { world } = this;
    this.senders.answered(request, status, process);
    if (status !== 200) return;
    world.count('acknowledgements');
    for (const fact of request.facts) {
      if (!isKept(fact, this.settings)) {
        world.count('events filtered by a source');
        continue;
      }
      if (fact.shop) this.identity.acknowledgedForTenant(fact);
      const stay = this.table.stayOf(fact);
      const isStored = stay && (stay.untilMs ?? Infinity) >= process.startedAtMs;
      world.require(isStored, 'stored-before-reply', `${fact.id} was acknowledged, and is not stored`);
      this.identity.acknowledged(fact, process.startedAtMs);
    }
  }

  logged(entry: LogEntry): void {
    const line = JSON.stringify(entry);
    this.requireNoSecret(line, 'a log line');
    this.world.require(!isProgramError(line), 'program', String(entry.detail));
    if (entry.message === 'duplicate') this.world.count('duplicates');
    if (entry.message in NOTABLE) this.world.count(NOTABLE[entry.message]);
    this.deadEventsMetric = entry.metrics?.DeadEvents ?? this.deadEventsMetric;
    if (entry.message !== 'history-lost') return;
    this.world.count('losses reported');
    this.lostRanges.push({ fromMs: Date.parse(String(entry.from)), untilMs: Date.parse(String(entry.until)) });
  }

  get isAtRest(): boolean {
    return !Object.values(this.unfinished()).some(Boolean);
  }

  /** For when it has had all the time that it could need. */
  requireAtRest(): void {
    const { world } = this;
    const { open, unsent, isMiscounted, missed, doubt, isQueued } = this.unfinished();
    world.require(!open, 'events-end', `${open?.id} never ended: ${open && describeRuns(open)}`);
    world.require(!unsent, 'dead-get-letters', `${unsent?.id} is dead, and the DLQ has no letter for it`);
    world.require(
      !isMiscounted,
      'dead-are-counted',
      `${this.dead().length} events are dead, and the alarm's metric says ${this.deadEventsMetric}`,
    );
    world.require(!missed, 'polls-recover', `Stripe lists ${missed?.id}, and no poll brought it`);
    world.require(!doubt, 'doubts-settle', `no refetch settled the doubt about ${doubt?.objectId}`);
    world.require(!isQueued, 'queues-empty', 'the queue never emptied');
  }

  private unfinished() {
    const { settings, table } = this;
    const open = [...table.events.values()].find((event) => hasRun(event, 'pending', 'retrying'));
    const dead = this.dead();
    const letters = this.cloud.sqs
      .in(DEAD_LETTER_QUEUE_URL)
      .filter(({ visibleAtMs }) => visibleAtMs <= this.world.nowMs)
      .map(({ body }) => JSON.parse(body).letter);
    // The DLQ forgets after 14 days, and a redrive leaves alone what cannot be parsed.
    const mayBeForgotten = (event: StoredEvent): boolean =>
      !this.revivable().includes(event) && this.world.nowMs > event.receivedAtMs + 14 * DAY;
    const unsent = dead.find(
      (event) => !(event.letter && letters.includes(event.letter.token)) && !mayBeForgotten(event),
    );
    const missed = [...this.truth.facts.values()].find(
      (fact) => settings.polls && fact.source === 'stripe' && !this.isAccountedFor(fact),
    );
    const doubt = [...table.objects.values()].find(
      ({ source, contested }) => settings.refetch && source === 'stripe' && contested,
    );
    return {
      open,
      unsent,
      isMiscounted: this.deadEventsMetric !== dead.length,
      missed,
      doubt,
      isQueued: this.cloud.sqs.isBusy,
      isMending: this.mirror.isMending,
    };
  }

  dead(): StoredEvent[] {
    return [...this.table.events.values()].filter((event) => hasRun(event, 'dead'));
  }

  /** The dead events that a mended handler can help, which one that cannot be parsed is not. */
  revivable(): StoredEvent[] {
    return this.dead().filter(({ runs }) =>
      Object.entries(runs).some(([name, { status }]) => status === 'dead' && name !== UNPARSED_RUN),
    );
  }

  /** After a redrive, with no handler that fails. */
  requireRevived(): void {
    const [left] = this.revivable();
    this.world.require(!left, 'redrive-revives', `a redrive left ${left?.id} dead`);
  }

  /** After every event has been replayed, and no handler fails. */
  requireAllDone(): void {
    for (const event of this.table.events.values()) {
      const fact = this.table.facts.get(event.key);
      // A replay of everything leaves copies alone.
      if (event.erased || event.copyOf !== undefined) continue;
      if (fact?.isGarbled) {
        const isDead = hasRun(event, 'dead') && !this.revivable().includes(event);
        this.world.require(isDead, 'unparsed-dies', `${fact.id} cannot be parsed, and ended as ${describeRuns(event)}`);
        continue;
      }
      // A replay leaves a discarded update alone once it is overtaken, and the route checks that it was.
      const { route, ...others } = event.runs;
      const isLeft = route?.status === 'discarded' && fact?.type.endsWith('.updated');
      this.world.require(
        !hasRun(isLeft ? { ...event, runs: others } : event, 'dead', 'discarded'),
        'replay-revives',
        `${event.id} was not revived: ${describeRuns(event)}`,
      );
      const hasReceipt = fact?.type !== 'invoice.paid' || this.effects.commits.has(`receipt ${fact.object?.id}`);
      this.world.require(hasReceipt, 'once-key-runs', `${event.id} is done, and its invoice got no receipt`);
      if (fact && event.runs.chat) this.chat.requireTold(fact);
    }
  }

  private isAccountedFor(fact: Fact): boolean {
    // Stripe lists by whole seconds, and up to 20 s late.
    const isReportedLost = this.lostRanges.some(
      ({ fromMs, untilMs }) => fromMs - 21 * SECOND <= fact.atMs && fact.atMs <= untilMs + SECOND,
    );
    return isReportedLost || !isKept(fact, this.settings) || this.table.stayOf(fact) !== undefined;
  }

  private changed(change: ItemChange): void {
    const { table, key, after } = change;
    if (table === LEDGER_TABLE) this.effects.committed(key, Number(after?.n.N));
    else if (table === MIRROR_TABLE) this.mirror.changed(change);
    else if (key.startsWith('e-')) this.eventChanged(change);
    else if (key.startsWith('o-')) this.objectChanged(change);
    else if (after?.knd?.S === 'stray-body') this.bucket.suspected(after.sub.S);
    else if (key.startsWith('h-')) this.mirror.choreChanged(change);
  }

  private eventChanged({ key, after, call }: ItemChange): void {
    const before = this.table.events.get(key);
    const event = this.table.updateEvent(key, after);
    if (event && !before) this.created(event, call as Call);
    const fact = this.table.facts.get(key);
    if (fact && event?.erased && !before?.erased && call?.caller.name.startsWith('processor'))
      this.order.erasedOnArrival(fact, event);
    if (event && call) this.erasures.eventChanged(before, event, call);
    if (event && call) this.mirror.eventChanged(before, event, call);
    if (event) this.updated(before, event);
    else if (before) this.deleted(before);
    if (event?.packedBody.location) this.bucket.named(event.packedBody.location);
    else if (event) this.bucket.leftTo(call, before?.packedBody.location);
  }

  private objectChanged({ key, after, call }: ItemChange): void {
    const before = this.table.objects.get(key);
    const object = this.table.updateObject(key, after);
    this.world.require(object, 'object-stays', `${before?.objectId} was deleted`);
    if (!object) return;
    const { objectId, revision, fetched, top, contested, gaps } = object;
    const doubts = `${contested ? ', tied' : ''}${gaps.length > 0 ? `, gaps ${gaps.join(';')}` : ''}`;
    this.world.note('table', `${objectId}: revision ${revision} from ${fetched ? 'a fetch' : top.eventId}${doubts}`);
    if (before?.snapshot.location !== object.snapshot.location) this.bucket.leftTo(call, before?.snapshot.location);
    const author = revision !== before?.revision && this.truth.factIn(this.table.text(object.snapshot) ?? '');
    if (author) this.identity.acted(author, `it changed ${objectId}`);
    this.order.changed(before, object, call as Call);
    this.erasures.objectChanged(before, object);
    this.refreshes.objectChanged(before, object, call as Call);
    this.mirror.objectChanged(object, call as Call);
  }

  private created(event: StoredEvent, { caller }: Call): void {
    const { world } = this;
    const body = this.table.text(event.packedBody);
    world.require(body !== undefined, 'stored-with-body', `${event.id} is stored without its body`);
    if (event.type === REFRESHED_TYPE) this.refreshes.stored(event);
    if (body === undefined || event.type === REFRESHED_TYPE || event.type === MIRROR_SYNC_TYPE) return;
    const fact = this.truth.factIn(body);
    world.require(fact, 'stored-was-sent', `${event.id} is stored, and no provider sent it`);
    if (!fact) return;

    this.table.facts.set(event.key, fact);
    this.table.stays.push({ fact, id: event.id, receivedAtMs: event.receivedAtMs, fromMs: world.nowMs });
    this.identity.stored(fact, event);
    this.requireRouted(fact, event, caller.release);
    if (event.origin === 'reconcile') {
      world.count('events recovered by a poll');
      world.require(
        !this.effects.hasExpired(fact),
        'poll-revives-nothing',
        `a poll brought ${fact.id} back after it had expired`,
      );
      return;
    }
    this.senders.stored(fact, event, caller.job as Request);
    this.requireNoSecret(this.table.text({ bytes: event.packedHeaders }) ?? '', `the headers of ${fact.id}`);
  }

  private requireRouted(fact: Fact, { runs }: StoredEvent, release: number): void {
    const { world, settings } = this;
    world.require(
      isKept(fact, settings),
      'source-filter-holds',
      `${fact.id} is stored, and its source's filter leaves it out`,
    );
    const expected = subscribersOf(fact, settings, release).join();
    const routed = destinationsIn(runs).join();
    world.require(routed === expected, 'routed-as-configured', `${fact.id} goes to [${routed}], not to [${expected}]`);
    const isUnparsed = UNPARSED_RUN in runs;
    world.require(
      isUnparsed === Boolean(fact.isGarbled),
      'unparsed-is-marked',
      `${fact.id} is ${isUnparsed ? '' : 'not '}held as unparsed`,
    );
    if (isUnparsed) world.count('unparseable bodies stored');
    else if (expected !== subscribersOf(fact, { ...settings, filters: false }, release).join())
      world.count('events filtered by a destination');
  }

  private updated(before: StoredEvent | undefined, event: StoredEvent): void {
    const { world } = this;
    const fact = this.table.facts.get(event.key);
    const runs = describeRuns(event);
    if (!before || runs !== describeRuns(before)) world.note('table', `${event.id}: ${runs}`);
    const isEnded = !hasRun(event, 'pending', 'retrying', 'dead');
    world.require(
      isEnded === (event.expiresAtMs !== undefined),
      'expires-once-ended',
      `${event.id} ${isEnded ? 'will never' : 'is set to'} expire: ${runs}`,
    );
    if (isEnded && before?.expiresAtMs === undefined) {
      // The write may have been under way for a while.
      const isKept = (event.expiresAtMs ?? 0) >= world.nowMs + this.settings.retentionMs - 60 * SECOND;
      world.require(isKept, 'retention-is-whole', `${event.id} expires before its retention ends`);
    }
    if (!fact) return;
    // A replay may give a body that cannot be parsed to a destination that has no filter.
    const judged = fact.isGarbled ? { ...fact, isGarbled: false, quiet: true } : fact;
    const subscribers = subscribersOf(judged, this.settings, Infinity);
    const stranger = destinationsIn(event.runs).find((name) => !subscribers.includes(name));
    world.require(
      !stranger,
      'only-subscribers-run',
      `${fact.id} was given to ${stranger}, which does not subscribe to it`,
    );
    if (event.copyOf !== undefined && before?.copyOf === undefined) this.identity.markedAsCopy(fact, event.copyOf);
    // A restore may take the mark off a copy.
    const isCopy = this.table.stayOf(fact)?.isCopy;
    if (hasRun(event, 'succeeded') || (!isCopy && (isEnded || hasRun(event, 'skipped')))) this.order.applied.add(fact);
    this.effects.recorded(fact, before, event);
    this.chat.recorded(before, event);
    this.onRecorded(fact, before, event);
  }

  private deleted(event: StoredEvent): void {
    const { world } = this;
    const fact = this.table.facts.get(event.key);
    world.note('table', `${event.id} expires`);
    world.require(
      (event.expiresAtMs ?? Infinity) <= world.nowMs,
      'no-early-deletion',
      `${event.id} was deleted early: ${describeRuns(event)}`,
    );
    if (!fact) return;
    (this.table.stayOf(fact) as Stay).untilMs = world.nowMs;
    this.effects.expired(fact);
    this.onExpiry(fact);
  }

  private requireNoSecret(text: string, where: string): void {
    this.world.require(!/whsec_|sk_test_/.test(text), 'no-secret-leaks', `${where} holds a secret`);
  }
}
