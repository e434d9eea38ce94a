import { json, type MockCall } from '../../support/mock-api';
import {
  AccountLedger,
  BadRequest,
  byCreation,
  byEventTime,
  demand,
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

const PREFIXES = { payment: 'PM', mandate: 'MD', subscription: 'SB', refund: 'RF' };
const ACTIONS: Record<string, string> = {
  payment: 'confirmed',
  mandate: 'active',
  subscription: 'amended',
  refund: 'paid',
};
const LIST = /^\/(event|webhook|payment|mandate|subscription|refund)s$/;
const LIST_PARAMETERS = 'limit after created_at[gt] created_at[gte] created_at[lt] created_at[lte]';

interface Delivery {
  readonly id: string;
  readonly position: Position;
  readonly listedAt: number;
  readonly url: string;
  readonly body: string;
}

function failure(code: number, reason: string, message: string, headers?: Record<string, string>): Response {
  const error = { message, type: 'invalid_api_usage', code, request_id: 'request1', errors: [{ reason, message }] };
  return json({ error }, code, headers);
}

const notFound = () => failure(404, 'resource_not_found', 'Not found.');

/** An object has no time of update and no version. */
function showObject({ kind, id, createdAt, note }: State) {
  const money = kind === 'mandate' ? {} : { amount: 100, currency: 'GBP' };
  const status = kind === 'subscription' ? 'active' : ACTIONS[kind];
  return { id, created_at: iso(createdAt), status, ...money, metadata: { note }, links: {} };
}

function showDelivery({ id, position, url, body }: Delivery) {
  return {
    id,
    created_at: iso(position[0]),
    url,
    is_test: false,
    successful: false,
    request_body: body,
    request_headers: { 'Content-Type': 'application/json', 'Webhook-Signature': 'an-old-signature' },
    response_code: 503,
    response_body: '',
  };
}

export class GocardlessApi extends ProviderMock {
  apiKey = 'sandbox_not-a-real-token';
  readonly kinds = Object.keys(PREFIXES);
  /** The ids of the deliveries that somebody asked to have sent again. */
  readonly retried: string[] = [];
  private readonly ledger = new AccountLedger(() => this.now(), PREFIXES);
  private readonly deliveries: Delivery[] = [];

  change(options: ChangeOptions = {}): Change {
    const state = this.ledger.change(options);
    const { kind, id, updatedAt, listedAt, note } = state;
    const event = {
      id: this.ledger.newId('EV'),
      created_at: iso(updatedAt),
      resource_type: `${kind}s`,
      action: ACTIONS[kind],
      links: { [kind]: id },
      details: { origin: 'gocardless', cause: `${kind}_${ACTIONS[kind]}` },
      metadata: {},
      resource_metadata: { note },
    };
    const type = `${event.resource_type}.${event.action}`;
    const bodyOf = (webhook_id: string) => JSON.stringify({ events: [event], meta: { webhook_id } });
    if (!options.isSilent) {
      this.ledger.log(event.id, type, state, event);
      for (const { url } of this.endpoints.filter((endpoint) => endpoint.isEnabled)) {
        const id = this.ledger.newId('WB');
        this.deliveries.push({ id, position: [updatedAt, this.deliveries.length], listedAt, url, body: bodyOf(id) });
      }
    }
    return {
      id,
      type,
      webhook: { headers: { 'content-type': 'application/json' }, body: bodyOf(this.ledger.newId('WB')) },
    };
  }

  remove(id: string): void {
    this.ledger.remove(id);
  }

  /** An endpoint gets every event. It is made in the dashboard, and the API has no call about it. */
  addEndpoint(url: string): MockEndpoint[] {
    const endpoint = { id: this.ledger.newId('WE'), url, types: [], isEnabled: true };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(waitMs: number): Response {
    return failure(429, 'rate_limit_exceeded', 'Too many requests.', {
      'ratelimit-limit': '1000',
      'ratelimit-remaining': '0',
      'ratelimit-reset': new Date(Math.ceil((this.now() + waitMs) / 1000) * 1000).toUTCString(),
    });
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && LIST.test(url.pathname);
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected answer(call: MockCall): Response {
    const authorization = call.headers.get('authorization');
    const version = call.headers.get('gocardless-version');
    if (!authorization) return failure(401, 'missing_authorization_header', 'Send a token.');
    if (authorization !== `Bearer ${this.apiKey}`) return failure(401, 'access_token_not_found', 'Unknown token.');
    if (!version) return failure(400, 'missing_version_header', 'Send GoCardless-Version.');
    if (version !== '2015-07-06') return failure(400, 'version_not_found', 'Unknown version.');
    try {
      return this.route(call);
    } catch (error) {
      if (!(error instanceof BadRequest)) throw error;
      return failure(400, 'bad_request', error.message);
    }
  }

  private route(call: MockCall): Response {
    const { pathname, searchParams } = call.url;
    if (this.isListing(call)) return this.list(pathname.slice(1, -1), searchParams);
    const [, kind, id = '', retry] = /^\/(\w+)s\/([^/]+)(\/actions\/retry)?$/.exec(pathname) ?? [];
    if (call.method !== (retry ? 'POST' : 'GET') || (retry && kind !== 'webhook')) return notFound();
    only(searchParams, '');
    const state = this.ledger.find(kind, id);
    if (state) return json({ [`${kind}s`]: showObject(state) });
    const event = kind === 'event' && this.ledger.events.find((each) => each.id === id);
    if (event) return json({ events: event.body });
    const delivery = kind === 'webhook' && this.deliveries.find((each) => each.id === id);
    if (!delivery) return notFound();
    if (retry) {
      only(only(jsonBody(call), 'data').data, '');
      this.retried.push(id);
    }
    return json({ webhooks: showDelivery(delivery) });
  }

  private list(kind: string, parameters: URLSearchParams): Response {
    if (kind === 'event') {
      // Each filter takes one value, so several types cannot be asked for at once.
      const query = only(parameters, `${LIST_PARAMETERS} resource_type action`);
      const filters = ['resource_type', 'action'].filter((name) => name in query);
      for (const name of filters) demand(/^[a-z_]+$/.test(parameters.getAll(name).join()), `Invalid ${name}.`);
      const events = this.ledger.listEvents().filter(({ body }) => filters.every((name) => body[name] === query[name]));
      const cursor = this.ledger.events.find((event) => event.id === query.after);
      return this.page('events', events, query, cursor, byEventTime, (event) => event.body);
    }
    if (kind === 'webhook') {
      const query = only(parameters, `${LIST_PARAMETERS} successful is_test`);
      // Every delivery here is a real one that failed.
      const fits = [query.successful, query.is_test].every((value) => oneOf(value, 'false', 'true') === 'false');
      const deliveries = this.deliveries.filter((delivery) => fits && delivery.listedAt <= this.now());
      const cursor = this.deliveries.find((delivery) => delivery.id === query.after);
      return this.page('webhooks', deliveries, query, cursor, (delivery) => delivery.position, showDelivery);
    }
    const query = only(parameters, LIST_PARAMETERS);
    return this.page(
      `${kind}s`,
      this.ledger.listObjects(kind),
      query,
      this.ledger.last(query.after),
      byCreation,
      showObject,
    );
  }

  /** Newest first. `cursor` is the item whose id was sent as `after`. */
  private page<T extends { id: string }>(
    name: string,
    all: T[],
    query: Record<string, string>,
    cursor: T | undefined,
    positionOf: (item: T) => Position,
    show: (item: T) => unknown,
  ): Response {
    demand(query.after === undefined || cursor, 'Invalid cursor.');
    const bound = (operator: string, fallback: number) => timeOf(query[`created_at[${operator}]`], fallback);
    const first = Math.max(bound('gte', -Infinity), bound('gt', -Infinity) + 1);
    const last = Math.min(bound('lte', Infinity), bound('lt', Infinity) - 1);
    const limit = Math.min(pageSize(query.limit, 50, 500), this.maxPageSize);
    const inRange = all.filter((item) => positionOf(item)[0] >= first && positionOf(item)[0] <= last);
    const { items, hasMore } = pageOf(inRange, positionOf, {
      isAscending: false,
      after: cursor && positionOf(cursor),
      size: limit,
    });
    const cursors = { before: (cursor && items[0]?.id) ?? null, after: hasMore ? items.at(-1)?.id : null };
    return json({ [name]: items.map(show), meta: { cursors, limit } });
  }
}
