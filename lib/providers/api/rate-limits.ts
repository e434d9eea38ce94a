import { retryAfterMs } from '../../model/retry-after';

/** As `X-RateLimit-Reset`, `X-Rate-Limit-Reset`, `RateLimit-Reset` or `X-RateLimit-Requests-Reset`. */
const RESET_HEADER = /^(x-)?rate-?limit-([a-z]+-)*reset$/;
/** A smaller number counts seconds from now. */
const FIRST_UNIX_SECOND = 1e9;
const FIRST_UNIX_MILLISECOND = 1e12;

/** How long until an allowance that is used up starts again. With `isLimited`, one that does not say counts as used up. */
export function spentForMs(headers: Headers, providerNowMs: number, isLimited = false): number | undefined {
  const waits = [...headers].flatMap(([name, reset]) => {
    if (!RESET_HEADER.test(name)) return [];
    const remaining = headers.get(name.replace(/reset$/, 'remaining'));
    return remaining === '0' || (isLimited && remaining === null)
      ? Math.max(0, untilMs(reset, providerNowMs) || 0)
      : [];
  });
  return waits.length > 0 ? Math.max(...waits) : undefined;
}

/** The wait that a failed answer's headers name. */
export function namedWaitMs(headers: Headers, providerNowMs: number, isLimited: boolean): number | undefined {
  return retryAfterMs(headers, providerNowMs) ?? spentForMs(headers, providerNowMs, isLimited);
}

function untilMs(reset: string, nowMs: number): number {
  const number = Number(reset);
  if (Number.isNaN(number)) return Date.parse(reset) - nowMs;
  if (number < FIRST_UNIX_SECOND) return number * 1000;
  return (number < FIRST_UNIX_MILLISECOND ? number * 1000 : number) - nowMs;
}
