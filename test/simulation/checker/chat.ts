import type { StoredEvent } from '../../../lib/store/event-item';
import type { World } from '../../../virtual-aws/world';
import type { Fact, Truth } from '../truth';

/** An endpoint behind a transform, which skips quiet events. It should hear of each paid invoice under one key. */
export class Chat {
  /** The invoices that it has heard of. */
  private readonly told = new Set<string | undefined>();

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
  ) {}

  async fetch({ body }: RequestInit): Promise<Response> {
    const { world } = this;
    const fact = this.truth.facts.get(JSON.parse(String(body))?.about);
    world.require(fact && !fact.quiet, 'transform-decides', 'the chat got what its transform did not return');
    if (world.strikes('route refuses')) return new Response(null, { status: 503 });
    world.count('transformed messages');
    this.told.add(fact?.object?.id);
    return new Response(null);
  }

  recorded(before: StoredEvent | undefined, after: StoredEvent): void {
    if (after.runs.chat?.skipCause === 'transform' && before?.runs.chat?.status !== 'skipped')
      this.world.count('events skipped by a transform');
  }

  /** After every event has been replayed. */
  requireTold({ id, quiet, object }: Fact): void {
    const isTold = quiet || this.told.has(object?.id);
    this.world.require(isTold, 'skip-frees-once-key', `${id} is done, and the chat never heard of its invoice`);
  }
}
