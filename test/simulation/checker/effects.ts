import type { HandlerContext, InboxEvent } from '../../../lib/handler/types';
import { UNPARSED_RUN } from '../../../lib/model/run';
import type { StoredEvent } from '../../../lib/store/event-item';
import type { Process } from '../../../virtual-aws/process';
import { SECOND } from '../../../virtual-aws/scheduler';
import type { World } from '../../../virtual-aws/world';
import { RETRY_MS, type Settings } from '../config';
import type { Fact, Truth } from '../truth';
import type { TableView } from './table';

const PAUSE_CACHE_MS = 10 * SECOND;

/** One destination's dealings with one event, between its storing and its expiry. */
interface Tally {
  effects: number;
  /** Successes that the table has shown. */
  successes: number;
  lastAttempt: number;
  key?: string;
  signal?: AbortSignal;
  /** Of the last attempt's process. */
  release?: number;
}

/** Counts what handlers did, and holds the table's record against that count. */
export class Effects {
  /** Counters in the user's own table. */
  readonly commits = new Map<string, number>();
  private readonly tallies = new Map<Fact, Record<string, Tally>>();
  private readonly expiries = new Map<Fact, number>();
  /** When the delivery was received whose writes `ledger` last committed. */
  private readonly markedAtMs = new Map<Fact, number | undefined>();
  private readonly keyOwners = new Map<string, string>();
  onCall: (event: InboxEvent, fact: Fact | undefined) => void = () => undefined;

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
    private readonly table: TableView,
    private readonly settings: Settings,
  ) {}

  tally(fact: Fact, destination: string): Tally {
    const tallies = this.tallies.get(fact) ?? {};
    this.tallies.set(fact, tallies);
    tallies[destination] ??= { effects: 0, successes: 0, lastAttempt: 0 };
    return tallies[destination];
  }

  /** After retention, the same event counts as a new one, and a namesake may have its id and so its keys. */
  expired(fact: Fact): void {
    this.tallies.delete(fact);
    for (const [key, owner] of this.keyOwners) if (owner.includes(` ${fact.id} `)) this.keyOwners.delete(key);
    this.expiries.set(fact, (this.expiries.get(fact) ?? 0) + 1);
  }

  hasExpired(fact: Fact): boolean {
    return this.expiries.has(fact);
  }

  called(name: string, event: InboxEvent, context: HandlerContext, process: Process): { tookEffect(): void } {
    const { world, truth } = this;
    const fact = truth.factOf(event);
    const pausedSinceMs = Math.min(...[name, event.source].map((one) => truth.pausedSinceMs.get(one) ?? Infinity));
    world.count('handler calls');
    world.require(
      process.startedAtMs <= pausedSinceMs + PAUSE_CACHE_MS,
      'pause-holds',
      `${name} ran while it was paused`,
    );
    this.onCall(event, fact);
    if (!fact) return { tookEffect: () => undefined };

    const tally = this.tally(fact, name);
    const what = `${name} for ${fact.id}`;
    const reruns = name === 'mailer' ? (truth.reruns.get(event.id) ?? 0) : 0;
    const isSameBody = event.origin === 'reconcile' || event.rawBody.toString() === fact.body;
    world.require(isSameBody, 'bytes-are-intact', `${what} did not get the bytes that were sent`);
    world.require(tally.successes <= reruns, 'success-is-final', `${what} ran again after its success was recorded`);
    world.require(
      (tally.key ?? context.idempotencyKey) === context.idempotencyKey,
      'key-is-stable',
      `${what} changed its idempotency key`,
    );
    // After a deadlock, the same worker calls it again.
    const isSameTry =
      this.settings.postgres && context.attempt === tally.lastAttempt && context.signal === tally.signal;
    world.require(
      context.attempt > tally.lastAttempt || isSameTry,
      'attempts-rise',
      `${what} ran twice as attempt ${context.attempt}`,
    );

    const owner = `${name} ${name === 'receipt' ? fact.object?.id : fact.id} ${tally.successes}`;
    const otherOwner = this.keyOwners.get(context.idempotencyKey) ?? owner;
    world.require(otherOwner === owner, 'key-is-unique', `${what} shares its idempotency key with ${otherOwner}`);
    this.keyOwners.set(context.idempotencyKey, owner);
    if (this.settings.renames && name !== 'audit' && process.release > 1) {
      world.count('calls under a new name');
      if (tally.key && tally.release !== process.release) world.count('attempts carried on under a new name');
    }
    const { idempotencyKey: key, attempt: lastAttempt, signal } = context;
    Object.assign(tally, { key, lastAttempt, signal, release: process.release });
    return {
      tookEffect: () => {
        world.count(tally.effects > tally.successes ? 'outside effects repeated' : 'outside effects');
        world.note(process.name, `${what} takes effect (${++tally.effects})`);
      },
    };
  }

  committed(counter: string, total: number): void {
    const [name, id = ''] = counter.split(' ');
    const fact = this.truth.facts.get(id);
    this.commits.set(counter, total);
    this.world.count('commits');
    this.world.note('ledger', `${counter} = ${total}`);
    if (name === 'ledger' && fact) this.markedAtMs.set(fact, this.table.stayOf(fact)?.receivedAtMs);
    const commits = name === 'ledger' && fact ? ++this.tally(fact, name).effects : total;
    this.world.require(commits === 1, 'commits-once', `the writes of ${name} for ${id} committed ${commits} times`);
  }

  recorded(fact: Fact, before: StoredEvent | undefined, after: StoredEvent): void {
    const { world } = this;
    for (const name in before?.runs) world.require(after.runs[name], 'runs-stay', `${name} vanished from ${fact.id}`);
    for (const [name, { status, attempts }] of Object.entries(after.runs)) {
      if (status === before?.runs[name]?.status) continue;
      const what = `${name} for ${fact.id}`;
      // A restore may bring an unfinished run to an event that was erased on arrival.
      const isGivenUp = before?.erased || this.truth.givenUp.has(after.id) || this.truth.isErased(fact.object?.id);
      if (status === 'discarded')
        world.require(isGivenUp, 'discard-was-asked', `${what} was discarded, and nobody asked for that`);
      if (name === UNPARSED_RUN) {
        world.require(
          status !== 'succeeded' && status !== 'skipped',
          'unparsed-never-passes',
          `${what} ended in silence`,
        );
        world.count(`unparseable bodies ${status}`);
      }
      // The mirror and the chat have checkers of their own.
      if (name.startsWith('(') || (status !== 'dead' && (name === 'copy' || name === 'chat'))) continue;
      const tally = this.tally(fact, name);
      if (status === 'succeeded') {
        const effects = name === 'receipt' ? (this.commits.get(`receipt ${fact.object?.id}`) ?? 0) : tally.effects;
        world.require(
          effects > tally.successes || (name === 'ledger' && this.isMarked(fact, after)),
          'success-had-effect',
          `${what} is recorded as done, and has had no effect`,
        );
        Object.assign(tally, { successes: tally.successes + 1, key: undefined });
      } else if (status === 'dead') {
        const gaveUp = fact.poisons?.destination === name && fact.poisons.how === 'gives up';
        world.count('deaths');
        world.require(
          gaveUp || attempts > RETRY_MS.length,
          'retries-are-spent',
          `${what} is dead after ${attempts} attempts`,
        );
      } else if (status === 'skipped' && name !== 'route' && after.copyOf === undefined && !after.erased) {
        const hasRival = this.table.stays.some(
          ({ fact: other }) =>
            other.type === fact.type &&
            other.object?.id === fact.object?.id &&
            (other !== fact || this.hasExpired(fact)),
        );
        world.require(name === 'receipt' && hasRival, 'skip-has-owner', `${what} was skipped for no other event`);
      }
    }
  }

  /** A repeat that is received within retention finds its PostgreSQL mark, even if it is stored after the first expired. */
  private isMarked(fact: Fact, { receivedAtMs }: StoredEvent): boolean {
    const { postgres, retentionMs } = this.settings;
    return postgres !== undefined && receivedAtMs - (this.markedAtMs.get(fact) ?? -Infinity) <= retentionMs;
  }
}
