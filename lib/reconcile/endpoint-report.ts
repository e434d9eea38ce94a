import type { ReconcilerSource } from '../config/function-configs';
import { endpointProblem } from '../model/endpoint';
import { watchesEndpoint } from '../providers/abilities';
import { endpointRemedy } from '../providers/endpoint-remedy';
import type { Runtime } from '../runtime/runtime';
import type { Store } from '../store/store';

/** Within the hour after which the alarm would clear, however seldom the source is polled. */
const REPEAT_MS = 30 * 60_000;

/** Keeps the alarm ringing for as long as a source's endpoint is known to be broken. */
export function createEndpointReport(
  { clock, log, hints }: Runtime,
  store: Store,
): (source: ReconcilerSource, wasPolled: boolean) => Promise<void> {
  const readAtMs = new Map<string, number>();
  return async (source, wasPolled) => {
    const { name } = source;
    if (!watchesEndpoint(source) || (!wasPolled && clock.now() < (readAtMs.get(name) ?? 0) + REPEAT_MS)) return;
    readAtMs.set(name, clock.now());
    const problem = endpointProblem(await store.cursors.endpoint(name));
    if (problem === undefined) return;
    const detail = `${problem}; ${endpointRemedy(source, hints)}`;
    log({ level: 'error', message: 'endpoint-broken', source: name, detail, metrics: { EndpointBroken: 1 } });
  };
}
