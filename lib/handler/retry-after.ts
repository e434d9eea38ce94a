import { parseDuration } from '../model/duration';
import { orElse } from '../model/errors';
import { DAY_MS } from '../model/time-units';

// A handler's bundle may hold its own copy of the class, so instanceof would miss it.
const WAIT = Symbol.for('webhook-inbox.retry-after');

const MIN_WAIT_MS = 1_000;
const MAX_WAIT_MS = 30 * DAY_MS;

/**
 * Throw this when the destination should be left alone for a while, as after a 429. The next attempt comes no sooner,
 * and for up to a day this spends none of the `retry` list.
 */
export class RetryAfter extends Error {
  override name = 'RetryAfter';
  /** The wait, in milliseconds: at least a second, and at most 30 days. */
  readonly waitMs: number;

  /** @param wait - A duration, as `'30s'`, or milliseconds. */
  constructor(wait: string | number, options?: { readonly cause?: unknown }) {
    const askedMs = typeof wait === 'string' ? parseDuration(wait) : wait;
    if (typeof askedMs !== 'number' || Number.isNaN(askedMs)) {
      const given = typeof wait === 'string' ? JSON.stringify(wait) : String(wait);
      throw new TypeError(`RetryAfter takes a duration with its unit, as '30s', or milliseconds, not ${given}`);
    }
    const waitMs = Math.ceil(Math.min(Math.max(askedMs, MIN_WAIT_MS), MAX_WAIT_MS));
    super(`try again in ${waitMs / 1000} s`, options);
    this.waitMs = waitMs;
  }

  /** @internal */
  get [WAIT](): number {
    return this.waitMs;
  }
}

/** @internal */
export function deferralOf(error: unknown): number | undefined {
  const waitMs = orElse(() => (error as RetryAfter)[WAIT], undefined);
  return Number.isSafeInteger(waitMs) ? waitMs : undefined;
}

/**
 * From another function, only an error's name and message arrive.
 * @internal
 */
export function retryAfterFrom(message: string): RetryAfter | undefined {
  const [, wait] = /^try again in ([\d.]+ s)$/.exec(message) ?? [];
  return wait === undefined ? undefined : new RetryAfter(wait);
}
