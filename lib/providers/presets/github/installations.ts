import { UserError } from '../../../model/errors';
import type { Runtime } from '../../../runtime/runtime';
import { textAt } from '../../../template/fields';
import type { SessionSetup } from '../../api/session';
import { TokenCache } from '../../api/token-cache';
import type { GithubReconcile } from './reconcile';
import { githubHeaders, githubToken } from './request';

/** GitHub's last an hour. */
const TOKEN_MS = 50 * 60_000;

const tokens = new TokenCache();

/** An app's own token reads its deliveries and no repository. */
export async function installationToken(
  { runtime, source, api, apiKey }: Pick<SessionSetup<GithubReconcile>, 'runtime' | 'source' | 'api' | 'apiKey'>,
  installation: string,
): Promise<string> {
  return tokens.get(runtime, `${source.name} ${installation}`, async () => {
    const reply = await api.send(`/app/installations/${encodeURIComponent(installation)}/access_tokens`, {
      method: 'POST',
      headers: githubHeaders(await githubToken(source, apiKey, runtime)),
    });
    const token = textAt(api.json(reply), 'token');
    if (token === undefined) throw new UserError(`${reply.request} gave no token`);
    return { token, keepMs: TOKEN_MS };
  });
}

export function forgetInstallationTokens(runtime: Runtime): void {
  tokens.forgetAll(runtime);
}
