import type { Source } from '../config/resolved';
import { wantsOf } from '../config/subscriptions';
import { isSilent } from '../model/endpoint';
import { UserError } from '../model/errors';
import { isLoopback } from '../model/loopback';
import { sha256Hex } from '../model/sha256';
import { canConnect } from '../providers/abilities';
import { EndpointCalls, type EndpointSettings } from '../providers/api/endpoint-calls';
import { addressOf, type Endpoint, findEndpoints, judged } from '../providers/api/endpoints';
import { chosen, jsonOfField } from '../providers/api/fields';
import { withRetries } from '../providers/api/retries';
import type { Session } from '../providers/api/session';
import { CURRENT } from '../store/secret-labels';
import { maskedError } from '../store/secret-mask';
import { bestFirst, changesFor } from './endpoint-plan';
import { type Inbox, sourceNamed, urlOf } from './inbox';
import { apiDefinitionOf, openSession } from './provider-api';
import { secretNamed, setSecret } from './secrets';

export interface ConnectRequest {
  readonly source: string;
  readonly url?: string;
  readonly events?: readonly string[];
  /** For this call only, instead of the source's own. */
  readonly apiKey?: string;
}

export interface ConnectPlan {
  readonly url: string;
  /** What would be changed, at the provider or in the source's secret. Empty if nothing. */
  readonly steps: readonly string[];
  /** What the operator must still see to. */
  readonly cautions: readonly string[];
  apply(): Promise<void>;
}

const RETRIES = { maxWaitMs: 60_000 };

/** Throws unless `connect` can serve this source. */
export function connectable(inbox: Inbox, name: string): Source {
  const source = sourceNamed(inbox, name);
  if (canConnect({ api: apiDefinitionOf(source) })) return source;
  const url = source.publicUrl ?? urlOf(inbox, name);
  throw new UserError(`no calls that register an endpoint are known for ${name}; give its provider ${url} by hand`);
}

/** Finds what the provider lacks. Only `apply` changes anything, and it can be repeated after any failure. */
export async function planConnect(inbox: Inbox, request: ConnectRequest): Promise<ConnectPlan> {
  const { runtime, store } = inbox;
  const source = connectable(inbox, request.source);
  const apiKey = request.apiKey?.trim() ?? (await store.secrets.apiKey(source));
  if (!apiKey) throw new UserError('the API key is empty; paste it at the prompt, or pipe it in');
  const session = openSession(inbox, source, apiKey);
  const secrets = [apiKey, ...apiKey.split(':').slice(1)];
  const masked = (error: unknown): never => {
    throw maskedError(error, secrets);
  };
  const plan = () => planOnce(inbox, source, session, request, secrets);

  const first = await withRetries(runtime, RETRIES, plan).catch(masked);
  const shown = [first];
  // A call whose answer was lost may have been carried out, so each further try looks again.
  const apply = async (): Promise<void> => (shown.pop() ?? (await plan())).apply();
  return { ...first, apply: () => withRetries(runtime, RETRIES, apply).catch(masked) };
}

/** The secrets that it sends are added to `secrets`. */
async function planOnce(
  inbox: Inbox,
  source: Source,
  session: Session,
  request: ConnectRequest,
  secrets: string[],
): Promise<ConnectPlan> {
  const { runtime, store } = inbox;
  const { name } = source;
  const { definition } = session.setup;
  const description = chosen(definition.endpoints, session.fields) ?? noneDescribed(name);
  const calls = new EndpointCalls(session, description);
  const note = await store.cursors.endpoint(name);
  const ownUrl = source.publicUrl ?? urlOf(inbox, name);
  const url = urlFor(inbox, source, request.url ?? note.url, ownUrl);

  const found = await findEndpoints(session, description, { url, note });
  // Its secret was shown to a run that did not store it, and is shown to no other.
  const isOrphan = ({ fields }: Endpoint): boolean =>
    Boolean(description.remove && note.attempt && jsonOfField('item', fields)?.text.includes(note.attempt));
  const orphans = found.filter(isOrphan);
  const endpoints = found.filter((endpoint) => !isOrphan(endpoint));
  const named = session.fields.reconcile as { endpoint?: string };
  if (endpoints.length === 0 && named.endpoint !== undefined) {
    const setting = `sources.${name}.reconcile.${session.setup.code.endpointKey ?? 'endpoint'}`;
    throw new UserError(
      `the provider has no endpoint ${named.endpoint}; take that id out of ${setting}, deploy, and run this again`,
    );
  }

  const secret = secretNamed(inbox, name);
  const current = await store.secrets.readStage(secret.id, CURRENT);
  const isChosen = description.secret === undefined;
  const theirs = await calls.secretOf(bestFirst(endpoints, url)[0]);
  const mustSendSecret = isChosen && (!current || current.generation !== note.secretGeneration);
  const wants = wantsOf(inbox.config, source);
  const changes = changesFor({
    source,
    description,
    endpoints,
    note,
    url,
    wants,
    events: request.events,
    mustSendSecret,
  });
  const enableList =
    source.reconcile && !note.isListEnabled ? chosen(definition.events, session.fields)?.enable : undefined;

  const getsNew = !isChosen && endpoints.length === 0 && !description.perType;
  const storesSecret = isChosen ? !current : getsNew || (theirs !== undefined && theirs !== current?.value);
  const steps = [
    ...orphans.map(({ id }) => `Remove the endpoint ${id}, whose secret an earlier run did not get to store`),
    ...changes.map(({ summary }) => summary),
    ...(storesSecret
      ? [`${current ? 'Rotate' : 'Set'} the secret of ${name} to ${isChosen ? 'a random one' : "the endpoint's"}`]
      : []),
    ...(enableList ? ['Have the provider keep a list of its events, for reconcile'] : []),
  ];
  const cautions = [
    !current &&
      !storesSecret &&
      `The provider does not show the secret again. Copy it from there, then ${runtime.hints.setSecret(name)}`,
    description.incomplete &&
      endpoints.length === 0 &&
      "The provider's API does not show endpoints that were made in other ways. If there are some, they stay, and may have another secret.",
  ].filter((line) => typeof line === 'string');

  async function apply(): Promise<void> {
    // Before the provider gets it, so that no failure can leave it only there.
    const ours = isChosen ? (current?.value ?? sha256Hex(runtime.token() + runtime.token())) : theirs;
    if (ours !== undefined) secrets.push(ours);
    if (ours !== undefined && storesSecret) await setSecret(inbox, secret, ours);
    const { current: secretGeneration } = await inbox.secretAdmin.generations(secret.id);

    for (const orphan of orphans) await calls.remove(orphan);
    for (const { endpoint, ...change } of changes) {
      const settings = { ...change, secret: isChosen ? ours : undefined };
      await (endpoint ? calls.update(endpoint, settings) : create(settings));
    }
    if (enableList) await session.call(enableList);

    const after = changes.length > 0 ? await findEndpoints(session, description, { url, note: {} }) : endpoints;
    const wasSilent = note.ids !== undefined && isSilent(judged(description, found, { url, note }, () => false).state);
    await store.cursors.noteEndpoint(name, {
      ...judged(description, after, { url, note: {} }, () => false),
      ...{ url: url === ownUrl ? undefined : url, attempt: undefined, secretGeneration },
      ...(wasSilent && { wasSilent }),
      ...(enableList && { isListEnabled: true }),
    });
  }

  async function create(settings: EndpointSettings): Promise<void> {
    const attempt = sha256Hex(runtime.token()).slice(0, 32);
    await store.cursors.noteEndpoint(name, { attempt });
    const created = await calls.create(settings, `webhook-inbox ${inbox.resources.name} ${name}`, attempt);
    const shown = await calls.secretOf(created);
    if (shown !== undefined) await setSecret(inbox, secret, shown);
    else if (getsNew) throw new UserError('the provider created the endpoint, but did not show its secret');
  }

  return { url: addressOf(url), steps, cautions, apply };
}

function urlFor(inbox: Inbox, { name, reconcile }: Source, given: string | undefined, ownUrl: string): string {
  const isRealApi = !isLoopback(reconcile?.baseUrl ?? '');
  // Its `publicUrl` is the deployed inbox's, whose endpoint must not get a local secret.
  if (given === undefined && inbox.endpoints && isRealApi)
    throw new UserError('the provider cannot reach a local inbox; start a tunnel to it, and give that as --url');
  if (given === undefined) return ownUrl;
  const url = URL.canParse(given.trim()) ? new URL(given.trim()) : undefined;
  if (
    !url ||
    !(url.protocol === 'https:' ? !(isRealApi && isLoopback(url.href)) : url.protocol === 'http:' && !isRealApi)
  )
    throw new UserError('--url must begin with https://, and be an address that the provider can reach');
  if (url.username || url.password) throw new UserError('--url must not hold credentials, since it is stored');
  return url.pathname === '/' ? urlOf({ baseUrl: url.origin }, name) : url.href;
}

function noneDescribed(name: string): never {
  throw new UserError(`none of the endpoints that sources.${name}.api describes is for this source`);
}
