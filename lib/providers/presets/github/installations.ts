import { UserError } from '../../../model/errors';
import type { Runtime } from '../../../runtime/runtime';
import { textAt } from '../../../template/fields';
import type { SessionSetup } from '../../api/session';
import type { GithubReconcile } from './reconcile';
import { githubHeaders, githubToken } from './request';

/** GitHub's last an hour. */
const TOKEN_MS = 50 * 60_000;

const caches = new WeakMap<Runtime, Map<string, { token: string; untilMs: number }>>();

/** An app's own token reads its deliveries and no repository. */
export async function installationToken(
  { runtime, source, api, apiKey }: Pick<SessionSetup<GithubReconcile>, 'runtime' | 'source' | 'api' | 'apiKey'>,
  installation: string,
): Promise<string> {
  const cache = caches.get(runtime) ?? new Map();
  caches.set(runtime, cache);
  const key = `${source.name} ${installation}`;
  const known = cache.get(key);
  if (known && runtime.clock.now() < known.untilMs) return known.token;

  const reply = await api.send(`/app/installations/${encodeURIComponent(installation)}/access_tokens`, {
    method: 'POST',
    headers: githubHeaders(await githubToken(source, apiKey, runtime)),
  });
  const token = textAt(api.json(reply), 'token');
  if (token === undefined) throw new UserError(`${reply.request} gave no token`);
  cache.set(key, { token, untilMs: runtime.clock.now() + TOKEN_MS });
  return token;
}

export function forgetInstallationTokens(runtime: Runtime): void {
  caches.delete(runtime);
}
