import { UserError } from '../../model/errors';
import { loggable } from '../../model/logged-error';
import { retryAfterMs } from '../../model/retry-after';
import { withTimeout } from '../../runtime/deadline';
import type { Runtime } from '../../runtime/runtime';
import { parseJson } from '../../template/payload';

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
const MAX_RETRY_AFTER_MS = 3_600_000;

/** Where a provider's API is, and how it asks for patience. */
export interface ApiManners {
  /** Without one, a user's module names the origin of each call itself. */
  readonly baseUrl?: string;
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

  constructor(
    private readonly runtime: Runtime,
    private readonly source: string,
    private readonly manners: ApiManners,
    readonly signal: AbortSignal,
  ) {}

  /** Throws `TryLater` for a rate limit, an outage or a timeout, and returns every other answer. */
  async send(target: string, init: RequestInit = {}): Promise<ApiReply> {
    const { reply, body } = await this.exchange(target, init);
    return { ...reply, text: body.toString() };
  }

  /** The same, for a user's module. */
  readonly fetch = async (target: string | URL, init: RequestInit = {}): Promise<Response> => {
    const { reply, body } = await this.exchange(String(target), init);
    return new Response(body.length > 0 ? body : null, { status: reply.status, headers: reply.headers });
  };

  /** The JSON of a successful answer. A failure's body is left out of the error, since it can quote the key. */
  json(reply: ApiReply): unknown {
    const { status, request } = reply;
    if (status >= 300) {
      const fix = `; check the key and its permissions, then ${this.runtime.hints.setApiKey(this.source)}`;
      throw new ApiRefusal(`${request} answered ${status}${status === 401 || status === 403 ? fix : ''}`, status);
    }
    try {
      return parseJson(reply.text);
    } catch {
      throw new UserError(`${request} did not answer with JSON; check sources.${this.source}.reconcile.baseUrl`);
    }
  }

  /** For an object that is not found, by a key that may merely not see it. `doubt` says why, and what to do. */
  unprovenAbsence({ request, status }: ApiReply, doubt: string): UserError {
    const setKey = this.runtime.hints.setApiKey(this.source);
    return new UserError(
      `${request} answered ${status}, but the object is kept: ${doubt}. To change the key, ${setKey}`,
    );
  }

  private async exchange(target: string, init: RequestInit): Promise<{ reply: Omit<ApiReply, 'text'>; body: Buffer }> {
    const { clock } = this.runtime;
    let url = this.resolve(target);
    const { origin } = url;
    const request = `${init.method ?? 'GET'} ${origin}${url.pathname}`;
    const headers = this.checkedHeaders(init);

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
      if (!Number.isNaN(datedMs)) this.providerTimeMs ??= datedMs - (clock.now() - startedAtMs);
      if (status >= 400) {
        const advice = this.manners.advise?.({ status, headers: response.headers, text: body.toString() }) ?? {};
        const waitMs = requestedWaitMs(response, advice, Number.isNaN(datedMs) ? clock.now() : datedMs);
        if (waitMs !== undefined) throw new TryLater(`${request} answered ${status}`, waitMs);
      }

      const location = REDIRECTS.has(status) ? response.headers.get('location') : null;
      if (location === null) return { reply: { status, headers: response.headers, request }, body };
      url = new URL(location, url);
      if (url.origin !== origin)
        throw new UserError(`${request} redirects to ${url.origin}, where the API key may not go`);
      if (redirects === MAX_REDIRECTS) throw new UserError(`${request} redirects more than ${MAX_REDIRECTS} times`);
    }
  }

  private resolve(target: string): URL {
    const { baseUrl } = this.manners;
    const setting = `sources.${this.source}.reconcile.baseUrl`;
    const text = target.startsWith('/') ? `${baseUrl?.replace(/\/+$/, '') ?? ''}${target}` : target;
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

/** Undefined for a failure that waiting will not mend. */
function requestedWaitMs({ status, headers }: Response, advice: Advice, providerNowMs: number): number | undefined {
  const resetMs = Number(headers.get('x-ratelimit-reset')) * 1000 - providerNowMs;
  const spentForMs = headers.get('x-ratelimit-remaining') === '0' ? Math.max(0, resetMs || 0) : undefined;
  const askedMs = retryAfterMs(headers, providerNowMs) ?? spentForMs ?? advice.limitedForMs;
  // Some APIs answer 403 both to a key without the right and to a caller that is too fast.
  const isLimited = status === 429 || (status === 403 && askedMs !== undefined);
  const { isPassing = status === 408 || status === 409 || status >= 500 } = advice;
  return isLimited || isPassing ? (askedMs ?? 0) : undefined;
}
