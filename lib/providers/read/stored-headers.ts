import type { HeaderMap } from '../../model/event';
import { listOf } from '../../model/list';
import { isHeaderNamed, reads } from '../definition/inspect';
import type { ProviderSettings } from '../definition/settings';
import { looksLikeCredential } from './credential-names';
import type { HoldsSecret } from './secret-finder';

/** Not stored even where they are read. */
const CREDENTIAL = /^(?:authorization|proxy-authorization|cookie|x-api-key|x-amz-security-token)$/;
const TRANSPORT =
  /^(?:host|connection|keep-alive|content-length|transfer-encoding|accept-encoding|te|upgrade|expect|via|forwarded|x-real-ip)$|^(?:x-forwarded|x-amzn|x-amz-cf|cloudfront)-/;

export function storedHeaders(provider: ProviderSettings, headers: HeaderMap, holdsSecret?: HoldsSecret): HeaderMap {
  const secret = [...listOf(provider.signature?.header), ...listOf(provider.credentialHeaders)];
  return Object.fromEntries(
    Object.entries(headers).filter(
      ([name, value]) =>
        !holdsSecret?.(value) &&
        !CREDENTIAL.test(name) &&
        !TRANSPORT.test(name) &&
        !secret.some((pattern) => isHeaderNamed(pattern, name)) &&
        (!looksLikeCredential(name) || reads(provider, `header.${name}`)),
    ),
  );
}
