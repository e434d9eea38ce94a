import { createHmac } from 'node:crypto';
import type { StoredEvent } from '../../../lib/store/event-item';
import { SECOND } from '../../../virtual-aws/scheduler';
import type { World } from '../../../virtual-aws/world';
import { HANDLER_TIMEOUT_MS, ROUTE_SECRET } from '../config';
import type { Fact, Truth } from '../truth';
import type { Checker } from './checker';

/** One stay of an event, as far as the route's run goes. */
interface Passage {
  readonly fact: Fact;
  readonly storedAtMs: number;
  admittedAtMs?: number;
  hasEnded?: boolean;
}

const isUpdate = ({ type }: Fact): boolean => type.endsWith('.updated');

/** An app's route from before the inbox, which stores each update that it gets, and what must hold for it (P5). */
export class Route {
  /** In the order in which it got them. */
  readonly taken: { fact: Fact; atMs: number }[] = [];
  /** In place of chance: its answer to the next calls. */
  script: ('503' | 'late' | 'ok')[] = [];
  private readonly passages = new Map<string, Passage>();
  /** Those for which the inbox has recorded a success. */
  private readonly accepted = new Set<Fact>();

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
    private readonly checker: Checker,
  ) {}

  async fetch({ headers, body, signal }: RequestInit): Promise<Response> {
    const { world, truth } = this;
    const fact = truth.factIn(body as Buffer);
    world.count('calls to the route');
    world.require(fact, 'route-gets-only-webhooks', "the route got an event that is not the provider's");
    if (!fact) return new Response(null, { status: 400 });
    this.requireSigned(fact, headers as Record<string, string>, String(body));
    this.requireTurn(fact);

    const poison = fact.poisons?.destination === 'route' && !truth.areHandlersMended ? fact.poisons.how : undefined;
    const answer = this.script.shift() ?? (poison ? (poison === 'hangs' ? 'lost' : '503') : this.draw());
    world.note('route', `gets ${fact.id}: ${answer}`);
    if (answer === '503') return new Response(null, { status: world.random.pick([503, 503, 404]) });
    if (answer === 'ok' || answer === 'unanswered') this.take(fact);
    if (answer === 'ok') return new Response(null);
    if (answer === 'late')
      signal?.addEventListener('abort', () => world.after(0.9 * HANDLER_TIMEOUT_MS, () => this.take(fact)));
    return new Promise((_, reject) => signal?.addEventListener('abort', () => reject(signal.reason)));
  }

  recorded(fact: Fact, before: StoredEvent | undefined, after: StoredEvent): void {
    const { world } = this;
    const run = after.runs.route;
    // One that comes again after it has expired may still have its place.
    const expired = this.passages.get(after.key);
    const storedAtMs = expired?.fact === fact ? expired.storedAtMs : world.nowMs;
    if (!before) this.passages.set(after.key, { fact, storedAtMs });
    const passage = this.passages.get(after.key);
    if (!run || !passage) return;
    if (after.outcome !== undefined) passage.admittedAtMs ??= world.nowMs;
    passage.hasEnded ||= run.status !== 'pending' && run.status !== 'retrying';
    const earlier = before?.runs.route;
    if (run.behind !== undefined && earlier?.behind === undefined) world.count('waits behind an earlier event');
    if (run.plannedAtMs !== undefined && earlier?.plannedAtMs === undefined) world.count('retries brought forward');
    if (run.status === earlier?.status) return;
    if (run.status === 'succeeded') this.accepted.add(fact);
    if (run.status !== 'skipped' || after.copyOf !== undefined || after.erased) return;

    world.count('updates overtaken');
    const isOvertaken = this.taken.some(({ fact: other }) => other !== fact && (standing(other, fact) ?? -1) >= 0);
    world.require(
      isUpdate(fact) && isOvertaken,
      'route-skips-only-updates',
      `the route never got ${fact.id}, and it was no stale update`,
    );
  }

  /** Once every event has been replayed and the route is mended. */
  requireNewest(): void {
    for (const event of this.checker.table.events.values()) {
      const fact = this.checker.table.facts.get(event.key);
      if (!fact || !isUpdate(fact) || !event.runs.route || event.erased || event.copyOf !== undefined) continue;
      const ofObject = this.taken.map((one) => one.fact).filter((other) => standing(other, fact) !== undefined);
      // A newer fact tells the route all that the update would have.
      const news = [ofObject.findLast(isUpdate), ...ofObject.filter((other) => !isUpdate(other))];
      const isTold =
        ofObject.some((other) => this.isNamed(other)) ||
        news.some((other) => other && Number(standing(other, fact)) >= 0);
      this.world.require(
        isTold,
        'route-ends-newest',
        `the route ends with ${news[0]?.id}, which is older than ${fact.id}`,
      );
      this.world.count('final states of the route compared');
    }
  }

  /** An operator who replays an old update by its id means it. */
  private isNamed(fact: Fact): boolean {
    return this.checker.table.stays.some((stay) => stay.fact === fact && this.truth.replayedById.has(stay.id));
  }

  private draw(): 'ok' | '503' | 'lost' | 'unanswered' | 'late' {
    const { world } = this;
    if (world.strikes('route refuses')) return '503';
    return world.strikes('route hangs') ? world.random.pick(['lost', 'unanswered', 'late'] as const) : 'ok';
  }

  private take(fact: Fact): void {
    const { world } = this;
    const newer = [...this.accepted].find((other) => (standing(other, fact) ?? 0) > 0);
    world.require(
      !newer || !isUpdate(fact) || this.isNamed(fact),
      'route-never-rolls-back',
      `${fact.id} rolled the route back from ${newer?.id}`,
    );
    if (newer) world.count('stale facts sent');
    this.taken.push({ fact, atMs: world.nowMs });
    this.checker.effects.tally(fact, 'route').effects++;
  }

  private requireTurn(fact: Fact): void {
    const passages = [...this.passages.values()];
    const { storedAtMs = 0 } = passages.findLast((one) => one.fact === fact) ?? {};
    const ahead = passages.find(
      ({ fact: other, admittedAtMs = Infinity, hasEnded }) =>
        other !== fact && standing(other, fact) !== undefined && admittedAtMs < storedAtMs && !hasEnded,
    );
    this.world.require(
      !ahead,
      'route-keeps-order',
      `${fact.id} went to the route before ${ahead?.fact.id}, which came first`,
    );
  }

  // Not the inbox's own verifier, which would share its mistakes.
  private requireSigned(fact: Fact, headers: Record<string, string>, body: string): void {
    const given = headers[fact.source === 'stripe' ? 'stripe-signature' : 'x-signature'];
    const seconds = Number(/^t=(\d+)/.exec(given ?? '')?.[1]);
    const expected = `t=${seconds},v1=${createHmac('sha256', ROUTE_SECRET).update(`${seconds}.${body}`).digest('hex')}`;
    const isFresh = this.world.nowMs - seconds * SECOND < 2 * HANDLER_TIMEOUT_MS;
    this.world.require(given === expected && isFresh, 'route-can-verify', `the route could not verify ${fact.id}`);
  }
}

/** Undefined unless both are about one object. */
function standing({ object: a }: Fact, { object: b }: Fact): number | undefined {
  return a && b && a.id === b.id ? a.version - b.version || a.rank - b.rank : undefined;
}
