import { json, type MockCall } from '../../support/mock-api';
import {
  AccountLedger,
  BadRequest,
  byCreation,
  byEventTime,
  DAY_MS,
  demand,
  iso,
  isTextList,
  jsonBody,
  oneOf,
  only,
  type Position,
  pageOf,
  pageSize,
  type State,
  timeOf,
} from './account-ledger';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';

const PREFIXES = { user: 'user_', organization: 'org_', directory_user: 'directory_user_' };
const TYPES: Record<string, string> = {
  user: 'user.updated',
  organization: 'organization.updated',
  directory_user: 'dsync.user.updated',
};
const KIND_AT = new Map([
  ['/user_management/users', 'user'],
  ['/organizations', 'organization'],
  ['/directory_users', 'directory_user'],
]);

const notFound = () => json({ code: 'entity_not_found', message: 'Not found.' }, 404);

function utcTime(value: string | undefined, fallback: number): number {
  demand(value === undefined || value.endsWith('Z'), 'A time must end in Z.');
  return timeOf(value, fallback);
}

function show({ kind, id, createdAt, updatedAt, note }: State) {
  const email = `${id}@example.com`;
  const fields = {
    user: { email, email_verified: true, first_name: null, last_name: null, metadata: { note } },
    organization: { name: 'Example', domains: [], metadata: { note } },
    directory_user: { directory_id: 'directory_1', idp_id: id, email, state: 'active', custom_attributes: { note } },
  }[kind];
  return { object: kind, id, ...fields, created_at: iso(createdAt), updated_at: iso(updatedAt) };
}

/** The API adds the groups, which an event lacks. */
const served = (state: State) => ({ ...show(state), groups: state.kind === 'directory_user' ? [] : undefined });

export class WorkosApi extends ProviderMock {
  apiKey = 'sk_test_not-a-real-key';
  readonly kinds = Object.keys(PREFIXES);
  /** The list of events cannot be read without naming types. */
  override readonly source = { events: Object.values(TYPES) };
  private readonly ledger = new AccountLedger(() => this.now(), PREFIXES);

  change(options: ChangeOptions = {}): Change {
    const state = this.ledger.change(options);
    const type = TYPES[state.kind] as string;
    const event = { id: this.ledger.newId('event_'), event: type, data: show(state), created_at: iso(state.updatedAt) };
    if (!options.isSilent) this.ledger.log(event.id, type, state, { object: 'event', ...event });
    return {
      id: state.id,
      type,
      webhook: { headers: { 'content-type': 'application/json' }, body: JSON.stringify(event) },
    };
  }

  remove(id: string): void {
    this.ledger.remove(id);
  }

  addEndpoint(url: string, types = Object.values(TYPES)): [MockEndpoint] {
    const endpoint = { id: this.ledger.newId('we_'), url, types, isEnabled: true, secret: this.ledger.newId('secret') };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(waitMs: number): Response {
    return json({ message: 'Too many requests.' }, 429, { 'retry-after': String(Math.ceil(waitMs / 1000)) });
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && (url.pathname === '/events' || KIND_AT.has(url.pathname));
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected answer(call: MockCall): Response {
    if (call.headers.get('authorization') !== `Bearer ${this.apiKey}`) return json({ message: 'Unauthorized' }, 401);
    try {
      return this.route(call);
    } catch (error) {
      if (!(error instanceof BadRequest)) throw error;
      return json({ code: 'invalid_request_parameters', message: error.message }, 400);
    }
  }

  private route(call: MockCall): Response {
    const { pathname, searchParams } = call.url;
    const endpoint = /^\/webhook_endpoints(?:\/([^/]+))?$/.exec(pathname);
    if (endpoint) return this.webhookEndpoints(call, endpoint[1]);
    if (call.method !== 'GET') return notFound();
    if (pathname === '/events') return this.listEvents(searchParams);
    const kind = KIND_AT.get(pathname);
    if (kind) {
      // These lists have no filter on time.
      const query = only(searchParams, 'limit after order');
      return this.page(this.ledger.listObjects(kind), query, this.ledger.last(query.after), byCreation, served);
    }
    const [, path = '', id = ''] = /^(.*)\/([^/]+)$/.exec(pathname) ?? [];
    const state = this.ledger.find(KIND_AT.get(path), id);
    if (!state) return notFound();
    only(searchParams, '');
    return json(served(state));
  }

  /** `cursor` is the item whose id was sent as `after`. */
  private page<T extends { id: string }>(
    all: T[],
    query: Record<string, string>,
    cursor: T | undefined,
    positionOf: (item: T) => Position,
    entryOf: (item: T) => unknown,
  ): Response {
    demand(query.after === undefined || cursor, 'Invalid cursor.');
    const { items, hasMore } = pageOf(all, positionOf, {
      isAscending: oneOf(query.order, 'desc', 'asc') === 'asc',
      after: cursor && positionOf(cursor),
      size: Math.min(pageSize(query.limit, 10, 100), this.maxPageSize),
    });
    const list_metadata = { after: hasMore ? items.at(-1)?.id : null };
    return json({ object: 'list', data: items.map(entryOf), list_metadata });
  }

  private listEvents(parameters: URLSearchParams): Response {
    // The client never sends `order`, but the specification has it.
    const query = only(parameters, 'events range_start range_end limit after order');
    const types = parameters.getAll('events').flatMap((value) => value.split(','));
    demand(types.length && types.every((type) => /^\w+(\.\w+)+$/.test(type)), 'events must name types.');
    const [start, end] = [utcTime(query.range_start, -Infinity), utcTime(query.range_end, Infinity)];
    const events = this.ledger
      .listEvents(30 * DAY_MS)
      .filter(({ type, state }) => types.includes(type) && state.updatedAt >= start && state.updatedAt <= end);
    const cursor = this.ledger.events.find((event) => event.id === query.after);
    return this.page(events, query, cursor, byEventTime, (event) => event.body);
  }

  private webhookEndpoints(call: MockCall, id?: string): Response {
    if (!this.mayReadEndpoints) return json({ message: 'Forbidden' }, 403);
    const find = (wanted?: string) => this.endpoints.find((each) => each.id === wanted);
    const entryOf = (endpoint: MockEndpoint) => ({
      object: 'webhook_endpoint',
      id: endpoint.id,
      endpoint_url: endpoint.url,
      secret: endpoint.secret,
      status: endpoint.isEnabled ? 'enabled' : 'disabled',
      events: endpoint.types,
      created_at: iso(0),
      updated_at: iso(0),
    });
    if (call.method === 'GET' && !id) {
      const query = only(call.url.searchParams, 'limit after order');
      return this.page(this.endpoints, query, find(query.after), (each) => [0, this.endpoints.indexOf(each)], entryOf);
    }
    // There is no call that fetches one endpoint.
    if (id ? call.method !== 'PATCH' || !find(id) : call.method !== 'POST') return notFound();
    only(call.url.searchParams, '');
    const fields = only(jsonBody(call), id ? 'endpoint_url events status' : 'endpoint_url events');
    demand(isTextList(fields.events ?? []), 'events must be an array.');
    demand(id || (URL.canParse(fields.endpoint_url) && fields.events), 'Give endpoint_url and events.');
    const status = oneOf(fields.status, 'enabled', 'disabled');
    const endpoint = find(id) ?? this.addEndpoint(fields.endpoint_url)[0];
    endpoint.url = fields.endpoint_url ?? endpoint.url;
    endpoint.types = fields.events ?? endpoint.types;
    if (fields.status) endpoint.isEnabled = status === 'enabled';
    return json(entryOf(endpoint), id ? 200 : 201);
  }
}
