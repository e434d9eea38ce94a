import type { Source } from '../../config/resolved';
import { wantsOf } from '../../config/subscriptions';
import type { EndpointNote } from '../../model/endpoint';
import { UserError } from '../../model/errors';
import { isLoopback } from '../../model/loopback';
import { EndpointCalls } from '../../providers/api/endpoint-calls';
import { type Endpoint, findEndpoints, isAimedAt } from '../../providers/api/endpoints';
import { chosen, jsonOfField, textOf } from '../../providers/api/fields';
import type { Session } from '../../providers/api/session';
import type { ApiCall, ApiEndpoints } from '../../providers/definition/api-definition';
import { ownUrlsOf } from '../../providers/own-url';
import { CURRENT } from '../../store/secret-labels';
import { type Inbox, urlOf } from '../inbox';
import { bestFirst, changesFor, type EndpointChange } from './changes';

export interface SurveyRequest {
  readonly url?: string;
  readonly events?: readonly string[];
}

/** What the provider and the inbox have, and what is to change. */
export interface Survey {
  readonly source: Source;
  readonly description: ApiEndpoints;
  readonly note: EndpointNote;
  readonly url: string;
  /** If not, it came from `--url`. */
  readonly isOwnUrl: boolean;
  readonly endpoints: readonly Endpoint[];
  /** Their secret was shown to a run that did not store it, and is shown to no other. */
  readonly orphans: readonly Endpoint[];
  readonly changes: readonly EndpointChange[];
  readonly secret: {
    /** By the inbox, and not by the provider. */
    readonly isChosen: boolean;
    readonly current?: string;
    /** What the provider shows already. */
    readonly theirs?: string;
    readonly isReplaced: boolean;
  };
  readonly enableList?: ApiCall;
}

/** It changes nothing. */
export async function survey(inbox: Inbox, source: Source, session: Session, request: SurveyRequest): Promise<Survey> {
  const { store } = inbox;
  const { name } = source;
  const { definition, code } = session.setup;
  const description = chosen(definition.endpoints, session.fields);
  if (!description) throw new UserError(`none of the endpoints that sources.${name}.api describes is for this source`);
  const note = await store.cursors.endpoint(name);
  session.learnEndpoint(note);

  const isRealApi = !isLoopback(source.reconcile?.baseUrl ?? '');
  // A local inbox's `publicUrl` and endpoint ids are the deployed one's, whose endpoint must not get a local secret.
  const isGuest = inbox.endpoints !== undefined && isRealApi;
  const ownUrls = isGuest ? [] : ownUrlsOf(source, inbox.baseUrl, inbox.resources.gatewayUrl);
  const given = request.url === undefined ? note.url : checkedUrl(request.url, name, isRealApi);
  const urls = given ? [given] : ownUrls;
  if (urls.length === 0)
    throw new UserError('the provider cannot reach a local inbox; start a tunnel to it, and give that as --url');

  const { url, endpoints: found } = await findEndpoints(session, description, urls, note);
  const isOrphan = ({ fields }: Endpoint): boolean =>
    Boolean(description.remove && note.attempt && jsonOfField('item', fields)?.text.includes(note.attempt));
  const endpoints = found.filter((endpoint) => !isOrphan(endpoint));
  const setting = `sources.${name}.reconcile.${code.endpointKey ?? 'endpoint'}`;
  const named = textOf('{reconcile.endpoint}', session.fields);
  if (endpoints.length === 0 && named !== undefined)
    throw new UserError(
      `the provider has no endpoint ${named}; take that id out of ${setting}, deploy, and run this again`,
    );
  const foreign = endpoints.find((one) => ![url, note.url].some((ours) => ours && isAimedAt(one, ours)));
  if (isGuest && foreign)
    throw new UserError(
      `the endpoint ${foreign.id} may serve a deployed inbox, so a local one does not take it over; use a config whose ${setting} does not name it`,
    );

  const current = await store.secrets.readStage(store.secrets.signingRef(source).id, CURRENT);
  const isChosen = description.secret === undefined;
  const theirs = await new EndpointCalls(session, description).secretOf(bestFirst(endpoints, url)[0]);
  const getsNew = endpoints.length === 0 && !description.perType;
  const isReplaced = isChosen ? !current : getsNew || (theirs !== undefined && theirs !== current?.value);
  const mustSendSecret = isChosen && (!current || current.generation !== note.secretGeneration);
  const situation = { source, description, endpoints, note, url };
  const lacksList = source.reconcile !== undefined && note.listEnabledFor === undefined;
  return {
    ...situation,
    isOwnUrl: ownUrls.includes(url),
    orphans: found.filter(isOrphan),
    changes: changesFor({ ...situation, wants: wantsOf(inbox.config, source), events: request.events, mustSendSecret }),
    secret: { isChosen, current: current?.value, theirs, isReplaced },
    enableList: lacksList ? chosen(definition.events, session.fields)?.enable : undefined,
  };
}

function checkedUrl(typed: string, source: string, isRealApi: boolean): string {
  const url = URL.canParse(typed.trim()) ? new URL(typed.trim()) : undefined;
  const isReachable = isRealApi
    ? url?.protocol === 'https:' && !isLoopback(url.href)
    : /^https?:$/.test(url?.protocol ?? '');
  if (!url || !isReachable)
    throw new UserError('--url must begin with https://, and be an address that the provider can reach');
  if (url.username || url.password || url.search)
    throw new UserError(
      '--url must hold neither a user nor a query, since it is stored where any operator can read it',
    );
  return url.pathname === '/' ? urlOf({ baseUrl: url.origin }, source) : url.href;
}
