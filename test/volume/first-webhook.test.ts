import pMap from 'p-map';
import { firstWebhook } from '../../lib/reconcile/first-webhook';
import { HOUR, invoice, startBilling } from '../support/billing';

test('behind thousands of recovered events, each look is bounded, and the next goes on from it', async () => {
  const rig = await startBilling({});
  const receivedAtMs = rig.now();
  await pMap(
    Array.from({ length: 2_500 }, (_, index) => index),
    (index) =>
      rig.store.arrivals.put({
        event: {
          ...{ source: 'billing', id: `e${index}`, type: 'a', format: 'json' },
          ...{ origin: 'reconcile', receivedAtMs: receivedAtMs + index },
        },
        content: { headers: {}, body: Buffer.from('{}') },
        runs: {},
        schedule: { kind: 'finished', expiresAtMs: receivedAtMs + rig.config.retentionMs },
        retentionMs: rig.config.retentionMs,
      }),
    { concurrency: 20 },
  );
  for (const id of ['first', 'second']) {
    rig.advance(HOUR);
    await rig.deliver(invoice(id));
  }
  const timeOf = async (id) => Date.parse((await rig.show(id)).receivedAt);
  const look = async () => {
    rig.calls.length = 0;
    return firstWebhook(rig.inbox, 'billing', rig.now() - HOUR / 2);
  };

  expect(await look()).toEqual({ atMs: await timeOf('second'), isCertain: false });
  expect(rig.calls.filter(({ name }) => name === 'BatchGetItem').length).toBeLessThanOrEqual(21);
  expect(await look()).toEqual({ atMs: await timeOf('first'), isCertain: true });
  expect(await look()).toEqual({ atMs: await timeOf('first'), isCertain: true });
  expect(rig.calls.map(({ name }) => name)).toEqual(['GetItem']);
}, 120_000);
