import { UserError } from '../../model/errors';
import { loggable } from '../../model/logged-error';
import { HOUR_MS } from '../../model/time-units';
import { withTimeout } from '../../runtime/deadline';
import type { Runtime } from '../../runtime/runtime';
import { parseJson } from '../../template/payload';
import { namedWaitMs, spentForMs } from './rate-limits';

/** A failure that waiting may mend. A user's module throws any error with `retryAfterMs` to the same effect. */
class TryLater extends Error {
  constructor(
    message: string,
    /** 0 when the provider named no time. */
    readonly retryAfterMs: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
    loggable(this);
  }
}

/** An answer that asking again will not change. */
export class ApiRefusal extends UserError {
  constructor(
    message: string,
    readonly status: number,
    /** The answer's body. It can quote the key, so it is in no message. */
    readonly text = '',
  ) {
    super(message);
  }
}

export interface ApiReply {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
  /** The method and path, for messages. */
  readonly request: string;
}

const REQUEST_TIMEOUT_MS = 20_000;
const MAX_REDIRECTS = 3;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** Longer than any provider's rate window, and short enough that a wrong header cannot silence a source. */
const MAX_RETRY_AFTER_MS = HOUR_MS;
/** A longer wait for an allowance is left to the caller, who can save its place first. */
const MAX_PAUSE_MS = 2_000;

/** Where a provider's API is, and how it asks for patience. */
export interface ApiManners {
  /** Without one, a user's module names the origin of each call itself. */
  readonly baseUrl?: string;
  /** What follows the origin in every path. */
  readonly basePath?: string;
  /** The time that each call uses up. A second's worth of calls may be made at once. */
  readonly intervalMs?: number;
  /** Whether an answer that is not a 429 tells of a rate limit all the same. */
  isThrottled?(answer: Pick<ApiReply, 'headers' | 'text'>): boolean;
  /** Reads what only this provider says in a failed answer. */
  advise?(answer: Pick<ApiReply, 'status' | 'headers' | 'text'>): Advice;
}

export interface Advice {
  /** Whether to try again, where the provider knows better than the status. */
  readonly isPassing?: boolean;
  /** The answer speaks of a rate limit, and this is the wait unless its headers name one. */
  readonly limitedForMs?: number;
}

/** Calls to a provider's API, which carry its key and so never leave its origin. */
export class Api {
  /** The provider's clock when the first call began, or a little earlier. */
  providerTimeMs: number | undefined;
  /** The same for the latest call. */
  latestStartMs: number | undefined;
  /** When the calls so far will have used up their time. */
  private paidUpAtMs = 0;
  /** When the provider's allowance starts again, if it has said that this is used up. */
  private spentUntilMs = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly source: string,
    private readonly manners: ApiManners,
    readonly signal: AbortSignal,
  ) {}

  /** Throws `TryLater` for a rate limit, an outage or a timeout, and returns every other answer. */
  async send(target: string, init: RequestInit = {}): Promise<ApiReply> {
    const { reply, body } = await this.exchange(this.resolve(target), init);
    return { ...reply, text: body.toString() };
  }

  /** The same, for the exchange of a key. Its path is whole, and its origin is its own unless the source names one. */
  async sendForToken(target: string, init: RequestInit, isOriginReplaced: boolean): Promise<ApiReply> {
    const base = this.resolve('/');
    const url = new URL(target, base);
    const { reply, body } = await this.exchange(
      isOriginReplaced ? new URL(url.pathname + url.search, base) : url,
      init,
    );
    return { ...reply, text: body.toString() };
  }

  /** The same, for a user's module. */
  readonly fetch = async (target: string | URL, init: RequestInit = {}): Promise<Response> => {
    const { reply, body } = await this.exchange(this.resolve(String(target)), init);
    return new Response(body.length > 0 ? body : null, { status: reply.status, headers: reply.headers });
  };

  /** The JSON of a successful answer. A failure's body is left out of the error, since it can quote the key. */
  json(reply: ApiReply): unknown {
    const { status, request } = reply;
    if (status >= 300) {
      const fix = `; check the key and its permissions, then ${this.runtime.hints.setApiKey(this.source)}`;
      const isOfKey = status === 401 || status === 403;
      throw new ApiRefusal(`${request} answered ${status}${isOfKey ? fix : ''}`, status, reply.text);
    }
    try {
      return parseJson(reply.text);
    } catch {
      throw new UserError(`${request} did not answer with JSON; check sources.${this.source}.reconcile.baseUrl`);
    }
  }

  /** For an object that is not found, by a key that may merely not see it. `doubt` says why, and what to do. */
  unprovenAbsence(answer: string, doubt: string): UserError {
    const setKey = this.runtime.hints.setApiKey(this.source);
    return new UserError(`${answer}, but the object is kept: ${doubt}. To change the key, ${setKey}`);
  }

  private async exchange(
    first: URL,
    init: RequestInit,
  ): Promise<{ reply: Omit<ApiReply, 'text'>; body: Buffer<ArrayBuffer> }> {
    const { clock } = this.runtime;
    let url = first;
    const { origin } = url;
    const request = `${init.method ?? 'GET'} ${origin}${url.pathname}`;
    const headers = this.checkedHeaders(init);
    await this.awaitTurn(request);

    for (let redirects = 0; ; redirects++) {
      const startedAtMs = clock.now();
      const { response, body } = await withTimeout(clock, REQUEST_TIMEOUT_MS, async (timeout) => {
        const signal = AbortSignal.any([timeout, this.signal, ...(init.signal ? [init.signal] : [])]);
        const response = await this.runtime.fetch(url.href, { ...init, headers, redirect: 'manual', signal });
        return { response, body: Buffer.from(await response.arrayBuffer()) };
      }).catch((cause: unknown) => {
        throw new TryLater(`${request} failed`, 0, { cause });
      });

      const { status } = response;
      const datedMs = Date.parse(response.headers.get('date') ?? '');
      if (!Number.isNaN(datedMs)) this.latestStartMs = datedMs - (clock.now() - startedAtMs);
      this.providerTimeMs ??= this.latestStartMs;
      this.heedLimits(request, response, body, Number.isNaN(datedMs) ? clock.now() : datedMs);

      const location = REDIRECTS.has(status) ? response.headers.get('location') : null;
      if (location === null) return { reply: { status, headers: response.headers, request }, body };
      url = new URL(location, url);
      if (url.origin !== origin)
        throw new UserError(`${request} redirects to ${url.origin}, where the API key may not go`);
      if (redirects === MAX_REDIRECTS) throw new UserError(`${request} redirects more than ${MAX_REDIRECTS} times`);
    }
  }

  private async awaitTurn(request: string): Promise<void> {
    const { clock } = this.runtime;
    const { intervalMs } = this.manners;
    if (intervalMs === undefined) return;
    const nowMs = clock.now();
    const spentMs = this.spentUntilMs - nowMs;
    if (spentMs > MAX_PAUSE_MS) throw new TryLater(`${request} must wait, since the rate limit is used up`, spentMs);
    const waitMs = Math.max(spentMs, this.paidUpAtMs - Math.max(0, 1000 - intervalMs) - nowMs);
    this.paidUpAtMs = Math.max(this.paidUpAtMs, nowMs) + intervalMs;
    if (waitMs > 0) await clock.sleep(Math.ceil(waitMs), this.signal);
  }

  /** Throws `TryLater` for an answer that waiting may mend. */
  private heedLimits(request: string, { status, headers }: Response, body: Buffer, providerNowMs: number): void {
    const { advise, isThrottled } = this.manners;
    this.spentUntilMs = this.runtime.clock.now() + (spentForMs(headers, providerNowMs) ?? 0);
    if (status < 400 && !isThrottled) return;
    const answer = { status, headers, text: body.toString() };
    const isLimited = status === 429 || isThrottled?.(answer) === true;
    if (status < 400 && !isLimited) return;

    const advice = advise?.(answer) ?? {};
    const askedMs = namedWaitMs(headers, providerNowMs, isLimited) ?? advice.limitedForMs;
    // Some APIs answer 403 both to a key without the right and to a caller that is too fast.
    const { isPassing = status === 408 || status === 409 || status >= 500 } = advice;
    if (isLimited || isPassing || (status === 403 && askedMs !== undefined))
      throw new TryLater(
        `${request} answered ${status}${isLimited && status !== 429 ? ', too fast' : ''}`,
        askedMs ?? 0,
      );
  }

  private resolve(target: string): URL {
    const { baseUrl, basePath = '' } = this.manners;
    const setting = `sources.${this.source}.reconcile.baseUrl`;
    const root = baseUrl?.replace(/\/+$/, '') ?? '';
    // People give a base URL with its path or without, and a link to the next page has that path already.
    const site = root.endsWith(basePath) ? root.slice(0, root.length - basePath.length) : root;
    const text = target.startsWith('/')
      ? `${site}${target.startsWith(`${basePath}/`) ? '' : basePath}${target}`
      : target;
    if (!URL.canParse(text)) throw new UserError(`an API address must be a full URL, or a path under ${setting}`);
    const url = new URL(text);
    const origin = baseUrl === undefined ? url.origin : new URL(baseUrl).origin;
    if (url.origin !== origin) {
      throw new UserError(
        `the API key goes only to ${origin}, not to ${url.origin}; if that is the API, set ${setting}`,
      );
    }
    return url;
  }

  // The error of fetch itself would quote the header, key and all.
  private checkedHeaders(init: RequestInit): Record<string, string> {
    try {
      return Object.fromEntries(new Headers(init.headers));
    } catch {
      throw new UserError(
        `a header holds a line break or a character beyond ASCII; check the API key, then ${this.runtime.hints.setApiKey(this.source)}`,
      );
    }
  }
}

/** How long to wait before another try, or undefined if waiting will not help. `failures` counts from 1. */
export function retryWaitMs(error: unknown, failures: number, jitter: number): number | undefined {
  const askedMs = (error as Partial<TryLater> | undefined)?.retryAfterMs;
  if (typeof askedMs !== 'number' || Number.isNaN(askedMs)) return undefined;
  const backoffMs = 250 * 2 ** (failures - 1) * (1 + jitter);
  return Math.ceil(Math.max(Math.min(askedMs, MAX_RETRY_AFTER_MS), backoffMs));
}
