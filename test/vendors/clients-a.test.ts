import { generateKeyPairSync, sign } from 'node:crypto';
import { readEvents } from '../../lib/providers/read/read-events';
import { providerOf } from '../../lib/providers/resolve';
import { PaddleApi } from '../apis/mocks/paddle';
import { PolarApi } from '../apis/mocks/polar';
import { GithubApi } from '../support/github-api';
import { StripeApi } from '../support/stripe-api';
import githubCalls, { githubClient } from './clients/github';
import paddleCalls, { paddleClient } from './clients/paddle';
import polarCalls, { polarClient } from './clients/polar';
import stripeCalls, { stripeClient } from './clients/stripe';

const START_MS = Date.UTC(2026, 11, 1);
const HOOK_URL = 'https://inbox.example.com/webhooks/source';

const stops: (() => Promise<void>)[] = [];
afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

async function start(Api, calls) {
  const clock = { ms: START_MS };
  const api = new Api(() => clock.ms);
  api.maxPageSize = 2;
  const { url, close } = await api.listen();
  stops.push(close);
  const change = (options = {}) => {
    clock.ms += 1000;
    return { ...api.change(options), atMs: clock.ms };
  };
  return { api, url, clock, change, client: calls(url, api) };
}

async function read(provider, { webhook }) {
  const [event] = await readEvents(providerOf(provider), { ...webhook, body: Buffer.from(webhook.body) });
  return event;
}

async function all(list) {
  const items = [];
  for await (const item of list) items.push(item);
  return items;
}

const idsOf = (items) => items.map(({ id }) => String(id));
const five = (make) => Array.from({ length: 5 }, () => make());

describe.each([
  ['stripe', StripeApi, stripeCalls],
  ['github', GithubApi, githubCalls],
  ['paddle', PaddleApi, paddleCalls],
  ['polar', PolarApi, polarCalls],
])('%s', (provider, Api, calls) => {
  const { kinds } = new Api();

  test('the client pages through the events of a window, under the ids of their webhooks', async () => {
    const { api, client, change, clock } = await start(Api, calls);
    api.addEndpoint(HOOK_URL);
    change();
    const changes = five(change);
    change({ kind: kinds[1] });
    change({ isSilent: true });
    const late = change({ lagMs: 60_000 });
    const ids = idsOf(await Promise.all(changes.map((one) => read(provider, one))));
    const list = () => client.listEvents(changes[0].atMs, late.atMs, [late.type]);

    expect(await list()).toEqual(ids.toReversed());
    expect(api.calls.filter((call) => api.isListing(call)).length).toBeGreaterThan(2);
    clock.ms += 60_000;
    expect(await list()).toHaveLength(6);
    expect(api.calls.some((call) => api.isWrite(call))).toBe(false);
  });

  test.each(kinds)('the client lists and fetches each %s that the preset reads', async (kind) => {
    const { api, client, change } = await start(Api, calls);
    const changes = five(() => change({ kind }));
    const { id } = changes[0];
    const again = change({ kind, id, note: 'second' });
    const [before, after] = [await read(provider, changes[0]), await read(provider, again)];

    expect(after).toMatchObject({ type: again.type, object: { id }, missing: [] });
    expect(after.object.version.value).toBeGreaterThan(before.object.version.value);
    expect((await client.listObjects(kind)).sort()).toEqual(idsOf(changes).sort());
    expect(JSON.stringify(await client.fetchObject(kind, id))).toContain('second');

    api.remove(id);
    expect(await client.listObjects(kind)).toHaveLength(4);
    expect(await client.fetchObject(kind, id).catch(() => ({ deleted: true }))).toMatchObject({ deleted: true });
  });

  test('the client lists objects since a time', async () => {
    const { client, change } = await start(Api, calls);
    const changes = five(() => change({ isSilent: true }));
    expect((await client.listObjects(kinds[0], changes[2].atMs)).sort()).toEqual(idsOf(changes.slice(2)).sort());
  });

  test('the client creates, lists and enables endpoints', async () => {
    const { api, client, change } = await start(Api, calls);
    for (const n of [1, 2, 3]) api.addEndpoint(`${HOOK_URL}/${n}`);
    const types = api.endpoints[0].types.slice(0, 1);
    const { id } = await client.createEndpoint(HOOK_URL, types, 'chosen');
    const endpoint = api.endpoints.at(-1);

    expect(endpoint).toMatchObject({ id: String(id), url: HOOK_URL, types, isEnabled: true });
    expect((await client.listEndpoints()).sort()).toEqual(idsOf(api.endpoints).sort());
    const { secret } = endpoint;
    endpoint.isEnabled = false;
    change();
    await client.enableEndpoint(endpoint.id);
    expect(endpoint).toMatchObject({ isEnabled: true, secret: expect.stringContaining(secret) });

    api.mayReadEndpoints = false;
    await expect(client.listEndpoints()).rejects.toThrow();
  });

  test('the client fails with a wrong key, and when throttled', async () => {
    const { api, client } = await start(Api, calls);
    api.intercept = () => api.throttled(2000);
    await expect(client.listObjects(kinds[0])).rejects.toThrow(/too many|rate limit/i);
    api.intercept = undefined;
    api.apiKey = 'another';
    await expect(client.listObjects(kinds[0])).rejects.toThrow(/invalid|bad cred/i);
  });
});

describe('Stripe', () => {
  async function startStripe() {
    const rig = await start(StripeApi, stripeCalls);
    return { ...rig, stripe: stripeClient(rig.url, rig.api.apiKey) };
  }

  test('lists hide cancelled subscriptions, inactive prices and connected accounts', async () => {
    const { stripe, change } = await startStripe();
    change({ kind: 'subscription', fields: { status: 'canceled' } });
    change({ kind: 'price', fields: { active: false } });
    const { id } = change({ account: 'acct_a' });
    const count = async (list) => (await all(list)).length;

    expect(await count(stripe.subscriptions.list())).toBe(0);
    expect(await count(stripe.subscriptions.list({ status: 'all' }))).toBe(1);
    expect(await count(stripe.prices.list())).toBe(0);
    expect(await count(stripe.prices.list({ active: false }))).toBe(1);
    expect(await count(stripe.customers.list())).toBe(0);
    expect(idsOf(await all(stripe.accounts.list()))).toEqual(['acct_a']);
    expect(idsOf(await all(stripe.customers.list({}, { stripeAccount: 'acct_a' })))).toEqual([id]);
    expect(await count(stripe.events.list({ type: 'customer.*' }, { stripeAccount: 'acct_a' }))).toBe(1);
    await expect(stripe.customers.list({ status: 'all' })).rejects.toMatchObject({ code: 'parameter_unknown' });
    await expect(stripe.events.list({ created: { gte: START_MS } })).rejects.toMatchObject({ statusCode: 400 });
  });

  test('thin events come in pages, and take only RFC 3339 times', async () => {
    const { stripe, change } = await startStripe();
    const [{ type }] = five(() => change({ isThin: true }));
    const created = { gt: new Date(START_MS + 1000).toISOString() };

    expect(await all(stripe.v2.core.events.list({ created, types: [type, 'v1.invoice.paid'] }))).toHaveLength(4);
    await expect(stripe.v2.core.events.list({ created: { gte: 1 } })).rejects.toMatchObject({ statusCode: 400 });
  });

  test("an endpoint's secret is in its first reply, and in a replay of that", async () => {
    const { api, stripe } = await startStripe();
    await expect(stripe.webhookEndpoints.list()).rejects.toMatchObject({ statusCode: 403 });
    api.mayReadEndpoints = true;
    const params = { url: HOOK_URL, enabled_events: ['*'], connect: true, api_version: '2024-06-20' };
    const create = (more = {}) => stripe.webhookEndpoints.create({ ...params, ...more }, { idempotencyKey: 'once' });
    const { secret, ...shown } = await create();

    expect(api.endpoints).toMatchObject([{ secret }]);
    expect(shown).toMatchObject({ application: 'ca_mock', api_version: '2024-06-20' });
    expect(await stripe.webhookEndpoints.retrieve(shown.id)).toEqual(shown);
    await expect(create({ connect: false })).rejects.toMatchObject({ type: 'StripeIdempotencyError' });
    await stripe.webhookEndpoints.del(shown.id);
    expect(await create()).toEqual({ secret, ...shown });
    expect(api.endpoints).toEqual([]);
  });

  test('an event destination shows its URL and secret only when they are included', async () => {
    const { api, stripe } = await startStripe();
    const destinations = stripe.v2.core.eventDestinations;
    five(() => api.addEndpoint(HOOK_URL, undefined, { isThin: true }));
    const { id, webhook_endpoint } = await destinations.create({
      name: 'inbox',
      type: 'webhook_endpoint',
      event_payload: 'thin',
      enabled_events: ['v1.customer.updated'],
      events_from: ['@accounts'],
      status: 'disabled',
      webhook_endpoint: { url: HOOK_URL },
      include: ['webhook_endpoint.signing_secret'],
    });

    expect(webhook_endpoint).toEqual({ signing_secret: api.endpoints[5].secret, url: null });
    const listed = await all(destinations.list({ include: ['webhook_endpoint.url'] }));
    expect(listed.map((one) => one.webhook_endpoint)).toEqual(Array(6).fill({ signing_secret: null, url: HOOK_URL }));
    expect(await destinations.enable(id)).toMatchObject({ status: 'enabled', events_from: ['@accounts'] });
    await expect(destinations.retrieve(id, { include: ['webhook_endpoint.signing_secret'] })).rejects.toThrow();
    await destinations.del(id);
    expect(api.endpoints).toHaveLength(5);
  });
});

describe('GitHub', () => {
  const repo = { owner: 'acme', repo: 'site' };

  async function startGithub() {
    const rig = await start(GithubApi, githubCalls);
    return { ...rig, octokit: githubClient(rig.url, rig.api.apiKey) };
  }

  test('issues include pull requests under other ids, and both lists hide what is closed', async () => {
    const { api, octokit, change } = await startGithub();
    const pulls = [change({ kind: 'pull_request' }), change({ kind: 'pull_request' })];
    const closed = change({ fields: { state: 'closed' } });
    const issues = await octokit.paginate(octokit.issues.listForRepo, repo);

    expect(issues).toMatchObject([{ pull_request: {} }, { pull_request: {} }]);
    expect(idsOf(issues)).not.toContain(pulls[0].id);
    const listed = await octokit.paginate(octokit.pulls.list, { ...repo, sort: 'updated' });
    expect(idsOf(listed)).toEqual(idsOf(pulls));
    expect(listed[0]).not.toHaveProperty('merged');
    await expect(octokit.pulls.list({ ...repo, since: '2026-12-01T00:00:00Z' })).rejects.toMatchObject({ status: 400 });
    api.remove(closed.id);
    await expect(octokit.issues.get({ ...repo, issue_number: 3 })).rejects.toMatchObject({ status: 410 });
  });

  test('a hook has deliveries only while active, and their ids keep every digit', async () => {
    const { api, octokit, change } = await startGithub();
    const [hook] = api.addEndpoint(HOOK_URL);
    api.addEndpoint(`${HOOK_URL}/other`);
    const target = { ...repo, hook_id: 42 };
    const { webhook } = change();
    hook.isEnabled = false;
    change();
    hook.isEnabled = true;
    const { data } = await octokit.repos.listWebhookDeliveries(target);
    const delivery = { ...target, delivery_id: data[0].id };

    expect(data).toHaveLength(1);
    expect((await octokit.repos.getWebhookDelivery(delivery)).data.request.payload).toEqual(JSON.parse(webhook.body));
    expect((await octokit.repos.redeliverWebhookDelivery(delivery)).status).toBe(202);
    expect((await octokit.repos.getWebhook(target)).data.last_response.code).toBe(502);
    await octokit.repos.deleteWebhook(target);
    await expect(octokit.repos.listWebhookDeliveries(target)).rejects.toMatchObject({ status: 404 });
  });

  test('recorded attempts and objects are served without a hook being added', async () => {
    const { api, octokit, client } = await startGithub();
    for (const guid of 'abc') api.record({ guid, event: 'push', payload: {} });
    api.objects.set('/repos/acme/site/issues/4', { id: 400 });

    expect(await client.listEvents(START_MS, START_MS)).toEqual(['c', 'b', 'a']);
    expect((await octokit.issues.get({ ...repo, issue_number: 4 })).data).toEqual({ id: 400 });
    await expect(octokit.repos.get(repo)).rejects.toMatchObject({ status: 404 });
    await expect(octokit.repos.getWebhook({ ...repo, hook_id: 42 })).rejects.toMatchObject({ status: 403 });
  });

  test("a PATCH of an organisation's hook drops its secret, and one of its config does not", async () => {
    const { api, octokit } = await startGithub();
    api.mayReadEndpoints = true;
    const params = { org: 'acme', config: { url: HOOK_URL, secret: 'chosen' } };
    await expect(octokit.orgs.createWebhook(params)).rejects.toMatchObject({ status: 422 });
    const { data } = await octokit.orgs.createWebhook({ ...params, name: 'web' });
    const target = { org: 'acme', hook_id: data.id };

    expect(data).toMatchObject({ events: ['push'], config: { content_type: 'form', secret: '********' } });
    await expect(octokit.orgs.createWebhook({ ...params, name: 'web' })).rejects.toMatchObject({ status: 422 });
    await octokit.orgs.updateWebhookConfigForOrg({ ...target, content_type: 'json' });
    expect(api.endpoints).toMatchObject([{ secret: 'chosen', contentType: 'json' }]);
    await octokit.orgs.updateWebhook({ ...target, active: true });
    expect(api.endpoints[0].secret).toBeUndefined();
  });

  test("an app's hook needs the app's own token", async () => {
    const { api, url, octokit, change } = await startGithub();
    const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    Object.assign(api, { hook: 'app/hook', app: { id: '1234', publicKey } });
    api.addEndpoint(HOOK_URL);
    change();
    const content = [{ alg: 'RS256' }, { iss: '1234', iat: START_MS / 1000, exp: START_MS / 1000 + 300 }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const { apps } = githubClient(
      url,
      `${content}.${sign('sha256', Buffer.from(content), privateKey).toString('base64url')}`,
    );

    await expect(octokit.apps.getWebhookConfigForApp()).rejects.toMatchObject({ status: 401 });
    await apps.updateWebhookConfigForApp({ secret: 'chosen' });
    expect((await apps.getWebhookConfigForApp()).data.url).toBe(HOOK_URL);
    expect(api.endpoints).toMatchObject([{ secret: 'chosen' }]);
    expect((await apps.listWebhookDeliveries()).data).toMatchObject([{ installation_id: 7 }]);
  });
});

describe('Paddle', () => {
  async function startPaddle() {
    const rig = await start(PaddleApi, paddleCalls);
    return { ...rig, paddle: paddleClient(rig.url, rig.api.apiKey) };
  }

  test("a destination's notifications are those of its active time, and a replay keeps the event's id", async () => {
    const { api, paddle, client, change } = await startPaddle();
    const [endpoint] = api.addEndpoint(HOOK_URL);
    api.addEndpoint(`${HOOK_URL}/other`);
    const changes = five(change);
    endpoint.isEnabled = false;
    const { atMs } = change();
    endpoint.isEnabled = true;
    const from = new Date(changes[1].atMs).toISOString();
    const list = () =>
      all(paddle.notifications.list({ notificationSettingId: [endpoint.id], from, orderBy: 'id[ASC]' }));
    const bodies = changes.slice(1).map(({ webhook }) => JSON.parse(webhook.body));

    expect(await list()).toMatchObject(
      bodies.map((body) => ({ id: body.notification_id, payload: { eventId: body.event_id } })),
    );
    expect(await client.listEvents(0, atMs)).toHaveLength(6);
    const { notificationId } = await paddle.notifications.replay(bodies[0].notification_id);
    expect((await list()).at(-1)).toMatchObject({
      id: notificationId,
      origin: 'replay',
      payload: { eventId: bodies[0].event_id },
    });
  });

  test('lists refuse what Paddle lacks, hide archived customers and always name a next page', async () => {
    const { api, url, paddle, change } = await startPaddle();
    change({ kind: 'customer', fields: { status: 'archived' } });
    const refusal = { code: 'invalid_field' };

    await expect(paddle.events.list({ from: '2026-12-01T00:00:00Z' }).next()).rejects.toMatchObject(refusal);
    await expect(paddle.transactions.list({ perPage: 31 }).next()).rejects.toMatchObject(refusal);
    expect(await all(paddle.customers.list())).toEqual([]);
    const reply = await api.fetch(`${url}/events`, { headers: { authorization: `Bearer ${api.apiKey}` } });
    expect((await reply.json()).meta.pagination).toMatchObject({
      has_more: false,
      next: expect.stringContaining('after=evt_'),
    });
    api.intercept = () => api.throttled(2000);
    await expect(paddle.events.list().next()).rejects.toMatchObject({ retryAfter: 2 });
  });

  test("a destination's secret can be read again", async () => {
    const { api, paddle } = await startPaddle();
    const [{ secret }] = api.addEndpoint(HOOK_URL, ['customer.updated']);
    expect(await paddle.notificationSettings.list()).toMatchObject([
      { endpointSecretKey: secret, subscribedEvents: [{ name: 'customer.updated' }] },
    ]);
  });
});

describe('Polar', () => {
  async function startPolar() {
    const rig = await start(PolarApi, polarCalls);
    return { ...rig, webhooks: polarClient(rig.url, rig.api.apiKey).webhooks };
  }

  test('deliveries have exclusive bounds, an id for each endpoint, and no payload once archived', async () => {
    const { api, webhooks, change, clock } = await startPolar();
    const [endpoint] = api.addEndpoint(HOOK_URL);
    api.addEndpoint(`${HOOK_URL}/other`);
    const [first, { webhook }, third] = five(change);
    const [start_timestamp, end_timestamp] = [first, third].map(({ atMs }) => new Date(atMs).toISOString());
    const events = async (query = {}) =>
      (await all(webhooks.iterListWebhookDeliveries({ start_timestamp, end_timestamp, ...query }))).map(
        (one) => one.webhook_event,
      );
    const id = webhook.headers['webhook-id'];

    expect(await events({ endpoint_id: endpoint.id })).toMatchObject([{ id, payload: webhook.body }]);
    expect(new Set(idsOf(await events())).size).toBe(2);
    await webhooks.redeliverWebhookEvent(id);
    expect((await events({ end_timestamp: undefined }))[0].id).toBe(id);
    clock.ms += 91 * 86_400_000;
    expect(await events({ endpoint_id: endpoint.id })).toMatchObject([{ id, payload: null, is_archived: true }]);
  });

  test('a disabled endpoint gets no deliveries, and its secret can be read again', async () => {
    const { api, webhooks, change } = await startPolar();
    const [{ id, secret }] = api.addEndpoint(HOOK_URL);
    expect(await webhooks.updateWebhookEndpoint(id, { enabled: false })).toMatchObject({ secret });
    change();

    expect(await webhooks.listWebhookDeliveries()).toEqual({ items: [], pagination: { total_count: 0, max_page: 0 } });
    await expect(webhooks.listWebhookDeliveries({ limit: 101 })).rejects.toMatchObject({ statusCode: 422 });
    const chosen = { url: HOOK_URL, format: 'raw', events: ['order.paid'], secret: 'chosen' };
    await expect(webhooks.createWebhookEndpoint(chosen)).rejects.toMatchObject({ statusCode: 400 });
  });
});
