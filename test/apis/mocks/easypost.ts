import { json, type MockCall } from '../../support/mock-api';
import {
  AccountLedger,
  BadRequest,
  byCreation,
  byEventTime,
  DAY_MS,
  demand,
  hasBasicKey,
  iso,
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

const PREFIXES = { tracker: 'trk_', shipment: 'shp_' };
const LIST = /^\/v2\/(event|tracker|shipment)s$/;
const LIST_PARAMETERS = 'start_datetime end_datetime page_size before_id';
const MONTH_MS = 30 * DAY_MS;
const mode = 'production';

/** Its times have no fractions. */
const stamp = (time: number) => iso(time).replace(/\.\d+/, '');
const failure = (status: number, code: string, message: string) =>
  json({ error: { code, message, errors: [] } }, status);
const notFound = () => failure(404, 'NOT_FOUND', 'Not found.');

function show({ kind, id, createdAt, updatedAt, note }: State) {
  const fields =
    kind === 'tracker'
      ? { object: 'Tracker', carrier: 'USPS', tracking_details: [{ object: 'TrackingDetail', message: note }] }
      : { object: 'Shipment', reference: note };
  return { id, mode, status: 'in_transit', ...fields, created_at: stamp(createdAt), updated_at: stamp(updatedAt) };
}

export class EasypostApi extends ProviderMock {
  apiKey = 'EZAKnot-a-real-key';
  readonly kinds = Object.keys(PREFIXES);
  private readonly ledger = new AccountLedger(() => this.now(), PREFIXES);
  private readonly payloads = new Map<string, { id: string }[]>();

  /** A change to a shipment is always silent, because no event carries one. */
  change(options: ChangeOptions = {}): Change {
    const state = this.ledger.change(options);
    const type = `${state.kind}.updated`;
    const urls = this.endpoints.filter((endpoint) => endpoint.isEnabled).map((endpoint) => endpoint.url);
    const times = { created_at: stamp(state.updatedAt), updated_at: stamp(state.updatedAt) };
    const event = {
      id: this.ledger.newId('evt_'),
      object: 'Event',
      mode,
      description: type,
      pending_urls: urls,
      completed_urls: [],
      ...times,
    };
    const headers = { 'content-type': 'application/json' };
    const body = JSON.stringify({ ...event, status: 'pending', previous_attributes: {}, result: show(state) });
    if (!options.isSilent && state.kind === 'tracker') {
      // The API's event has no `result`. Only an attempt to deliver it keeps that.
      this.ledger.log(event.id, type, state, { ...event, status: urls.length ? 'failed' : 'completed' });
      const attempt = (request_url: string) => ({
        id: this.ledger.newId('payload_'),
        object: 'Payload',
        request_url,
        request_headers: { ...headers, 'X-Hmac-Signature': 'hmac-sha256-hex=an-old-signature' },
        request_body: body,
        response_code: 503,
        response_body: null,
        ...times,
      });
      this.payloads.set(event.id, urls.map(attempt));
    }
    return { id: state.id, type, webhook: { headers, body } };
  }

  remove(id: string): void {
    this.ledger.remove(id);
  }

  /** A webhook has no types: it gets every event. */
  addEndpoint(url: string): [MockEndpoint] {
    const endpoint = { id: this.ledger.newId('hook_'), url, types: [], isEnabled: true };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(): Response {
    return failure(429, 'RATE_LIMITED', 'Too many requests.');
  }

  /** An event's payloads are not paged, and count as a fetch. */
  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && LIST.test(url.pathname);
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected answer(call: MockCall): Response {
    if (!hasBasicKey(call.headers, this.apiKey)) return failure(401, 'UNAUTHORIZED', 'The key is not valid.');
    try {
      return this.route(call);
    } catch (error) {
      if (!(error instanceof BadRequest)) throw error;
      return failure(400, 'BAD_REQUEST', error.message);
    }
  }

  private route(call: MockCall): Response {
    const { pathname, searchParams } = call.url;
    if (this.isListing(call)) return this.list(pathname.replace(LIST, '$1'), searchParams);
    only(searchParams, '');
    const hook = /^\/v2\/webhooks(?:\/([^/]+))?$/.exec(pathname);
    if (hook) return this.webhooks(call, hook[1]);
    const found = call.method === 'GET' && this.find(pathname);
    return found ? json(found) : notFound();
  }

  private find(path: string): object | undefined {
    const [, kind, id = '', below, payloadId] = /^\/v2\/(\w+)s\/([^/]+)(\/payloads(?:\/([^/]+))?)?$/.exec(path) ?? [];
    if (kind !== 'event') {
      const state = below ? undefined : this.ledger.find(kind, id);
      return state && show(state);
    }
    if (!below) return this.ledger.events.find((event) => event.id === id)?.body;
    const payloads = this.payloads.get(id);
    return payloadId ? payloads?.find((payload) => payload.id === payloadId) : payloads && { payloads };
  }

  private list(kind: string, parameters: URLSearchParams): Response {
    const query = only(
      parameters,
      kind === 'shipment' ? `${LIST_PARAMETERS} purchased include_children` : LIST_PARAMETERS,
    );
    if (kind === 'event') {
      const cursor = this.ledger.events.find((event) => event.id === query.before_id);
      return this.page('events', this.ledger.listEvents(), query, cursor, byEventTime, (event) => event.body);
    }
    // Every shipment here is purchased and the account's own, so these change nothing.
    for (const flag of [query.purchased, query.include_children]) oneOf(flag, 'true', 'false');
    return this.page(
      `${kind}s`,
      this.ledger.listObjects(kind),
      query,
      this.ledger.last(query.before_id),
      byCreation,
      show,
    );
  }

  /** Newest first. `cursor` is the item whose id was sent as `before_id`. */
  private page<T>(
    name: string,
    all: T[],
    query: Record<string, string>,
    cursor: T | undefined,
    positionOf: (item: T) => Position,
    entryOf: (item: T) => unknown,
  ): Response {
    demand(query.before_id === undefined || cursor, 'Invalid before_id.');
    // A missing bound lies a month from the other, so an old start alone misses what is new.
    const start = timeOf(query.start_datetime, timeOf(query.end_datetime, this.now()) - MONTH_MS);
    const end = timeOf(query.end_datetime, query.start_datetime ? start + MONTH_MS : Infinity);
    const inRange = all.filter((item) => positionOf(item)[0] > start && positionOf(item)[0] < end);
    // From the second page on, the client sends an empty `page_size` if it was given none.
    const size = Math.min(pageSize(query.page_size || undefined, 20, 100), this.maxPageSize);
    const { items, hasMore } = pageOf(inRange, positionOf, {
      isAscending: false,
      after: cursor && positionOf(cursor),
      size,
    });
    return json({ [name]: items.map(entryOf), has_more: hasMore });
  }

  private webhooks(call: MockCall, id?: string): Response {
    if (!this.mayReadEndpoints) return failure(403, 'FORBIDDEN', 'The key lacks this right.');
    const entryOf = ({ id, url, isEnabled }: MockEndpoint) => ({
      id,
      object: 'Webhook',
      mode,
      url,
      disabled_at: isEnabled ? null : stamp(this.now()),
      custom_headers: [],
    });
    if (!id && call.method === 'GET') return json({ webhooks: this.endpoints.map(entryOf) });
    let endpoint = this.endpoints.find((each) => each.id === id);
    if (endpoint && call.method === 'GET') return json(entryOf(endpoint));
    if (id ? !endpoint || call.method !== 'PATCH' : call.method !== 'POST') return notFound();
    // The client wraps the fields when it creates, and not when it updates.
    const body = jsonBody(call);
    const given = body?.webhook ? only(body, 'webhook').webhook : body;
    const fields = only(given, id ? 'webhook_secret custom_headers' : 'url webhook_secret custom_headers');
    demand(id || URL.canParse(fields.url), 'Give a URL.');
    endpoint ??= this.addEndpoint(fields.url)[0];
    endpoint.secret = fields.webhook_secret ?? endpoint.secret;
    // Any update enables it.
    endpoint.isEnabled = true;
    return json(entryOf(endpoint), id ? 200 : 201);
  }
}
