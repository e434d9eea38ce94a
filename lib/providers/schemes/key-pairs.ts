import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { orElse } from '../../model/errors';
import type { Signature } from '../definition/signature';
import { keySpelling } from './keys';
import type { Prover } from './match-proofs';
import type { Signer } from './place-proofs';

export type KeyType = 'ed25519' | 'ec' | 'rsa';

/** Stands for the secret, and then for the key, where the provider publishes that. */
export const PUBLISHED = 'published';

export type PublicKey = KeyObject | typeof PUBLISHED;

/** What makes the 32 bytes of an Ed25519 public key into SPKI. */
const ED25519_SPKI_PREFIX = Buffer.from('302a300506032b6570032100', 'hex');

/** For a scheme in which the secret is the provider's public key. */
export function keyPair(
  signature: Signature,
  type: KeyType,
): Pick<Prover<PublicKey>, 'secret' | 'keysOf'> & Omit<Signer<KeyObject>, 'proofOf'> {
  const { algorithm } = signature;
  const spelling = keySpelling(signature, 'base64');
  const keysOf = (secret: string): PublicKey[] =>
    signature.publicKey && secret === PUBLISHED
      ? [PUBLISHED]
      : spelling
          // A key in a variable may have lost its line breaks to escapes.
          .bytesOf(secret.replaceAll('\\n', '\n'))
          .flatMap((bytes) => publicKeyOf(bytes) ?? [])
          .filter(({ asymmetricKeyType }) => asymmetricKeyType === type);

  return {
    keysOf,
    secret: {
      description: `${/^j/.test(algorithm) ? 'a' : 'an'} ${algorithm} public key in ${spelling.description}`,
      isPublic: true,
      fits: (pasted) => keysOf(pasted).length > 0,
      generate() {
        const pair = generateKeyPairSync(
          type as 'rsa',
          { modulusLength: 2048, namedCurve: 'P-256' } as { modulusLength: number },
        );
        const spki = pair.publicKey.export({ type: 'spki', format: 'der' });
        return {
          secret: spelling.spell(type === 'ed25519' ? spki.subarray(-32) : spki),
          signingKey: pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
        };
      },
    },
    unfit: `this provider signs with ${algorithm}; give a private key in PEM, not the public key`,
    keyOf: (pem) => orElse(() => createPrivateKey(pem), undefined),
  };
}

/** Of SPKI, an Ed25519 key's own bytes, or PEM that has been put in base64 once more. */
export function publicKeyOf(bytes: Buffer): KeyObject | undefined {
  if (bytes.includes('-----BEGIN PUBLIC KEY')) return orElse(() => createPublicKey(bytes.toString()), undefined);
  const key = bytes.length === 32 ? Buffer.concat([ED25519_SPKI_PREFIX, bytes]) : bytes;
  return orElse(() => createPublicKey({ key, format: 'der', type: 'spki' }), undefined);
}
