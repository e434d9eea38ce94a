import type { Source } from '../config/resolved';
import { unmet, wantsOf } from '../config/subscriptions';
import { type EndpointNote, endpointProblem } from '../model/endpoint';
import { describeError } from '../model/errors';
import { overlap } from '../model/pattern';
import { watchesEndpoint } from '../providers/abilities';
import { ApiRefusal } from '../providers/api/client';
import { findEndpoints, judged, spelt, unknownFor } from '../providers/api/endpoints';
import { chosen } from '../providers/api/fields';
import { withRetries } from '../providers/api/retries';
import { apiOf } from '../providers/definition/inspect-api';
import { endpointRemedy } from '../providers/endpoint-remedy';
import { ownUrlOf } from '../providers/own-url';
import { maskedError } from '../store/secret-mask';
import type { Check } from './doctor';
import type { Inbox } from './inbox';
import { openSession } from './provider-api';
import { secretState } from './source-status';

const RETRIES = { maxWaitMs: 5_000 };

/** For `doctor`: asks each provider that the inbox has a key for about its source's endpoint. */
export async function* checkEndpoints(inbox: Inbox): AsyncGenerator<Check> {
  for (const source of Object.values(inbox.config.sources)) {
    if (!watchesEndpoint(source)) continue;
    if ((await secretState(inbox, inbox.store.secrets.apiKeyRef(source).id)) === 'not-set') continue;
    yield* await checksOf(inbox, source).catch((error: unknown) => [
      { name: 'endpoint', ok: false, detail: `${source.name}: ${describeError(error)}` },
    ]);
  }
}

async function checksOf(inbox: Inbox, source: Source): Promise<Check[]> {
  const { store, runtime } = inbox;
  const result = (name: string, ok: boolean, detail: string): Check => ({
    name,
    ok,
    detail: `${source.name}: ${detail}`,
  });
  const note = await store.cursors.endpoint(source.name);
  const url = note.url ?? ownUrlOf(source, inbox.baseUrl.replace(/\/$/, ''));
  if (url === undefined) return [];

  const apiKey = await store.secrets.apiKey(source);
  const session = openSession(inbox, source, apiKey);
  const description = chosen(apiOf(source.provider).endpoints, session.fields);
  if (!description) return [];
  const look = async (): Promise<EndpointNote> =>
    judged(description, await findEndpoints(session, description, { url, note }), { url, note }, () => false);
  const seen = await withRetries(runtime, RETRIES, look)
    // A wrong key is no mere lack of a right.
    .catch((error: unknown) =>
      error instanceof ApiRefusal && error.status === 401 ? Promise.reject(error) : unknownFor(error),
    )
    .catch((error: unknown) => Promise.reject(maskedError(error, [apiKey])));
  if (seen.state === 'unknown') return [result('endpoint', true, `not checked, since ${seen.detail}`)];

  const remedy = endpointRemedy(source, runtime.hints);
  const problem = endpointProblem(seen);
  const state = result('endpoint', !problem, problem ? `${problem}; ${remedy}` : 'enabled, and aimed at the inbox');
  const { types } = seen;
  if (!types) return [state];

  const wants = wantsOf(inbox.config, source);
  const lacking = unmet(description, types, wants).map(({ pattern, by }) => `${pattern}, which ${by} takes`);
  if (lacking.length > 0)
    return [state, result('types', false, `it is not subscribed to ${lacking.join(', or ')}; ${remedy}`)];
  const spare = types.filter((type) => !wants.some(({ pattern }) => overlap(spelt(description, pattern), type)));
  const aside = spare.length > 0 ? `; none takes ${spare.join(', ')}` : '';
  return [state, result('types', true, `it sends something for all that the destinations take${aside}`)];
}
