import type { FetchingSource } from '../config/function-configs';
import type { FetchedObject } from '../model/object';
import { latestOf } from '../model/object';
import { parseObjectId } from '../model/object-id';
import { maskedError } from '../model/secret-mask';
import { REFETCH_TIMEOUT_MS } from '../model/time-budget';
import { isAhead } from '../model/version';
import { describedFetcher } from '../providers/api/described-fetcher';
import type { Fetching } from '../providers/api/fetch-object';
import { fetchObject } from '../providers/api/fetch-object';
import { versionAt } from '../providers/api/fetched-version';
import type { Fetcher } from '../providers/api/fetcher';
import { moduleFetcher } from '../providers/api/module-fetcher';
import { apiCodeOf, mannersOf } from '../providers/api-of';
import { loadProvider } from '../providers/load';
import { withTimeout } from '../runtime/deadline';
import type { LambdaSetup } from '../runtime/runtime';
import type { ObjectView } from '../store/objects';
import type { Store } from '../store/store';

/** `payload` is that of an event about the object, while one is stored. It throws when the API cannot answer in time. */
export type RefetchObject = (
  source: FetchingSource,
  known: ObjectView,
  payload: unknown,
) => Promise<(FetchedObject & { readonly fetchedAtMs: number }) | 'unsupported'>;

/** Asks a source's provider for the present state of an object. */
export function createRefetch({ runtime, modules }: LambdaSetup<unknown>, store: Store): RefetchObject {
  const fetchers = new Map<string, Fetcher>();

  function fetcherOf({ name, refetch, provider }: FetchingSource): Fetcher | undefined {
    if (refetch?.module) return moduleFetcher(modules, refetch.module);
    if (!provider.api) return undefined;
    const code = apiCodeOf(provider);
    const fetcher =
      fetchers.get(name) ??
      code.createFetcher?.(runtime) ??
      describedFetcher(runtime, provider.api, code, () => loadProvider(provider, modules));
    fetchers.set(name, fetcher);
    return fetcher;
  }

  return async (source, { object, state }, payload) => {
    const fetcher = fetcherOf(source);
    if (!fetcher) return 'unsupported';
    let apiKey = '';
    const fetching: Fetching = {
      runtime,
      fetcher,
      manners: mannersOf(source, (!source.refetch?.module && source.provider.api) || undefined),
      async apiKey() {
        apiKey = await store.secrets.apiKey(source);
        return apiKey;
      },
      provider: () => loadProvider(source.provider, modules),
    };
    const { version, deleted: isDeleted } = latestOf(object);
    const query = {
      source,
      ...parseObjectId(object.objectId),
      address: object.address,
      version,
      state,
      isDeleted,
      isContested: object.contested,
      payload,
    };
    const fetchedAtMs = runtime.clock.now();
    const fetched = await withTimeout(runtime.clock, REFETCH_TIMEOUT_MS, (signal) =>
      fetchObject(fetching, { ...query, signal }),
    ).catch((error: unknown) => {
      throw maskedError(error, [apiKey]);
    });
    if (fetched === 'unsupported') return fetched;
    // The answer is the present state, even where the provider's own time for it is wrong.
    const isMisdated = isAhead(fetched.version, fetchedAtMs);
    return { ...fetched, version: isMisdated ? versionAt(fetchedAtMs, fetched.version) : fetched.version, fetchedAtMs };
  };
}
