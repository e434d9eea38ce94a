import { UserError } from '../../model/errors';
import type { FetchedObject } from '../../model/object';
import type { Runtime } from '../../runtime/runtime';
import type { Provider } from '../definition/settings';
import type { ApiManners } from './client';
import { Api } from './client';
import { givenVersion, versionAt, versionInState } from './fetched-version';
import type { Fetcher, FetchRequest } from './fetcher';
import { withRetries } from './retries';

/** A longer wait is left to the caller's own retries, so that it holds no worker. */
const MAX_WAIT_MS = 2_000;

/** One source's way to read its objects. */
export interface Fetching {
  readonly runtime: Runtime;
  readonly manners: ApiManners;
  readonly fetcher: Fetcher;
  apiKey(): Promise<string>;
  /** Its rules tell the version of a state. */
  provider(): Promise<Provider>;
}

/** Throws when the API cannot answer. `unsupported` means that it has no way to serve this kind of object. */
export async function fetchObject(fetching: Fetching, query: FetchRequest): Promise<FetchedObject | 'unsupported'> {
  return withRetries(fetching.runtime, { maxWaitMs: MAX_WAIT_MS, signal: query.signal }, () =>
    fetchOnce(fetching, query),
  );
}

async function fetchOnce(
  { runtime, manners, fetcher, apiKey, provider }: Fetching,
  query: FetchRequest,
): Promise<FetchedObject | 'unsupported'> {
  const { source, version: known } = query;
  const startedAtMs = runtime.clock.now();
  const api = new Api(runtime, source.name, manners, query.signal);
  const found = await fetcher.fetch(query, api, apiKey);
  if (found === 'unsupported') return found;

  const atStart = versionAt(api.providerTimeMs ?? startedAtMs, known);
  if (found === 'gone') return { state: undefined, deleted: true, version: atStart };
  const version =
    found.version === undefined
      ? versionInState(await provider(), query, found.state)
      : givenVersion(found.version, known);
  // Under the known version, a newer state would be undone by the next webhook.
  if (!version && known.order === 'sequence') {
    throw new UserError("the fetched state has no version where the source's webhooks do; return `version` beside it");
  }
  return { state: found.state, deleted: false, version: version ?? atStart };
}
