import { isLoopback } from '../model/loopback';
import type { ApiSource } from './api/api-code';

/** The URLs that a source's provider may have, the best first. One on this machine counts only if the provider is too. */
export function ownUrlsOf(
  { name, publicUrl, reconcile }: ApiSource & { readonly publicUrl?: string },
  ...baseUrls: (string | undefined)[]
): string[] {
  const own = baseUrls.flatMap((baseUrl) => (baseUrl ? `${baseUrl.replace(/\/$/, '')}/webhooks/${name}` : []));
  return (publicUrl ? [publicUrl] : own).filter((url) => !isLoopback(url) || isLoopback(reconcile?.baseUrl ?? ''));
}
