import type { IntakeConfig, IntakeSource } from '../config/function-configs';
import { isUnjudged, keeps, subscribes } from '../intake/routing';
import type { IncomingEvent } from '../model/event';
import type { Runtime } from '../runtime/runtime';
import type { Store } from '../store/store';

interface Router {
  readonly config: IntakeConfig;
  readonly runtime: Runtime;
  readonly store: Store;
}

/** The destinations that would run, if this event were stored now. It writes nothing. */
export async function takersOf(router: Router, source: IntakeSource, event: IncomingEvent): Promise<string[]> {
  if (!keeps(source, event) || isUnjudged(source, event) || (await isStrayTest(router, source, event))) return [];
  const happenedAtMs = event.occurredAtMs ?? router.runtime.clock.now();
  return Object.values(router.config.destinations)
    .filter((destination) => subscribes(destination, source.name, event, happenedAtMs))
    .map(({ name }) => name);
}

export async function isStrayTest({ store }: Router, source: IntakeSource, { mode }: IncomingEvent): Promise<boolean> {
  return mode === 'test' && !source.testEvents && store.liveSources.isLive(source.name);
}
