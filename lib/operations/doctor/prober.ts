import { PROBE_OBJECT, PROBE_SOURCE } from '../../intake/probe-source';
import { isClaimed, statusOf } from '../../model/progress';
import type { InboundRequest } from '../../providers/definition/http';
import { signRequest } from '../../providers/tools/sign';
import type { StoredEvent } from '../../store/event-item';
import { objectKey } from '../../store/keys';
import { type Inbox, urlOf } from '../inbox';
import { post } from '../send';

/** An event of the built-in source, which no destination hears of. */
export interface Probe {
  readonly id: string;
  /** Its version. */
  readonly sentAt: number;
}

const SECRET_MS = 300_000;
const PAUSE_MS = 500;
const WORKER_WAIT_MS = 15_000;
const REMOVAL_TRIES = 3;

/** Sends probes through the inbox's real URL, and watches what becomes of them. */
export class Prober {
  private readonly secret: string;
  private readonly ids: string[] = [];
  private lastVersion = 0;

  /** After `signal`, every wait ends with a throw. */
  constructor(
    readonly inbox: Inbox,
    private readonly signal?: AbortSignal,
  ) {
    this.secret = inbox.runtime.token() + inbox.runtime.token();
  }

  /** Lets ingest take probes for a few minutes. */
  open(): Promise<void> {
    return this.inbox.store.probeSecret.set(this.secret, this.inbox.runtime.clock.now() + SECRET_MS);
  }

  /** Each has a higher version than the one before. */
  next(prefix = ''): Probe {
    const { token, clock } = this.inbox.runtime;
    const id = prefix + token();
    this.ids.push(id);
    this.lastVersion = Math.max(this.lastVersion + 1, clock.now());
    return { id, sentAt: this.lastVersion };
  }

  sign(body: Buffer | Probe, headers?: Record<string, string>, query = ''): Promise<InboundRequest> {
    return signRequest(PROBE_SOURCE.provider, {
      secret: this.secret,
      url: urlOf(this.inbox, PROBE_SOURCE.name) + query,
      nowMs: this.inbox.runtime.clock.now(),
      body: Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body)),
      headers,
    });
  }

  /** Resolves to the reply's status. */
  async post(request: InboundRequest, path?: string): Promise<number> {
    this.signal?.throwIfAborted();
    return (await post(this.inbox, PROBE_SOURCE.name, request, path)).status;
  }

  async send(probe: Probe): Promise<void> {
    const status = await this.post(await this.sign(probe));
    if (status !== 200) throw new Error(`a probe got ${status}`);
  }

  stored({ id }: Pick<Probe, 'id'>): Promise<StoredEvent | undefined> {
    return this.inbox.store.events.get(PROBE_SOURCE.name, id);
  }

  /** Undefined if the processor has not finished it in that time. */
  async finished(probe: Probe, waitMs: number): Promise<StoredEvent | undefined> {
    const isDone = (event?: StoredEvent): boolean => event?.outcome !== undefined && statusOf(event) === 'done';
    const event = await this.until(waitMs, () => this.stored(probe), isDone);
    return isDone(event) ? event : undefined;
  }

  /** The first value that `isDone` takes, or else the last. */
  async until<T>(
    waitMs: number,
    read: () => Promise<T>,
    isDone: (value: T) => boolean,
    pauseMs = PAUSE_MS,
  ): Promise<T> {
    const { clock } = this.inbox.runtime;
    for (const giveUpAtMs = clock.now() + waitMs; ; await clock.sleep(pauseMs, this.signal)) {
      const value = await read();
      if (isDone(value) || clock.now() >= giveUpAtMs) return value;
    }
  }

  /** Removes its probes, their object and its secret. False if a worker would not let go of a probe. */
  async removeAll(): Promise<boolean> {
    const { store, runtime } = this.inbox;
    await store.probeSecret.drop(this.secret);
    const giveUpAtMs = runtime.clock.now() + WORKER_WAIT_MS;
    let isGone = true;
    for (const id of this.ids) isGone = (await this.remove(id, giveUpAtMs)) && isGone;
    await store.objects.remove(objectKey(PROBE_SOURCE.name, PROBE_OBJECT));
    return isGone;
  }

  /** Waits for its worker, even after `signal`, since that would write the object again. */
  private async remove(id: string, giveUpAtMs: number): Promise<boolean> {
    const { store, runtime } = this.inbox;
    const { clock } = runtime;
    let isInUse = false;
    for (let tries = 0; ; ) {
      const event = await this.stored({ id });
      if (!event) return !isInUse;
      if (tries === REMOVAL_TRIES) return false;
      isInUse = isClaimed(event, clock.now());
      if (isInUse && clock.now() < giveUpAtMs) {
        await clock.sleep(PAUSE_MS);
      } else {
        await store.events.expire(event);
        tries++;
      }
    }
  }
}
