import type { Hints } from '../runtime/hints';
import { canConnect } from './abilities';
import type { ApiSource } from './api/api-code';

/** How to mend a source's webhook endpoint. */
export function endpointRemedy({ name, provider }: ApiSource, hints: Hints): string {
  const proxy = `behind a proxy, set sources.${name}.publicUrl`;
  return canConnect(provider)
    ? `run: ${hints.command(`connect ${name}`)} (${proxy})`
    : `mend it at the provider, for which connect has no call (${proxy})`;
}
