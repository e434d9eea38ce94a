import { createHash, type KeyObject } from 'node:crypto';
import { orElse } from '../../model/errors';
import { DAY_MS } from '../../model/time-units';
import { readText, type Scope, textAt, valueAt } from '../../template/fields';
import { withValue } from '../../template/json-edit';
import { claimsText } from '../../template/unwrap';
import { placesOf } from '../definition/inspect';
import type { Signature } from '../definition/signature';
import { decodeStrictly, encodedProofs } from './encoding';
import { hasEntries } from './entries';
import { keyPair, type PublicKey } from './key-pairs';
import { keySpelling, sharedSecret } from './keys';
import { type Finding, matchProofs, type Occasion, type Prover } from './match-proofs';
import { placeProofs, signerOf } from './place-proofs';
import { keyFor } from './published-key';
import { refusal, type Scheme, type SignInput } from './scheme';
import { bytesOf, type SignedContent } from './signed-content';

type Key = Buffer | PublicKey;

/** Each may cost a signature's check, or a fetch. */
const MAX_TOKENS = 8;
/** Of a header, which is parsed unproven. One with a chain of certificates takes a tenth of this. */
const MAX_HEADER_LENGTH = 64 * 1024;
const LIFE_SECONDS = 300;

/** A JWT whose claims hold the hash of the signed content, or are themselves the event. The algorithm is never the token's choice. */
export function jwtScheme(signature: Signature): Scheme {
  const { issuer, expiry, timestamp } = signature;
  const alg = signature.algorithm.slice('jwt-'.length).toUpperCase();
  const type = alg === 'ES256' ? 'ec' : 'rsa';
  const pair = alg === 'HS256' ? undefined : keyPair(signature, type);
  const [place = ''] = placesOf(signature);
  const isEvent = /^(raw$|body\.)/.test(place) && !signature.content;
  const hashClaim = isEvent ? false : (signature.hashClaim ?? 'sha256');
  const hashes = encodedProofs(signature);

  const prover: Prover<Key> = {
    ...(pair ?? sharedSecret(keySpelling(signature, 'text'))),
    shape: '<token>',
    decode: (text) => Buffer.from(text),
    async proves(key, content, offered, occasion) {
      let finding: Finding = false;
      for (const jwt of offered.slice(0, MAX_TOKENS)) {
        finding = await judge(jwt.toString(), key, content, occasion);
        if (typeof finding === 'boolean' ? finding : finding.ok) break;
      }
      return finding;
    },
  };

  async function judge(jwt: string, given: Key, content: SignedContent, occasion: Occasion): Promise<Finding> {
    const { compactVerify, decodeProtectedHeader } = await import('./libraries/jose-library');
    const json = claimsText(jwt);
    const header = json && jwt.indexOf('.') <= MAX_HEADER_LENGTH && orElse(() => decodeProtectedHeader(jwt), undefined);
    // jose skips stray bits in a signature.
    if (!header || header.alg !== alg || !decodeStrictly(jwt.slice(jwt.lastIndexOf('.') + 1), 'base64url'))
      return false;
    const claims: unknown = JSON.parse(json);
    if (issuer !== undefined && valueAt(claims, 'iss') !== issuer) return false;
    if (hashClaim && !isHashOf(content, textAt(claims, hashClaim) ?? '')) return false;

    const key = Buffer.isBuffer(given) ? given : await keyFor(given, type, signature, occasion, header);
    if ('ok' in key) return key;
    const verified = await compactVerify(jwt, key, { algorithms: [alg] }).catch(() => undefined);
    return verified !== undefined && (!expiry || lifeOf(claims, expiry));
  }

  /** In hex too, whatever the `encoding`. */
  function isHashOf(content: SignedContent, claimed: string): boolean {
    const hash = hashOf(content);
    return claimed === hash.toString('hex') || hashes.decode(claimed)?.equals(hash) === true;
  }

  const tokenFor =
    ({ nowMs, claims }: SignInput) =>
    async (key: Key | KeyObject, content: SignedContent, scope: Scope): Promise<string> => {
      const { CompactSign } = await import('./libraries/jose-library');
      const seconds = Math.floor(nowMs / 1000);
      const added = JSON.stringify({
        iss: issuer,
        ...claims,
        ...(hashClaim && { [hashClaim]: hashes.encode(hashOf(content)) }),
        ...(timestamp?.claim && { [timestamp.claim]: seconds }),
        ...(expiry && { iat: seconds, exp: seconds + LIFE_SECONDS }),
      });
      const json = isEvent ? withClaims(claimsText(readText([place], scope) ?? '') ?? '{}', added) : added;
      return new CompactSign(Buffer.from(json)).setProtectedHeader({ alg, typ: 'JWT' }).sign(key as KeyObject);
    };

  return {
    secret: prover.secret,
    offersProof: (request) => place === 'raw' || hasEntries(signature, request),
    verify: (input) => matchProofs(signature, input, prover),
    sign: (input) =>
      placeProofs<Key>(
        signature,
        input,
        pair ? { ...pair, proofOf: tokenFor(input) } : signerOf(prover, tokenFor(input)),
      ),
  };
}

function hashOf(content: SignedContent): Buffer {
  return createHash('sha256').update(bytesOf(content)).digest();
}

function lifeOf(claims: unknown, expiry: Signature['expiry']): Finding {
  const [untilMs, ...starts] = ['exp', 'nbf', 'iat'].map((name) => {
    const seconds = valueAt(claims, name);
    return typeof seconds === 'number' ? seconds * 1000 : undefined;
  });
  if (untilMs === undefined) return expiry === 'if-present' || refusal('missing', 'the token has no exp');
  const known = starts.filter((atMs) => atMs !== undefined);
  // A token that must expire is not to be good for longer than a day.
  if (expiry === 'required') known.push(untilMs - DAY_MS);
  return { ok: true, life: { fromMs: known.length > 0 ? Math.max(...known) : undefined, untilMs } };
}

/** Without parsing the event, whose numbers would not survive that. */
function withClaims(json: string, added: string): string {
  return Object.entries(JSON.parse(added)).reduce((text, [name, value]) => withValue(text, [name], value), json);
}
