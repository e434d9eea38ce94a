/** A destination's limit as `status --json` gives it. */
export interface ShownLimit {
  readonly concurrency: number | null;
  readonly rateLimit: string | null;
  readonly limitBy: string | null;
}

/** As "2 at once, 5/s for each {tenant}". */
export function describeLimit({ concurrency, rateLimit, limitBy }: ShownLimit): string {
  const limits = [concurrency && `${concurrency} at once`, rateLimit].filter(Boolean).join(', ');
  return limitBy ? `${limits} for each ${limitBy}` : limits;
}
