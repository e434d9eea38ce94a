import { createHandler as createIngest } from '../../lambdas/ingest';
import { planErase } from '../../lib/operations/erase';
import { showEvent } from '../../lib/operations/events';
import { getObject } from '../../lib/operations/objects';
import { pause, resume } from '../../lib/operations/pause';
import { planRedrive, planReplay } from '../../lib/operations/replay';
import { boom, MINUTE, startBilling } from '../support/billing';

const paid = (id, livemode) => ({
  ...{ id, type: 'invoice.paid', created: 1_700_000_000, account: 'acct_1', livemode },
  data: { object: { object: 'invoice', id: `in_${id}`, status: 'paid' } },
});

async function startStripe(settings = {}, credit = {}) {
  const sources = { stripe: { provider: 'stripe', ...settings }, sandbox: { provider: 'stripe' } };
  const rig = await startBilling({ credit }, { sources });
  return Object.assign(rig, {
    async pay(id, livemode, source = 'stripe') {
      expect((await rig.send(source, { body: paid(id, livemode) })).status).toBe(200);
      await rig.process();
    },
  });
}

test('once a source has taken a live event, its test events are stored and skipped, with the reason', async () => {
  const rig = await startStripe();
  await rig.pay('before', false);
  await rig.pay('live', true);
  await rig.pay('test', false);
  await rig.pay('unmarked', undefined);
  await rig.pay('elsewhere', false, 'sandbox');
  await rig.drain();

  expect(rig.ranIds()).toEqual(['before', 'live', 'unmarked', 'elsewhere']);
  expect(await showEvent(rig.inbox, 'stripe', 'test')).toMatchObject({
    status: 'done',
    payload: { id: 'test' },
    skipReason: expect.stringContaining('"testEvents": true'),
    destinations: { credit: { status: 'skipped' } },
  });
  await (await planErase(rig.inbox, { source: 'stripe', id: 'test' })).apply();
  await expect(getObject(rig.inbox, 'stripe', 'in_test')).rejects.toThrow('has no object');
});

test('another instance of ingest knows it too, and a warm one makes no more calls for it', async () => {
  const rig = await startStripe();
  await rig.pay('live', true);
  const ingest = createIngest(rig.setup);
  const callsFor = async (id, livemode) => {
    const from = rig.calls.length;
    await ingest(rig.gatewayEvent(await rig.sign('stripe', { body: paid(id, livemode) })));
    return rig.calls.slice(from).map(({ name }) => name);
  };

  await callsFor('test', false);
  expect(await callsFor('live-2', true)).toEqual(['PutItem', 'SendMessage']);
  expect(await callsFor('test-2', false)).toEqual(['PutItem', 'SendMessage']);
  await rig.drain();
  expect(rig.ranIds()).toEqual(['live', 'live-2']);
});

test('only a replay by id runs a skipped test event', async () => {
  const rig = await startStripe();
  await rig.pay('live', true);
  await rig.pay('test', false);

  for (const filter of [{}, { destination: 'credit' }, { status: 'done' }]) {
    expect(await planReplay(rig.inbox, filter)).toMatchObject({ count: 0, notRunning: [{ reason: 'test', count: 1 }] });
  }
  await (await planReplay(rig.inbox, { source: 'stripe', id: 'test' })).apply();
  await rig.drain();
  expect(rig.runs[1].event).toMatchObject({ id: 'test', object: { outcome: 'current' } });
});

test('an earlier test event that has yet to succeed is skipped too, however it comes to run', async () => {
  const fails = ({ id }, { attempt }) => attempt === 1 && id !== 'live' && boom()();
  const rig = await startStripe({}, { run: fails, retry: ['1m'] });
  await rig.pay('retried', false);
  await pause(rig.inbox, 'credit');
  await rig.pay('held', false);
  await rig.pay('live', true);

  await resume(rig.inbox, 'credit');
  await rig.after(2 * MINUTE);
  expect(rig.ranIds()).toEqual(['retried', 'live']);
  for (const id of ['retried', 'held']) expect((await showEvent(rig.inbox, 'stripe', id)).skipReason).not.toBeNull();
});

test('a redrive says that a dead test event will be skipped, and so ends it', async () => {
  const rig = await startStripe({}, { run: ({ id }) => id === 'test' && boom()(), retry: [] });
  await rig.pay('test', false);
  await rig.pay('live', true);

  const plan = await planRedrive(rig.inbox);
  expect(plan).toMatchObject({ count: 1, notRunning: [{ reason: 'test', count: 1 }] });
  await plan.apply();
  await rig.drain();
  expect([rig.ranIds(), (await showEvent(rig.inbox, 'stripe', 'test')).status]).toEqual([['test', 'live'], 'done']);
});

test('a test event of an erased object is erased, and not only skipped', async () => {
  const rig = await startStripe();
  await rig.pay('live', true);
  await (await planErase(rig.inbox, { source: 'stripe', object: 'in_live' })).apply();
  await rig.send('stripe', { body: { ...paid('live', false), id: 'test' } });
  await rig.process();

  expect(await showEvent(rig.inbox, 'stripe', 'test')).toMatchObject({ erased: true, payload: null });
});

test.each([
  ['testEvents is true', { testEvents: true }, ['live', 'test']],
  ['the live event was filtered out', { filter: { 'body.livemode': false } }, ['test']],
])('test events still run where %s', async (_, settings, expected) => {
  const rig = await startStripe(settings);
  await rig.pay('live', true);
  await rig.pay('test', false);
  expect(rig.ranIds()).toEqual(expected);
});

test('the sweep learns that a source is live from events that were stored without a mode', async () => {
  const rig = await startStripe();
  const sources = Object.entries(rig.config.sources).map(([name, source]) => [
    name,
    { ...source, provider: { ...source.provider, modes: undefined } },
  ]);
  const earlier = createIngest({ ...rig.setup, config: { ...rig.config, sources: Object.fromEntries(sources) } });
  await earlier(rig.gatewayEvent(await rig.sign('stripe', { body: paid('live', true) })));
  await earlier(rig.gatewayEvent(await rig.sign('sandbox', { body: paid('trial', false) })));
  await rig.drain();

  await rig.pay('test', false);
  await rig.pay('trial-2', false, 'sandbox');
  expect(rig.ranIds()).toEqual(['live', 'trial', 'trial-2']);
});
