import { randomUUID } from 'node:crypto';
import { json, type MockCall } from '../../support/mock-api';
import { ObjectHistory, type Version } from './object-history';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';

const WEEK = 7 * 86_400_000;
const PROJECT = { id: 7, name: 'app', path_with_namespace: 'example/app', web_url: 'https://gitlab.com/example/app' };
const EVENT_NAMES = { issue: 'Issue Hook', merge_request: 'Merge Request Hook' };
const FLAGS = `push tag_push issues confidential_issues merge_requests note confidential_note job pipeline wiki_page
  deployment feature_flag releases milestone emoji resource_access_token`
  .split(/\s+/)
  .map((name) => `${name}_events`);

const ANY = /^/;
const BOOLEAN = /^(true|false)$/;
const TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?)?$/;
const PAGING = { page: /^[1-9]\d*$/, per_page: /^([1-9]\d?|100)$/ };
const EVENT_QUERY = {
  ...PAGING,
  per_page: /^([1-9]|1\d|20)$/,
  status: /^(([1-5]\d\d|successful|client_failure|server_failure)(,|$))+$/,
};
const OBJECT_QUERY = {
  ...PAGING,
  updated_after: TIME,
  updated_before: TIME,
  created_after: TIME,
  created_before: TIME,
  order_by: /^(created_at|updated_at)$/,
  sort: /^(asc|desc)$/,
  state: /^(all|opened)$/,
  scope: /^all$/,
};
const HOOK_FIELDS = {
  ...Object.fromEntries(FLAGS.map((flag) => [flag, BOOLEAN])),
  url: /^https?:\/\/./,
  token: ANY,
  signing_token: /^whsec_[A-Za-z0-9+/]{43}=$/,
  name: ANY,
  description: ANY,
  enable_ssl_verification: BOOLEAN,
};

type Fields = Record<string, string>;

interface Attempt {
  readonly id: number;
  readonly hook: MockEndpoint;
  readonly kind: string;
  readonly key: string;
  readonly body: string;
  readonly at: number;
  readonly listedAt: number;
}

export class GitLabApi extends ProviderMock {
  apiKey = 'glpat-mock';
  readonly kinds = Object.keys(EVENT_NAMES);
  override readonly source = { reconcile: { endpoint: 'projects/7/hooks/3' } };
  /** The log holds no body that is longer. */
  maxLoggedBytes = 1_000_000;
  // A webhook and the preset name an object by `id`, but a path takes its `iid`, which here is `number`.
  private readonly objects = new ObjectHistory((number) => String(9000 + number));
  private readonly attempts: Attempt[] = [];
  private readonly resends: number[] = [];
  private lastHookId = 2;

  change({ kind = 'issue', ...options }: ChangeOptions = {}): Change {
    const version = this.objects.change(this.now(), { kind, ...options });
    const type = version.kind;
    const key = randomUUID();
    const body = JSON.stringify({
      object_kind: type,
      event_type: type,
      user: { id: 1, username: 'example-bot', email: 'bot@example.com' },
      project: PROJECT,
      object_attributes: {
        ...fieldsOf(version),
        project_id: PROJECT.id,
        author_id: 1,
        url: webUrlOf(version),
        action: 'update',
      },
      labels: [],
      changes: {},
    });
    const subscribed = this.endpoints.filter(({ isEnabled, types }) => isEnabled && types.includes(`${type}s_events`));
    for (const hook of options.isSilent ? [] : subscribed) this.record({ hook, kind: type, key, body }, options.lagMs);
    const headers = { 'content-type': 'application/json', 'x-gitlab-event': EVENT_NAMES[type], 'idempotency-key': key };
    return { id: version.id, type, webhook: { headers, body } };
  }

  remove(id: string): void {
    this.objects.remove(id);
  }

  addEndpoint(url: string, types = ['issues_events', 'merge_requests_events']): MockEndpoint[] {
    const endpoint = { id: String(++this.lastHookId), url, types: [...types], isEnabled: true };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(waitMs: number): Response {
    const headers = { 'content-type': 'text/plain', 'retry-after': String(Math.ceil(waitMs / 1000)) };
    return new Response('Retry later\n', { status: 429, headers });
  }

  isListing({ method, url }: MockCall): boolean {
    return method === 'GET' && /\/(events|issues|merge_requests)$/.test(url.pathname);
  }

  isWrite({ method }: MockCall): boolean {
    return method !== 'GET';
  }

  protected answer(call: MockCall): Response {
    const { method, url, headers } = call;
    const [, project, path = ''] = /^\/api\/v4\/projects\/([^/]+)\/(.+)$/.exec(url.pathname) ?? [];
    if (headers.get('private-token') !== this.apiKey && headers.get('authorization') !== `Bearer ${this.apiKey}`) {
      return json({ message: '401 Unauthorized' }, 401);
    }
    if (!project) return noRoute();
    if (project !== '7' && project !== 'example%2Fapp') return json({ message: '404 Project Not Found' }, 404);
    const query = Object.fromEntries(url.searchParams);
    const [collection, id] = path.split('/');
    const route = `${method} ${path.replace(/\b\d+\b/g, ':id')}`;
    if (collection === 'hooks') return this.hooks(call, route, path.split('/'), query);
    if (!/^GET (issues|merge_requests)(\/:id)?$/.test(route)) return noRoute();
    const kind = collection.slice(0, -1);
    if (!id) return check(query, OBJECT_QUERY) ?? this.page(call, this.list(kind, query));
    const version = this.objects.find(kind, ({ number }) => number === Number(id));
    return check(query, {}) ?? (version ? json(objectOf(version)) : notFound());
  }

  private hooks(call: MockCall, route: string, [, id, , attemptId]: string[], query: Fields): Response {
    // The log of a hook needs the Maintainer role, just as its settings do.
    if (!this.mayReadEndpoints) return json({ message: '403 Forbidden' }, 403);
    const hook = this.endpoints.find((other) => other.id === id);
    if (id && !hook) return notFound();
    switch (route) {
      case 'GET hooks':
        return check(query, PAGING) ?? this.page(call, this.endpoints.map(hookOf));
      case 'GET hooks/:id':
        return check(query, {}) ?? json(hookOf(hook));
      case 'POST hooks':
      case 'PUT hooks/:id':
        return this.save(call, query, hook);
      case 'GET hooks/:id/events':
        return check(query, EVENT_QUERY) ?? this.page(call, this.log(hook, query.status));
      case 'POST hooks/:id/events/:id/resend':
        return check(query, {}) ?? this.resend(hook, Number(attemptId));
      default:
        return noRoute();
    }
  }

  private list(kind: string, query: Fields): object[] {
    const parse = (time: string) => Date.parse(/T[\d:.]+$/.test(time) ? `${time}Z` : time);
    // Both bounds are inclusive.
    const isBetween = (ms: number, after?: string, before?: string) =>
      (!after || ms >= parse(after)) && (!before || ms <= parse(before));
    const field = query.order_by === 'updated_at' ? 'updatedAt' : 'createdAt';
    const found = this.objects
      .list(kind, this.now())
      .filter(({ createdAt }) => isBetween(createdAt, query.created_after, query.created_before))
      .filter(({ updatedAt }) => isBetween(updatedAt, query.updated_after, query.updated_before))
      .sort((a, b) => a[field] - b[field] || a.number - b.number)
      .map(objectOf);
    return query.sort === 'asc' ? found : found.reverse();
  }

  private page({ url }: MockCall, items: object[]): Response {
    const query = Object.fromEntries(url.searchParams);
    const page = Number(query.page ?? 1);
    const size = Math.min(Number(query.per_page ?? 20), this.maxPageSize);
    const last = Math.max(1, Math.ceil(items.length / size));
    const pages = { prev: page > 1 && page - 1, next: page < last && page + 1, first: 1, last };
    const links = Object.entries(pages).flatMap(([rel, to]) => {
      const search = new URLSearchParams({ ...query, page: String(to), per_page: String(size) });
      return to ? `<${this.linkOrigin ?? url.origin}${url.pathname}?${search}>; rel="${rel}"` : [];
    });
    return json(items.slice((page - 1) * size, page * size), 200, {
      link: links.join(', '),
      'x-page': String(page),
      'x-per-page': String(size),
      // On the last page it is there, but empty.
      'x-next-page': String(pages.next || ''),
      'x-prev-page': String(pages.prev || ''),
      'x-total': String(items.length),
      'x-total-pages': String(last),
    });
  }

  /** No field enables a hook again. Only a delivery that succeeds does. */
  private save({ headers, body }: MockCall, query: Fields, existing?: MockEndpoint): Response {
    let fields: Fields;
    try {
      const isJson = headers.get('content-type')?.startsWith('application/json');
      const given = isJson ? Object.entries(JSON.parse(body)) : [...new URLSearchParams(body)];
      fields = { ...query, ...Object.fromEntries(given.map(([name, value]) => [name, String(value)])) };
    } catch {
      return json({ error: 'The body is not valid JSON' }, 400);
    }
    const refusal = check(fields, HOOK_FIELDS);
    if (refusal) return refusal;
    if (!existing && !fields.url) return json({ error: 'url is missing' }, 400);
    // A new hook gets pushes unless it is told not to.
    const hook = existing ?? this.addEndpoint(fields.url, ['push_events'])[0];
    hook.types = FLAGS.filter((flag) => (flag in fields ? fields[flag] === 'true' : hook.types.includes(flag)));
    // Another URL does not inherit the token.
    if (fields.url && fields.url !== hook.url) Object.assign(hook, { url: fields.url, secret: undefined });
    hook.secret = fields.signing_token ?? fields.token ?? hook.secret;
    return json(hookOf(hook), existing ? 200 : 201);
  }

  private record(attempt: Pick<Attempt, 'hook' | 'kind' | 'key' | 'body'>, lagMs = 0): void {
    this.attempts.push({ ...attempt, id: this.attempts.length + 1, at: this.now(), listedAt: this.now() + lagMs });
  }

  private attemptsOf(hook: MockEndpoint): Attempt[] {
    const now = this.now();
    return this.attempts.filter(
      (attempt) => attempt.hook === hook && attempt.listedAt <= now && attempt.at > now - WEEK,
    );
  }

  private log(hook: MockEndpoint, statuses = '500'): object[] {
    if (!statuses.split(',').some((status) => status === '500' || status === 'server_failure')) return [];
    return this.attemptsOf(hook)
      .reverse()
      .map(({ id, kind, key, body, at }) => ({
        id,
        url: hook.url,
        trigger: `${kind}_hooks`,
        request_headers: {
          'Content-Type': 'application/json',
          'X-Gitlab-Event': EVENT_NAMES[kind],
          'Idempotency-Key': key,
          ...(hook.secret && { 'X-Gitlab-Token': '[REDACTED]' }),
        },
        request_data: Buffer.byteLength(body) > this.maxLoggedBytes ? { oversize: true } : JSON.parse(body, redact),
        response_headers: {},
        response_body: '',
        execution_duration: 0.1,
        response_status: '500',
        created_at: iso(at),
      }));
  }

  /** The new attempt keeps the key, so the log then has the event twice. */
  private resend(hook: MockEndpoint, id: number): Response {
    const attempt = this.attemptsOf(hook).find((other) => other.id === id);
    if (!attempt) return notFound();
    const recent = this.resends.filter((at) => at > this.now() - 60_000);
    if (recent.length >= 5) return this.throttled(recent[0] + 60_000 - this.now());
    this.resends.push(this.now());
    this.record(attempt);
    return json({ response_status: 500 }, 201);
  }
}

const iso = (ms: number) => new Date(ms).toISOString();
const noRoute = () => json({ error: '404 Not Found' }, 404);
const notFound = () => json({ message: '404 Not found' }, 404);
const redact = (_: string, value: unknown) =>
  typeof value === 'string' ? value.replace(/[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+/g, '[REDACTED]') : value;

/** GitLab passes over a name that it does not know. The mock refuses it. */
function check(fields: Fields, rules: Record<string, RegExp>): Response | undefined {
  const invalid = Object.keys(fields).find((name) => !(Object.hasOwn(rules, name) && rules[name].test(fields[name])));
  return invalid === undefined ? undefined : json({ error: `${invalid} does not have a valid value` }, 400);
}

/** The token is never shown. */
function hookOf({ id, url, types, isEnabled }: MockEndpoint): object {
  return {
    id: Number(id),
    project_id: PROJECT.id,
    url,
    ...Object.fromEntries(FLAGS.map((flag) => [flag, types.includes(flag)])),
    enable_ssl_verification: true,
    alert_status: isEnabled ? 'executable' : 'disabled',
    disabled_until: null,
  };
}

const webUrlOf = ({ kind, number }: Version) => `${PROJECT.web_url}/-/${kind}s/${number}`;

/** What a webhook and the API have in common. */
function fieldsOf({ id, number, note, createdAt, updatedAt }: Version): object {
  const times = { created_at: iso(createdAt), updated_at: iso(updatedAt) };
  return { id: Number(id), iid: number, title: 'Sample', description: note, state: 'opened', labels: [], ...times };
}

function objectOf(version: Version): object {
  const author = { id: 1, username: 'example-bot' };
  return { ...fieldsOf(version), project_id: PROJECT.id, author, web_url: webUrlOf(version) };
}
