import type { ReconcilerSource } from '../config/function-configs';
import { endpointProblem } from '../model/endpoint';
import { watchesEndpoint } from '../providers/abilities';
import { endpointRemedy } from '../providers/endpoint-remedy';
import type { LambdaSetup } from '../runtime/runtime';
import type { Store } from '../store/store';

/** Rings the alarm for as long as a source's endpoint is known to be broken. */
export async function reportEndpoint(
  { runtime }: LambdaSetup<unknown>,
  store: Store,
  source: ReconcilerSource,
): Promise<void> {
  const { name } = source;
  if (!watchesEndpoint(source)) return;
  const problem = endpointProblem(await store.cursors.endpoint(name));
  if (problem === undefined) return;
  const detail = `${problem}; ${endpointRemedy(source, runtime.hints)}`;
  runtime.log({ level: 'error', message: 'endpoint-broken', source: name, detail, metrics: { EndpointBroken: 1 } });
}
