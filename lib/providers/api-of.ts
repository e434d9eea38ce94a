import { orElse } from '../model/errors';
import { parseRate } from '../model/flow';
import type { ApiCode, ApiSource } from './api/api-code';
import type { ApiManners } from './api/client';
import { meets } from './api/fields';
import type { ApiDefinition } from './definition/api-definition';
import type { ProviderSettings } from './definition/settings';
import { PRESET_API_CODE } from './presets/apis';

/** What a source's preset adds to its `api` in code. */
export function apiCodeOf({ preset = '' }: ProviderSettings): ApiCode {
  return (Object.hasOwn(PRESET_API_CODE, preset) && PRESET_API_CODE[preset]) || {};
}

/** How to call a source's API. Without a description, as for a user's module, it has no address but the source's own. */
export function mannersOf({ provider, reconcile }: ApiSource, definition?: ApiDefinition): ApiManners {
  const { advise } = apiCodeOf(provider);
  if (!definition) return { baseUrl: reconcile?.baseUrl, advise };
  const { baseUrl, basePath, rate = '10/s', throttled } = definition;
  return {
    ...{ baseUrl: reconcile?.baseUrl ?? baseUrl, basePath, intervalMs: parseRate(rate), advise },
    isThrottled:
      throttled &&
      (({ headers, text }) =>
        meets(throttled, { header: Object.fromEntries(headers), reply: orElse(() => JSON.parse(text), undefined) })),
  };
}
