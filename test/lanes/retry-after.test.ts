import { RetryAfter } from '../../lib/handler';
import { retryAfterFrom } from '../../lib/handler/retry-after';
import { resume } from '../../lib/operations/pause';
import { inboxStatus } from '../../lib/operations/status';
import { DAY, HOUR, invoice, MINUTE, startBilling } from '../support/billing';
import { startEndpoint } from '../support/endpoint';

const waiting = (wait) => () => {
  throw new RetryAfter(wait);
};

test.each([
  ['30s', 30_000],
  [' 2 minutes\n', 120_000],
  [1_500.2, 1_501],
  [0, 1_000],
  [-5, 1_000],
  [Infinity, 30 * DAY],
])('RetryAfter(%j) waits %i ms, also from another function', (wait, waitMs) => {
  expect(new RetryAfter(wait).waitMs).toBe(waitMs);
  expect(retryAfterFrom(new RetryAfter(wait).message).waitMs).toBe(waitMs);
});

test.each(['30', 'soon', Number.NaN, null, undefined])('RetryAfter(%j) says what it takes', (wait) => {
  expect(() => new RetryAfter(wait)).toThrow("takes a duration with its unit, as '30s', or milliseconds");
});

test('it is tried no sooner, and spends none of the retry list until a day has passed', async () => {
  const rig = await startBilling({ erp: { run: waiting('10h'), retry: ['1m'] } });
  await rig.deliver(invoice('e1'));
  await rig.after(0);
  await rig.after(10 * HOUR - MINUTE);
  expect(rig.runs).toHaveLength(1);
  await rig.after(2 * MINUTE);
  await rig.after(10 * HOUR + MINUTE);
  expect((await rig.show('e1')).destinations.erp).toMatchObject({ status: 'retrying', attemptCount: 3 });
  expect(rig.logs.filter(({ metrics }) => metrics?.AttemptsFailed)).toEqual([]);

  await rig.after(10 * HOUR + MINUTE);
  await rig.after(9 * HOUR);
  expect((await rig.show('e1')).destinations.erp).toMatchObject({ status: 'retrying', attemptCount: 4 });
  await rig.after(2 * HOUR);
  expect((await rig.show('e1')).destinations.erp).toMatchObject({ status: 'dead', attemptCount: 5 });
});

test("without a limit, it holds back no other event; with one, all of its key's", async () => {
  const run = ({ id }, { attempt }) => id === 'e0' && attempt === 1 && waiting('10m')();
  const rig = await startBilling({ free: { run }, limited: { run, concurrency: 3, limitBy: '{body.shop}' } });
  for (const [index, shop] of ['north', 'north', 'south'].entries()) {
    await rig.deliver(invoice(`e${index}`, { shop }));
    await rig.process();
  }
  await rig.after(9 * MINUTE);
  expect([rig.ranIds('free'), rig.ranIds('limited')]).toEqual([
    ['e0', 'e1', 'e2'],
    ['e0', 'e2'],
  ]);

  await rig.after(2 * MINUTE);
  expect((await rig.show('e1')).destinations.limited).toMatchObject({ status: 'succeeded', attemptCount: 1 });
  expect((await rig.show('e0')).status).toBe('done');
});

test("an endpoint's Retry-After holds back all events of a destination with a rate", async () => {
  const { url, requests } = await startEndpoint((response, _, count) =>
    (count === 1 ? response.writeHead(429, { 'retry-after': '300' }) : response).end(),
  );
  const rig = await startBilling({ app: { http: url, rateLimit: '50/s' } });
  await rig.setDestinationSecret('app', `whsec_${'A'.repeat(32)}`);
  for (const id of ['e1', 'e2', 'e3']) await rig.deliver(invoice(id));
  await rig.after(0);
  await rig.after(4 * MINUTE);
  expect(requests).toHaveLength(1);

  await rig.after(2 * MINUTE);
  expect(requests).toHaveLength(4);
});

test('status shows a wait that holds back other events, and resume ends it', async () => {
  const run = ({ id }) => id === 'e0' && waiting('1d')();
  const rig = await startBilling({ erp: { run, rateLimit: '50/s', limitBy: '{body.shop}' } });
  const heldUntil = async () => (await inboxStatus(rig.inbox)).destinations[0].heldUntil;
  for (const id of ['e0', 'e1']) {
    await rig.deliver(invoice(id, { shop: 'north' }));
    await rig.process();
  }
  await rig.after(HOUR);
  expect(rig.ranIds()).toEqual(['e0']);
  expect(Date.parse(await heldUntil()) - rig.now()).toBeGreaterThan(22 * HOUR);

  await resume(rig.inbox, 'erp');
  await rig.after(15 * MINUTE);
  expect(rig.ranIds()).toEqual(['e0', 'e1']);
  expect(await heldUntil()).toBeNull();
});
