import { json, type MockCall } from '../../support/mock-api';
import {
  AccountLedger,
  BadRequest,
  byCreation,
  byEventTime,
  byUpdate,
  demand,
  hasBasicKey,
  isTextList,
  oneOf,
  only,
  type Position,
  pageOf,
  pageSize,
  parseJson,
  type State,
} from './account-ledger';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';

const PREFIXES = { customer: 'cus_', subscription: 'sub_', invoice: 'inv_', transaction: 'txn_' };
const TYPES: Record<string, string> = {
  customer: 'customer_changed',
  subscription: 'subscription_changed',
  invoice: 'invoice_updated',
  transaction: 'transaction_updated',
};
const LIST = /^\/api\/v2\/(event|customer|subscription|invoice|transaction)s$/;
const ENDPOINT_FIELDS =
  'name url api_version primary_url disabled send_card_resource basic_auth_username basic_auth_password';

const seconds = (time: number) => Math.floor(time / 1000);
const timeFilters = (field: string) => `${field}[after] ${field}[before] ${field}[between]`;
/** Invoices and transactions have no `created_at`. */
const creationField = (kind: string) => (kind === 'invoice' || kind === 'transaction' ? 'date' : 'created_at');

function failure(status: number, code: string, message: string, headers?: Record<string, string>): Response {
  const type = status === 400 || status === 404 ? 'invalid_request' : undefined;
  return json({ message, type, api_error_code: code, http_status_code: status }, status, headers);
}

const notFound = () => failure(404, 'resource_not_found', 'Not found.');

/** `between` has both its ends, and `after` and `before` have neither. */
function within(query: Record<string, string>, field: string): (time: number) => boolean {
  const read = (value: unknown, fallback: number) => {
    demand(value === undefined || /^\d{1,10}$/.test(String(value)), `${field} must be in Unix seconds.`);
    return value === undefined ? fallback : Number(value);
  };
  const between = query[`${field}[between]`];
  const ends = between === undefined ? [undefined, undefined] : parseJson(between);
  demand(Array.isArray(ends) && ends.length === 2, `${field}[between] must have two times.`);
  const first = Math.max(read(ends[0], 0), read(query[`${field}[after]`], -1) + 1);
  const last = Math.min(read(ends[1], Infinity), read(query[`${field}[before]`], Infinity) - 1);
  return (time) => seconds(time) >= first && seconds(time) <= last;
}

function show({ kind, id, createdAt, updatedAt, note, isRemoved = false }: State) {
  const fields = {
    customer: { auto_collection: 'on', meta_data: { note } },
    subscription: { customer_id: 'cus_owner', status: 'active', meta_data: { note } },
    invoice: { customer_id: 'cus_owner', status: 'paid', total: 100, po_number: note },
    transaction: { type: 'payment', status: 'success', amount: 100, reference_number: note },
  }[kind];
  const times = { [creationField(kind)]: seconds(createdAt), updated_at: seconds(updatedAt) };
  return { [kind]: { id, object: kind, ...times, resource_version: updatedAt, deleted: isRemoved, ...fields } };
}

export class ChargebeeApi extends ProviderMock {
  apiKey = 'test_not-a-real-key';
  readonly kinds = Object.keys(PREFIXES);
  private readonly ledger = new AccountLedger(() => this.now(), PREFIXES);
  private readonly names = new Map<string, string>();

  change(options: ChangeOptions = {}): Change {
    const state = this.ledger.change(options);
    const type = TYPES[state.kind] as string;
    const event = {
      id: this.ledger.newId('ev_'),
      occurred_at: seconds(state.updatedAt),
      source: 'api',
      object: 'event',
      api_version: 'v2',
      event_type: type,
      webhook_status: 'scheduled',
      content: show(state),
    };
    // By the time it is listed, its delivery has moved on, so the two bodies differ.
    if (!options.isSilent) this.ledger.log(event.id, type, state, { ...event, webhook_status: 're_scheduled' });
    return {
      id: state.id,
      type,
      webhook: { headers: { 'content-type': 'application/json' }, body: JSON.stringify(event) },
    };
  }

  /** Lists still have it under `include_deleted`. */
  remove(id: string): void {
    this.ledger.remove(id);
  }

  /** One without types gets every event. */
  addEndpoint(url: string, types = Object.values(TYPES)): [MockEndpoint] {
    const endpoint = { id: this.ledger.newId('whv2_'), url, types, isEnabled: true };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(waitMs: number): Response {
    return failure(429, 'api_request_limit_exceeded', 'Too many requests.', {
      'retry-after': String(Math.ceil(waitMs / 1000)),
    });
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && LIST.test(url.pathname);
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected answer(call: MockCall): Response {
    if (!hasBasicKey(call.headers, this.apiKey)) return failure(401, 'api_authentication_failed', 'Invalid key.');
    try {
      return this.route(call);
    } catch (error) {
      if (!(error instanceof BadRequest)) throw error;
      return failure(400, 'param_wrong_value', error.message);
    }
  }

  private route(call: MockCall): Response {
    const { pathname, searchParams } = call.url;
    const [, kind = '', id] = /^\/api\/v2\/(\w+)s(?:\/([^/]+))?$/.exec(pathname) ?? [];
    if (kind === 'webhook_endpoint') return this.webhookEndpoints(call, id);
    if (this.isListing(call))
      return kind === 'event' ? this.listEvents(searchParams) : this.listObjects(kind, searchParams);
    if (call.method !== 'GET' || !id) return notFound();
    only(searchParams, '');
    const event = kind === 'event' && this.ledger.events.find((each) => each.id === id);
    if (event) return json({ event: event.body });
    const state = this.ledger.find(kind, id);
    return state ? json(show(state)) : notFound();
  }

  /** The first of `orders` is the default, newest first. */
  private page<T>(
    all: T[],
    query: Record<string, string>,
    orders: Record<string, (item: T) => Position>,
    entryOf: (item: T) => unknown,
  ): Response {
    const [ascending, descending] = [query['sort_by[asc]'], query['sort_by[desc]']];
    demand(!ascending || !descending, 'Sort in one direction.');
    const [usual = '', ...others] = Object.keys(orders);
    const positionOf = orders[oneOf(ascending ?? descending, usual, ...others)] as (item: T) => Position;
    const offset = query.offset === undefined ? undefined : parseJson(query.offset);
    demand(offset === undefined || (isTextList(offset) && offset.length === 2), 'Invalid offset.');
    const { items, hasMore, end } = pageOf(all, positionOf, {
      isAscending: ascending !== undefined,
      after: offset && [Number(offset[0]), Number(offset[1])],
      size: Math.min(pageSize(query.limit, 10, 100), this.maxPageSize),
    });
    // The offset is JSON in a string, and must be sent back as it is.
    return json({ list: items.map(entryOf), next_offset: hasMore ? JSON.stringify(end?.map(String)) : undefined });
  }

  private listEvents(parameters: URLSearchParams): Response {
    const query = only(
      parameters,
      `limit offset sort_by[asc] sort_by[desc] event_type[is] event_type[in] ${timeFilters('occurred_at')}`,
    );
    const isInRange = within(query, 'occurred_at');
    const types = 'event_type[in]' in query ? parseJson(query['event_type[in]']) : undefined;
    demand(types === undefined || (isTextList(types) && types.length), 'event_type[in] must name types.');
    const events = this.ledger
      .listEvents()
      .filter(({ state }) => isInRange(state.updatedAt))
      .filter(({ type }) => (!types || types.includes(type)) && type === (query['event_type[is]'] ?? type));
    return this.page(events, query, { occurred_at: byEventTime }, (event) => ({ event: event.body }));
  }

  private listObjects(kind: string, parameters: URLSearchParams): Response {
    const creation = creationField(kind);
    const query = only(
      parameters,
      `limit offset sort_by[asc] sort_by[desc] include_deleted ${timeFilters('updated_at')} ${timeFilters(creation)}`,
    );
    const [wasCreated, wasUpdated] = [within(query, creation), within(query, 'updated_at')];
    const states = this.ledger
      .listObjects(kind, oneOf(query.include_deleted, 'false', 'true') === 'true')
      .filter((state) => wasCreated(state.createdAt) && wasUpdated(state.updatedAt));
    return this.page(states, query, { [creation]: byCreation, updated_at: byUpdate }, show);
  }

  private webhookEndpoints(call: MockCall, id?: string): Response {
    if (!this.mayReadEndpoints) return failure(403, 'api_authorization_failed', 'The key lacks this right.');
    const entryOf = (endpoint: MockEndpoint) => ({
      webhook_endpoint: {
        id: endpoint.id,
        name: this.names.get(endpoint.id) ?? 'Webhook',
        url: endpoint.url,
        disabled: !endpoint.isEnabled,
        primary_url: false,
        api_version: 'v2',
        enabled_events: endpoint.types.length ? endpoint.types : undefined,
      },
    });
    if (call.method === 'GET' && !id) {
      const query = only(call.url.searchParams, 'limit offset');
      return this.page(this.endpoints, query, { id: (endpoint) => [0, this.endpoints.indexOf(endpoint)] }, entryOf);
    }
    only(call.url.searchParams, '');
    let endpoint = this.endpoints.find((each) => each.id === id);
    if (endpoint && call.method === 'GET') return json(entryOf(endpoint));
    if (call.method !== 'POST' || (id && !endpoint)) return notFound();
    demand(call.headers.get('content-type')?.startsWith('application/x-www-form-urlencoded'), 'Expected a form.');
    const form = new URLSearchParams(call.body);
    // An array is sent as one numbered field for each item.
    const types: string[] = [];
    for (let name = 'enabled_events[0]'; form.has(name); name = `enabled_events[${types.length}]`) {
      types.push(...form.getAll(name));
      form.delete(name);
    }
    const fields = only(form, id ? ENDPOINT_FIELDS : `${ENDPOINT_FIELDS} chargebee_response_schema_type`);
    oneOf(fields.api_version, 'v2', 'v1');
    const isDisabled = oneOf(fields.disabled, 'false', 'true') === 'true';
    demand(id || (fields.name && URL.canParse(fields.url)), 'Give a name and a URL.');
    endpoint ??= this.addEndpoint(fields.url, [])[0];
    endpoint.url = fields.url ?? endpoint.url;
    if (types.length) endpoint.types = types;
    if (fields.disabled) endpoint.isEnabled = !isDisabled;
    if (fields.basic_auth_username)
      endpoint.secret = `${fields.basic_auth_username}:${fields.basic_auth_password ?? ''}`;
    if (fields.name) this.names.set(endpoint.id, fields.name);
    return json(entryOf(endpoint));
  }
}
