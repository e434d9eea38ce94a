import { createHash, createHmac } from 'node:crypto';
import { json, type MockCall } from '../../support/mock-api';
import { ObjectHistory, type Version } from './object-history';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';

/** The shop is east of Greenwich, where a bound that is read in the wrong zone loses changes. */
const SHOP_OFFSET = 2 * 3_600_000;
const TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?$/;
const TOPIC = /^((coupon|customer|order|product)\.(created|updated|deleted|restored)|action\.\w+)$/;
const PAGING = { page: /^[1-9]\d*$/, per_page: /^([1-9]\d?|100)$/, order: /^(asc|desc)$/, context: /^(view|edit)$/ };
const POST_QUERY = {
  ...PAGING,
  orderby: /^(date|id|modified)$/,
  status: /^any$/,
  after: TIME,
  before: TIME,
  modified_after: TIME,
  modified_before: TIME,
  dates_are_gmt: /^(true|false|1|0)$/,
};
const QUERIES = {
  order: POST_QUERY,
  product: POST_QUERY,
  coupon: POST_QUERY,
  customer: { ...PAGING, orderby: /^(id|name|registered_date)$/, role: /^(all|customer)$/ },
  webhook: { ...PAGING, orderby: /^(date|id)$/, status: /^(all|active|paused|disabled)$/ },
};
const WEBHOOK_FIELDS = {
  name: /^/,
  topic: TOPIC,
  delivery_url: /^https?:\/\/./,
  secret: /^/,
  status: /^(active|paused|disabled)$/,
};

type Fields = Record<string, string>;

export class WooCommerceApi extends ProviderMock {
  apiKey = 'ck_mock:cs_mock';
  readonly kinds = ['order', 'product', 'coupon', 'customer'];
  private readonly objects = new ObjectHistory((number) => String(100 + number));
  private endpointCount = 0;

  change({ kind = 'order', ...options }: ChangeOptions = {}): Change {
    const version = this.objects.change(this.now(), { kind, ...options });
    const type = `${version.kind}.updated`;
    const headers = {
      'content-type': 'application/json',
      'x-wc-webhook-source': 'https://shop.example.com/',
      'x-wc-webhook-topic': type,
      'x-wc-webhook-resource': version.kind,
      'x-wc-webhook-event': 'updated',
      // All deliveries of one second share it.
      'x-wc-webhook-delivery-id': createHash('md5').update(zoneless(this.now())).digest('hex'),
    };
    return { id: version.id, type, webhook: { headers, body: phpJson(objectOf(version)) } };
  }

  remove(id: string): void {
    this.objects.remove(id);
  }

  addEndpoint(url: string, types = this.kinds.map((kind) => `${kind}.updated`)): MockEndpoint[] {
    const added = types.map((type) => ({ id: String(++this.endpointCount), url, types: [type], isEnabled: true }));
    this.endpoints.push(...added);
    return added;
  }

  /** WooCommerce sets no limit, but a shop's host may. */
  throttled(waitMs: number): Response {
    const headers = { 'content-type': 'text/html', 'retry-after': String(Math.ceil(waitMs / 1000)) };
    return new Response('<h1>Too Many Requests</h1>', { status: 429, headers });
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && this.kinds.some((kind) => url.pathname.endsWith(`/${kind}s`));
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected answer(call: MockCall): Response {
    const [, kind, id] = /^\/wp-json\/wc\/v3\/(\w+)s(?:\/(\d+))?$/.exec(call.url.pathname) ?? [];
    const isWebhook = kind === 'webhook';
    const methods = isWebhook ? ['GET', 'POST', ...(id ? ['PUT', 'PATCH'] : [])] : ['GET'];
    if (!Object.hasOwn(QUERIES, kind) || !methods.includes(call.method)) return error(404, 'rest_no_route');
    if (!this.accepts(call)) return error(401, 'woocommerce_rest_cannot_view');
    if (isWebhook && !this.mayReadEndpoints) return error(403, 'woocommerce_rest_cannot_view');

    const query = Object.fromEntries([...call.url.searchParams].filter(([name]) => !name.startsWith('oauth_')));
    const isList = call.method === 'GET' && !id;
    const refusal = check(query, isList ? QUERIES[kind] : { context: PAGING.context });
    if (refusal) return refusal;
    if (isList) return this.page(call, query, isWebhook ? this.webhooks(query) : this.list(kind, query));
    if (isWebhook) return this.webhook(call, id);
    const version = this.objects.find(kind, (other) => other.id === id);
    const name = kind === 'order' || kind === 'coupon' ? `shop_${kind}` : kind;
    return version ? json(phpJson(objectOf(version))) : error(404, `woocommerce_rest_${name}_invalid_id`);
  }

  /** A real shop takes basic auth only over HTTPS. OAuth's time is not checked, since clients have their own clock. */
  private accepts({ method, url, headers }: MockCall): boolean {
    if (headers.get('authorization') === `Basic ${btoa(this.apiKey)}`) return true;
    const [key, secret] = this.apiKey.split(':');
    const { oauth_signature, ...signed } = Object.fromEntries(url.searchParams);
    const pairs = Object.keys(signed)
      .sort()
      .map((name) => `${escaped(name)}=${escaped(signed[name])}`);
    const text = [method, url.origin + url.pathname, pairs.join('&')].map(escaped).join('&');
    const signature = createHmac('sha256', `${secret}&`).update(text).digest('base64');
    return signed.oauth_consumer_key === key && oauth_signature === signature;
  }

  private list(kind: string, query: Fields): object[] {
    const columnOffset = ['true', '1'].includes(query.dates_are_gmt) ? 0 : SHOP_OFFSET;
    // Both bounds are exclusive.
    const isBetween = (ms: number, after?: string, before?: string) => {
      const column = zoneless(ms + columnOffset);
      return (!after || column > boundOf(after)) && (!before || column < boundOf(before));
    };
    const sortedBy = (version: Version) =>
      query.orderby === 'id' ? 0 : Math.floor(version[query.orderby === 'modified' ? 'updatedAt' : 'createdAt'] / 1000);
    const found = this.objects
      .list(kind, this.now())
      .filter(({ createdAt }) => isBetween(createdAt, query.after, query.before))
      .filter(({ updatedAt }) => isBetween(updatedAt, query.modified_after, query.modified_before))
      .sort((a, b) => sortedBy(a) - sortedBy(b) || a.number - b.number)
      .map(objectOf);
    return (query.order ?? (kind === 'customer' ? 'asc' : 'desc')) === 'asc' ? found : found.reverse();
  }

  private webhooks({ status = 'all', order }: Fields): object[] {
    const found = this.endpoints.map(webhookOf).filter((webhook) => status === 'all' || webhook.status === status);
    return order === 'asc' ? found : found.reverse();
  }

  private page({ url }: MockCall, query: Fields, items: object[]): Response {
    const page = Number(query.page ?? 1);
    const size = Math.min(Number(query.per_page ?? 10), this.maxPageSize);
    const pages = Math.ceil(items.length / size);
    const link = (to: number, rel: string) =>
      `<${this.linkOrigin ?? url.origin}${url.pathname}?${new URLSearchParams({ ...query, page: String(to) })}>; rel="${rel}"`;
    const links = [page > 1 && link(page - 1, 'prev'), page < pages && link(page + 1, 'next')].filter(Boolean);
    return json(phpJson(items.slice((page - 1) * size, page * size)), 200, {
      'x-wp-total': String(items.length),
      'x-wp-totalpages': String(pages),
      ...(links.length > 0 && { link: links.join(', ') }),
    });
  }

  private webhook({ method, headers, body }: MockCall, id?: string): Response {
    let endpoint = this.endpoints.find((other) => other.id === id);
    if (id && !endpoint) return error(404, 'woocommerce_rest_shop_webhook_invalid_id');
    if (method === 'GET') return json(webhookOf(endpoint));
    let fields: Fields;
    try {
      const isJson = headers.get('content-type')?.startsWith('application/json');
      fields = isJson ? { ...JSON.parse(body) } : Object.fromEntries(new URLSearchParams(body));
    } catch {
      return error(400, 'rest_invalid_json');
    }
    const refusal = check(fields, WEBHOOK_FIELDS);
    if (refusal) return refusal;
    if (!id && !(fields.topic && fields.delivery_url)) return error(400, 'rest_missing_callback_param');
    endpoint ??= this.addEndpoint(fields.delivery_url, [fields.topic])[0];
    endpoint.url = fields.delivery_url ?? endpoint.url;
    endpoint.types = [fields.topic ?? endpoint.types[0]];
    endpoint.secret = fields.secret ?? endpoint.secret;
    if (fields.status) endpoint.isEnabled = fields.status === 'active';
    return json(webhookOf(endpoint), id ? 200 : 201);
  }
}

const zoneless = (ms: number) => new Date(ms).toISOString().slice(0, 19);
/** PHP escapes slashes, so a body that is parsed and written again has another hash. */
const phpJson = (value: unknown) => JSON.stringify(value).replaceAll('/', '\\/');
const escaped = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
const error = (status: number, code: string, message = code.replaceAll('_', ' ')) =>
  json({ code, message, data: { status } }, status);

/** Before WooCommerce 11.3, a bound that names a zone is turned into the shop's time even with `dates_are_gmt`. */
function boundOf(text: string): string {
  const time = text.replace(' ', 'T');
  return TIME.exec(time)[2] ? zoneless(Date.parse(time) + SHOP_OFFSET) : time.slice(0, 19);
}

/** WordPress passes over a name that it does not know, such as a customer's `modified_after`. The mock refuses it. */
function check(fields: Fields, rules: Record<string, RegExp>): Response | undefined {
  const isValid = (name: string) =>
    Object.hasOwn(rules, name) && typeof fields[name] === 'string' && rules[name].test(fields[name]);
  const invalid = Object.keys(fields).filter((name) => !isValid(name));
  return invalid.length ? error(400, 'rest_invalid_param', `Invalid parameter(s): ${invalid.join(', ')}`) : undefined;
}

/** The secret is never shown. */
function webhookOf({ id, url, types: [topic], isEnabled }: MockEndpoint) {
  const [resource, event] = topic.split('.');
  const status = isEnabled ? 'active' : 'disabled';
  return { id: Number(id), name: `Webhook ${id}`, status, topic, resource, event, delivery_url: url };
}

function objectOf({ kind, id, note, createdAt, updatedAt }: Version): object {
  const fields = {
    order: {
      number: id,
      status: 'processing',
      currency: 'EUR',
      total: '42.00',
      order_key: `wc_order_mock${id}`,
      customer_note: note,
      billing: { email: 'buyer@example.com' },
      line_items: [{ id: 1, name: 'Mug', quantity: 1, total: '42.00' }],
    },
    product: { name: 'Mug', type: 'simple', status: 'publish', price: '42.00', description: note },
    coupon: { code: `save${id}`, amount: '10.00', status: 'publish', discount_type: 'percent', description: note },
    customer: { email: 'buyer@example.com', role: 'customer', billing: { company: note } },
  }[kind];
  return {
    id: Number(id),
    date_created: zoneless(createdAt + SHOP_OFFSET),
    date_created_gmt: zoneless(createdAt),
    date_modified: zoneless(updatedAt + SHOP_OFFSET),
    date_modified_gmt: zoneless(updatedAt),
    ...fields,
    meta_data: [],
    _links: { self: [{ href: `https://shop.example.com/wp-json/wc/v3/${kind}s/${id}` }] },
  };
}
