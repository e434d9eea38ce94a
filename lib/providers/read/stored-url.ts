import { listOf } from '../../model/list';
import { queryOf } from '../../template/fields';
import { reads } from '../definition/inspect';
import type { ProviderSettings } from '../definition/settings';
import { looksLikeCredential } from './credential-names';
import type { HoldsSecret } from './secret-finder';

/**
 * The URL's query as it was spelt, without the signature, a secret, and whatever is named like a credential and not
 * read. `root` is `body` where the query is also the form.
 */
export function storedQuery(
  provider: ProviderSettings,
  url: string,
  holdsSecret: HoldsSecret,
  root: 'query' | 'body' = 'query',
): string {
  const isKept = (pair: string): boolean => {
    const [name] = new URLSearchParams(pair).keys();
    if (name === undefined || holdsSecret(pair) || listOf(provider.signature?.field).includes(`query.${name}`))
      return false;
    return !looksLikeCredential(name) || reads(provider, `${root}.${name}`);
  };
  return queryOf(url).split('&').filter(isKept).join('&');
}

/** The path without the segments that hold a secret. None of it is kept if a secret spans several. */
export function storedPath(path: string, holdsSecret: HoldsSecret): string {
  const segments = path.split('/').filter((segment) => !holdsSecret(segment));
  return holdsSecret(segments.join('/')) ? '' : segments.join('/');
}
