import { type Change, type ChangeOptions, ProviderMock } from '../apis/mocks/provider-mock';
import {
  answerOrRefusal,
  type Fields,
  ignored,
  isBooleanText,
  isRfc3339,
  isText,
  isWithin,
  listOf,
} from './call-rules';
import { LaggingObjects } from './lagging-objects';
import { json, type MockCall } from './mock-api';
import { isV2, paramsOf, stripeError, stripePage, unrecognized, V2_PAGING } from './stripe-calls';
import { ENDPOINT_PATH, type StripeEndpoint, StripeEndpoints } from './stripe-endpoints';
import { isCreatedIn, isSelected, rangeOf, STRIPE_KINDS, V1_LISTING } from './stripe-kinds';

export { stripeError };

export interface StripeObject {
  readonly id: string;
  readonly object: string;
  readonly [field: string]: unknown;
}

export interface EventOptions {
  readonly id?: string;
  readonly atMs?: number;
  /** How long after its creation the event enters the list. */
  readonly lagMs?: number;
  readonly account?: string;
  readonly livemode?: boolean;
}

export interface StripeChangeOptions extends ChangeOptions {
  /** The connected account whose object it is. */
  readonly account?: string;
  readonly isThin?: boolean;
  /** Set on the object, as `{ status: 'canceled' }`. */
  readonly fields?: Fields;
}

interface Entry {
  readonly event: { id: string; type: string; [field: string]: any };
  readonly atMs: number;
  readonly listedAtMs: number;
  readonly account?: string;
  readonly isThin: boolean;
}

const REACH_MS = 30 * 86_400_000;
const EVENT_LISTS = ['/v1/events', '/v2/core/events'];

const types = listOf(isText, 1, 20);
const V1_EVENTS = { ...V1_LISTING, types, type: isText, delivery_success: isBooleanText };
const V2_EVENTS = { ...V2_PAGING, types, created: rangeOf(isRfc3339), object_id: isText };

/** Stripe's events, objects and endpoints. Lists are newest first, of one account, and keep events for 30 days. */
export class StripeApi extends ProviderMock {
  apiKey = 'sk_test_mock';
  readonly kinds = Object.keys(STRIPE_KINDS);
  override maxPageSize = 100;
  /** Until `addEndpoint`, the key is a restricted one. */
  override mayReadEndpoints = false;
  declare readonly endpoints: StripeEndpoint[];
  readonly disconnected = new Set<string>();
  private readonly entries: Entry[] = [];
  /** By account and path. */
  private readonly objects = new LaggingObjects<StripeObject>();
  private readonly endpointCalls = new StripeEndpoints(this);
  private objectCount = 0;

  get isLive(): boolean {
    return this.apiKey.includes('_live_');
  }

  change(options: StripeChangeOptions = {}): Change {
    const earlierKey = options.id === undefined ? undefined : this.keyOf(options.id);
    const earlier = this.objects.get(earlierKey ?? '');
    const { kind = earlier?.object ?? 'customer', account = /^acct_\S+/.exec(earlierKey ?? '')?.[0] } = options;
    const { prefix, type, fields } = STRIPE_KINDS[kind];
    const { id = `${prefix}_${scrambled(++this.objectCount)}`, note, lagMs = 0, isThin } = options;
    const livemode = this.isLive;
    const object = {
      ...(earlier ?? { created: Math.floor(this.now() / 1000), livemode, metadata: {}, ...fields }),
      id,
      object: kind,
      ...(note !== undefined && { metadata: { note } }),
      ...options.fields,
    };

    const eventOptions = { account, lagMs, livemode };
    let event: Entry['event'] = { id: '', type };
    if (options.isSilent) this.setObject(object, account, undefined, lagMs);
    else if (isThin) event = this.emitThin(`v1.${type}`, object, pathOf(object), eventOptions);
    else event = this.emit(type, object, eventOptions);
    const body = JSON.stringify(
      options.isSilent ? this.snapshotEvent(type, object, { ...eventOptions, id: `evt_${id}` }) : event,
    );
    return { id, type: event.type, webhook: { headers: { 'content-type': 'application/json' }, body } };
  }

  /** A deleted customer is still served, as a stub. */
  remove(id: string): void {
    const key = this.keyOf(id) ?? '';
    const isCustomer = this.objects.get(key)?.object === 'customer';
    this.objects.delete(key);
    // No list ever shows the stub.
    if (isCustomer) this.objects.set(key, { id, object: 'customer', deleted: true }, Infinity);
  }

  addEndpoint(url: string, types?: string[], settings: Partial<StripeEndpoint> = {}): StripeEndpoint[] {
    this.mayReadEndpoints = true;
    const all = Object.values(STRIPE_KINDS).map(({ type }) => (settings.isThin ? `v1.${type}` : type));
    return [this.endpointCalls.add({ url, types: types ?? all, isEnabled: true, ...settings })];
  }

  /** Lists the account at `/v1/accounts`, as its first object or event also does. */
  connect(id: string): void {
    const account = { id, object: 'account', created: Math.floor(this.now() / 1000) };
    if (!this.objects.get(`${undefined} ${pathOf(account)}`)) this.setObject(account);
  }

  /** Stripe names no wait. */
  throttled(): Response {
    return stripeError(429, 'Too many requests', 'rate_limit');
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && (EVENT_LISTS.includes(url.pathname) || this.kindAt(url.pathname) !== undefined);
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  /** Changes an object, and returns the event that its webhook would carry. */
  emit(type: string, object: StripeObject, options: EventOptions = {}) {
    const { atMs = this.now(), account } = options;
    const event = this.snapshotEvent(type, object, { ...options, atMs });
    this.setObject(object, account, undefined, options.lagMs);
    this.entries.push({ event, atMs, listedAtMs: atMs + (options.lagMs ?? 0), account, isThin: false });
    return event;
  }

  emitThin(type: string, object: StripeObject, path: string, options: EventOptions = {}) {
    const { atMs = this.now(), account, livemode = false } = options;
    const event = {
      id: options.id ?? this.nextId(),
      object: 'v2.core.event',
      ...(account && { context: account }),
      created: new Date(atMs).toISOString(),
      livemode,
      related_object: { id: object.id, type: object.object, url: path },
      type,
    };
    this.setObject(object, account, path, options.lagMs);
    this.entries.push({ event, atMs, listedAtMs: atMs + (options.lagMs ?? 0), account, isThin: true });
    return event;
  }

  setObject(object: StripeObject, account?: string, path = pathOf(object), lagMs = 0): void {
    if (account !== undefined) this.connect(account);
    this.objects.set(`${account} ${path}`, object, lagMs > 0 ? this.now() + lagMs : undefined);
  }

  removeObject(object: StripeObject, account?: string): void {
    this.objects.delete(`${account} ${pathOf(object)}`);
  }

  protected answer(call: MockCall): Promise<Response> {
    return answerOrRefusal(() => this.route(call));
  }

  private route(call: MockCall): Response | Promise<Response> {
    const { method, url, headers } = call;
    const key = /^Bearer (.*)/.exec(headers.get('authorization') ?? '')?.[1];
    if (key !== this.apiKey) return stripeError(401, `Invalid API Key provided: ${key}`);
    const account = headers.get('stripe-context') ?? headers.get('stripe-account') ?? undefined;
    if (account && this.disconnected.has(account)) return stripeError(403, 'No access to this account');
    if (isV2(call) && !headers.has('stripe-version')) return stripeError(400, 'No API version');

    if (ENDPOINT_PATH.test(url.pathname)) {
      // Endpoints are the platform's, also those that take its connected accounts' events.
      if (this.mayReadEndpoints && account === undefined) return this.endpointCalls.answer(call);
      return stripeError(403, 'The provided key does not have the required permissions for this endpoint');
    }
    if (method !== 'GET') return unrecognized(call);
    if (EVENT_LISTS.includes(url.pathname)) return this.listEvents(call, account);
    const kind = this.kindAt(url.pathname);
    if (kind !== undefined) return this.listObjects(call, kind, account);

    paramsOf(call, ignored(isV2(call) ? 'include' : 'expand'));
    // A connected account may also read itself.
    const owner = url.pathname === `/v1/accounts/${account}` ? undefined : account;
    const object =
      this.eventAt(url.pathname, account) ??
      this.objects.get(`${account} ${url.pathname}`) ??
      this.objects.get(`${owner} ${url.pathname}`);
    return object ? json(object) : stripeError(404, 'No such object', 'resource_missing');
  }

  private snapshotEvent(type: string, object: StripeObject, options: EventOptions) {
    const { atMs = this.now(), account, livemode = false } = options;
    return {
      id: options.id ?? this.nextId(),
      object: 'event',
      ...(account && { account }),
      api_version: '2024-06-20',
      created: Math.floor(atMs / 1000),
      data: { object },
      livemode,
      type,
    };
  }

  private keyOf(id: string): string | undefined {
    return this.objects.keys().find((key) => key.endsWith(`/${id}`));
  }

  private kindAt(path: string): string | undefined {
    return this.kinds.find((kind) => path === collectionOf(kind));
  }

  private eventAt(path: string, account: string | undefined): object | undefined {
    return this.entries.find(
      (entry) =>
        path === `${entry.isThin ? '/v2/core' : '/v1'}/events/${entry.event.id}` &&
        entry.account === account &&
        entry.atMs >= this.now() - REACH_MS,
    )?.event;
  }

  private listEvents(call: MockCall, account: string | undefined): Response {
    const isThin = isV2(call);
    const params = paramsOf(call, isThin ? V2_EVENTS : V1_EVENTS);
    if (params.type && params.types) return stripeError(400, 'Send type or types, not both');
    const pattern = new RegExp(`^${(params.type ?? '*').replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);

    const events = this.entries
      .filter((entry) => entry.isThin === isThin && entry.account === account)
      .filter(({ atMs, listedAtMs }) => listedAtMs <= this.now() && atMs >= this.now() - REACH_MS)
      .sort((a, b) => a.atMs - b.atMs)
      .reverse()
      .map(({ event }) => event);
    const isWanted = ({ type, created, related_object: related }: Entry['event']): boolean =>
      (isThin ? isWithin(Date.parse(created), params.created ?? {}) : isCreatedIn(created, params.created)) &&
      (params.types?.includes(type) ?? pattern.test(type)) &&
      (params.object_id === undefined || params.object_id === related.id);
    return stripePage(call, params, this, events, isWanted);
  }

  private listObjects(call: MockCall, kind: string, account: string | undefined): Response {
    const params = paramsOf(call, { ...V1_LISTING, ...STRIPE_KINDS[kind].filters });
    const objects = this.objects
      .listed(this.now(), (key) => key.startsWith(`${account} ${call.url.pathname}/`))
      .filter(({ id }) => !this.disconnected.has(id))
      .sort((a, b) => Number(a.created ?? 0) - Number(b.created ?? 0))
      .reverse();
    return stripePage(call, params, this, objects, (object) => isSelected(object, params));
  }

  private nextId(): string {
    return `evt_${scrambled(this.entries.length + 1)}`;
  }
}

// Stripe's ids do not sort by time, so these do not either.
function scrambled(count: number): string {
  return (Math.imul(count, 2654435761) >>> 0).toString(36);
}

function collectionOf(kind: string): string {
  return `/v1/${kind.replace('.', '/')}s`;
}

function pathOf({ object, id }: StripeObject): string {
  return `${collectionOf(object)}/${id}`;
}
