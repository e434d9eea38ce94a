import { randomUUID } from 'node:crypto';
import { GraphQLError } from 'graphql';
import { json, type MockCall } from '../../support/mock-api';
import { connection, operationOf, requestOf, run } from './graphql-server';
import { ObjectHistory, type Version } from './object-history';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';
import { bodyOf, gidOf, nodeOf, utc } from './shopify-objects';
import { shopifySchema } from './shopify-schema';

const DAY = 86_400_000;
const VERSION = '2026-10';
const TOPICS = { order: 'orders/updated', product: 'products/update', customer: 'customers/update' };
/** Customers' ids are above 2^53. */
const FIRST_IDS = { order: 6_100_000_000_000n, product: 8_200_000_000_000n, customer: 706_405_506_930_370_000n };
const TIME = /^(['"])(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))\1$/;

export class ShopifyApi extends ProviderMock {
  /** An app's `id:secret`. A value without a colon is a permanent token. */
  apiKey = 'mock-client-id:mock-client-secret';
  /** An older app's, which works beside `apiKey`. */
  permanentToken = 'shpat_mock';
  readonly kinds = Object.keys(TOPICS);
  readonly shop = 'example.myshopify.com';
  /** The scope `read_all_orders`, without which orders are hidden 60 days after they were placed. */
  mayReadAllOrders = false;
  private readonly objects = new ObjectHistory((number, kind) => String(FIRST_IDS[kind] + BigInt(number)));
  private readonly removals: Version[] = [];
  private readonly tokens = new Map<string, { apiKey: string; expiresAt: number }>();
  private endpointCount = 0;

  change({ kind = 'order', ...options }: ChangeOptions = {}): Change {
    const version = this.objects.change(this.now(), { kind, ...options });
    const type = TOPICS[version.kind];
    const headers = {
      'content-type': 'application/json',
      'x-shopify-api-version': VERSION,
      'x-shopify-shop-domain': this.shop,
      'x-shopify-topic': type,
      'x-shopify-triggered-at': new Date(this.now()).toISOString().replace('Z', '000000Z'),
      'x-shopify-webhook-id': randomUUID(),
    };
    return { id: version.id, type, webhook: { headers, body: bodyOf(version) } };
  }

  remove(id: string): void {
    const last = this.objects.remove(id);
    if (last) this.removals.push({ ...last, createdAt: this.now() });
  }

  addEndpoint(url: string, types = ['ORDERS_UPDATED', 'PRODUCTS_UPDATE', 'CUSTOMERS_UPDATE']): MockEndpoint[] {
    const added = types.map((type) => {
      const id = `gid://shopify/WebhookSubscription/${++this.endpointCount}`;
      return { id, url, types: [type], isEnabled: true };
    });
    this.endpoints.push(...added);
    return added;
  }

  /** The wait is the time that the budget takes to reach the query's cost. */
  throttled(waitMs: number): Response {
    const restoreRate = 100;
    const requestedQueryCost = Math.ceil((waitMs * restoreRate) / 1000);
    const throttleStatus = { maximumAvailable: Math.max(2000, requestedQueryCost), currentlyAvailable: 0, restoreRate };
    return json({
      errors: [{ message: 'Throttled', extensions: { code: 'THROTTLED' } }],
      extensions: { cost: { requestedQueryCost, actualQueryCost: null, throttleStatus } },
    });
  }

  isListing(call: MockCall): boolean {
    return operationOf(call).fields.some((field) => ['orders', 'products', 'customers', 'events'].includes(field));
  }

  isWrite(call: MockCall): boolean {
    return operationOf(call).type === 'mutation';
  }

  protected answer(call: MockCall): Response {
    const route = `${call.method} ${call.url.pathname}${call.url.search}`;
    if (route === 'POST /admin/oauth/access_token') return this.exchange(call);
    if (route !== `POST /admin/api/${VERSION}/graphql.json`) return json({ errors: 'Not Found' }, 404);
    if (!this.accepts(call.headers.get('x-shopify-access-token') ?? '')) {
      return json({ errors: '[API] Invalid API key or access token' }, 401);
    }
    const request = requestOf(call);
    if (!request) return json({ errors: { query: 'Required parameter missing or invalid' } }, 400);
    // Even a query that the schema refuses gets a 200.
    return json(run(shopifySchema, this.root(), request));
  }

  private exchange({ headers, body }: MockCall): Response {
    let fields: Record<string, string>;
    try {
      const isForm = headers.get('content-type')?.startsWith('application/x-www-form-urlencoded');
      const isJson = headers.get('content-type')?.startsWith('application/json');
      fields = isForm ? Object.fromEntries(new URLSearchParams(body)) : { ...(isJson && JSON.parse(body)) };
    } catch {
      fields = {};
    }
    const { client_id, client_secret, grant_type, ...unknown } = fields;
    if (grant_type !== 'client_credentials' || Object.keys(unknown).length) {
      return json({ error: 'invalid_request' }, 400);
    }
    if (`${client_id}:${client_secret}` !== this.apiKey) return json({ error: 'invalid_client' }, 400);
    const token = `shpat_mock_${this.tokens.size + 1}`;
    this.tokens.set(token, { apiKey: this.apiKey, expiresAt: this.now() + DAY });
    return json({ access_token: token, scope: 'read_orders,read_products,read_customers', expires_in: 86_399 });
  }

  private accepts(token: string): boolean {
    const issued = this.tokens.get(token);
    if (issued) return issued.apiKey === this.apiKey && this.now() < issued.expiresAt;
    return token === this.permanentToken || (token === this.apiKey && !token.includes(':'));
  }

  private root(): object {
    const shown = (endpoint?: MockEndpoint) => endpoint && subscriptionOf(endpoint);
    return {
      shop: { id: 'gid://shopify/Shop/1', name: 'Example', myshopifyDomain: this.shop },
      node: ({ id }) => this.node(/^gid:\/\/shopify\/(\w+)/.exec(id)?.[1].toLowerCase() ?? '', id),
      ...Object.fromEntries(this.kinds.map((kind) => [kind, ({ id }) => this.node(kind, id)])),
      ...Object.fromEntries(this.kinds.map((kind) => [`${kind}s`, (args) => this.list(kind, args)])),
      events: (args) => this.timeline(args),
      webhookSubscription: ({ id }) => shown(this.subscriptions().find((endpoint) => endpoint.id === id)),
      webhookSubscriptions: ({ topics, uri, ...args }) => {
        const found = this.subscriptions().filter(
          ({ url, types }) => (!uri || url === uri) && (!topics || topics.includes(types[0])),
        );
        return connection(found, { ...this.page(args), placeOf: ({ id }) => [0, numberIn(id)], show: subscriptionOf });
      },
      webhookSubscriptionCreate: ({ topic, webhookSubscription: { uri, callbackUrl } }) => {
        const url = uri ?? callbackUrl;
        return this.refusal(topic, url) ?? saved(this.addEndpoint(url, [topic])[0]);
      },
      webhookSubscriptionUpdate: ({ id, webhookSubscription: { uri, callbackUrl } }) => {
        const endpoint = this.subscriptions().find((other) => other.id === id);
        if (!endpoint) return { userErrors: [{ field: ['id'], message: 'Webhook subscription does not exist' }] };
        const url = uri ?? callbackUrl ?? endpoint.url;
        return this.refusal(endpoint.types[0], url, id) ?? saved(Object.assign(endpoint, { url }));
      },
    };
  }

  /** A subscription has no status: one that keeps failing is deleted. */
  private subscriptions(): MockEndpoint[] {
    if (!this.mayReadEndpoints) throw new GraphQLError('Access denied', { extensions: { code: 'ACCESS_DENIED' } });
    return this.endpoints.filter(({ isEnabled }) => isEnabled);
  }

  private refusal(topic: string, url = '', ownId?: string): object | undefined {
    const refuse = (message: string) => ({ userErrors: [{ field: ['webhookSubscription', 'uri'], message }] });
    const isTaken = this.subscriptions().some((e) => e.id !== ownId && e.url === url && e.types[0] === topic);
    if (isTaken) return refuse('Address for this topic has already been taken');
    return url.startsWith('https://') ? undefined : refuse('Address is invalid');
  }

  private isInReach({ kind, createdAt }: Version): boolean {
    return kind !== 'order' || this.mayReadAllOrders || createdAt > this.now() - 60 * DAY;
  }

  private node(kind: string, gid: string): object | undefined {
    if (!/^gid:\/\/shopify\/\w+\/\d+$/.test(gid)) throw new Error(`Invalid global id '${gid}'`);
    const version = this.objects.find(kind, (other) => gidOf(other) === gid);
    return version && this.isInReach(version) ? nodeOf(version) : undefined;
  }

  private page({ first, after, reverse }: Record<string, any>) {
    if (typeof first !== 'number' || first < 0 || first > 250) throw new Error('first must be given, and at most 250');
    return { size: Math.min(first, this.maxPageSize), after, isDescending: reverse };
  }

  private list(kind: string, { query, sortKey, ...args }: Record<string, any>): object {
    const isCustomer = kind === 'customer';
    const matches = search(query, {
      updated_at: time('updatedAt', isCustomer ? DAY : 1000),
      [isCustomer ? 'customer_date' : 'created_at']: time('createdAt', 1000),
    });
    const found = this.objects.list(kind, this.now()).filter((version) => this.isInReach(version) && matches(version));
    const sortedBy = (v: Version) => (sortKey === 'ID' ? 0 : sortKey === 'UPDATED_AT' ? v.updatedAt : v.createdAt);
    return connection(found, {
      ...this.page(args),
      placeOf: (version) => [Math.floor(sortedBy(version) / 1000), version.number],
      show: nodeOf,
    });
  }

  /** Of the store's timeline, only the deletions. */
  private timeline({ query, ...args }: Record<string, any>): object {
    const matches = search(query, {
      created_at: time('createdAt', 1000),
      action: (_, value) => () => unquoted(value) === 'destroy',
      subject_type: (_, value) => (version) => unquoted(value).toLowerCase() === version.kind,
    });
    return connection(this.removals.filter(matches), {
      ...this.page(args),
      placeOf: ({ createdAt, number }) => [createdAt, number],
      show: (version) => ({
        __typename: 'BasicEvent',
        id: `gid://shopify/BasicEvent/${version.number}`,
        action: 'destroy',
        createdAt: utc(version.createdAt),
        subjectId: gidOf(version),
        subjectType: version.kind.toUpperCase(),
      }),
    });
  }
}

type Filter = (operator: string, value: string) => (version: Version) => boolean;

/** Shopify passes over a term that it cannot read, and lists too much. The mock refuses it. */
function search(query: string | undefined, filters: Record<string, Filter>): (version: Version) => boolean {
  const terms = (query ?? '').split(/\s+/).filter((term) => term && term !== 'AND');
  const tests = terms.map((term) => {
    const [, field, operator, value] = /^(\w+):([<>]=?|)(.+)$/.exec(term) ?? [];
    if (!Object.hasOwn(filters, field)) throw new Error(`Invalid search term: ${term}`);
    return filters[field](operator, value);
  });
  return (version) => tests.every((test) => test(version));
}

/** Compares whole units, so with days `>` leaves out the rest of the bound's day, and `<` its beginning. */
function time(field: 'createdAt' | 'updatedAt', unitMs: number): Filter {
  return (operator, value) => {
    const bound = Math.floor(Date.parse(TIME.exec(value)?.[2] ?? '') / unitMs);
    if (Number.isNaN(bound)) throw new Error(`Invalid time, or one without quotes: ${value}`);
    return (version) => (operator || '=').includes('<=>'[Math.sign(Math.floor(version[field] / unitMs) - bound) + 1]);
  };
}

const unquoted = (value: string) => value.replace(/^(['"])(.*)\1$/, '$2');
const numberIn = (gid: string) => Number(gid.split('/').at(-1));
const saved = (endpoint: MockEndpoint) => ({ webhookSubscription: subscriptionOf(endpoint), userErrors: [] });

function subscriptionOf({ id, url, types }: MockEndpoint): object {
  return {
    id,
    legacyResourceId: String(numberIn(id)),
    createdAt: utc(0),
    updatedAt: utc(0),
    topic: types[0],
    uri: url,
    endpoint: { __typename: 'WebhookHttpEndpoint', callbackUrl: url },
    format: 'JSON',
    apiVersion: { handle: VERSION, displayName: VERSION, supported: true },
    includeFields: [],
    metafieldNamespaces: [],
  };
}
