import type { Walk } from '../model/cursor';
import { maskedError } from '../model/secret-mask';
import { Api } from '../providers/api/client';
import type { PollStep } from '../providers/api/poller';
import { guardingLateRetries } from '../providers/definition/late-retries';
import { loadProvider } from '../providers/load';
import { readEvents } from '../providers/read/read-events';
import { withTimeout } from '../runtime/deadline';
import { memoryOf } from './inbox-memory';
import type { PollJob } from './poll-job';
import type { Halt } from './poll-state';
import { OUT_OF_TIME } from './poll-state';

/** The provider's list, from where the walk stands. A step is asked for only once the one before it is stored. */
export async function* listSteps(job: PollJob, { sinceMs, untilMs, position }: Walk): AsyncGenerator<PollStep | Halt> {
  const { setup, store, source, poller, manners, track } = job;
  const { runtime } = setup;
  const ended = new AbortController();
  let steps: AsyncIterator<PollStep> | undefined;
  try {
    const provider = guardingLateRetries(await loadProvider(source.provider, setup.modules), setup.config.retentionMs);
    const apiKey = await store.secrets.apiKey(source);
    steps = poller
      .list({
        ...{ runtime, source, sinceMs, untilMs, position, track, apiKey },
        inbox: memoryOf(job, sinceMs),
        api: new Api(runtime, source.name, manners, ended.signal),
        read: (content) => readEvents(provider, content),
      })
      [Symbol.asyncIterator]();
    for (let next = await nextInTime(job, steps, apiKey); next; next = await nextInTime(job, steps, apiKey)) yield next;
  } catch (error) {
    yield { kind: 'failed', error };
  } finally {
    ended.abort();
    // Lets a module's own `finally` run. It is not awaited, since the module may be what hangs.
    steps?.return?.().catch(() => undefined);
  }
}

/** Undefined at the end of the list. */
async function nextInTime(
  { setup, stopAtMs }: PollJob,
  steps: AsyncIterator<PollStep>,
  apiKey: string,
): Promise<PollStep | Halt | undefined> {
  const { clock } = setup.runtime;
  const leftMs = stopAtMs - clock.now();
  if (leftMs <= 0) return OUT_OF_TIME;
  let timeout: AbortSignal | undefined;
  try {
    const next = await withTimeout(clock, leftMs, (signal) => {
      timeout = signal;
      return steps.next();
    });
    return next.done ? undefined : next.value;
  } catch (error) {
    return timeout?.aborted ? OUT_OF_TIME : { kind: 'failed', error: maskedError(error, [apiKey]) };
  }
}
