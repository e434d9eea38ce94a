import type { IntakeConfig, IntakeSource } from '../config/function-configs';
import type { IncomingEvent } from '../model/event';
import type { Runtime } from '../runtime/runtime';
import type { Store } from '../store/store';
import { keeps, subscribersOf } from './routing';
import { skipsTests } from './test-events';

interface Router {
  readonly config: IntakeConfig;
  readonly runtime: Runtime;
  readonly store: Store;
}

/** The destinations that would run, if this event were stored now. It writes nothing. */
export async function takersOf(
  { config, runtime, store }: Router,
  source: IntakeSource,
  event: IncomingEvent,
): Promise<string[]> {
  if (!keeps(source, event) || (event.mode === 'test' && (await skipsTests(store, source)))) return [];
  return subscribersOf(source, Object.values(config.destinations), event, runtime.clock.now());
}
