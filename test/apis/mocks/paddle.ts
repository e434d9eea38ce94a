import {
  answerOrRefusal,
  type Fields,
  ignored,
  isBoolean,
  isBooleanText,
  isRfc3339,
  isText,
  isWebUrl,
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

const DAY_MS = 86_400_000;
const META = { request_id: '00000000-0000-4000-8000-000000000000' };
const PATH =
  /^\/(events|notifications|notification-settings|transactions|subscriptions|customers)(?:\/(\w+)(\/replay)?)?$/;

const commaList =
  (rule: Rule): Rule =>
  (value) =>
    value.split(',').every(rule);
const orderBy = (fields: string): Rule => matching(new RegExp(`^(${fields})\\[(ASC|DESC)]$`));
const isType = matching(/^[a-z_]+(\.[a-z_]+)+$/);
const isTraffic = oneOf('platform', 'simulation', 'all');
const TIMES = ['billed_at', 'created_at', 'updated_at'];
const OPERATORS = ['', '[GT]', '[GTE]', '[LT]', '[LTE]'];

const LISTS: Record<string, { size: number; max: number; rules: Rules }> = {
  events: { size: 50, max: 200, rules: { event_type: commaList(isType) } },
  notifications: {
    size: 50,
    max: 200,
    rules: {
      notification_setting_id: commaList(matching(/^ntfset_[a-z\d]{26}$/)),
      status: commaList(oneOf('not_attempted', 'needs_retry', 'delivered', 'failed')),
      from: isRfc3339,
      to: isRfc3339,
      ...ignored('search filter'),
    },
  },
  'notification-settings': { size: 200, max: 200, rules: { active: isBooleanText, traffic_source: isTraffic } },
  transactions: {
    size: 30,
    max: 30,
    rules: {
      order_by: orderBy(['id', ...TIMES].join('|')),
      ...Object.fromEntries(TIMES.flatMap((field) => OPERATORS.map((operator) => [field + operator, isRfc3339]))),
      id: isText,
      status: isText,
      ...ignored('collection_mode customer_id include invoice_number subscription_id origin'),
    },
  },
  subscriptions: {
    size: 50,
    max: 200,
    rules: {
      id: isText,
      status: isText,
      ...ignored('address_id collection_mode customer_id price_id scheduled_change_action'),
    },
  },
  customers: {
    size: 50,
    max: 200,
    rules: { id: isText, status: commaList(oneOf('active', 'archived')), ...ignored('search email') },
  },
};
/** Parameters that name the values that a field may have. */
const SELECTORS = ['id', 'status', 'event_type', 'notification_setting_id', 'active'];

const SETTING = {
  description: matching(/^.{1,500}$/),
  destination: isWebUrl,
  subscribed_events: listOf(isType),
  api_version: oneOf(1, null),
  include_sensitive_fields: oneOf(true, false, null),
  traffic_source: (value: unknown) => value === null || isTraffic(value),
};

const KINDS: Record<string, { prefix: string; fields: Fields }> = {
  transaction: { prefix: 'txn', fields: { status: 'ready', currency_code: 'USD', items: [], payments: [] } },
  subscription: {
    prefix: 'sub',
    fields: { status: 'active', currency_code: 'USD', billing_cycle: { interval: 'month', frequency: 1 }, items: [] },
  },
  customer: { prefix: 'ctm', fields: { status: 'active', email: 'buyer@example.com', locale: 'en' } },
};

interface Destination extends MockEndpoint {
  /** The fields of its last requests. */
  settings?: Fields;
}

/** Paddle Billing: the account's events, each destination's notifications, and objects, paged by ids that sort by time. */
export class PaddleApi extends ProviderMock {
  apiKey = 'pdl_sdbx_apikey_mock';
  readonly kinds = Object.keys(KINDS);
  declare readonly endpoints: Destination[];
  private readonly objects = new LaggingObjects<Fields>();
  private readonly events = new LaggingObjects<Fields>();
  private readonly notifications = new LaggingObjects<Fields>();
  private count = 0;

  /** `fields` are set on the object, as `{ status: 'archived' }`. */
  change(options: ChangeOptions & { fields?: Fields } = {}): Change {
    const kind = options.kind ?? this.kinds.find((one) => options.id?.startsWith(KINDS[one].prefix)) ?? 'transaction';
    const { id = this.nextId(KINDS[kind].prefix), note, lagMs = 0 } = options;
    const time = new Date(this.now()).toISOString();
    const data = {
      ...(this.objects.get(`${kind}s/${id}`) ?? { id, ...KINDS[kind].fields, custom_data: null, created_at: time }),
      updated_at: time,
      ...(note !== undefined && { custom_data: { note } }),
      ...options.fields,
    };
    const listedAtMs = this.now() + lagMs;
    this.objects.set(`${kind}s/${id}`, data, listedAtMs);

    const type = `${kind}.updated`;
    // Paddle times events in microseconds.
    const event = { event_id: this.nextId('evt'), event_type: type, occurred_at: time.replace('Z', '000Z'), data };
    if (!options.isSilent) this.events.set(event.event_id, event, listedAtMs);
    const payloads = this.endpoints
      .filter(({ isEnabled, types }) => !options.isSilent && isEnabled && types.includes(type))
      .filter(({ settings }) => settings?.traffic_source !== 'simulation')
      .map((endpoint) => this.notify(endpoint.id, event, 'event', listedAtMs));
    const body = JSON.stringify(payloads[0] ?? { ...event, notification_id: this.nextId('ntf') });
    return { id, type, webhook: { headers: { 'content-type': 'application/json' }, body } };
  }

  remove(id: string): void {
    for (const kind of this.kinds) this.objects.delete(`${kind}s/${id}`);
  }

  addEndpoint(url: string, types = this.kinds.map((kind) => `${kind}.updated`)): Destination[] {
    const id = this.nextId('ntfset');
    const endpoint = { id, url, types, isEnabled: true, secret: `pdl_${id}_mock` };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(waitMs: number): Response {
    const response = paddleError(429, 'too_many_requests', 'Too many requests');
    response.headers.set('retry-after', String(Math.ceil(waitMs / 1000)));
    return response;
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && /^\/(events|notifications|transactions|subscriptions|customers)$/.test(url.pathname);
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected answer(call: MockCall): Promise<Response> {
    return answerOrRefusal(() => this.route(call));
  }

  private route(call: MockCall): Response {
    // A bad key gets a 403, as one without a permission does. Only the code tells them apart.
    const header = call.headers.get('authorization');
    if (header === null) return paddleError(403, 'authentication_missing', 'No Authorization header');
    if (!/^bearer \S+$/i.test(header)) return paddleError(403, 'authentication_malformed', 'Not a bearer token');
    if (header.slice('bearer '.length) !== this.apiKey) return paddleError(403, 'invalid_token', 'Invalid API key');

    const [, collection, id, replay] = PATH.exec(call.url.pathname) ?? [];
    const isReplay = collection === 'notifications' && replay !== undefined && call.method === 'POST';
    if (collection === undefined || (replay && !isReplay)) return notFound('invalid_url');
    if (collection === 'notification-settings') return this.answerForSettings(call, id);
    if (call.method !== 'GET' && !isReplay) return notFound('invalid_url');
    if (id === undefined) return this.page(call, collection, this.listed(collection));

    checked(Object.fromEntries(call.url.searchParams), ignored('include'));
    const item =
      collection === 'notifications'
        ? this.listed(collection).find((one) => one.id === id)
        : this.objects.get(`${collection}/${id}`);
    if (!item) return notFound();
    if (!isReplay) return json({ data: item, meta: META });
    if (item.origin !== 'event') return paddleError(400, 'notification_replay_invalid_origin_type', 'Already a replay');
    const { notification_id } = this.notify(item.notification_setting_id, item.payload, 'replay', this.now());
    return json({ data: { notification_id }, meta: META }, 202);
  }

  private listed(collection: string): Fields[] {
    const ageOf = (item: Fields): number => this.now() - Date.parse(item.occurred_at);
    const isKept = (item: Fields): boolean => ageOf(item) <= 90 * DAY_MS;
    if (collection === 'events') return this.events.listed(this.now()).filter(isKept);
    if (collection !== 'notifications')
      return this.objects.listed(this.now(), (key) => key.startsWith(`${collection}/`));
    // It counts as failed only once its retries are over.
    return this.notifications
      .listed(this.now())
      .filter(isKept)
      .map((item) => ({ ...item, status: ageOf(item) < 3 * DAY_MS ? 'needs_retry' : 'failed' }));
  }

  private page({ url }: MockCall, collection: string, items: Fields[]): Response {
    const { size, max, rules } = LISTS[collection];
    const paging = { after: matching(/^[a-z]+_\w+$/), per_page: upTo(max), order_by: orderBy('id') };
    const query = checked(Object.fromEntries(url.searchParams), { ...paging, ...rules });
    // Archived customers are listed only on request.
    if (collection === 'customers') query.status ??= 'active';

    const [field, direction] = (query.order_by ?? 'id[DESC]').split('[');
    const sign = direction === 'ASC]' ? 1 : -1;
    const idOf = (item: Fields): string => item.id ?? item.event_id;
    const placeOf = (item: Fields): string => `${field === 'id' ? '' : (item[field] ?? '')} ${idOf(item)}`;
    const compare = (a: Fields, b: Fields): number => sign * (+(placeOf(a) > placeOf(b)) - +(placeOf(a) < placeOf(b)));
    const cursor = query.after && (items.find((item) => idOf(item) === query.after) ?? { id: query.after });
    const selected = items.filter((item) => isSelected(item, query)).sort(compare);
    const rest = selected.filter((item) => !cursor || compare(item, cursor) > 0);
    const perPage = Math.min(Number(query.per_page ?? size), this.maxPageSize);
    const data = rest.slice(0, perPage);

    // `next` is set on the last page too.
    const next = new URL(url.pathname + url.search, this.linkOrigin ?? url.origin);
    if (data.length > 0) next.searchParams.set('after', idOf(data[data.length - 1]));
    const pagination = {
      per_page: perPage,
      next,
      has_more: rest.length > data.length,
      estimated_total: selected.length,
    };
    return json({ data, meta: { ...META, pagination } });
  }

  private answerForSettings(call: MockCall, id: string | undefined): Response {
    if (!this.mayReadEndpoints) return paddleError(403, 'forbidden', 'The key lacks a permission for this request');
    if (id === undefined && call.method === 'GET')
      return this.page(call, 'notification-settings', this.endpoints.map(describe));
    if (id === undefined && call.method === 'POST') {
      const required = ['description', 'type', 'destination', 'subscribed_events'];
      const settings = checked(bodyOf(call), { ...SETTING, type: oneOf('url') }, required);
      const [endpoint] = this.addEndpoint(settings.destination, settings.subscribed_events);
      return json({ data: describe(Object.assign(endpoint, { settings })), meta: META }, 201);
    }

    const endpoint = this.endpoints.find((one) => one.id === id);
    if (!endpoint || !['GET', 'PATCH', 'DELETE'].includes(call.method)) return notFound();
    if (call.method === 'DELETE') {
      this.endpoints.splice(this.endpoints.indexOf(endpoint), 1);
      return new Response(null, { status: 204 });
    }
    if (call.method === 'PATCH') {
      const settings = checked(bodyOf(call), { ...SETTING, active: isBoolean });
      endpoint.url = settings.destination ?? endpoint.url;
      endpoint.types = settings.subscribed_events ?? endpoint.types;
      endpoint.isEnabled = settings.active ?? endpoint.isEnabled;
      endpoint.settings = { ...endpoint.settings, ...settings };
    }
    return json({ data: describe(endpoint), meta: META });
  }

  /** Returns the webhook's body. */
  private notify(settingId: string, event: Fields, origin: string, listedAtMs: number): Fields {
    const id = this.nextId('ntf');
    const payload = { ...event, notification_id: id };
    const notification = {
      id,
      type: event.event_type,
      payload,
      occurred_at: event.occurred_at,
      delivered_at: null,
      last_attempt_at: new Date(this.now()).toISOString(),
      times_attempted: 1,
      origin,
      notification_setting_id: settingId,
    };
    this.notifications.set(id, notification, listedAtMs);
    return payload;
  }

  private nextId(prefix: string): string {
    return `${prefix}_${Math.floor(this.now()).toString(32).padStart(10, '0')}${String(++this.count).padStart(16, '0')}`;
  }
}

function isSelected(item: Fields, query: Fields): boolean {
  const isInRange = (field: string): boolean => {
    const [exact, gt, gte = exact, lt, lte = exact] = OPERATORS.map((operator) => query[field + operator]);
    return isWithin(Date.parse(item[field]), { gt, gte, lt, lte });
  };
  return (
    SELECTORS.every((field) => query[field]?.split(',').includes(String(item[field])) ?? true) &&
    TIMES.every(isInRange) &&
    isWithin(Date.parse(item.occurred_at), { gte: query.from, lt: query.to })
  );
}

/** Types go in as names, and come back as objects. */
function describe({ id, url, types, isEnabled, secret, settings = {} }: Destination): Fields {
  return {
    id,
    description: settings.description ?? 'Webhooks',
    type: 'url',
    destination: url,
    active: isEnabled,
    api_version: 1,
    include_sensitive_fields: settings.include_sensitive_fields ?? false,
    traffic_source: settings.traffic_source ?? 'platform',
    subscribed_events: types.map((name) => ({
      name,
      description: name,
      group: name.split('.')[0],
      available_versions: [1],
    })),
    endpoint_secret_key: secret,
  };
}

function bodyOf({ headers, body }: MockCall): Fields {
  const fields = headers.get('content-type')?.startsWith('application/json') ? jsonFields(body) : undefined;
  return fields ?? refuse(paddleError(400, 'invalid_json', 'The body must be JSON'));
}

function checked(fields: Fields, rules: Rules, required?: string[]): Fields {
  const problem = problemOf(fields, rules, required);
  return problem ? refuse(paddleError(400, 'invalid_field', `${problem.name} is ${problem.is}`)) : fields;
}

function notFound(code = 'not_found'): Response {
  return paddleError(404, code, 'Not found');
}

function paddleError(status: number, code: string, detail: string): Response {
  const documentation_url = `https://developer.paddle.com/errors/shared/${code}`;
  return json({ error: { type: 'request_error', code, detail, documentation_url }, meta: META }, status);
}
