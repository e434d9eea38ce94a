import { type KeyObject, X509Certificate } from 'node:crypto';
import { orElse } from '../../model/errors';
import type { PublishedKey } from '../definition/signature';
import { type Refusal, refusal } from './scheme';

const LEEWAY_MS = 60_000;

/** Of several in PEM, the first. */
export function certificateOf(data: string | Buffer): X509Certificate | undefined {
  return orElse(() => new X509Certificate(data), undefined);
}

export function isValidAt({ validFrom, validTo }: X509Certificate, atMs: number): boolean {
  return atMs >= Date.parse(validFrom) - LEEWAY_MS && atMs <= Date.parse(validTo) + LEEWAY_MS;
}

/** The key of the leaf in a JWT's `x5c`. The root that the token brings counts for nothing. */
export async function chainedKey(x5c: unknown, published: PublishedKey, atMs: number): Promise<KeyObject | Refusal> {
  const chain = Array.isArray(x5c) && x5c.length === 3 ? [x5c[0], x5c[1], published.root] : [];
  const [leaf, intermediate, root] = chain.map(
    (der) => typeof der === 'string' && certificateOf(Buffer.from(der, 'base64')),
  );
  if (!leaf || !intermediate || !root) return refusal('malformed', "the token's x5c does not hold three certificates");

  const descends = (child: X509Certificate, parent: X509Certificate): boolean =>
    parent.ca && child.issuer === parent.subject && orElse(() => child.verify(parent.publicKey), undefined) === true;
  if (!descends(intermediate, root) || !descends(leaf, intermediate))
    return refusal('mismatch', "the token's certificates do not descend from the provider's root");
  if (![leaf, intermediate, root].every((certificate) => isValidAt(certificate, atMs)))
    return refusal('mismatch', "one of the token's certificates was not valid when it was signed");

  const { extensions } = published;
  if (!extensions) return leaf.publicKey;
  const { extensionsOf } = await import('./libraries/x509-library');
  return extensionsOf(leaf.raw).includes(extensions.leaf) &&
    extensionsOf(intermediate.raw).includes(extensions.intermediate)
    ? leaf.publicKey
    : refusal('mismatch', "the token's certificates were issued for another purpose");
}
