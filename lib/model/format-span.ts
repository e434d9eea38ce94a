import prettyMs from 'pretty-ms';

/** A measured length of time, as `1h 45m`. One unit alone can be off by half. */
export function formatSpan(spanMs: number): string {
  return prettyMs(spanMs, { unitCount: 2, secondsDecimalDigits: spanMs < 10_000 ? 1 : 0 });
}
