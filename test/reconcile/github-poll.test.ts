import { generateKeyPairSync } from 'node:crypto';
import { GithubApi } from '../support/github-api';
import { json } from '../support/mock-api';
import { DAY, MINUTE, serve, startWithList } from './harness';

const push = (guid, more = {}) => ({ guid, event: 'push', payload: { ref: 'refs/heads/main', after: guid }, ...more });
const request = ({ guid, event, payload }) => ({
  body: payload ?? {},
  headers: { 'x-github-delivery': guid, 'x-github-event': event },
});

async function start(reconcile = {}, source = {}) {
  const api = new GithubApi();
  api.hook = reconcile.hook ?? api.hook;
  const rig = await startWithList(api, 'github', { ...source, reconcile: { hook: api.hook, ...reconcile } });
  await rig.poll('github');
  api.calls.length = 0;
  return { api, rig, posts: () => api.calls.filter(({ method }) => method === 'POST') };
}

test.each(['repos/acme/site/hooks/42', 'orgs/acme/hooks/7'])(
  'failed deliveries of %s with ids above 2^53 are recovered once each',
  async (hook) => {
    const { api, rig, posts } = await start({ hook });
    api.maxPageSize = 3;
    for (let n = 0; n < 9; n++) api.record(push(`old-${n}`, { atMs: rig.now() - 60 * MINUTE }));
    for (const guid of ['a', 'b', 'a', 'c', 'a']) api.record(push(guid));
    // GitHub gave up waiting for this one, but the inbox had stored it.
    api.record(push('slow', { statusCode: 504 }));
    await rig.deliver('github', request(push('slow')));

    expect(await rig.poll('github')).toMatchObject({ status: 'complete', listed: 6, recovered: 3 });
    const isDetail = ({ url }) => /deliveries\/38040046231722393\d\d$/.test(url.pathname);
    expect([api.calls.length, api.calls.filter(isDetail).length]).toEqual([6, 3]);
    expect(await rig.poll('github')).toMatchObject({ status: 'complete', recovered: 0 });
    await rig.deliver('github', request(push('a')));

    expect(rig.ids()).toEqual(['a', 'b', 'c', 'slow']);
    expect(posts()).toEqual([]);
    for (const { id, payload, type, headers } of rig.handled) {
      expect([payload.after, type]).toEqual([id, 'push']);
      expect(headers['x-hub-signature-256']).not.toBe('sha256=00');
    }
  },
);

test('two events that share a delivery id are both recovered, once each', async () => {
  const { api, rig } = await start();
  for (const id of [1, 2, 1]) api.record(push('a', { payload: { installation: { id } } }));

  expect(await rig.poll('github')).toMatchObject({ recovered: 2 });
  expect(await rig.poll('github')).toMatchObject({ recovered: 0 });
  await rig.process();
  expect(rig.handled.map(({ payload }) => payload.installation.id).sort()).toEqual([1, 2]);
});

test("an app's deliveries are read with a token that its private key signs", async () => {
  const { api, rig } = await start({ hook: 'app/hook', appId: 1234 });
  api.record(push('a'));
  expect((await rig.poll('github')).error).toContain("the app's private key");

  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  api.app = { id: '1234', publicKey };
  const pem = privateKey.export({ type: 'pkcs1', format: 'pem' }) as string;
  for (const [index, lineBreak] of ['\n', '\r\n', '\\n'].entries()) {
    await rig.setApiKey('github', pem.replaceAll('\n', lineBreak));
    rig.advance(MINUTE);
    expect(await rig.poll('github')).toMatchObject({ status: 'complete', recovered: index === 0 ? 1 : 0 });
  }
});

test('with redeliver, each missed event is asked for once, a second apart, and comes signed', async () => {
  const { api, rig, posts } = await start({ redeliver: true });
  const askedAtMs = [];
  api.redeliver = async (attempt) => {
    askedAtMs.push(rig.now());
    return (await rig.send('github', request(attempt))).status;
  };
  for (const guid of ['a', 'a', 'b']) api.record(push(guid));

  expect(await rig.poll('github', { dryRun: true })).toMatchObject({ recovered: 2 });
  expect(posts()).toEqual([]);
  for (const recovered of [2, 0, 0]) {
    expect(await rig.poll('github')).toMatchObject({ status: 'complete', recovered });
    rig.advance(2 * MINUTE);
  }
  await rig.process();
  expect(rig.handled.map(({ id, origin }) => `${id} ${origin}`).sort()).toEqual(['a webhook', 'b webhook']);
  expect(posts()).toHaveLength(2);
  expect(askedAtMs[1] - askedAtMs[0]).toBeGreaterThanOrEqual(1_000);
});

test.each([
  ['keeps failing', undefined],
  ['is promised and never made', (call) => (call.method === 'POST' ? json({}, 202) : undefined)],
])('a redelivery that %s is asked for three times, and then read from the API', async (_, intercept) => {
  const { api, rig, posts } = await start({ redeliver: true });
  api.intercept = intercept;
  api.record(push('a'));
  for (let round = 0; round < 6; round++) {
    await rig.poll('github');
    await rig.poll('github');
    expect(posts()).toHaveLength(Math.min(3, round + 1));
    rig.advance(15 * MINUTE);
  }
  await rig.process();
  expect(rig.handled).toMatchObject([{ id: 'a', origin: 'reconcile' }]);
  expect(rig.metric('Recovered')).toBe(1);
});

test('what the source does not keep is never asked for again', async () => {
  const source = { events: ['push'], filter: { 'body.ref': 'refs/heads/main' } };
  const { api, rig, posts } = await start({ redeliver: true }, source);
  api.record({ guid: 'star', event: 'star', payload: { action: 'created' }, statusCode: 200 });
  api.record(push('branch', { payload: { ref: 'refs/heads/topic' }, statusCode: 200 }));
  expect(await rig.poll('github')).toMatchObject({ status: 'complete', listed: 2, recovered: 0 });
  expect(posts()).toEqual([]);
});

test('a delivery without a payload is asked for, and reported as lost if it never comes', async () => {
  const { api, rig, posts } = await start();
  api.record(push('a', { payload: null }));
  for (let round = 0; round < 8; round++) {
    await rig.polls();
    rig.advance(15 * MINUTE);
  }
  expect(posts()).toHaveLength(3);
  expect(rig.metric('HistoryLost')).toBeGreaterThan(0);
});

test.each([
  ['retry-after', 30_000, () => json({}, 403, { 'retry-after': '30' })],
  [
    'x-ratelimit-reset',
    120_000,
    (nowMs) => json({}, 403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.ceil(nowMs / 1000) + 120}` }),
  ],
  ['no header', 60_000, () => json({ message: 'secondary rate limit' }, 403, { 'x-github-request-id': '1' })],
])('a rate limit with %s is waited out', async (_, waitMs, answer) => {
  const { api, rig } = await start();
  for (const guid of ['a', 'b']) api.record(push(guid));
  api.intercept = () => (api.calls.length === 3 ? answer(rig.now()) : undefined);
  const startedAtMs = rig.now();
  expect(await rig.poll('github')).toMatchObject({ status: 'complete', recovered: 2, listed: 2 });
  expect(rig.now() - startedAtMs).toBeGreaterThanOrEqual(waitMs);
});

test('a cursor older than three days names what is lost', async () => {
  const { api, rig } = await start();
  api.record(push('gone'));
  rig.advance(4 * DAY);
  api.record(push('kept', { atMs: rig.now() - DAY }));
  const [{ lost, recovered }] = await rig.polls();
  expect(recovered).toBe(1);
  expect((Date.parse(lost.until) - Date.parse(lost.from)) / DAY).toBeCloseTo(1);
  expect(rig.metric('HistoryLost')).toBe(1);
});

test.each([
  ['a next-page link', (url, item) => json([item], 200, { link: `<${url}/next>; rel="next"` })],
  ['a redirect', (url) => new Response(null, { status: 307, headers: { location: `${url}/moved` } })],
])('%s does not take the token to another origin', async (_, answer) => {
  const { api, rig } = await start({}, { events: ['push'] });
  const other = new GithubApi();
  const url = await serve(other);
  const item = { id: 1, guid: 'g', event: 'star', delivered_at: new Date(rig.now() + 1000).toISOString() };
  api.intercept = () => answer(url, item);
  expect(await rig.poll('github')).toMatchObject({ status: 'failed', error: expect.stringContaining(url) });
  expect(other.calls).toEqual([]);
});

test('a recovered payload keeps its text, and its time for startAt', async () => {
  const { api, rig } = await start();
  const atMs = Math.floor(rig.now() / 1000) * 1000 - DAY;
  const payload = '{"id": 9007199254740993, "é": "😊"}';
  api.record(push('a', { atMs }));
  api.intercept = ({ url }) =>
    /\d{19}$/.test(url.pathname) ? json(` {"request": {"payload": ${payload}}}\n`) : undefined;
  await rig.poll('github', { sinceMs: atMs - MINUTE });
  await rig.process();
  expect(rig.handled[0].rawBody.toString()).toBe(payload);
  expect(rig.handled[0].occurredAt).toBe(new Date(atMs).toISOString());
});

test('a hook that does not exist names the setting', async () => {
  const { api, rig } = await start();
  api.hook = 'repos/acme/site/hooks/43';
  expect((await rig.poll('github')).error).toContain('check sources.github.reconcile.hook');
});
