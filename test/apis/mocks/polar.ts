import {
  answerOrRefusal,
  type Fields,
  ignored,
  isBoolean,
  isBooleanText,
  isRfc3339,
  isText,
  isWithin,
  jsonFields,
  listOf,
  matching,
  oneOf,
  problemOf,
  type Rule,
  type Rules,
  refuse,
  upTo,
} from '../../support/call-rules';
import { LaggingObjects } from '../../support/lagging-objects';
import { json, type MockCall } from '../../support/mock-api';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';

const ARCHIVED_AFTER_MS = 90 * 86_400_000;
const ORGANIZATION_ID = '00000000-0000-4000-8000-000000000000';
const VERSIONS = ['2026-04', '2026-10', '2027-01'];

const isUuid = matching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
const isType = matching(/^[a-z_]+\.[a-z_]+$/);
const sorting = (fields: string): Rule => listOf(matching(new RegExp(`^-?(${fields.replaceAll(' ', '|')})$`)));

/** Parameters that are repeated to give several values. */
const REPEATED = ['endpoint_id', 'event_type', 'sorting', 'status'];
const PAGING = { page: upTo(Infinity), limit: upTo(100) };
const DELIVERIES = {
  endpoint_id: listOf(isUuid),
  start_timestamp: isRfc3339,
  end_timestamp: isRfc3339,
  succeeded: isBooleanText,
  event_type: listOf(isType),
  ...ignored('query http_code_class'),
};
const ENDPOINT = {
  url: matching(/^https:\/\/\S+$/),
  name: (value: unknown) => value === null || isText(value),
  api_version: oneOf('2026-04', '2026-10'),
  format: oneOf('raw', 'discord', 'slack'),
  events: listOf(isType, 0),
};

/** Lists are sorted and filtered by `time`, which never moves. */
const KINDS: Record<string, { time: 'created' | 'started'; fields: Fields; filters: Rules }> = {
  order: {
    time: 'created',
    fields: { status: 'paid', paid: true, billing_reason: 'purchase', total_amount: 4200, currency: 'usd' },
    filters: {
      created_after: isRfc3339,
      created_before: isRfc3339,
      status: listOf(isText),
      sorting: sorting('created_at status invoice_number amount net_amount customer product discount subscription'),
      ...ignored(
        'product_id product_billing_type discount_id customer_id external_customer_id checkout_id subscription_id',
      ),
    },
  },
  subscription: {
    time: 'started',
    fields: {
      status: 'active',
      amount: 4200,
      currency: 'usd',
      recurring_interval: 'month',
      current_period_start: '2026-12-01T00:00:00Z',
    },
    filters: {
      started_after: isRfc3339,
      started_before: isRfc3339,
      status: listOf(isText),
      sorting: sorting('started_at customer status current_period_end ended_at ends_at amount product discount'),
      ...ignored('product_id customer_id external_customer_id discount_id active cancel_at_period_end'),
      ...ignored('customer_cancellation_reason canceled_at_after canceled_at_before'),
    },
  },
  customer: {
    time: 'created',
    fields: {
      type: 'individual',
      email: 'buyer@example.com',
      email_verified: true,
      organization_id: ORGANIZATION_ID,
      deleted_at: null,
    },
    filters: { sorting: sorting('created_at email name'), ...ignored('email query active') },
  },
};

interface PolarEndpoint extends MockEndpoint {
  /** The fields of its last requests. */
  settings?: Fields;
}

interface Delivery {
  readonly id: string;
  readonly endpointId: string;
  readonly atMs: number;
  readonly event: { readonly id: string; readonly type: string; readonly payload: string; readonly atMs: number };
}

/** Polar: each endpoint's deliveries, and objects, in numbered pages. */
export class PolarApi extends ProviderMock {
  apiKey = 'polar_oat_mock';
  readonly kinds = Object.keys(KINDS);
  declare readonly endpoints: PolarEndpoint[];
  private readonly objects = new LaggingObjects<Fields>();
  private readonly deliveries = new LaggingObjects<Delivery>();
  private count = 0;

  /** Each endpoint gets an event under an id of its own. The webhook is that of the first one to get it. */
  change(options: ChangeOptions = {}): Change {
    const { id = this.nextId(), note, lagMs = 0, isSilent } = options;
    const kind = options.kind ?? this.kinds.find((one) => this.objects.get(`${one}/${id}`)) ?? 'order';
    const atMs = this.now();
    const time = polarTime(atMs);
    const earlier = this.objects.get(`${kind}/${id}`);
    const data = {
      ...(earlier ?? { id, created_at: time, [`${KINDS[kind].time}_at`]: time, metadata: {}, ...KINDS[kind].fields }),
      // An object that was never changed has no such time.
      modified_at: isSilent && !earlier ? null : time,
      ...(note !== undefined && { metadata: { note } }),
    };
    this.objects.set(`${kind}/${id}`, data, atMs + lagMs);

    const type = `${kind}.updated`;
    const payload = JSON.stringify({ type, timestamp: time, data });
    const [eventId = this.nextId()] = this.endpoints
      .filter(({ isEnabled, types }) => !isSilent && isEnabled && types.includes(type))
      .map((endpoint) => this.attempt(endpoint.id, { id: this.nextId(), type, payload, atMs }, lagMs).event.id);
    return {
      id,
      type,
      webhook: { headers: { 'content-type': 'application/json', 'webhook-id': eventId }, body: payload },
    };
  }

  remove(id: string): void {
    for (const kind of this.kinds) this.objects.delete(`${kind}/${id}`);
  }

  addEndpoint(url: string, types = this.kinds.map((kind) => `${kind}.updated`)): PolarEndpoint[] {
    const id = this.nextId();
    const endpoint = { id, url, types, isEnabled: true, secret: `whsec_${Buffer.from(id).toString('base64')}` };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(waitMs: number): Response {
    return new Response(null, { status: 429, headers: { 'retry-after': String(Math.ceil(waitMs / 1000)) } });
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && /^\/v1\/(webhooks\/deliveries|(orders|subscriptions|customers)\/)$/.test(url.pathname);
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected answer(call: MockCall): Promise<Response> {
    return answerOrRefusal(() => this.route(call));
  }

  private route(call: MockCall): Response {
    const { method, url, headers } = call;
    if (headers.get('authorization') !== `Bearer ${this.apiKey}`)
      return polarError(401, 'invalid_token', 'Invalid token');
    if (!VERSIONS.includes(headers.get('polar-version') ?? ''))
      return polarError(400, 'BadRequest', 'No known Polar-Version');

    if (method === 'GET' && url.pathname === '/v1/webhooks/deliveries') return this.listDeliveries(call);
    const [, eventId] = /^\/v1\/webhooks\/events\/([^/]+)\/redeliver$/.exec(url.pathname) ?? [];
    if (method === 'POST' && eventId !== undefined) return this.redeliver(eventId);
    const endpoints = /^\/v1\/webhooks\/endpoints(?:\/([^/]+))?$/.exec(url.pathname);
    if (endpoints) return this.answerForEndpoints(call, endpoints[1]);

    const [, kind, id] = /^\/v1\/(order|subscription|customer)s(?:\/([^/]*))?$/.exec(url.pathname) ?? [];
    if (method !== 'GET' || kind === undefined) return json({ detail: 'Not Found' }, 404);
    // The paths of these lists end in a slash.
    if (id === undefined)
      return new Response(null, { status: 307, headers: { location: `${url.origin}${url.pathname}/${url.search}` } });
    if (id === '') return this.listObjects(call, kind);
    checked({ ...queryOf(call), id }, { id: isUuid });
    const object = this.objects.get(`${kind}/${id}`);
    return object ? json(object) : notFound();
  }

  private listDeliveries(call: MockCall): Response {
    const query = checked(queryOf(call), { ...PAGING, ...DELIVERIES });
    const deliveries = this.deliveries
      .listed(this.now())
      .filter(({ endpointId }) => query.succeeded !== 'true' && (query.endpoint_id?.includes(endpointId) ?? true))
      .filter(({ event }) => query.event_type?.includes(event.type) ?? true)
      .filter(({ atMs }) => isWithin(atMs, { gt: query.start_timestamp, lt: query.end_timestamp }))
      .sort((a, b) => a.atMs - b.atMs)
      .reverse();
    return this.page(
      query,
      deliveries.map((delivery) => this.describeDelivery(delivery)),
    );
  }

  private redeliver(eventId: string): Response {
    const earlier = this.deliveries.listed(Infinity).find(({ event }) => event.id === eventId);
    if (!earlier || this.isArchived(earlier)) return notFound();
    if (this.endpoints.find(({ id }) => id === earlier.endpointId)?.isEnabled)
      this.attempt(earlier.endpointId, earlier.event, 0);
    return json(null, 202);
  }

  private listObjects(call: MockCall, kind: string): Response {
    const { time, filters } = KINDS[kind];
    const query = checked(queryOf(call), { ...PAGING, ...filters, ...ignored('organization_id metadata') });
    const timeOf = (object: Fields): number => Date.parse(object[`${time}_at`]);
    const objects = this.objects
      .listed(this.now(), (key) => key.startsWith(`${kind}/`))
      .filter((object) => query.status?.includes(object.status) ?? true)
      .filter((object) => isWithin(timeOf(object), { gt: query[`${time}_after`], lt: query[`${time}_before`] }))
      .sort((a, b) => timeOf(a) - timeOf(b));
    return this.page(query, query.sorting?.[0] === `${time}_at` ? objects : objects.reverse());
  }

  private answerForEndpoints(call: MockCall, id: string | undefined): Response {
    if (!this.mayReadEndpoints) return polarError(403, 'insufficient_scope', 'The token lacks a scope');
    if (id === undefined && call.method === 'GET') {
      const query = checked(queryOf(call), { ...PAGING, ...ignored('organization_id') });
      return this.page(query, this.endpoints.map(describeEndpoint).reverse());
    }
    if (id === undefined && call.method === 'POST') {
      const settings = checked(bodyOf(call), { ...ENDPOINT, organization_id: oneOf(null, ORGANIZATION_ID) }, [
        'url',
        'format',
        'events',
      ]);
      const [endpoint] = this.addEndpoint(settings.url, settings.events);
      return json(describeEndpoint(Object.assign(endpoint, { settings })), 201);
    }

    const endpoint = this.endpoints.find((one) => one.id === id);
    if (!endpoint || !['GET', 'PATCH', 'DELETE'].includes(call.method)) return notFound();
    if (call.method === 'DELETE') {
      this.endpoints.splice(this.endpoints.indexOf(endpoint), 1);
      return new Response(null, { status: 204 });
    }
    if (call.method === 'PATCH') {
      const settings = checked(bodyOf(call), { ...ENDPOINT, enabled: isBoolean });
      endpoint.url = settings.url ?? endpoint.url;
      endpoint.types = settings.events ?? endpoint.types;
      endpoint.isEnabled = settings.enabled ?? endpoint.isEnabled;
      endpoint.settings = { ...endpoint.settings, ...settings };
    }
    return json(describeEndpoint(endpoint));
  }

  /** An empty list has no pages, so `max_page` is 0. */
  private page({ page = 1, limit = 10 }: Fields, items: unknown[]): Response {
    const size = Math.min(Number(limit), this.maxPageSize);
    return json({
      items: items.slice((page - 1) * size, page * size),
      pagination: { total_count: items.length, max_page: Math.ceil(items.length / size) },
    });
  }

  private attempt(endpointId: string, event: Delivery['event'], lagMs: number): Delivery {
    const delivery = { id: this.nextId(), endpointId, atMs: this.now(), event };
    this.deliveries.set(delivery.id, delivery, this.now() + lagMs);
    return delivery;
  }

  private isArchived({ event }: Delivery): boolean {
    return event.atMs < this.now() - ARCHIVED_AFTER_MS;
  }

  private describeDelivery(delivery: Delivery): Fields {
    const { id, atMs, event } = delivery;
    const isArchived = this.isArchived(delivery);
    const webhook_event = {
      id: event.id,
      created_at: polarTime(event.atMs),
      modified_at: null,
      last_http_code: 502,
      succeeded: false,
      skipped: false,
      api_version: '2026-10',
      type: event.type,
      payload: isArchived ? null : event.payload,
      is_archived: isArchived,
    };
    return {
      id,
      created_at: polarTime(atMs),
      modified_at: null,
      succeeded: false,
      http_code: 502,
      response: null,
      webhook_event,
    };
  }

  // Random UUIDs do not sort by time, so these do not either.
  private nextId(): string {
    const head = (Math.imul(++this.count, 2654435761) >>> 0).toString(16).padStart(8, '0');
    return `${head}-0000-4000-8000-000000000001`;
  }
}

function describeEndpoint({ id, url, types, isEnabled, secret, settings = {} }: PolarEndpoint): Fields {
  return {
    id,
    created_at: polarTime(0),
    modified_at: null,
    url,
    name: settings.name ?? null,
    api_version: settings.api_version ?? '2026-10',
    format: settings.format ?? 'raw',
    secret,
    organization_id: ORGANIZATION_ID,
    events: types,
    enabled: isEnabled,
    uses_standard_webhook_signature: true,
  };
}

function polarTime(ms: number): string {
  return new Date(ms).toISOString().replace('Z', '000Z');
}

function queryOf({ url: { searchParams } }: MockCall): Fields {
  return Object.fromEntries(
    [...searchParams].map(([name, value]) => [
      name.replace(/^metadata\[.*/, 'metadata'),
      REPEATED.includes(name) ? searchParams.getAll(name) : value,
    ]),
  );
}

function bodyOf({ headers, body }: MockCall): Fields {
  const fields = headers.get('content-type')?.startsWith('application/json') ? jsonFields(body) : undefined;
  return fields ?? refuse(json({ detail: [{ loc: ['body'], msg: 'Not JSON', type: 'json_invalid' }] }, 422));
}

function checked(fields: Fields, rules: Rules, required?: string[]): Fields {
  const problem = problemOf(fields, rules, required);
  if (!problem) return fields;
  const detail = [{ loc: [problem.name], msg: `${problem.name} is ${problem.is}`, type: problem.is }];
  return refuse(json({ error: 'RequestValidationError', detail }, problem.is === 'unknown' ? 400 : 422));
}

function notFound(): Response {
  return polarError(404, 'ResourceNotFound', 'Not found');
}

function polarError(status: number, error: string, detail: string): Response {
  return json({ error, detail }, status);
}
