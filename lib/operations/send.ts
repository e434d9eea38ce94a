import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import type { Source } from '../config/resolved';
import { sourcePrefixProblem } from '../config/source-prefix';
import { takersOf } from '../intake/takers';
import { skipsTests } from '../intake/test-events';
import { UserError } from '../model/errors';
import type { IncomingEvent } from '../model/event';
import { listOf } from '../model/list';
import type { Modules } from '../model/modules';
import { pauseNameOf } from '../model/pauses';
import { urlUnder } from '../model/tenant';
import type { InboundRequest } from '../providers/definition/http';
import type { Provider } from '../providers/definition/settings';
import { type AsCame, draftAsSent } from '../providers/forward/draft-as-sent';
import { passedUrl } from '../providers/forward/passed-url';
import { loadProvider } from '../providers/load';
import { FRESH_HEADER } from '../providers/read/event-fields';
import { readEvents } from '../providers/read/read-events';
import { schemeOf } from '../providers/schemes';
import { splitPem, withoutPublicKey } from '../providers/schemes/secret-parts';
import { generateSecret, signRequest } from '../providers/tools/sign';
import { readText } from '../template/fields';
import { fieldsOf } from '../template/template';
import { type Inbox, publicUrlOf, sourceNamed, urlOf } from './inbox';
import { type NamedSecret, secretNamed } from './secrets';
import { type Reply, sendRequest } from './send-request';
import { signerOf } from './tenants';

export interface SendRequest {
  readonly source: string;
  /** Whose secret signs it, where the source has `tenantSecrets`. */
  readonly tenant?: string;
  readonly type?: string;
  /** Without one, the provider's sample is sent. */
  readonly body?: Buffer;
  readonly headers?: Readonly<Record<string, string>>;
  /** A whole request, in place of `type` and `body`. Only its signature is made. */
  readonly asCame?: AsCame;
  /** In PEM, for a provider that signs with a key pair. */
  readonly privateKey?: string;
}

export interface Sent extends Reply {
  readonly events: readonly { readonly id: string; readonly type: string }[];
  /** Where the body was not what the provider would send, or not what was asked for. */
  readonly warnings: readonly string[];
  /** The source or tenant had no secret, and was given a throwaway one. */
  readonly madeSecret: boolean;
}

export interface SendPreview {
  readonly inbox: string;
  readonly url: string;
  readonly events: readonly {
    readonly type: string;
    /** The inbox has it already, so nothing runs. */
    readonly isDuplicate: boolean;
    /** It is a test event for a source that has taken a live one, so nothing runs. */
    readonly isStrayTest: boolean;
    /** Those that would run: a paused one, once it is resumed. */
    readonly destinations: readonly { readonly name: string; readonly paused: boolean }[];
  }[];
  readonly warnings: readonly string[];
}

/** Who signs a request. Without a key, only a local inbox can go on. */
interface Sender {
  readonly source: Source;
  readonly tenant?: string;
  readonly provider: Provider;
  readonly secret: NamedSecret;
  readonly key?: string;
}

/** Signs an event as its provider would, and sends it through the inbox's URL. */
export async function sendEvent(inbox: Inbox, request: SendRequest, modules: Modules): Promise<Sent> {
  const sender = await prepare(inbox, request, modules);
  const { source, tenant, provider, key } = sender;
  const send = async (signingKey: string, madeSecret: boolean): Promise<Sent> => {
    const signed = await signFor(inbox, sender, request, signingKey);
    const read = await readEvents(provider, { ...signed, tenant });
    const events = read.map(({ id, type }) => ({ id, type }));
    const warnings = warningsAbout(provider, read[0], request);
    const path = urlUnder(tenant, '') + (request.asCame?.context?.path ?? '');
    return { ...(await post(inbox, source.name, signed, path)), events, warnings, madeSecret };
  };
  return key === undefined ? withThrowawayKey(inbox, sender, send) : send(key, false);
}

/** What `sendEvent` would bring about. It sends nothing, and sets no secret. */
export async function previewSend(inbox: Inbox, request: SendRequest, modules: Modules): Promise<SendPreview> {
  const { store } = inbox;
  const sender = await prepare(inbox, request, modules);
  const { source, tenant, provider, key = generateSecret(provider).signingKey } = sender;
  const url = urlUnder(tenant, addressOf(inbox, source.name));
  const read = await readEvents(provider, { ...(await signFor(inbox, sender, request, key)), tenant });
  const [missing, { paused }] = await Promise.all([store.arrivals.missing(source.name, read), store.control.pauses()]);
  const isSourcePaused = paused.includes(pauseNameOf(source.name));
  const foresee = async (event: IncomingEvent): Promise<SendPreview['events'][number]> => {
    const isDuplicate = !missing.includes(event);
    const takers = isDuplicate ? [] : await takersOf(inbox, source, event);
    const destinations = takers.map((name) => ({ name, paused: isSourcePaused || paused.includes(name) }));
    return {
      type: event.type,
      isDuplicate,
      isStrayTest: event.mode === 'test' && (await skipsTests(inbox.store, source)),
      destinations,
    };
  };
  const events = await pMap(read, foresee, { concurrency: 1 });
  return { inbox: inbox.resources.name, url, events, warnings: warningsAbout(provider, read[0], request) };
}

/** Whether what is sent stays on this machine. */
export function staysLocal(inbox: Inbox): boolean {
  const { hostname } = new URL(addressOf(inbox, ''));
  return inbox.endpoints !== undefined && /^(localhost|127(\.\d+){3}|\[::1])$/.test(hostname);
}

/** Posts to the inbox's own address, whichever public one the request was signed for. */
export function post(inbox: Inbox, source: string, signed: InboundRequest, path = ''): Promise<Reply> {
  const address = addressOf(inbox, source);
  return sendRequest(
    inbox.runtime,
    { ...signed, url: passedUrl(address, { path }) + new URL(signed.url).search },
    address,
  );
}

/** A URL that fetch refuses would be quoted in its error, with its credentials. */
function addressOf(inbox: Inbox, source: string): string {
  const base = URL.canParse(inbox.baseUrl) ? new URL(inbox.baseUrl) : undefined;
  if (base && /^https?:$/.test(base.protocol) && !(base.username || base.password || base.search || base.hash))
    return urlOf({ baseUrl: base.href }, source);
  throw new UserError(
    '--url must be what precedes /webhooks, as https://hooks.example.com, with no credentials or query',
  );
}

function warningsAbout(provider: Provider, event: IncomingEvent | undefined, request: SendRequest): string[] {
  const { type: wantedType, body, headers = {} } = request;
  const typeHeaders = fieldsOf(listOf(provider.type)[0]).filter((field) => field.startsWith('header.'));
  const isTypeMadeUp =
    body &&
    !wantedType &&
    typeHeaders.length > 0 &&
    readText(typeHeaders, { headers, payload: undefined }) === undefined &&
    fieldsOf(provider.type)[0] === typeHeaders[0];
  if (event?.missing.includes('payload')) {
    return ['the body is neither JSON nor a form in UTF-8, so it was sent as bytes, with no payload; check the file'];
  }
  return [
    event?.missing.includes('id') && 'the body has no event id where this provider puts one, so its hash is the id',
    event &&
      isTypeMadeUp &&
      `this provider puts the type in a header, so ${event.type} is a guess; give the type, or pass a stored event on whole with: events show --request | send --request -`,
    event && wantedType && event.type !== wantedType && `the body makes its type ${event.type}, not ${wantedType}`,
  ].filter((warning): warning is string => Boolean(warning));
}

async function prepare(inbox: Inbox, request: SendRequest, modules: Modules): Promise<Sender> {
  const source = sourceNamed(inbox, request.source);
  const problem = sourcePrefixProblem(source, request.type ?? '');
  if (problem) throw new UserError(problem);
  const provider = await loadProvider(source.provider, modules);
  const tenant = signerOf(source, request.tenant);
  const sender = { source, tenant, provider, secret: secretNamed(inbox, source.name, { tenant }) };
  if (provider.signature?.algorithm === 'lookup' && !request.body && !request.asCame) {
    throw new UserError(
      `${source.name}'s events are fetched from its provider, which knows no sample; set a test key as the secret, and give a body with the id of one of its objects`,
    );
  }
  return { ...sender, key: (await givenKey(request, sender)) ?? (await storedKey(inbox, sender)) };
}

/** Where the secret says whose messages count, a bare private key signs for that owner. */
async function givenKey({ privateKey }: SendRequest, { provider, secret }: Sender): Promise<string | undefined> {
  const { signature } = provider;
  if (!privateKey || !signature?.publicKey || splitPem(privateKey).rest) return privateKey;
  return `${withoutPublicKey(signature, (await secret.current()) ?? '') ?? ''}\n${privateKey}`;
}

async function signFor(
  { runtime: { clock }, resources, baseUrl }: Inbox,
  { source, tenant, provider }: Sender,
  { type, body, headers: given, asCame }: SendRequest,
  secret: string,
): Promise<InboundRequest> {
  const headers = fieldsOf(provider.eventId).includes('fresh') ? { [FRESH_HEADER]: randomUUID(), ...given } : given;
  const url = publicUrlOf({ baseUrl: resources.publicBaseUrl ?? baseUrl }, source, tenant);
  const nowMs = (clock.outsideNow ?? clock.now)();
  if (!asCame) return signRequest(provider, { secret, url, nowMs, type, body, headers });
  const draft = draftAsSent(provider, { ...asCame, headers: { ...asCame.headers, ...headers } }, url);
  await schemeOf(provider).sign({ draft, signingKeys: [secret], nowMs });
  return draft;
}

/** Undefined where a local inbox has none to sign with. Only that is ever given a key that nobody asked for. */
async function storedKey(
  { endpoints, runtime }: Inbox,
  { source, tenant, provider, secret }: Sender,
): Promise<string | undefined> {
  const current = await secret.current();
  if (current && !schemeOf(provider).secret.isPublic) return current;
  if (endpoints) return undefined;
  throw new UserError(
    current
      ? `only ${source.name}'s provider has its private key; pass yours with --key, or send to a local inbox`
      : `${secret.description} is not set; ${runtime.hints.setSecret(source.name, tenant)}`,
  );
}

async function withThrowawayKey(
  { tenantAdmin }: Inbox,
  { source, tenant, provider, secret: kept }: Sender,
  send: (signingKey: string, madeSecret: boolean) => Promise<Sent>,
): Promise<Sent> {
  const current = await kept.current();
  const { secret, signingKey } = generateSecret(provider, current);
  if (current) return kept.lend(secret, () => send(signingKey, false));
  // A tenant that was removed stays so, and is refused as its provider would be.
  if (tenant !== undefined && (await tenantAdmin.get({ source: source.name, tenant }))) return send(signingKey, false);
  await kept.set(secret);
  return send(signingKey, true);
}
