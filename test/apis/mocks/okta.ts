import { json, type MockCall } from '../../support/mock-api';
import {
  AccountLedger,
  BadRequest,
  byCreation,
  byEventTime,
  DAY_MS,
  demand,
  fromCursor,
  iso,
  isTextList,
  jsonBody,
  type LoggedEvent,
  oneOf,
  only,
  type Position,
  pageOf,
  pageSize,
  type State,
  timeOf,
  toCursor,
} from './account-ledger';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';

const TYPE = 'user.account.update_profile';
const UUID = '00000000-0000-4000-8000-';

function failure(status: number, errorCode: string, errorSummary: string, headers?: Record<string, string>): Response {
  return json({ errorCode, errorSummary, errorLink: errorCode, errorId: 'oae1', errorCauses: [] }, status, headers);
}

const notFound = () => failure(404, 'E0000007', 'Not found.');
const byStorage = (event: LoggedEvent): Position => [event.state.listedAt, event.serial];

/** Reads comparisons of one field that are joined by one word, which is all of the filter language that the mock has. */
function comparisons(filter: string | undefined, field: string, joiner: string): [operator: string, value: string][] {
  const terms = filter?.replace(/^\((.*)\)$/, '$1').split(new RegExp(` ${joiner} `, 'i')) ?? [];
  return terms.map((term) => {
    const [, name, operator, value] = /^\(?(\w+) (\w+) "([^"]+)"\)?$/.exec(term) ?? [];
    demand(name === field && operator && value, `Invalid filter: ${term}`);
    return [operator.toLowerCase(), value];
  });
}

function showUser({ id, createdAt, updatedAt, note }: State) {
  const profile = { login: `${id}@example.com`, email: `${id}@example.com`, title: note };
  return { id, status: 'ACTIVE', created: iso(createdAt), lastUpdated: iso(updatedAt), profile };
}

export class OktaApi extends ProviderMock {
  apiKey = 'not-a-real-okta-token';
  readonly kinds = ['user'];
  /** Stands for the challenge that Okta sends to a hook's URL. */
  answersChallenge: (endpoint: MockEndpoint) => boolean | Promise<boolean> = () => true;
  /** Whether each hook that awaits verification is active. It gets no events either way, so it is not `isEnabled`. */
  readonly unverified = new Map<string, boolean>();
  private readonly ledger = new AccountLedger(() => this.now(), { user: '00u' });
  private readonly details = new Map<string, { name: string; key?: string }>();

  change(options: ChangeOptions = {}): Change {
    const state = this.ledger.change(options);
    const event = this.logEvent(TYPE, state, options.isSilent);
    const envelope = {
      eventType: 'com.okta.event_hook',
      eventTypeVersion: '1.0',
      cloudEventsVersion: '0.1',
      eventId: this.ledger.newId(UUID),
      eventTime: event.published,
      contentType: 'application/json',
      data: { events: [event] },
    };
    return {
      id: state.id,
      type: TYPE,
      webhook: { headers: { 'content-type': 'application/json' }, body: JSON.stringify(envelope) },
    };
  }

  /** Logs what a poll must filter out: the log also holds events that no hook asked for. */
  signIn(userId: string): void {
    const now = this.now();
    const user = this.ledger.last(userId);
    if (!user) throw new Error(`The mock has no user ${userId}.`);
    this.logEvent('user.session.start', {
      ...user,
      updatedAt: now,
      listedAt: now,
      note: undefined,
    });
  }

  remove(id: string): void {
    this.ledger.remove(id);
  }

  addEndpoint(url: string, types = [TYPE]): [MockEndpoint] {
    const endpoint = { id: this.ledger.newId('who'), url, types, isEnabled: true };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(waitMs: number): Response {
    return failure(429, 'E0000047', 'Too many requests.', {
      'x-rate-limit-limit': '60',
      'x-rate-limit-remaining': '0',
      'x-rate-limit-reset': String(Math.ceil((this.now() + waitMs) / 1000)),
    });
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && ['/api/v1/logs', '/api/v1/users'].includes(url.pathname);
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected async answer(call: MockCall): Promise<Response> {
    if (call.headers.get('authorization') !== `SSWS ${this.apiKey}`) return failure(401, 'E0000011', 'Invalid token.');
    try {
      return await this.route(call);
    } catch (error) {
      if (!(error instanceof BadRequest)) throw error;
      return failure(400, 'E0000001', error.message);
    }
  }

  private logEvent(eventType: string, state: State, isSilent = false) {
    const event = {
      uuid: this.ledger.newId(UUID),
      published: iso(state.updatedAt),
      eventType,
      version: '0',
      severity: 'INFO',
      outcome: { result: 'SUCCESS' },
      target: [{ id: state.id, type: 'User', alternateId: `${state.id}@example.com` }],
      debugContext: { debugData: { note: state.note } },
    };
    if (!isSilent) this.ledger.log(event.uuid, eventType, state, event);
    return event;
  }

  private route(call: MockCall): Response | Promise<Response> {
    const { pathname, searchParams } = call.url;
    if (this.isListing(call)) return pathname.endsWith('logs') ? this.listLog(call.url) : this.listUsers(call.url);
    only(searchParams, '');
    const hook = /^\/api\/v1\/eventHooks(?:\/([^/]+)(?:\/lifecycle\/(activate|deactivate|verify))?)?$/.exec(pathname);
    if (hook) return this.eventHooks(call, hook[1], hook[2]);
    const user = call.method === 'GET' && this.ledger.find('user', pathname.replace('/api/v1/users/', ''));
    return user ? json(showUser(user)) : notFound();
  }

  /** A `self` link always comes first. */
  private linked(url: URL, items: unknown[], hasNext: boolean, end?: Position): Response {
    const link = new URL(url.pathname + url.search, this.linkOrigin ?? url.origin);
    const links = [`<${link}>; rel="self"`];
    if (end) link.searchParams.set('after', toCursor(end));
    if (hasNext) links.push(`<${link}>; rel="next"`);
    return json(items, 200, { link: links.join(', ') });
  }

  private listLog(url: URL): Response {
    const query = only(url.searchParams, 'since until after filter limit sortOrder');
    const isAscending = oneOf(query.sortOrder, 'ASCENDING', 'DESCENDING') === 'ASCENDING';
    // A polling query goes by when an event was stored, and never ends.
    const isPolling = isAscending && query.until === undefined;
    const positionOf = isPolling ? byStorage : byEventTime;
    const until = timeOf(query.until, this.now());
    const since = timeOf(query.since, until - 7 * DAY_MS);
    const types = comparisons(query.filter, 'eventType', 'or').map(([operator, type]) => oneOf(operator, 'eq') && type);
    const events = this.ledger
      .listEvents(90 * DAY_MS)
      .filter((event) => positionOf(event)[0] >= since && positionOf(event)[0] <= until)
      .filter((event) => !types.length || types.includes(event.type));
    const size = Math.min(pageSize(query.limit, 100, 1000), this.maxPageSize);
    const { items, hasMore, end } = pageOf(events, positionOf, { isAscending, after: fromCursor(query.after), size });
    return this.linked(
      url,
      items.map((event) => event.body),
      isPolling || hasMore,
      end,
    );
  }

  private listUsers(url: URL): Response {
    const query = only(url.searchParams, 'filter search after limit');
    let users = this.ledger.listObjects('user');
    for (const [operator, value] of comparisons(query.search ?? query.filter, 'lastUpdated', 'and')) {
      const signs = { eq: [0], gt: [1], ge: [0, 1], lt: [-1], le: [-1, 0] }[
        oneOf(operator, 'eq', 'gt', 'ge', 'lt', 'le')
      ];
      const time = timeOf(value, 0);
      users = users.filter((user) => signs.includes(Math.sign(user.updatedAt - time)));
    }
    const size = Math.min(pageSize(query.limit, 200, 200), this.maxPageSize);
    const { items, hasMore, end } = pageOf(users, byCreation, {
      isAscending: true,
      after: fromCursor(query.after),
      size,
    });
    return this.linked(url, items.map(showUser), hasMore, end);
  }

  private showHook({ id, url, types, isEnabled, secret }: MockEndpoint) {
    const { name = id, key = 'Authorization' } = this.details.get(id) ?? {};
    // The secret is never shown.
    const authScheme = secret === undefined ? undefined : { type: 'HEADER', key };
    return {
      id,
      name,
      status: (this.unverified.get(id) ?? isEnabled) ? 'ACTIVE' : 'INACTIVE',
      verificationStatus: this.unverified.has(id) ? 'UNVERIFIED' : 'VERIFIED',
      events: { type: 'EVENT_TYPE', items: types, filter: null },
      channel: { type: 'HTTP', version: '1.0.0', config: { uri: url, headers: [], method: 'POST', authScheme } },
    };
  }

  private async eventHooks(call: MockCall, id?: string, action?: string): Promise<Response> {
    if (!this.mayReadEndpoints) return failure(403, 'E0000006', 'The token lacks this right.');
    if (!id && call.method === 'GET') return json(this.endpoints.map((each) => this.showHook(each)));
    if (!id && call.method === 'POST') return json(this.showHook(this.saveHook(jsonBody(call))));
    const hook = this.endpoints.find((each) => each.id === id);
    if (!hook || !(action ? ['POST'] : ['GET', 'PUT']).includes(call.method)) return notFound();
    if (call.method === 'PUT') this.saveHook(jsonBody(call), hook);
    if (action === 'verify') {
      demand(await this.answersChallenge(hook), 'The endpoint did not answer the challenge.');
      hook.isEnabled = this.unverified.get(hook.id) ?? hook.isEnabled;
      this.unverified.delete(hook.id);
    } else if (action && this.unverified.has(hook.id)) this.unverified.set(hook.id, action === 'activate');
    else if (action) hook.isEnabled = action === 'activate';
    return json(this.showHook(hook));
  }

  /** Replacing takes the whole hook, as creating does. Its read-only fields are ignored. */
  private saveHook(body: unknown, old?: MockEndpoint): MockEndpoint {
    const { name, events, channel } = only(
      body,
      'name description events channel id status verificationStatus created createdBy lastUpdated _links',
    );
    const { type, items } = only(events, 'type items filter');
    const { uri, authScheme } = only(only(channel, 'type version config').config, 'uri authScheme headers method');
    const { key, value } = only(authScheme, 'type key value');
    demand(name && type === 'EVENT_TYPE' && isTextList(items) && items.length, 'Give a name and event types.');
    demand(channel?.type === 'HTTP' && channel.version === '1.0.0', 'The channel must be HTTP, version 1.0.0.');
    demand(URL.canParse(uri) && uri.startsWith('https://'), 'The URI must be HTTPS.');
    demand(!authScheme || (authScheme.type === 'HEADER' && key && (value || old)), 'Invalid authScheme.');
    const hook = old ?? this.addEndpoint(uri)[0];
    const secret = authScheme ? (value ?? hook.secret) : undefined;
    // A new or changed channel must be verified.
    if (!old || uri !== hook.url || secret !== hook.secret) {
      this.unverified.set(hook.id, this.unverified.get(hook.id) ?? hook.isEnabled);
      hook.isEnabled = false;
    }
    this.details.set(hook.id, { name, key });
    return Object.assign(hook, { url: uri, types: items, secret });
  }
}
