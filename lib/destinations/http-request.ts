import type { HttpTarget } from '../config/resolved';
import { UserError } from '../model/errors';
import { asciiSafe, withSecrets } from '../model/headers';
import type { Provider } from '../providers/definition/settings';
import { draftAsSent } from '../providers/forward/draft-as-sent';
import { schemeOf } from '../providers/schemes';
import { Draft } from '../providers/schemes/draft';
import type { Hints } from '../runtime/hints';
import type { Call } from './call';
import { bodyOf } from './envelope';

/** An HTTP destination, with what its requests need. */
export interface Endpoint {
  readonly target: HttpTarget;
  /** The current one first. */
  readonly signingKeys: readonly [string, ...string[]];
  /** The values of the secrets that its `headers` name. */
  readonly secrets: ReadonlyMap<string, string>;
  /** Whose scheme signs this source's events. */
  senderOf(source: string): Promise<Provider>;
}

/** The signed request for one attempt. */
export async function requestFor(endpoint: Endpoint, call: Call, hints: Hints, nowMs: number): Promise<Draft> {
  const { target, signingKeys, secrets } = endpoint;
  const { name, signsAsProvider } = call.destination;
  const sender = await endpoint.senderOf(call.event.source);
  const scheme = schemeOf(sender);
  if (!scheme.secret.fits(signingKeys[0])) {
    const form = signsAsProvider ? `in its provider's form (${scheme.secret.description})` : 'whsec_ and base64';
    throw new UserError(`the secret of ${name} is not ${form}; ${hints.setSecret(name)}`);
  }
  // Config cannot check a URL that is known only at deploy time, and the error of `fetch` would quote it.
  if (!URL.canParse(target.url) || new URL(target.url).username || new URL(target.url).password)
    throw new UserError(`destinations.${name}.http must be a URL without a user or password`);

  const draft = signsAsProvider
    ? draftAsSent(sender, call.stored, target.url, call.transformed)
    : standardDraft(target, call);
  const configured = Object.entries(target.headers ?? {}).map(([key, value]) => [key, withSecrets(value, secrets)]);
  draft.headers['user-agent'] ??= 'webhook-inbox';
  Object.assign(draft.headers, Object.fromEntries(configured), metadataOf(call));
  await scheme.sign({ draft, signingKeys, nowMs });
  return draft;
}

function standardDraft({ url, format }: HttpTarget, call: Call): Draft {
  const { event, context } = call;
  const isRaw = format === 'raw' && call.transformed === undefined;
  const headers = {
    'content-type': (isRaw && event.headers['content-type']?.replace(/[^\x20-\x7e]/g, '')) || 'application/json',
    'webhook-id': context.idempotencyKey,
  };
  return new Draft(url, headers, isRaw ? event.rawBody : Buffer.from(bodyOf(call)));
}

function metadataOf({ event, context, isStale }: Call): Record<string, string> {
  const fields = {
    source: event.source,
    'event-id': event.id,
    type: event.type,
    tenant: event.tenant,
    origin: event.origin,
    'made-up': event.madeUp,
    attempt: context.attempt,
    'idempotency-key': context.idempotencyKey,
    'occurred-at': event.occurredAt,
    'received-at': event.receivedAt,
    'object-id': event.object?.id,
    'object-version': event.object?.version,
    'object-revision': event.object?.revision,
    'object-outcome': event.object?.outcome,
    'object-deleted': event.object?.deleted,
    overtaken: isStale,
  };
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([name, value]) => [`inbox-${name}`, asciiSafe(String(value))]));
}
