import type { IntakeConfig, IntakeSource, Subscriber } from '../config/function-configs';
import { Lanes } from '../lanes/lanes';
import { readLimitKey } from '../lanes/limit-key';
import { describeError } from '../model/errors';
import type { IncomingEvent, Origin, ReceivedEvent } from '../model/event';
import { pendingRun, STATE_RUN, UNPARSED_RUN } from '../model/run';
import { scheduleOf } from '../model/schedule';
import { proofFieldsOf } from '../providers/definition/inspect';
import type { LambdaSetup } from '../runtime/runtime';
import type { IntakeStore } from '../store/intake-store';
import { PROBE_SOURCE } from './probe-source';
import { isUnparsed, keeps, subscribersOf } from './routing';
import { skipsTests } from './test-events';

export type Acceptance = 'accepted' | 'duplicate' | 'filtered';

export interface Arrival {
  readonly origin: Origin;
  readonly secretGeneration?: string;
}

/** The one way in, for webhooks and for what polls find. Each call throws unless the event is safe. */
export interface Intake {
  accept(source: IntakeSource, event: IncomingEvent, arrival: Arrival): Promise<Acceptance>;
  /** Stores what `correctionOf` gives. */
  acceptCorrection(source: IntakeSource, event: IncomingEvent, takers: readonly string[]): Promise<Acceptance>;
  /** Stores an object that a backfill has listed, or that an operator replays. */
  acceptState(source: IntakeSource, event: IncomingEvent, takers: readonly Subscriber[]): Promise<Acceptance>;
}

export function createIntake(setup: LambdaSetup<IntakeConfig>, store: IntakeStore): Intake {
  const { config, runtime } = setup;
  const lanes = new Lanes(setup, store);
  const { clock, log } = runtime;
  const destinations = Object.values(config.destinations);

  function runNamesOf(source: IntakeSource, event: IncomingEvent, subscribers: readonly string[]): readonly string[] {
    if (isUnparsed(source, destinations, event)) return [...subscribers, UNPARSED_RUN];
    return subscribers.length === 0 && (event.object || event.fact !== undefined) ? [STATE_RUN] : subscribers;
  }

  async function storeAndSend(
    source: IntakeSource,
    incoming: IncomingEvent,
    arrival: Arrival,
    subscribers: readonly string[],
  ): Promise<Acceptance> {
    if (incoming.mode === 'live') await store.liveSources.noteLive(source.name);
    const test = incoming.mode !== 'test' ? undefined : (await skipsTests(store, source)) ? 'stray' : 'early';
    const nowMs = clock.now();
    const templates = new Set(subscribers.flatMap((name) => lanes.limitsOf(name)?.limitBy ?? []));
    const limitKeys = [...templates].map((limitBy) => readLimitKey(limitBy, { source: source.name, ...incoming }));
    const event: ReceivedEvent = { source: source.name, receivedAtMs: nowMs, ...incoming, ...arrival, test, limitKeys };
    const runs = Object.fromEntries(runNamesOf(source, incoming, subscribers).map((name) => [name, pendingRun(nowMs)]));
    const waitMs = runtime.lifetimes.resendAfterMs + (source.reorderWindowMs ?? 0);

    const schedule = scheduleOf(runs, { nowMs, retentionMs: config.retentionMs, waitMs });
    const arrived = await store.arrivals.put({
      event,
      content: incoming,
      runs: store.destinationNames.storedRuns(runs),
      schedule,
      retentionMs: config.retentionMs,
      takesFactNow: proofFieldsOf(source.provider).length > 0,
    });
    const about = { ...describe(source, incoming, arrival), eventId: arrived.id };
    if (arrived.kind === 'duplicate') {
      const differing = arrived.differs && { differs: true, detail: 'it differs from the stored event with its id' };
      // A poll's overlap lists every event twice, which is no news.
      if (arrival.origin === 'webhook')
        log({ level: 'info', message: 'duplicate', ...about, ...differing, metrics: { Duplicates: 1 } });
      return 'duplicate';
    }

    const missing = incoming.missing.length > 0 ? incoming.missing : undefined;
    // The silence alarm watches Accepted, and must not be soothed by a poll or a probe.
    const isCounted = arrival.origin === 'webhook' && source !== PROBE_SOURCE;
    const metrics = isCounted ? { Accepted: 1, ...(missing && { Incomplete: 1 }) } : undefined;
    log({ level: 'info', message: 'accepted', ...about, destinations: subscribers, missing, metrics });
    if (schedule.kind !== 'finished') {
      // The main lane knows what is in the side lane, so the reply waits for no read of that.
      const nudging = { names: Object.keys(runs), sidelined: [], reorderWindowMs: source.reorderWindowMs };
      await lanes.nudge({ ...event, id: arrived.id }, nudging).catch((error: unknown) => {
        log({
          level: 'warn',
          message: 'send-failed',
          ...about,
          detail: `${describeError(error)}; the sweep will send it`,
        });
      });
    }
    return 'accepted';
  }

  return {
    async accept(source, event, arrival) {
      if (keeps(source, event))
        return storeAndSend(source, event, arrival, subscribersOf(source, destinations, event, clock.now()));
      if (arrival.origin === 'webhook') {
        log({ level: 'info', message: 'filtered', ...describe(source, event, arrival), metrics: { Filtered: 1 } });
      }
      return 'filtered';
    },

    acceptCorrection: (source, event, takers) => storeAndSend(source, event, { origin: 'reconcile' }, takers),

    acceptState(source, event, takers) {
      const names = takers.map(({ name }) => name);
      // It has no place among its object's webhooks to wait for.
      return storeAndSend({ ...source, reorderWindowMs: undefined }, event, { origin: 'reconcile' }, names);
    },
  };
}

function describe(source: IntakeSource, event: IncomingEvent, { origin }: Arrival) {
  return { source: source.name, eventId: event.id, deliveryId: event.deliveryId, type: event.type, origin };
}
