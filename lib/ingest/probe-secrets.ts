import type { Runtime } from '../runtime/runtime';
import type { IntakeStore } from '../store/intake-store';
import { SecretCache } from '../store/secret-cache';

/** Whoever may write to the table may send a probe, and only for the few minutes that they name. */
export function probeSecrets(store: IntakeStore, runtime: Runtime): SecretCache {
  return new SecretCache(async () => {
    const probe = await store.probeSecret.get();
    return {
      versions: probe ? [{ value: probe.secret, generation: String(probe.untilMs), untilMs: probe.untilMs }] : [],
    };
  }, runtime);
}
