import { json, type MockCall } from '../../support/mock-api';
import {
  AccountLedger,
  BadRequest,
  byCreation,
  byEventTime,
  byUpdate,
  DAY_MS,
  demand,
  fromCursor,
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
  toCursor,
} from './account-ledger';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';

const VERSION = '2026-09-16';
const PREFIXES = { payment: 'PAY', order: 'ORD', refund: 'REF', customer: 'CUS', invoice: 'inv:0-' };
const LISTS = ['POST /v2/events', 'POST /v2/orders/search', 'GET /v2/payments', 'GET /v2/refunds'];

function failure(status: number, category: string, code: string, detail: string): Response {
  return json({ errors: [{ category, code, detail }] }, status);
}

const notFound = () => failure(404, 'INVALID_REQUEST_ERROR', 'NOT_FOUND', 'Not found.');

/** Both ends count. */
function within(range: unknown): (time: number) => boolean {
  const { start_at, end_at } = only(range, 'start_at end_at');
  const [start, end] = [timeOf(start_at, -Infinity), timeOf(end_at, Infinity)];
  return (time) => time >= start && time <= end;
}

export class SquareApi extends ProviderMock {
  apiKey = 'not-a-real-square-token';
  readonly kinds = Object.keys(PREFIXES);
  /** Square keeps no event from a time when this was off. */
  isListEnabled = false;
  readonly merchantId = 'MERCHANT1';
  /** The first is the main one. */
  readonly locations = ['LOCATION1', 'LOCATION2'];
  /** Where new objects are made. */
  locationId = 'LOCATION1';
  private readonly ledger = new AccountLedger(() => this.now(), PREFIXES);
  private readonly locationOf = new Map<string, string>();
  private readonly names = new Map<string, string>();

  change(options: ChangeOptions = {}): Change {
    const state = this.ledger.change(options);
    const { kind, id } = state;
    if (!this.locationOf.has(id)) this.locationOf.set(id, this.locationId);
    const object = this.show(state);
    const { version, location_id, created_at, updated_at } = object;
    // An order's event has only a summary, so the note is seen by fetching the order.
    const summary = { order_id: id, version, location_id, state: 'OPEN', created_at, updated_at };
    const type = `${kind}.updated`;
    const event = {
      merchant_id: this.merchantId,
      type,
      event_id: this.ledger.newId('00000000-0000-4000-8000-'),
      created_at: iso(state.updatedAt),
      data:
        kind === 'order'
          ? { type: 'order_updated', id, object: { order_updated: summary } }
          : { type: kind, id, object: { [kind]: object } },
    };
    if (this.isListEnabled && !options.isSilent) this.ledger.log(event.event_id, type, state, event);
    return { id, type, webhook: { headers: { 'content-type': 'application/json' }, body: JSON.stringify(event) } };
  }

  remove(id: string): void {
    this.ledger.remove(id);
  }

  addEndpoint(url: string, types = this.kinds.map((kind) => `${kind}.updated`)): [MockEndpoint] {
    const endpoint = { id: this.ledger.newId('wbhk_'), url, types, isEnabled: true, secret: this.ledger.newId('key') };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(): Response {
    return failure(429, 'RATE_LIMIT_ERROR', 'RATE_LIMITED', 'Too many requests.');
  }

  isListing({ method, url }: MockCall): boolean {
    return LISTS.includes(`${method} ${url.pathname}`);
  }

  isWrite(call: MockCall): boolean {
    return call.method !== 'GET' && !this.isListing(call);
  }

  protected answer(call: MockCall): Response {
    if (call.headers.get('authorization') !== `Bearer ${this.apiKey}`) {
      return failure(401, 'AUTHENTICATION_ERROR', 'UNAUTHORIZED', 'The token is not valid.');
    }
    try {
      // Without the header, Square uses the application's default version.
      demand(/^\d{4}-\d\d-\d\d$/.test(call.headers.get('square-version') ?? VERSION), 'Invalid Square-Version.');
      return this.route(call);
    } catch (error) {
      if (!(error instanceof BadRequest)) throw error;
      return failure(400, 'INVALID_REQUEST_ERROR', 'BAD_REQUEST', error.message);
    }
  }

  private route(call: MockCall): Response {
    const { pathname, searchParams } = call.url;
    const route = `${call.method} ${pathname}`;
    const subscription = /^\/v2\/webhooks\/subscriptions(?:\/([^/]+))?$/.exec(pathname);
    if (subscription) return this.subscriptions(call, subscription[1]);
    if (route === 'GET /v2/payments') return this.listMoney('payment', searchParams);
    if (route === 'GET /v2/refunds') return this.listMoney('refund', searchParams);
    only(searchParams, '');
    switch (route) {
      case 'POST /v2/events':
        return this.searchEvents(jsonBody(call));
      case 'POST /v2/orders/search':
        return this.searchOrders(jsonBody(call));
      case 'PUT /v2/events/enable':
      case 'PUT /v2/events/disable':
        only(jsonBody(call), '');
        this.isListEnabled = pathname.endsWith('/enable');
        return json({});
      case 'GET /v2/locations':
        return json({
          locations: this.locations.map((id) => ({ id, merchant_id: this.merchantId, status: 'ACTIVE' })),
        });
      case 'GET /v2/merchants/me':
      case `GET /v2/merchants/${this.merchantId}`:
        return json({
          merchant: { id: this.merchantId, country: 'US', status: 'ACTIVE', main_location_id: this.locations[0] },
        });
    }
    const [, kind, id = ''] = /^GET \/v2\/(\w+)s\/([^/]+)$/.exec(route) ?? [];
    const state = this.ledger.find(kind, decodeURIComponent(id));
    return state ? json({ [state.kind]: this.show(state) }) : notFound();
  }

  private show({ kind, id, createdAt, updatedAt, version, note }: State): Record<string, unknown> {
    const location_id = this.locationOf.get(id);
    const amount_money = { amount: 100, currency: 'USD' };
    const fields = {
      payment: { location_id, status: 'COMPLETED', amount_money, note },
      order: { location_id, version, state: 'OPEN', reference_id: note },
      refund: { location_id, status: 'COMPLETED', amount_money, reason: note },
      customer: { version, note },
      invoice: { location_id, version, status: 'DRAFT', description: note },
    }[kind];
    return { id, created_at: iso(createdAt), updated_at: iso(updatedAt), ...fields };
  }

  private page<T>(
    name: string,
    all: T[],
    positionOf: (item: T) => Position,
    show: (item: T) => unknown,
    { order, size, cursor, query }: { order: string; size: number; cursor?: string; query: unknown },
  ): Response {
    const asked = JSON.stringify(query ?? {});
    const { items, hasMore, end } = pageOf(all, positionOf, {
      isAscending: order === 'ASC',
      after: fromCursor(cursor, asked),
      size: Math.min(size, this.maxPageSize),
    });
    // An empty list is left out.
    return json({ [name]: end && items.map(show), cursor: end && hasMore ? toCursor(end, asked) : undefined });
  }

  private searchEvents(body: unknown): Response {
    const { cursor, limit, query } = only(body, 'cursor limit query');
    const { filter, sort } = only(query, 'filter sort');
    const { created_at, ...lists } = only(filter, 'created_at event_types merchant_ids location_ids');
    demand(Object.values(lists).every(isTextList), 'Expected an array.');
    const allows = (name: string, value?: string) => !lists[name]?.length || lists[name].includes(value);
    const isInRange = within(created_at);
    const { field, order } = only(sort, 'field order');
    oneOf(field, 'DEFAULT');
    const events = this.ledger
      .listEvents(28 * DAY_MS)
      .filter(({ type, state }) => isInRange(state.updatedAt) && allows('event_types', type))
      .filter(
        ({ state }) => allows('merchant_ids', this.merchantId) && allows('location_ids', this.locationOf.get(state.id)),
      );
    const paging = { order: oneOf(order, 'DESC', 'ASC'), size: pageSize(limit, 100, 100), cursor, query };
    return this.page('events', events, byEventTime, (event) => event.body, paging);
  }

  private listMoney(kind: string, parameters: URLSearchParams): Response {
    const { cursor, limit, ...query } = only(
      parameters,
      'cursor limit begin_time end_time updated_at_begin_time updated_at_end_time sort_field sort_order location_id',
    );
    const wasCreated = within({ start_at: query.begin_time ?? iso(this.now() - 365 * DAY_MS), end_at: query.end_time });
    const wasUpdated = within({ start_at: query.updated_at_begin_time, end_at: query.updated_at_end_time });
    // Unless one is named, payments are of the main location alone, and refunds of all.
    const location = query.location_id ?? (kind === 'payment' ? this.locations[0] : undefined);
    const states = this.ledger
      .listObjects(kind)
      .filter((state) => wasCreated(state.createdAt) && wasUpdated(state.updatedAt))
      .filter((state) => !location || this.locationOf.get(state.id) === location);
    const positionOf = oneOf(query.sort_field, 'CREATED_AT', 'UPDATED_AT') === 'CREATED_AT' ? byCreation : byUpdate;
    // These two lists cut a larger limit down instead of refusing it.
    const size = Math.min(pageSize(limit, 100, Infinity), 100);
    const paging = { order: oneOf(query.sort_order, 'DESC', 'ASC'), size, cursor, query: Object.entries(query).sort() };
    return this.page(`${kind}s`, states, positionOf, (state) => this.show(state), paging);
  }

  private searchOrders(body: unknown): Response {
    const {
      location_ids: places,
      cursor,
      limit,
      query,
      return_entries,
    } = only(body, 'location_ids cursor limit query return_entries');
    demand(!return_entries, 'The mock has only whole orders.');
    demand(isTextList(places) && places.length >= 1 && places.length <= 10, 'Name from 1 to 10 locations.');
    demand(
      places.every((id) => this.locations.includes(id)),
      'Unknown location.',
    );
    const { filter, sort } = only(query, 'filter sort');
    const { sort_field, sort_order } = only(sort, 'sort_field sort_order');
    const field = oneOf(sort_field, 'CREATED_AT', 'UPDATED_AT').toLowerCase();
    const ranges = only(only(filter, 'date_time_filter').date_time_filter, 'created_at updated_at');
    demand(
      Object.keys(ranges).every((name) => name === field),
      'Sort by the time that is filtered on.',
    );
    const isInRange = within(ranges[field]);
    const positionOf = field === 'created_at' ? byCreation : byUpdate;
    const states = this.ledger
      .listObjects('order')
      .filter((state) => isInRange(positionOf(state)[0]) && places.includes(this.locationOf.get(state.id) ?? ''));
    const paging = { order: oneOf(sort_order, 'DESC', 'ASC'), size: pageSize(limit, 500, 1000), cursor, query };
    return this.page('orders', states, positionOf, (state) => this.show(state), paging);
  }

  private subscriptions(call: MockCall, id?: string): Response {
    if (!this.mayReadEndpoints) return failure(403, 'AUTHENTICATION_ERROR', 'INSUFFICIENT_SCOPES', 'Not allowed.');
    const show = (endpoint: MockEndpoint) => ({
      id: endpoint.id,
      name: this.names.get(endpoint.id) ?? 'Webhook',
      enabled: endpoint.isEnabled,
      event_types: endpoint.types,
      notification_url: endpoint.url,
      api_version: VERSION,
    });
    if (call.method === 'GET' && !id) {
      const { cursor, limit, ...query } = only(call.url.searchParams, 'cursor limit include_disabled sort_order');
      const showsAll = oneOf(query.include_disabled, 'false', 'true') === 'true';
      const shown = this.endpoints.filter((endpoint) => showsAll || endpoint.isEnabled);
      const paging = {
        order: oneOf(query.sort_order, 'ASC', 'DESC'),
        size: pageSize(limit, 100, 100),
        cursor,
        query: showsAll,
      };
      return this.page('subscriptions', shown, (endpoint) => [0, this.endpoints.indexOf(endpoint)], show, paging);
    }
    only(call.url.searchParams, '');
    let endpoint = this.endpoints.find((each) => each.id === id);
    if (id ? !endpoint || !['GET', 'PUT'].includes(call.method) : call.method !== 'POST') return notFound();
    const { subscription } = only(jsonBody(call), id ? 'subscription' : 'subscription idempotency_key');
    const fields = only(subscription, 'name enabled event_types notification_url api_version');
    demand(isTextList(fields.event_types ?? []), 'event_types must be an array.');
    demand(typeof (fields.enabled ?? true) === 'boolean', 'enabled must be a boolean.');
    demand(id || (URL.canParse(fields.notification_url) && fields.event_types?.length), 'Give a URL and event types.');
    endpoint ??= this.addEndpoint(fields.notification_url)[0];
    endpoint.url = fields.notification_url ?? endpoint.url;
    endpoint.types = fields.event_types ?? endpoint.types;
    endpoint.isEnabled = fields.enabled ?? endpoint.isEnabled;
    if (fields.name) this.names.set(endpoint.id, fields.name);
    // Only creating and fetching one show its key.
    return json({
      subscription: { ...show(endpoint), signature_key: call.method === 'PUT' ? undefined : endpoint.secret },
    });
  }
}
