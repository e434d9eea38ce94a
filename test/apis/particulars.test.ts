// What only one provider, or one shape of API, calls for.

import { resolveConfig } from '../../lib/config/resolve';
import { planBackfill } from '../../lib/operations/backfill';
import { listObjects, planReset } from '../../lib/operations/objects';
import { spentForMs } from '../../lib/providers/api/rate-limits';
import { take } from '../../lib/store/streams';
import { json } from '../support/mock-api';
import { MINUTE, startProvider } from './providers';

const HOUR = 60 * MINUTE;

const stops = [];
afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

/** `prepare` gets the mock and the source's URL before the first poll. */
async function start(name, source = {}, prepare = (api, url) => api.addEndpoint(url), options = {}) {
  const rig = await startProvider(name, source, options);
  stops.push(rig.stop);
  prepare(rig.api, rig.url);
  await rig.poll();
  let processing = Promise.resolve();
  rig.hooks.onSleep = () => (processing = processing.then(() => rig.process()));
  return {
    ...rig,
    async recovered() {
      expect(await rig.scheduledPoll()).toMatchObject({ status: 'complete' });
      return rig.taken();
    },
    async backfilled(...kinds) {
      rig.advance(2_000);
      expect(await (await planBackfill(rig.inbox, { source: name, kinds })).apply()).toMatchObject({
        status: 'complete',
      });
      return rig.taken();
    },
  };
}

describe('Stripe', () => {
  const connected = (options) => (api, url) => {
    for (const account of ['acct_a', 'acct_b']) api.connect(account);
    if (options) api.addEndpoint(url, ['*'], options);
  };
  const changeAll = ({ change }, options = {}) =>
    [undefined, 'acct_a', 'acct_b'].map((account) => change({ account, ...options }));
  const tenants = (events) => events.map(({ tenant }) => tenant).sort();

  test.each([
    ['its endpoint is for Connect', {}, { isConnect: true }],
    ['config says so', { accounts: '*' }, undefined],
  ])(
    "lists the connected accounts' events and objects, and not the platform's, where %s",
    async (_, reconcile, endpoint) => {
      const rig = await start('stripe', { reconcile }, connected(endpoint));
      changeAll(rig);
      expect(tenants(await rig.recovered())).toEqual(['acct_a', 'acct_b']);
      expect(tenants(await rig.backfilled('customer', 'account'))).toEqual(['acct_a', 'acct_a', 'acct_b', 'acct_b']);
    },
  );

  test("still lists the platform's beside named accounts, where the endpoint gets those", async () => {
    const rig = await start('stripe', { reconcile: { accounts: 'acct_a' } }, connected({}));
    changeAll(rig);
    expect(tenants(await rig.recovered())).toEqual(['acct_a', undefined]);
  });

  test("lists the connected accounts' thin events", async () => {
    const rig = await start('stripe', { reconcile: { thin: true } }, (api, url) => {
      connected()(api, url);
      api.addEndpoint(url, ['v1.customer.updated'], { isThin: true, isConnect: true });
    });
    changeAll(rig, { isThin: true });
    expect(tenants(await rig.recovered())).toEqual(['acct_a', 'acct_b']);
  });

  test("goes by the source's webhooks where the key may not read endpoints", async () => {
    const rig = await start('stripe', {}, connected());
    await rig.deliver(changeAll(rig)[1]);
    expect(tenants(await rig.recovered())).toEqual(['acct_a', 'acct_b']);
  });

  test("lists only the platform's for an ordinary endpoint, whose version a backfill asks for", async () => {
    const rig = await start('stripe', {}, connected({ apiVersion: '2024-06-20' }));
    changeAll(rig);
    expect(tenants(await rig.recovered())).toEqual([undefined]);
    await rig.backfilled('customer');
    expect(rig.api.calls.at(-1).headers.get('stripe-version')).toBe('2024-06-20');
  });

  test.each([1, 25])(
    'recovers no type that an endpoint with %i has not subscribed to, also once that is deleted',
    async (count) => {
      const types = ['customer.updated', ...Array.from({ length: count - 1 }, (_, index) => `other.type_${index}`)];
      const rig = await start('stripe', {}, (api, url) => api.addEndpoint(url, types));
      for (const step of ['there', 'deleted']) {
        for (const kind of ['customer', 'invoice']) rig.change({ kind });
        expect([step, (await rig.recovered()).map(({ type }) => type)]).toEqual([step, ['customer.updated']]);
        rig.api.endpoints.length = 0;
      }
    },
  );

  test('names a version when it refetches the object of a thin event', async () => {
    const rig = await start('stripe', { refetch: 'always' });
    await rig.deliver(rig.change({ isThin: true }));
    const { url, headers } = rig.api.calls.at(-1);
    expect([url.pathname, headers.get('stripe-version')]).toEqual([
      expect.stringMatching(/^\/v1\/customers\/./),
      '2026-12-16.endive',
    ]);
  });

  test('refetches an object of test mode whose kind says so', async () => {
    const rig = await start('stripe', { refetch: 'always' });
    const old = rig.change({ kind: 'product' });
    rig.change({ id: old.id, fields: { name: 'present' } });
    await rig.deliver(old);
    expect(await rig.taken()).toMatchObject([{ object: { kind: 'test.product', state: { name: 'present' } } }]);
  });

  test('backfills what its lists hide at first', async () => {
    const rig = await start('stripe');
    rig.change({ kind: 'price', fields: { active: false } });
    rig.change({ kind: 'subscription', fields: { status: 'canceled' } });
    expect(await rig.backfilled('price', 'subscription')).toHaveLength(2);
  });
});

describe('Shopify', () => {
  const exchanges = ({ calls }) => calls.filter(({ url }) => url.pathname.endsWith('/access_token')).length;

  test('exchanges its credentials once a day, and again for a token that is refused', async () => {
    const { api, recovered, advance } = await start('shopify');
    await recovered();
    expect(exchanges(api)).toBe(1);
    advance(24 * HOUR);
    await recovered();
    expect(exchanges(api)).toBe(2);
    api.intercept = () => {
      api.intercept = undefined;
      return json({}, 401);
    };
    await recovered();
    expect(exchanges(api)).toBe(3);
  });

  test('masks the token that it was given where a refusal quotes it', async () => {
    const { api, scheduledPoll } = await start('shopify');
    api.intercept = ({ headers }) =>
      json({ errors: [{ message: `no ${headers.get('x-shopify-access-token')} here` }] });
    expect((await scheduledPoll()).error).toMatch(/no \[secret\] here/);
  });

  test('makes up a change to an object whose higher version was reset', async () => {
    const { change, deliver, recovered, taken, inbox, advance } = await start('shopify');
    const { webhook } = change();
    const later = new Date(Date.parse(JSON.parse(webhook.body).updated_at) + 1_000).toISOString();
    const body = JSON.stringify({ ...JSON.parse(webhook.body), updated_at: later });
    await deliver({ webhook: { ...webhook, body } });
    await taken();
    const [{ id }] = await take(listObjects(inbox, { source: 'shopify' }));
    advance(1_000);
    await (await planReset(inbox, 'shopify', id)).apply();
    expect(await recovered()).toHaveLength(1);
  });

  test("takes an older app's permanent token, and explains wrong credentials", async () => {
    const { api, change, recovered, setApiKey, scheduledPoll } = await start('shopify');
    await setApiKey('shopify', api.permanentToken);
    change();
    expect([(await recovered()).length, exchanges(api)]).toEqual([1, 1]);
    await setApiKey('shopify', 'mock-client-id:wrong');
    expect((await scheduledPoll()).error).toContain('check that the API key is id:secret');
  });

  test.each(['order', 'product', 'customer'])("a made-up %s has its webhook's names and values", async (kind) => {
    const { change, recovered, deliver, taken } = await start('shopify');
    const changed = change({ kind, note: 'text' });
    const [{ payload: madeUp }] = await recovered();
    await deliver(changed);
    const [{ payload: sent, object }] = await taken();
    const shared = Object.keys(madeUp).filter((field) => field in sent && !field.endsWith('_at'));
    expect(shared.length).toBeGreaterThanOrEqual(9);
    for (const field of shared) expect([field, madeUp[field]]).toEqual([field, sent[field]]);
    expect(object.state).toEqual(sent);
  });

  test('dates a made-up event by its change', async () => {
    const { change, recovered } = await start('shopify');
    const { updated_at } = JSON.parse(change().webhook.body);
    expect(await recovered()).toMatchObject([{ occurredAt: new Date(updated_at).toISOString() }]);
  });

  test('makes up nothing for a change whose webhook is still in the queue', async () => {
    const rig = await start('shopify');
    await rig.send('shopify', rig.change().webhook);
    rig.hooks.onSleep = async () => {};
    expect(await rig.scheduledPoll()).toMatchObject({ listed: 1, recovered: 0 });
  });

  test('a partial event does not go out in its name, and says what it is to others', async () => {
    const http = 'https://api.example.com/route';
    const destinations = { route: { http, signAs: 'provider' }, other: { http } };
    const rig = await start('shopify', {}, undefined, { destinations });
    await rig.setDestinationSecret('other', `whsec_${Buffer.alloc(32).toString('base64')}`);
    rig.api.intercept = ({ url }) => (url.href === http ? json({}) : undefined);
    rig.change();
    const [{ id }] = await rig.recovered();
    expect(Object.keys((await rig.store.events.get('shopify', id)).runs).sort()).toEqual(['other', 'record']);
    expect(
      rig.api.calls.filter(({ url }) => url.href === http).map(({ headers }) => headers.get('inbox-made-up')),
    ).toEqual(['partial']);
  });

  test('settles a tie with the fields that it gives, and keeps the others', async () => {
    const rig = await start('shopify', { refetch: 'on-doubt' });
    const { webhook } = rig.change({ note: 'true' });
    const rival = {
      headers: { ...webhook.headers, 'x-shopify-webhook-id': 'zzz' },
      body: webhook.body.replace('"note":"true"', '"note":"false"'),
    };
    await rig.deliver({ webhook }, { webhook: rival });
    expect((await rig.taken()).at(-1).object.state).toMatchObject({ note: 'true', line_items: [{ title: 'Mug' }] });
  });

  test('a poll that could make up nothing that is taken says so', async () => {
    const rig = await start('shopify', {}, (api, url) => api.addEndpoint(url, ['ORDERS_PAID']));
    expect((await rig.scheduledPoll()).error).toContain('can only make up orders/updated');
  });
});

test('GitLab is asked to send a redacted webhook again, before the listed body is taken', async () => {
  const { api, change, poll, taken, advance, deliver } = await start('gitlab');
  const [answered] = [change(), change()];
  const resends = () => api.calls.filter((call) => api.isWrite(call)).length;
  advance(2_000);
  expect(await poll()).toMatchObject({ status: 'complete', recovered: 2 });
  await deliver(answered);
  for (let round = 0; round < 3; round++) {
    advance(5 * MINUTE);
    await poll();
  }
  expect(resends()).toBe(4);
  expect((await taken()).map(({ madeUp, payload }) => [madeUp, payload.user.email])).toEqual([
    [undefined, 'bot@example.com'],
    ['partial', '[REDACTED]'],
  ]);
});

test("Square's backfill reads every location", async () => {
  const rig = await start('square');
  for (const locationId of rig.api.locations) {
    rig.api.locationId = locationId;
    for (const kind of ['payment', 'order']) rig.change({ kind });
  }
  expect(await rig.backfilled()).toHaveLength(4);
});

test('a numbered list loses nothing when an object leaves a page that was read', async () => {
  const { api, change, recovered } = await start('woocommerce', { events: 'order.*' });
  api.maxPageSize = 2;
  const changes = Array.from({ length: 5 }, () => change());
  api.intercept = ({ url }) =>
    void (url.pathname.endsWith('/orders') && url.searchParams.get('page') === '2' && api.remove(changes[0].id));
  expect(await recovered()).toHaveLength(5);
});

test("calls keep to the description's rate, and stop when an allowance is used up", async () => {
  const rig = await start('chargebee');
  const { api } = rig;
  api.maxPageSize = 1;
  for (let count = 0; count < 8; count++) rig.change();
  const times = [];
  api.intercept = async (call) => {
    if (times.push(rig.now()) !== 7) return undefined;
    const answer = await api.answer(call);
    answer.headers.set('RateLimit-Remaining', '0');
    answer.headers.set('RateLimit-Reset', '40');
    return answer;
  };
  expect(await rig.recovered()).toHaveLength(8);
  expect(times[6] - times[0]).toBeGreaterThanOrEqual(2_400);
  expect(times[7] - times[6]).toBeGreaterThanOrEqual(39_000);
});

test.each([
  ['x-ratelimit', '1800000030'],
  ['x-rate-limit', '1800000030'],
  ['x-ratelimit-requests', '1800000030000'],
  ['ratelimit', new Date(1_800_000_030_000).toUTCString()],
  ['ratelimit', '30'],
])('%s-reset: %s is 30 s away', (name, reset) => {
  const headers = (remaining) => new Headers({ [`${name}-reset`]: reset, [`${name}-remaining`]: remaining });
  expect(['0', '1'].map((remaining) => spentForMs(headers(remaining), 1_800_000_000_000))).toEqual([30_000, undefined]);
});

test("a poll fails rather than store events whose ids differ from their webhooks'", async () => {
  const rig = await start('paddle', { eventId: '{hash}' });
  rig.change();
  expect(await rig.scheduledPoll()).toMatchObject({
    recovered: 0,
    error: expect.stringContaining('sources.paddle.eventId'),
  });
});

describe('a description in config', () => {
  const events = {
    path: '/events',
    reach: '7d',
    items: 'reply.rows',
    query: { from: '{since.s}', skip: '{page}' },
    paging: { by: 'offset' },
  };
  const api = { baseUrl: 'https://api.example.com', headers: { 'x-key': '{key}' }, events };
  const provider = {
    signature: { algorithm: 'hmac-sha256', header: 'x-signature' },
    eventId: '{body.id}',
    type: '{body.type}',
    api,
  };

  test('polls with no code, and keeps 64-bit numbers', async () => {
    const rows = ['{"id":9007199254740993,"type":"a"}', '{"id":9007199254740995,"type":"a"}', '{"id":3,"type":"b"}'];
    const rig = await start('stripe', { provider }, () => {});
    rig.api.intercept = ({ url, headers }) => {
      const skip = Number(url.searchParams.get('skip'));
      return json(`{"rows":[${rows.slice(skip, skip + 2)}]}`, headers.get('x-key') === rig.api.apiKey ? 200 : 401);
    };
    expect((await rig.recovered()).map(({ rawBody }) => String(rawBody)).sort()).toEqual(rows.toSorted());
  });

  test.each([
    [{ query: { from: '{since.s}' } }, 'would ask for the first page for ever'],
    [{ query: { skip: '{page}' } }, 'would bring in events of any age'],
    [{ query: { ...events.query, key: '{key}' } }, '"key" is not a field here'],
    [{ paging: { by: 'token' } }, 'must say where the next page is named'],
    [{ paging: { by: 'url', next: '{link.next}', aliases: ['https://example.com/v1'] } }, 'must be an origin'],
    [{ itmes: 'reply' }, 'did you mean "items"'],
  ])('%j is refused', (change, message) => {
    const sources = {
      own: { provider: { ...provider, api: { ...api, events: { ...events, ...change } } }, reconcile: {} },
    };
    expect(() => resolveConfig({ sources }, __dirname)).toThrow(message);
  });

  test('a source that calls no API carries none', () => {
    expect(
      resolveConfig({ sources: { stripe: { provider: 'stripe' } } }, __dirname).sources.stripe.provider.api,
    ).toBeUndefined();
  });
});
