import type { Runtime } from '../../runtime/runtime';
import { retryWaitMs } from './client';

const MAX_TRIES = 3;

/** For a caller with no place to save: it waits out a passing failure, unless the wait is longer than it can afford. */
export async function withRetries<Result>(
  runtime: Runtime,
  { maxWaitMs, signal }: { readonly maxWaitMs: number; readonly signal?: AbortSignal },
  work: () => Promise<Result>,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      const waitMs = retryWaitMs(error, tries, runtime.random());
      if (waitMs === undefined || waitMs > maxWaitMs || tries === MAX_TRIES) throw error;
      await runtime.clock.sleep(waitMs, signal);
    }
  }
}
