import { isLoopback } from '../model/loopback';
import type { ApiSource } from './api/api-code';

/** The URL that a source's provider should have. Undefined where that is on this machine, and the provider is not. */
export function ownUrlOf(
  { name, publicUrl, reconcile }: ApiSource & { readonly publicUrl?: string },
  baseUrl: string | undefined,
): string | undefined {
  const url = publicUrl ?? (baseUrl && `${baseUrl}/webhooks/${name}`);
  return url && isLoopback(url) && !isLoopback(reconcile?.baseUrl ?? '') ? undefined : url;
}
