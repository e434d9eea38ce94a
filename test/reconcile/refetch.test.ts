import { generateKeyPairSync } from 'node:crypto';
import { stripePath } from '../../lib/providers/presets/stripe/paths';
import { GithubApi } from '../support/github-api';
import { json } from '../support/mock-api';
import { StripeApi, stripeError } from '../support/stripe-api';
import { DAY, MINUTE, serve, startWithList } from './harness';

describe('Stripe', () => {
  const ID = 'customer:cus_1';
  const customer = (email) => ({ id: 'cus_1', object: 'customer', email });
  const down = () => json({}, 503, { 'retry-after': '30' });

  async function start(refetch, options = {}) {
    const api = new StripeApi();
    const rig = await startWithList(api, 'stripe', { refetch }, options);
    const atMs = rig.now();
    /** Updates of one second. The later the update, the lower its id, so ids alone would choose wrongly. */
    const updates = (...emails) =>
      emails.map((email, n) => ({ body: api.emit('customer.updated', customer(email), { atMs, id: `evt_${9 - n}` }) }));
    const fetches = () => api.calls.filter(({ url }) => !url.pathname.includes('/events'));
    return { api, rig, updates, fetches };
  }

  test.each([
    ['on-doubt', 0],
    ['on-doubt', MINUTE],
    ['always', 0],
    ['always', MINUTE],
  ])('%s, %i ms on: updates of one second end as the API has it, and a late one undoes nothing', async (when, ms) => {
    const { rig, updates } = await start(when);
    const [first, second, third] = updates('first', 'second', 'third');
    rig.advance(ms);
    await rig.deliver('stripe', third, second);
    const settled = await rig.object('stripe', ID);
    expect(settled).toMatchObject({ state: { email: 'third' }, doubts: [] });

    await rig.deliver('stripe', first);
    expect(await rig.object('stripe', ID)).toMatchObject({
      state: settled.state,
      revision: settled.revision,
      doubts: [],
    });
    expect(rig.handled.map(({ object }) => object.state.email)).toEqual(['third', 'third', 'third']);
  });

  test('on-doubt makes no call without a doubt, and a change after a fetch still takes effect', async () => {
    const { api, rig, updates, fetches } = await start('on-doubt');
    const [first, second] = updates('first', 'second');
    await rig.deliver('stripe', first);
    expect(fetches()).toEqual([]);
    rig.advance(MINUTE);
    await rig.deliver('stripe', second);
    await rig.deliver('stripe', { body: api.emit('customer.updated', customer('later')) });
    expect(await rig.object('stripe', ID)).toMatchObject({ state: { email: 'later' }, doubts: [] });
  });

  test("a fetch takes Stripe's time, so our clock running ahead hides no later change", async () => {
    const { api, rig } = await start('on-doubt');
    api.now = () => rig.now() - 2 * MINUTE;
    const atMs = api.now();
    await rig.deliver(
      'stripe',
      ...['a', 'b'].map((email) => ({ body: api.emit('customer.updated', customer(email), { atMs }) })),
    );
    rig.advance(5_000);
    await rig.deliver('stripe', { body: api.emit('customer.updated', customer('later')) });
    expect((await rig.object('stripe', ID)).state.email).toBe('later');
  });

  test.each([
    ['a 404', (api) => api.removeObject(customer('a'))],
    ['a deletion stub', (api) => api.setObject({ id: 'cus_1', object: 'customer', deleted: true })],
  ])('%s settles the object as deleted, with no retry', async (_, remove) => {
    const { api, rig, updates, fetches } = await start('always');
    const [update] = updates('a');
    remove(api);
    await rig.deliver('stripe', update);
    rig.advance(DAY);
    await rig.drain();
    expect(rig.handled).toMatchObject([{ object: { deleted: true, state: { email: 'a' } } }]);
    expect(fetches()).toHaveLength(1);
  });

  test('a key of the other mode deletes nothing', async () => {
    const { api, rig, updates } = await start('always');
    api.intercept = () =>
      stripeError(404, 'No such customer; a similar object exists in live mode', 'resource_missing');
    await rig.deliver('stripe', ...updates('a'));
    expect(rig.handled).toEqual([]);
    expect((await rig.object('stripe', ID)).deleted).toBe(false);
    expect(JSON.stringify(rig.logs)).toContain('different modes');
  });

  test('always: no handler runs while the API is down, and the retry has its answer', async () => {
    const { api, rig, updates } = await start('always');
    const [first] = updates('first', 'second');
    api.intercept = down;
    await rig.deliver('stripe', first);
    expect(rig.handled).toEqual([]);

    api.intercept = undefined;
    rig.advance(2 * MINUTE);
    await rig.drain();
    expect(rig.handled).toMatchObject([{ object: { outcome: 'current', state: { email: 'second' } } }]);
  });

  test('a passing 429 spends no attempt', async () => {
    const { api, rig, updates } = await start('always');
    api.intercept = () => (api.calls.length === 1 ? stripeError(429, 'Too many requests') : undefined);
    await rig.deliver('stripe', ...updates('a'));
    expect(rig.handled).toHaveLength(1);
  });

  test.each([
    ['the schedule', (rig) => rig.polls()],
    ['an operator', (rig) => rig.poll('stripe')],
  ])('on-doubt: handlers run while the API is down, and %s later brings the correction', async (_, reconcile) => {
    const { api, rig, updates, fetches } = await start('on-doubt');
    api.intercept = down;
    await rig.deliver('stripe', ...updates('first', 'second'));
    expect(rig.handled).toHaveLength(2);
    expect(await rig.object('stripe', ID)).toMatchObject({ state: { email: 'first' }, doubts: [{ kind: 'tie' }] });
    await rig.sweep();
    expect(rig.metric('OpenDoubts')).toBe(1);

    api.intercept = undefined;
    rig.advance(MINUTE);
    await reconcile(rig);
    await rig.process();
    expect(await rig.object('stripe', ID)).toMatchObject({ state: { email: 'second' }, doubts: [] });
    expect(rig.handled.slice(2)).toMatchObject([
      { type: 'inbox.object.refreshed', origin: 'reconcile', payload: { email: 'second' }, object: { revision: 2 } },
    ]);
    expect(fetches().map(({ headers }) => headers.get('stripe-version'))).toEqual(['2024-06-20', '2024-06-20']);
  });

  test('a refetch that confirms the state closes the doubt and calls no handler', async () => {
    const { api, rig, updates } = await start('on-doubt', { on: ['stripe:inbox.*'] });
    await rig.deliver('stripe', ...updates('first', 'second'));
    api.setObject(customer('first'));
    rig.advance(MINUTE);
    await rig.polls();
    await rig.process();
    expect(await rig.object('stripe', ID)).toMatchObject({ revision: 1, doubts: [] });
    expect(rig.handled).toEqual([]);
  });

  test('a confirmation that a webhook overtakes changes nothing, and the next fetch tells the handlers', async () => {
    const { api, rig, updates } = await start('on-doubt', { on: ['stripe:inbox.*'] });
    const [overtaking, ...earlier] = updates('third', 'first', 'second');
    await rig.deliver('stripe', ...earlier);
    api.setObject(customer('first'));
    rig.advance(MINUTE);
    await rig.send('stripe', overtaking);
    await rig.polls();
    await rig.process();
    expect(await rig.object('stripe', ID)).toMatchObject({ state: { email: 'third' }, doubts: [{ kind: 'tie' }] });

    rig.advance(2 * MINUTE);
    await rig.polls();
    await rig.process();
    expect(await rig.object('stripe', ID)).toMatchObject({ state: { email: 'first' }, doubts: [] });
    expect(rig.handled).toMatchObject([{ type: 'inbox.object.refreshed', object: { state: { email: 'first' } } }]);
  });

  test('a correction that no destination takes is still applied', async () => {
    const { rig, updates } = await start('on-doubt', { on: ['stripe:invoice.*'] });
    await rig.deliver('stripe', ...updates('first', 'second'));
    rig.advance(MINUTE);
    await rig.polls();
    await rig.process();
    expect(await rig.object('stripe', ID)).toMatchObject({ state: { email: 'second' }, doubts: [] });
  });

  test('a preview invoice, which Stripe does not keep, is not taken for a deleted one', async () => {
    const { api, rig, fetches } = await start('always');
    const preview = { id: 'upcoming_in_1', object: 'invoice', status: 'draft' };
    const body = api.emit('invoice.upcoming', preview);
    api.removeObject(preview);
    await rig.deliver('stripe', { body });
    expect(rig.handled).toMatchObject([{ object: { deleted: false, state: preview } }]);
    expect(fetches()).toEqual([]);
  });

  test('a doubt that cannot be settled is asked about less and less, but never forgotten', async () => {
    const { api, rig, updates, fetches } = await start('on-doubt', { on: ['stripe:inbox.*'] });
    await rig.deliver('stripe', ...updates('first', 'second'));
    api.intercept = ({ url }) => (url.pathname.endsWith('/events') ? undefined : down());
    for (let minute = 0; minute < 20; minute++) {
      rig.advance(MINUTE);
      await rig.polls();
    }
    const { length } = fetches();
    expect([5, 6]).toContain(length);
    rig.advance(DAY);
    await rig.polls();
    expect(fetches()).toHaveLength(length + 1);
  });

  test('doubts that one invocation has no time for are taken up by the next', async () => {
    const { api, rig, fetches } = await start('on-doubt', { on: ['stripe:inbox.*'] });
    for (let n = 0; n < 6; n++) {
      const atMs = rig.now();
      const emit = (email) => ({
        body: api.emit('customer.updated', { ...customer(email), id: `cus_${n}` }, { atMs }),
      });
      await rig.deliver('stripe', emit('a'), emit('b'));
    }
    rig.advance(MINUTE);
    await rig.polls(12_000);
    expect(fetches()).toHaveLength(4);
    await rig.process();
    await rig.polls(12_000);
    await rig.process();
    expect(fetches()).toHaveLength(6);
    expect((await rig.store.objectIndex.inDoubt().next()).done).toBe(true);
  });

  test('Connect and thin events are fetched as their account', async () => {
    const { api, rig } = await start('always');
    const meter = { id: 'mtr_1', object: 'v2.billing.meter', name: 'calls' };
    const connected = api.emit('customer.updated', customer('sent'), { account: 'acct_a' });
    api.setObject(customer('fetched'), 'acct_a');
    const thin = api.emitThin('v2.billing.meter.updated', meter, '/v2/billing/meters/mtr_1', { account: 'acct_b' });
    await rig.deliver('stripe', { body: connected }, { body: thin });
    expect(rig.handled).toMatchObject([
      { tenant: 'acct_a', object: { state: { email: 'fetched' }, deleted: false } },
      { tenant: 'acct_b', object: { state: meter, deleted: false } },
    ]);
  });

  test("a thin event's address does not take the key to another origin", async () => {
    const { api, rig } = await start('always');
    const other = new StripeApi();
    const url = await serve(other);
    for (const [n, address] of [
      `${url}/v1/x`,
      `${url.slice('http:'.length)}/v1/x`,
      `@${new URL(url).host}/v1/x`,
    ].entries()) {
      await rig.deliver('stripe', {
        body: api.emitThin('v1.customer.updated', { id: `cus_${n}`, object: 'customer' }, address),
      });
    }
    expect(other.calls).toEqual([]);
    expect(JSON.stringify(rig.logs)).toContain('the API key goes only to');
  });

  test("a kind that Stripe does not serve keeps its webhook's state", async () => {
    const { api, rig } = await start('always');
    await rig.deliver('stripe', { body: api.emit('customer.discount.created', { id: 'di_1', object: 'discount' }) });
    expect(rig.handled).toMatchObject([{ object: { deleted: false, state: { id: 'di_1' } } }]);
    expect(api.calls).toEqual([]);
  });

  test.each([
    ['checkout.session', {}, '/v1/checkout/sessions/a%2Fb'],
    ['tax_id', { customer: 'cus_1' }, '/v1/customers/cus_1/tax_ids/a%2Fb'],
    ['card', { customer: null, account: 'acct_1' }, '/v1/accounts/acct_1/external_accounts/a%2Fb'],
    ['card', {}, undefined],
  ])('the path of a %s with %j', (kind, state, path) => {
    expect(stripePath(kind, 'a/b', state)).toBe(path);
  });
});

describe('GitHub', () => {
  const PATH = '/repos/acme/site/actions/jobs/7';
  const job = (status, more = {}) => ({
    id: 7,
    url: `https://api.github.com${PATH}`,
    status,
    started_at: '2024-05-01T10:00:00Z',
    ...more,
  });
  const webhook = (state) => ({
    headers: { 'x-github-event': 'workflow_job' },
    body: { action: state.status, workflow_job: state, installation: { id: 99 } },
  });

  test('a job whose statuses cycle ends as the API has it, and its completion still counts', async () => {
    const api = new GithubApi();
    const rig = await startWithList(api, 'github', { refetch: 'on-doubt' });
    api.objects.set(PATH, job('queued', { runner: 'from the API' }));
    await rig.deliver('github', ...['queued', 'queued', 'waiting'].map((status) => webhook(job(status))));
    expect(await rig.object('github', 'workflow_job:7')).toMatchObject({
      state: { runner: 'from the API' },
      doubts: [],
    });

    await rig.deliver('github', webhook(job('completed', { completed_at: '2024-05-01T10:05:00Z' })));
    expect((await rig.object('github', 'workflow_job:7')).state.status).toBe('completed');
  });

  test('a fetched object takes its own version, through a redirect on the same origin', async () => {
    const api = new GithubApi();
    const rig = await startWithList(api, 'github', { refetch: 'always' });
    api.objects.set('/repositories/1/jobs/7', job('completed', { completed_at: '2024-05-01T10:05:00Z' }));
    api.intercept = ({ url }) =>
      url.pathname === PATH ? json({}, 301, { location: '/repositories/1/jobs/7' }) : undefined;
    await rig.deliver('github', webhook(job('queued')));
    expect(await rig.object('github', 'workflow_job:7')).toMatchObject({ version: '2024-05-01T10:05:00Z' });
  });

  test.each([
    ['404', json({}, 404)],
    ['410', json({}, 410)],
    ['another object', json(job('queued', { id: 8 }))],
  ])('%s at its address means that it is gone', async (_, answer) => {
    const api = new GithubApi();
    const rig = await startWithList(api, 'github', { refetch: 'always' });
    api.objects.set('/repos/acme/site', { id: 1 });
    api.intercept = ({ url }) => (url.pathname === PATH ? answer : undefined);
    await rig.deliver('github', webhook(job('queued')));
    expect(rig.handled).toMatchObject([{ object: { deleted: true, state: { id: 7 } } }]);
  });

  test('an app reads as the installation, with one token', async () => {
    const api = new GithubApi();
    const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    api.app = { id: '1234', publicKey };
    const rig = await startWithList(api, 'github', { refetch: 'always', reconcile: { hook: 'app/hook', appId: 1234 } });
    await rig.setApiKey('github', privateKey.export({ type: 'pkcs1', format: 'pem' }));
    api.objects.set(PATH, job('waiting'));
    await rig.deliver('github', webhook(job('queued')), webhook(job('waiting')));
    expect(api.calls.map(({ url }) => url.pathname)).toEqual(['/app/installations/99/access_tokens', PATH, PATH]);
    expect(rig.handled[0].object.state.status).toBe('waiting');
  });
});
