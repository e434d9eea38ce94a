import type { KeyObject } from 'node:crypto';
import { orElse } from '../../model/errors';
import { listOf } from '../../model/list';
import { parseTimeMs } from '../../model/parse-version';
import { readText, type Scope, textAt, valueAt, withComputed } from '../../template/fields';
import { fieldsOf, holds, patternsOf, renderTemplate } from '../../template/template';
import type { PublishedKey, Signature } from '../definition/signature';
import { certificateOf, chainedKey, isValidAt } from './certificates';
import { type KeyType, PUBLISHED, type PublicKey, publicKeyOf } from './key-pairs';
import { type Answer, type KeyQuery, unexpected } from './key-store';
import type { Occasion } from './match-proofs';
import { type Refusal, refusal } from './scheme';

/** What a JWT says of its key. Its `jku`, `jwk` and `x5u` are never looked at. */
export interface KeyHints {
  readonly alg?: string;
  readonly kid?: unknown;
  readonly x5c?: unknown;
}

/** How soon a set of keys is fetched again for an id that it lacks. */
const REFRESH_MS = 30_000;

const NO_KEY = refusal('mismatch', 'the provider publishes no such key');

/** The key that was pasted, or else the one that the provider publishes for this request. */
export async function keyFor(
  given: PublicKey,
  type: KeyType,
  { publicKey }: Signature,
  occasion: Occasion,
  hints: KeyHints = {},
): Promise<KeyObject | Refusal> {
  if (given !== PUBLISHED) return given;
  const published = listOf(publicKey).find(({ when }) => holds(when, occasion.scope));
  if (!published) return refusal('no-secret', 'the provider has no key for what the secret names');
  const key = occasion.input.objection?.() ?? (await find(published, occasion, hints));
  return 'ok' in key || key.asymmetricKeyType === type ? key : NO_KEY;
}

/** Whether an address is one of those allowed, whole. */
export function isAllowed(url: string, allow: readonly string[], scope: Scope): boolean {
  return url.length <= 300 && patternsOf(allow, scope, '[\\w-]+').some((pattern) => pattern.test(url));
}

async function find(published: PublishedKey, occasion: Occasion, hints: KeyHints): Promise<KeyObject | Refusal> {
  const { pinned, root, validAt } = published;
  const { input, scope } = occasion;
  if (pinned) return publicKeyOf(Buffer.from(pinned, 'base64')) ?? NO_KEY;
  if (!root) return fetched(published, occasion, hints);
  const atMs = validAt ? parseTimeMs(readText([`claim.${validAt}`], scope)) : input.nowMs;
  return atMs === undefined
    ? refusal('missing', `the token has no ${validAt}`)
    : chainedKey(hints.x5c, published, atMs);
}

async function fetched(published: PublishedKey, occasion: Occasion, hints: KeyHints): Promise<KeyObject | Refusal> {
  const { keyStore, nowMs } = occasion.input;
  const query = queryOf(published, occasion.scope, hints);
  if ('ok' in query) return query;
  const text = await keyStore.find(query);
  if (text === undefined) return NO_KEY;

  const certificate = certificateOf(text);
  if (certificate) {
    const isValid = isValidAt(certificate, occasion.signedAtMs ?? nowMs);
    return isValid
      ? certificate.publicKey
      : refusal('mismatch', "the provider's certificate was not valid at that time");
  }
  const key = await keyIn(text, hints, nowMs);
  // The provider may have added it since the set was fetched.
  const again = key ? undefined : await keyStore.find({ ...query, maxAgeMs: REFRESH_MS });
  return key ?? (again !== undefined && again !== text ? await keyIn(again, hints, nowMs) : undefined) ?? NO_KEY;
}

function queryOf(
  { url: template, allow, post, faultWhen }: PublishedKey,
  around: Scope,
  { kid }: KeyHints,
): KeyQuery | Refusal {
  const keyId = typeof kid === 'string' && /^[\w.-]{1,200}$/.test(kid) ? kid : undefined;
  const scope = withComputed(around, (name) => (name === 'kid' ? keyId : around.computed?.(name)));
  const url = renderTemplate(template, scope);
  if (url === undefined) return refusal('missing', 'the request does not say where its key is');
  if (allow && !isAllowed(url, allow, scope))
    return refusal('mismatch', "the address of the key is not one of the provider's");
  const fields = Object.entries(post ?? {}).map(([name, value]) => [name, renderTemplate(value, scope)]);
  if (fields.some(([, value]) => value === undefined)) return refusal('malformed', 'the token names no key');

  const isFixed = !post && fieldsOf(template).length === 0;
  const check = ({ status, body }: Answer): void => {
    const payload = orElse(() => JSON.parse(body.toString()), undefined);
    if (status === 200) {
      if (!certificateOf(body) && jwksIn(payload).length === 0)
        throw new Error(`${new URL(url).origin} answered with no key`);
      return;
    }
    const isOurs =
      (post && (status === 401 || status === 403)) || (faultWhen && holds(faultWhen, { payload, headers: {} }));
    if (isOurs) throw new Error(`${new URL(url).origin} refuses the credentials in the source's secret`);
    if (isFixed || status === 408) throw unexpected(url, status);
  };
  const caller = Object.values(post ?? {})
    .map((value) => renderTemplate(value, around))
    .join();
  return { url, caller, post: post && JSON.stringify(Object.fromEntries(fields)), check };
}

async function keyIn(json: string, { alg, kid }: KeyHints, nowMs: number): Promise<KeyObject | undefined> {
  const { createLocalJWKSet } = await import('./libraries/jose-library');
  const keys = jwksIn(JSON.parse(json)).filter((jwk) => (parseTimeMs(textAt(jwk, 'expired_at')) ?? Infinity) > nowMs);
  if (typeof kid !== 'string') return undefined;
  return createLocalJWKSet<KeyObject>({ keys })({ alg, kid }).catch(() => undefined);
}

function jwksIn(payload: unknown): { kty: string }[] {
  const keys = listOf(valueAt(payload, 'keys') ?? valueAt(payload, 'key'));
  return keys.filter((key): key is { kty: string } => textAt(key, 'kty') !== undefined);
}
