import { openInbox } from '../../lib/operations/inbox';
import { inboxStatus } from '../../lib/operations/status';
import { GithubApi } from '../support/github-api';
import { json } from '../support/mock-api';
import { StripeApi } from '../support/stripe-api';
import { billing, billingEvent, DAY, MINUTE, startRecording, startWithList } from './harness';

const CIRCLE = { status: 'failed', error: expect.stringContaining('go round in a circle') };
/** A poll that misses the circle meets this, and so ends. */
const MAX_CALLS = 30;

function answerInTurn(api, answer) {
  api.intercept = (call) => (api.calls.length > MAX_CALLS ? json({}, 400) : answer(api.calls.length, call));
}

describe('a built-in poll', () => {
  test.each([1, 2, 7])("fails where Stripe's pages repeat after %i, says so, and recovers", async (length) => {
    const api = new StripeApi();
    const rig = await startWithList(api, 'stripe', { reconcile: { every: '5m' } });
    answerInTurn(api, (n) => json({ data: [{ id: `evt_${n % length}`, type: 'a.b' }], has_more: true }));

    expect(await rig.polls()).toMatchObject([{ ...CIRCLE, recovered: length }]);
    expect(api.calls.length).toBeLessThanOrEqual(2 * length);
    expect(rig.metric('PollFailed')).toBe(1);
    expect(JSON.stringify(await inboxStatus(openInbox(rig.connection)))).toContain('go round in a circle');

    api.intercept = undefined;
    rig.advance(5 * MINUTE);
    expect(await rig.polls()).toMatchObject([{ status: 'complete' }]);
    expect((await rig.store.cursors.status('stripe')).error).toBeUndefined();
  });

  test('fails where empty pages of thin events alternate', async () => {
    const api = new StripeApi();
    const rig = await startWithList(api, 'stripe', { reconcile: { thin: true } });
    answerInTurn(api, (n) => json({ data: [], next_page_url: `/v2/core/events?page=${n % 2}` }));
    expect(await rig.poll('stripe')).toMatchObject(CIRCLE);
  });

  test('finds a circle that spans invocations, while the start of its window moves', async () => {
    const api = new StripeApi();
    const rig = await startWithList(api, 'stripe', {});
    answerInTurn(api, (n) => json({ data: [{ id: `evt_${n % 3}`, type: 'a.b' }], has_more: true }));
    // Each invocation has time for one page.
    rig.intercept(async ({ name, input }, next) => {
      if (name === 'PutItem' && input.Item.til && JSON.stringify(input.Item).includes('position')) rig.advance(30_000);
      return next();
    });
    const sinceMs = rig.now() - 31 * DAY;
    const reports = [];
    do reports.push(await rig.poll('stripe', { sinceMs }, 30_000));
    while (reports.at(-1).status === 'unfinished' && reports.length < 10);

    expect(reports.length).toBeGreaterThan(3);
    expect(reports.at(-1)).toMatchObject(CIRCLE);
  });

  test.each([1, 3])("fails where GitHub's links repeat after %i", async (length) => {
    const api = new GithubApi();
    const rig = await startWithList(api, 'github', { reconcile: { hook: api.hook } });
    const later = { id: 1, guid: 'g', event: 'push', delivered_at: new Date(rig.now() + DAY).toISOString() };
    answerInTurn(api, (n, { url }) =>
      json([later], 200, { link: `<${url.origin}${url.pathname}?cursor=${n % length}>; rel="next"` }),
    );
    expect(await rig.poll('github')).toMatchObject(CIRCLE);
  });
});

describe('a poll module', () => {
  async function start(poll) {
    const rig = await startRecording(
      { billing: { provider: billing, reconcile: { module: './poll.ts' } } },
      { modules: { './poll.ts': poll } },
    );
    await rig.setApiKey('billing', 'billing-key');
    return rig;
  }

  test.each([
    ['empty pages whose cursors alternate', (n) => ({ events: [], cursor: `c${n % 2}` })],
    ['a circle after a long way', (n) => ({ events: [], cursor: `c${n < 70 ? n : 70 + (n % 5)}` })],
    ['one empty page for ever', () => ({ events: [], cursor: 'c' })],
    ['two pages under one cursor for ever', (n) => ({ events: [billingEvent(n % 2)], cursor: 'c' })],
  ])('fails with %s, and its cursor stays small', async (_, pageAt) => {
    const rig = await start(async function* () {
      for (let n = 0; n < 85; n++) yield pageAt(n);
    });
    expect(await rig.poll('billing')).toMatchObject(CIRCLE);
    expect(await rig.store.cursors.status('billing')).toMatchObject({ error: { message: CIRCLE.error } });
    const cursors = rig.calls.map(({ input }) => input.Item?.val).filter(Boolean);
    expect(Math.max(...cursors.map((cursor) => JSON.stringify(cursor).length))).toBeLessThan(600);
  });

  test('may keep its cursor over pages, give none, go on from it after a wait, and use it again next time', async () => {
    const rig = await start(async function* ({ cursor }) {
      if (cursor === undefined) {
        for (let n = 0; n < 25; n++) yield { events: [billingEvent(1, { n })], cursor: 'monday' };
        yield { events: [] };
        throw Object.assign(new Error('slow down'), { retryAfterMs: 1_000 });
      }
      yield { events: [], cursor };
      yield { events: [billingEvent(2)], cursor: 'tuesday' };
      yield { events: [], cursor: 'tuesday' };
    });
    expect(await rig.poll('billing')).toMatchObject({ status: 'complete', recovered: 2 });
    expect(await rig.poll('billing')).toMatchObject({ status: 'complete' });
  });
});
