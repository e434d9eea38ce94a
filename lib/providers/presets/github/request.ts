import { createPrivateKey } from 'node:crypto';
import { UserError } from '../../../model/errors';
import type { Runtime } from '../../../runtime/runtime';
import type { ApiSource } from '../../api/api-code';
import type { Paging } from '../../definition/api-definition';
import type { GithubReconcile } from './reconcile';

export const GITHUB_URL = 'https://api.github.com';
export const BY_LINK: Paging = { by: 'url', next: '{link.next}', untilEmpty: true };

export function githubHeaders(token: string): Record<string, string> {
  return { authorization: `Bearer ${token}`, accept: 'application/vnd.github+json', 'user-agent': 'webhook-inbox' };
}

/** The API key itself or, where that is an app's private key, a token that it signs. */
export async function githubToken(
  { name, reconcile }: ApiSource<GithubReconcile>,
  apiKey: string,
  { clock, hints }: Runtime,
): Promise<string> {
  if (reconcile?.appId === undefined) return apiKey;

  const { SignJWT } = await import('jose/jwt/sign');
  // GitHub refuses a token from its own future, or one that lasts over ten minutes.
  const issuedAt = Math.floor(clock.now() / 1000) - 60;
  const token = new SignJWT({ iat: issuedAt, exp: issuedAt + 540, iss: String(reconcile.appId) });
  try {
    // A key copied from an environment file has its line breaks spelt out.
    const key = createPrivateKey(apiKey.replaceAll('\\n', '\n'));
    return await token.setProtectedHeader({ alg: 'RS256', typ: 'JWT' }).sign(key);
  } catch {
    throw new UserError(`with appId, the API key must be the app's private key; ${hints.setApiKey(name, 'key.pem')}`);
  }
}
