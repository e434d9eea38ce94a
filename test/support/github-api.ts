import { type KeyObject, verify } from 'node:crypto';
import { type Change, ProviderMock } from '../apis/mocks/provider-mock';
import { answerOrRefusal, isText, oneOf, upTo } from './call-rules';
import { githubError, githubTime, linkTo, notFound, queryOf } from './github-calls';
import { type GithubHook, GithubHooks, HOOK_PATH } from './github-hooks';
import { type GithubChangeOptions, GithubIssues, ISSUE_LIST, isPull } from './github-issues';
import { json, type MockCall } from './mock-api';

export interface Attempt {
  readonly guid: string;
  readonly event: string;
  readonly payload: { action?: string; [field: string]: unknown } | null;
  readonly statusCode?: number;
  readonly atMs?: number;
}

const REACH_MS = 3 * 86_400_000;
/** Neighbours differ by one, so a reader that rounds them asks for the wrong delivery or for none. */
const FIRST_ID = 3804004623172239366n;
const DELIVERY_PATH = /^\/(.+)\/deliveries(?:\/(\d+)(\/attempts)?)?$/;
const TOKEN_PATH = /\/app\/installations\/\d+\/access_tokens$/;

interface Delivery extends Required<Attempt> {
  readonly id: bigint;
  /** Without one, it is a delivery of whichever hook `hook` names. */
  readonly hook?: string;
  readonly listedAtMs?: number;
  readonly isRedelivery?: boolean;
}

/** Hooks and their deliveries, newest first behind an opaque cursor; one repository's issues; and objects by path. */
export class GithubApi extends ProviderMock {
  hook = 'repos/acme/site/hooks/42';
  repository = 'acme/site';
  token = 'ghp_mock';
  /** With an app, deliveries need its JWT and objects need `token`, as an installation's. */
  app?: { id: string; publicKey: KeyObject };
  readonly kinds = ['issue', 'pull_request'];
  override readonly source = { reconcile: { hook: this.hook } };
  override maxPageSize = 100;
  /** Until `addEndpoint`, the token reads a hook's deliveries and not the hook. */
  override mayReadEndpoints = false;
  declare readonly endpoints: GithubHook[];
  readonly objects = new Map<string, unknown>();
  /** Sends an attempt again, and returns the endpoint's status. */
  redeliver: (attempt: Attempt) => Promise<number> = async () => 502;
  private readonly attempts: Delivery[] = [];
  private readonly hooks = new GithubHooks(this);
  private readonly issues = new GithubIssues(this);
  private changeCount = 0;

  get apiKey(): string {
    return this.token;
  }

  set apiKey(token: string) {
    this.token = token;
  }

  /** An attempt of `hook`, unless that was added and is not active. */
  record(attempt: Attempt): void {
    if (this.hooks.at(this.hook)?.isEnabled !== false) this.addDelivery(attempt);
  }

  change(options: GithubChangeOptions = {}): Change {
    const item = this.issues.change(options);
    const event = isPull(item) ? 'pull_request' : 'issues';
    const payload = {
      action: 'edited',
      ...(isPull(item) ? { number: item.number, pull_request: item } : { issue: item }),
      repository: this.issues.repository,
      ...(this.app && { installation: { id: 7 } }),
    };
    // Every hook gets an event under the same id.
    const guid = `00000000-0000-4000-8000-${String(++this.changeCount).padStart(12, '0')}`;
    const listedAtMs = this.now() + (options.lagMs ?? 0);
    for (const { path, isEnabled, types } of options.isSilent ? [] : this.endpoints) {
      if (isEnabled && (types.includes(event) || types.includes('*')))
        this.addDelivery({ guid, event, payload, hook: path, listedAtMs });
    }
    const headers = { 'content-type': 'application/json', 'x-github-delivery': guid, 'x-github-event': event };
    return { id: String(item.id), type: `${event}.edited`, webhook: { headers, body: JSON.stringify(payload) } };
  }

  remove(id: string): void {
    this.issues.remove(id);
  }

  /** The first is the one that `hook` names. */
  addEndpoint(url: string, types = ['issues', 'pull_request']): GithubHook[] {
    this.mayReadEndpoints = true;
    return [this.hooks.add({ url, types, secret: 'mock-secret' })];
  }

  lastStatusOf(hook: string): number | undefined {
    return this.deliveriesOf(hook)[0]?.statusCode;
  }

  /** The primary limit, which is a 403 without Retry-After. */
  throttled(waitMs: number): Response {
    const reset = String(Math.ceil((this.now() + waitMs) / 1000));
    return githubError(403, 'API rate limit exceeded', { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset });
  }

  isListing(call: MockCall): boolean {
    return call.method === 'GET' && (pathOf(call).endsWith('/deliveries') || ISSUE_LIST.test(pathOf(call)));
  }

  isWrite({ method, url }: MockCall): boolean {
    return method !== 'GET' && !TOKEN_PATH.test(url.pathname);
  }

  protected answer(call: MockCall): Promise<Response> {
    return answerOrRefusal(() => this.route(call));
  }

  private route(call: MockCall): Response | Promise<Response> {
    const { method, headers } = call;
    if (!headers.get('user-agent')) return json({ message: 'A User-Agent is required' }, 403);
    const [, scheme = '', credential = ''] = /^(bearer|token) (.*)/i.exec(headers.get('authorization') ?? '') ?? [];
    const path = pathOf(call);
    const isAllowed = path.startsWith('/app/')
      ? /bearer/i.test(scheme) && this.isAppToken(credential)
      : credential === this.token;
    if (!isAllowed) return json({ message: 'Bad credentials' }, 401);
    if (method === 'POST' && TOKEN_PATH.test(path)) return json({ token: this.token }, 201);

    if (DELIVERY_PATH.test(path)) return this.answerForDeliveries(call);
    if (HOOK_PATH.test(path)) {
      if (this.mayReadEndpoints) return this.hooks.answer(call, path);
      return githubError(403, 'Resource not accessible by personal access token');
    }
    if (method !== 'GET') return notFound();
    return this.objects.has(path) ? json(this.objects.get(path)) : (this.issues.answer(call, path) ?? notFound());
  }

  private addDelivery({ statusCode = 502, atMs = this.now(), ...attempt }: Attempt & Partial<Delivery>): void {
    this.attempts.push({ ...attempt, statusCode, atMs, id: FIRST_ID + BigInt(this.attempts.length) });
  }

  private deliveriesOf(path: string): Delivery[] {
    return this.attempts
      .filter(({ hook = this.hook }) => hook === path)
      .filter(({ atMs, listedAtMs = -Infinity }) => atMs >= this.now() - REACH_MS && listedAtMs <= this.now())
      .sort((a, b) => a.atMs - b.atMs)
      .reverse();
  }

  private async answerForDeliveries(call: MockCall): Promise<Response> {
    const [, hook = '', id, attemptsPart] = DELIVERY_PATH.exec(pathOf(call)) ?? [];
    if (!this.hooks.exists(hook) || call.method !== (attemptsPart ? 'POST' : 'GET')) return notFound();
    const listed = this.deliveriesOf(hook);
    if (id === undefined) return this.list(call, listed);

    const attempt = listed.find((one) => String(one.id) === id);
    if (!attempt) return notFound();
    if (attemptsPart) {
      if (this.hooks.at(hook)?.isEnabled === false) return githubError(422, 'The hook is not active');
      this.addDelivery({ ...attempt, atMs: this.now(), statusCode: await this.redeliver(attempt), isRedelivery: true });
      return json({}, 202);
    }
    const sent = {
      'X-GitHub-Delivery': attempt.guid,
      'X-GitHub-Event': attempt.event,
      'X-GitHub-Hook-ID': /\d+$/.exec(attempt.hook ?? '')?.[0] ?? '42',
      'X-Hub-Signature-256': 'sha256=00',
      'Content-Type': 'application/x-www-form-urlencoded',
    };
    return json(describe(attempt, { request: { headers: sent, payload: attempt.payload } }));
  }

  private list(call: MockCall, listed: Delivery[]): Response {
    const query = queryOf(call, { per_page: upTo(100), cursor: isText, status: oneOf('success', 'failure') });
    const rest = listed
      .slice(listed.findIndex(({ id }) => `v1_${id}` === query.cursor) + 1)
      .filter(({ statusCode }) => [undefined, statusCode < 400 ? 'success' : 'failure'].includes(query.status));
    const page = rest.slice(0, Math.min(this.maxPageSize, Number(query.per_page ?? 30)));
    const link = linkTo(call, this, { cursor: `v1_${page.at(-1)?.id}` }, 'next');
    const body = `[${page.map((attempt) => describe(attempt)).join(',')}]`;
    return json(body, 200, rest.length > page.length ? { link } : {});
  }

  private isAppToken(jwt: string): boolean {
    const [header, claims = '', signature = ''] = jwt.split('.');
    const content = Buffer.from(`${header}.${claims}`);
    if (!this.app || !verify('sha256', content, this.app.publicKey, Buffer.from(signature, 'base64url'))) return false;
    const { iat, exp, iss } = JSON.parse(Buffer.from(claims, 'base64url').toString());
    const now = this.now() / 1000;
    return iss === this.app.id && iat <= now && now < exp && exp <= now + 600;
  }
}

function pathOf({ url }: MockCall): string {
  return url.pathname.replace(/^\/api\/v3/, '');
}

function describe(attempt: Delivery, more: object = {}): string {
  const fields = {
    guid: attempt.guid,
    delivered_at: githubTime(attempt.atMs),
    redelivery: attempt.isRedelivery ?? false,
    status: attempt.statusCode < 400 ? 'OK' : `Invalid HTTP Response: ${attempt.statusCode}`,
    status_code: attempt.statusCode,
    event: attempt.event,
    action: attempt.payload?.action ?? null,
    installation_id: attempt.payload?.installation?.id ?? null,
    repository_id: attempt.payload?.repository?.id ?? null,
    ...more,
  };
  return `{"id":${attempt.id},${JSON.stringify(fields).slice(1)}`;
}
