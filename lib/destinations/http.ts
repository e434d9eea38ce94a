import type { Target } from '../config/resolved';
import { PermanentError } from '../handler/permanent-error';
import { UserError } from '../model/errors';
import { loggable } from '../model/logged-error';
import { retryAfterMs } from '../model/retry-after';
import { STANDARD_WEBHOOKS } from '../providers/definition/standard-webhooks';
import { schemeOf } from '../providers/schemes';
import { Draft } from '../providers/schemes/draft';
import type { Scheme } from '../providers/schemes/scheme';
import type { Runtime } from '../runtime/runtime';
import { type Call, RetryAfterError } from './call';
import { asciiSafe, envelopeOf } from './envelope';

const MAX_REPLY_BYTES = 200;
const MAX_RETRY_AFTER_MS = 86_400_000;

/** How the calls to an HTTP destination are signed. */
export const HTTP_SCHEME: Scheme = schemeOf({ signature: STANDARD_WEBHOOKS });

/** POSTs an event, signed as Standard Webhooks with each of the secrets. */
export async function postEvent(
  { fetch, clock, hints }: Runtime,
  target: Target & { kind: 'http' },
  secrets: readonly [string, ...string[]],
  call: Call,
): Promise<string> {
  const { event, context, destination } = call;
  const { outsideNow = clock.now } = clock;
  const isRaw = target.format === 'raw';
  const body = isRaw ? event.rawBody : Buffer.from(envelopeOf(call));
  if (!HTTP_SCHEME.secret.fits(secrets[0]))
    throw new UserError(
      `the secret of ${destination.name} is not whsec_ and base64; ${hints.setSecret(destination.name)}`,
    );
  // Config cannot check a URL that is known only at deploy time, and the error of `fetch` would quote it.
  if (!URL.canParse(target.url) || new URL(target.url).username || new URL(target.url).password)
    throw new UserError(`destinations.${destination.name}.http must be a URL without a user or password`);
  const headers = {
    'content-type': (isRaw && event.headers['content-type']?.replace(/[^\x20-\x7e]/g, '')) || 'application/json',
    'user-agent': 'webhook-inbox',
    'webhook-id': context.idempotencyKey,
    ...metadataOf(call),
  };
  const draft = new Draft(target.url, headers, body);
  await HTTP_SCHEME.sign({ draft, signingKeys: secrets, nowMs: outsideNow() });

  const response = await fetch(draft.url, {
    method: draft.method,
    redirect: 'manual',
    signal: context.signal,
    body: draft.body,
    headers: draft.headers,
  });
  const { status } = response;
  const reply = `HTTP ${status} ${await startOf(response)}`.trim();
  if (response.ok) return reply;
  if (status >= 400 && status < 500 && status !== 408 && status !== 429)
    throw loggable(new PermanentError(reply), `HTTP ${status}`);
  const hint = status < 400 ? '; redirects are not followed, so give "http" the final URL' : '';
  const askedMs = retryAfterMs(response.headers, outsideNow()) ?? 0;
  throw loggable(new RetryAfterError(reply + hint, Math.min(askedMs, MAX_RETRY_AFTER_MS)), `HTTP ${status}${hint}`);
}

function metadataOf({ event, context }: Call): Record<string, string> {
  const fields = {
    source: event.source,
    'event-id': event.id,
    type: event.type,
    tenant: event.tenant,
    origin: event.origin,
    attempt: context.attempt,
    'occurred-at': event.occurredAt,
    'received-at': event.receivedAt,
    'object-id': event.object?.id,
    'object-version': event.object?.version,
    'object-revision': event.object?.revision,
    'object-outcome': event.object?.outcome,
    'object-deleted': event.object?.deleted,
  };
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([name, value]) => [`inbox-${name}`, asciiSafe(String(value))]));
}

/** The status has decided already, so a body that is endless, slow or cut off changes nothing. */
async function startOf(response: Response): Promise<string> {
  const reader = response.body?.getReader();
  const giveUp = setTimeout(() => reader?.cancel().catch(() => undefined), 250);
  const first = await reader?.read().catch(() => undefined);
  clearTimeout(giveUp);
  await reader?.cancel().catch(() => undefined);
  return new TextDecoder().decode(first?.value?.subarray(0, MAX_REPLY_BYTES));
}
