import { keyRulesOf } from './inspect';
import type { Provider } from './settings';

/** Where a retry can come after its event has expired, the id is also a fact, which never does. */
export function guardingLateRetries(provider: Provider, retentionMs: number): Provider {
  if (retentionMs >= (provider.retryWindowMs ?? 0)) return provider;
  return { ...provider, fact: [...keyRulesOf(provider.fact), { key: '{identity}' }] };
}
