import { loggable } from '../model/logged-error';
import type { Clock } from './runtime';

/** Rejects when the time is up, whether or not the work heeds its signal. */
export async function withTimeout<T>(
  clock: Clock,
  timeoutMs: number,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const finished = new AbortController();
  try {
    return await new Promise<T>((resolve, reject) => {
      const expire = (): void => {
        const error = loggable(new Error(`timed out after ${timeoutMs / 1000} s`));
        reject(error);
        deadline.abort(error);
      };
      clock.sleep(timeoutMs, finished.signal).then(expire, () => undefined);
      work(deadline.signal).then(resolve, reject);
    });
  } finally {
    finished.abort('finished');
  }
}
