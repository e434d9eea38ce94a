import type { MockEndpoint } from '../apis/mocks/provider-mock';
import {
  type Fields,
  ignored,
  isBooleanText,
  isRecord,
  isText,
  isWebUrl,
  listOf,
  matching,
  oneOf,
  refuse,
  shaped,
} from './call-rules';
import { json, type MockCall } from './mock-api';
import {
  isV2,
  type PageLimits,
  paramsOf,
  stripeError,
  stripePage,
  unrecognized,
  V1_PAGING,
  V2_PAGING,
} from './stripe-calls';

export interface StripeEndpoint extends MockEndpoint {
  /** It gets the events of connected accounts, and none of the platform's. */
  isConnect?: boolean;
  isThin?: boolean;
  apiVersion?: string;
  name?: string;
  description?: string;
  metadata?: Fields;
  createdAtMs?: number;
}

interface Account extends PageLimits {
  readonly endpoints: StripeEndpoint[];
  readonly isLive: boolean;
  now(): number;
}

export const ENDPOINT_PATH = /^\/(?:v1\/webhook_endpoints|v2\/core\/event_destinations)(?:\/([^/]+))?(?:\/([^/]+))?$/;

const IDEMPOTENCY_MS = 86_400_000;
const URL_FIELD = 'webhook_endpoint.url';
const SECRET_FIELD = 'webhook_endpoint.signing_secret';

// A lone star is the only wildcard.
const isSnapshotType = matching(/^(\*|(?!v\d\.)\w+(\.\w+)+)$/);
const isThinType = matching(/^v\d(\.[\w[\]]+)+$/);
const isVersion = matching(/^\d{4}-\d\d-\d\d(\.[a-z]+)?$/);
const include = listOf(oneOf(URL_FIELD), 0);

const V1_FIELDS = {
  url: isWebUrl,
  enabled_events: listOf(isSnapshotType),
  description: isText,
  ...ignored('metadata expand'),
};
const V2_FIELDS = {
  name: isText,
  description: isText,
  enabled_events: listOf(isText),
  metadata: isRecord,
  webhook_endpoint: shaped({ url: isWebUrl }, ['url']),
  include,
};
const V2_CREATION = {
  ...V2_FIELDS,
  type: oneOf('webhook_endpoint'),
  event_payload: oneOf('thin', 'snapshot'),
  events_from: listOf(oneOf('@self', '@accounts')),
  snapshot_api_version: isVersion,
  status: oneOf('enabled', 'disabled'),
  include: listOf(oneOf(URL_FIELD, SECRET_FIELD), 0),
};

/** One set of endpoints behind two APIs. The older one does not know those that take thin events. */
export class StripeEndpoints {
  private count = 0;
  private readonly replies = new Map<string, { request: string; text: string; atMs: number }>();

  constructor(private readonly account: Account) {}

  add(fields: Omit<StripeEndpoint, 'id'>): StripeEndpoint {
    const id = `${fields.isThin ? 'ed' : 'we'}_mock${++this.count}`;
    const endpoint = { id, secret: `whsec_mock${this.count}`, createdAtMs: this.account.now(), ...fields };
    this.account.endpoints.push(endpoint);
    return endpoint;
  }

  /** A repeated Idempotency-Key gets the first reply again, even if that endpoint has since been deleted. */
  async answer(call: MockCall): Promise<Response> {
    const key = call.method === 'POST' ? call.headers.get('idempotency-key') : null;
    if (key === null) return this.route(call);
    if (key.length > 255) return stripeError(400, 'The idempotency key is too long');

    const request = `${call.url.pathname} ${call.body}`;
    const first = this.replies.get(key);
    if (first && this.account.now() < first.atMs + IDEMPOTENCY_MS) {
      if (first.request === request) return json(first.text, 200, { 'idempotent-replayed': 'true' });
      return json({ error: { type: 'idempotency_error', message: 'The key was used with other parameters' } }, 400);
    }
    const reply = this.route(call);
    if (reply.ok) this.replies.set(key, { request, text: await reply.clone().text(), atMs: this.account.now() });
    return reply;
  }

  private route(call: MockCall): Response {
    const [, id, action] = ENDPOINT_PATH.exec(call.url.pathname) ?? [];
    const known = this.account.endpoints.filter(({ isThin }) => isV2(call) || !isThin);
    const show = (endpoint: StripeEndpoint, params: Fields) =>
      isV2(call) ? this.asDestination(endpoint, params.include) : this.asEndpoint(endpoint);

    if (id === undefined && call.method === 'POST') return isV2(call) ? this.createV2(call) : this.createV1(call);
    if (id === undefined && call.method === 'GET') {
      const params = paramsOf(call, isV2(call) ? { ...V2_PAGING, include } : V1_PAGING);
      return stripePage(call, params, this.account, known.map((endpoint) => show(endpoint, params)).reverse());
    }
    if (id === undefined) return unrecognized(call);
    const endpoint = known.find((one) => one.id === id);
    if (!endpoint) return stripeError(404, `No such endpoint: '${id}'`, isV2(call) ? 'not_found' : 'resource_missing');

    if (action !== undefined) {
      if (!isV2(call) || call.method !== 'POST' || !['enable', 'disable'].includes(action)) return unrecognized(call);
      const params = paramsOf(call, {});
      endpoint.isEnabled = action === 'enable';
      return json(show(endpoint, params));
    }
    if (call.method === 'GET')
      return json(show(endpoint, paramsOf(call, isV2(call) ? { include } : ignored('expand'))));
    if (call.method === 'DELETE') {
      this.account.endpoints.splice(this.account.endpoints.indexOf(endpoint), 1);
      return json(isV2(call) ? { id } : { id, object: 'webhook_endpoint', deleted: true });
    }
    if (call.method !== 'POST') return unrecognized(call);
    const params = paramsOf(call, isV2(call) ? V2_FIELDS : { ...V1_FIELDS, disabled: isBooleanText });
    Object.assign(endpoint, this.settingsOf(params, endpoint.isThin));
    if (params.disabled !== undefined) endpoint.isEnabled = params.disabled === 'false';
    return json(show(endpoint, params));
  }

  private createV1(call: MockCall): Response {
    const rules = { ...V1_FIELDS, api_version: isVersion, connect: isBooleanText };
    const params = paramsOf(call, rules, ['url', 'enabled_events']);
    const endpoint = this.add({
      ...this.settingsOf(params, false),
      isEnabled: true,
      isConnect: params.connect === 'true',
      apiVersion: params.api_version,
    });
    return json({ ...this.asEndpoint(endpoint), secret: endpoint.secret });
  }

  private createV2(call: MockCall): Response {
    const params = paramsOf(call, V2_CREATION, ['name', 'type', 'event_payload', 'enabled_events', 'webhook_endpoint']);
    const isThin = params.event_payload === 'thin';
    if (isThin && params.snapshot_api_version) return stripeError(400, 'Thin events have no version', 'invalid_fields');
    if (params.events_from?.length > 1) return stripeError(400, 'Name one scope in events_from', 'invalid_fields');
    const endpoint = this.add({
      ...this.settingsOf(params, isThin),
      isEnabled: params.status !== 'disabled',
      isThin,
      isConnect: params.events_from?.[0] === '@accounts',
      apiVersion: params.snapshot_api_version,
    });
    return json(this.asDestination(endpoint, params.include));
  }

  /** Those that the call names. */
  private settingsOf(params: Fields, isThin = false): Pick<StripeEndpoint, 'url' | 'types'> {
    const { url = params.webhook_endpoint?.url, enabled_events: types, name, description, metadata } = params;
    if (types && !types.every(isThin ? isThinType : isSnapshotType))
      refuse(stripeError(400, 'enabled_events has a type that this payload style lacks', 'invalid_fields'));
    if (this.account.isLive && url?.startsWith('http:'))
      refuse(stripeError(400, 'Live mode needs HTTPS', 'url_invalid'));
    return JSON.parse(JSON.stringify({ url, types, name, description, metadata }));
  }

  private shared({ id, types, isEnabled, metadata = {} }: StripeEndpoint) {
    const status = isEnabled ? 'enabled' : 'disabled';
    return { id, enabled_events: types, livemode: this.account.isLive, metadata, status };
  }

  private asEndpoint(endpoint: StripeEndpoint) {
    return {
      ...this.shared(endpoint),
      object: 'webhook_endpoint',
      api_version: endpoint.apiVersion ?? null,
      application: endpoint.isConnect ? 'ca_mock' : null,
      created: Math.floor((endpoint.createdAtMs ?? 0) / 1000),
      description: endpoint.description ?? null,
      url: endpoint.url,
    };
  }

  private asDestination(endpoint: StripeEndpoint, included: string[] = []) {
    const created = new Date(endpoint.createdAtMs ?? 0).toISOString();
    return {
      ...this.shared(endpoint),
      object: 'v2.core.event_destination',
      created,
      description: endpoint.description ?? '',
      event_payload: endpoint.isThin ? 'thin' : 'snapshot',
      events_from: [endpoint.isConnect ? '@accounts' : '@self'],
      name: endpoint.name ?? '',
      snapshot_api_version: endpoint.apiVersion ?? null,
      status_details: endpoint.isEnabled ? null : { disabled: { reason: 'user' } },
      type: 'webhook_endpoint',
      updated: created,
      webhook_endpoint: {
        signing_secret: included.includes(SECRET_FIELD) ? endpoint.secret : null,
        url: included.includes(URL_FIELD) ? endpoint.url : null,
      },
    };
  }
}
