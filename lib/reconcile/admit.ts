import pMap from 'p-map';
import { keeps } from '../intake/routing';
import type { IncomingEvent } from '../model/event';
import type { PollStep } from '../providers/api/poller';
import type { PollJob } from './poll-job';
import type { Halt } from './poll-state';
import { OUT_OF_TIME } from './poll-state';

const CONCURRENCY = 10;

/** Stores the listed events that the inbox lacks, and says which were new. A dry run only names them. */
export type Admit = (step: PollStep) => Promise<Stored & { readonly requested: readonly IncomingEvent[] }>;

interface Stored {
  readonly added: readonly IncomingEvent[];
  readonly halt?: Halt;
}

export function createAdmit(job: PollJob): Admit {
  // A page that is read again after a failure must not be counted again.
  const counted = new Set<string>();
  const isUncounted = ({ id, marks }: IncomingEvent): boolean => {
    const before = counted.size;
    return counted.add(JSON.stringify([id, marks])).size > before;
  };
  return async ({ events: listed = [], requested = [] }) => {
    let missing: IncomingEvent[];
    try {
      // Most were delivered, and a read costs a fraction of a refused write.
      missing = await job.store.arrivals.missing(
        job.source.name,
        listed.filter((event) => keeps(job.source, event)),
      );
    } catch (error) {
      return { added: [], requested: [], halt: { kind: 'failed', error } };
    }
    if (job.track !== 'dry-run') return { ...(await storeAll(job, missing)), requested };
    return { added: missing.filter(isUncounted), requested: requested.filter(isUncounted) };
  };
}

/** Each object's events go in their order. Every write has ended before a halt is passed on, so the count is whole. */
async function storeAll({ setup, source, intake, stopAtMs }: PollJob, events: IncomingEvent[]): Promise<Stored> {
  const byObject = new Map<string, IncomingEvent[]>();
  for (const event of events) {
    const key = event.object?.id ?? event.id;
    byObject.set(key, [...(byObject.get(key) ?? []), event]);
  }

  const added: IncomingEvent[] = [];
  let halt: Halt | undefined;
  const storeInOrder = async (sequence: readonly IncomingEvent[]): Promise<void> => {
    for (const event of sequence) {
      if (setup.runtime.clock.now() >= stopAtMs) halt ??= OUT_OF_TIME;
      if (halt) return;
      try {
        if ((await intake.accept(source, event, { origin: 'reconcile' })) === 'accepted') added.push(event);
      } catch (error) {
        halt ??= { kind: 'failed', error };
      }
    }
  };
  await pMap(byObject.values(), storeInOrder, { concurrency: CONCURRENCY });
  return { added, halt };
}
