import { startInbox } from 'webhook-inbox/testing';
import { tableOf } from '../support/billing';
import { BusyStripe, configFor, fillMirror, startMirroring } from '../support/mirrored-stripe';

const stops = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

async function serve(stripe: BusyStripe): Promise<string> {
  const { url, close } = await stripe.listen();
  stops.push(close);
  return url;
}

test('a backfill that is killed once, with webhooks dropped, ends in a table equal to the provider', async () => {
  const stripe = new BusyStripe(100);
  const started = await startMirroring(stripe, await serve(stripe));
  const dryRun = await started.dev.local(['backfill', 'stripe', '--kind', 'customers', 'invoice', '--dry-run']);
  expect(dryRun.stdout).toBe(
    'Each customer, invoice of stripe becomes an inbox.object.refreshed event.\n  copy will run for every object\n',
  );
  expect(stripe.calls.filter(({ url }) => url.pathname === '/v1/customers')).toEqual([]);

  await fillMirror(stripe, started, 150);
});

test("startInbox's backfill and reconcile bring the objects in", async () => {
  const stripe = new BusyStripe(5);
  // A second embedded database would double this file's time.
  const { sources } = configFor(await serve(stripe));
  const inbox = await startInbox({
    config: { sources, destinations: { copy: { mirror: 'objects' } } },
    tables: [tableOf('objects', 'pk')],
    apiKeys: { stripe: stripe.apiKey },
  });
  stops.push(inbox.stop);

  expect(await inbox.backfill('stripe', { kinds: ['customer'] })).toEqual({ listed: 1 });
  expect(await inbox.backfill('stripe')).toEqual({ listed: 5 });
  for (let count = 0; count < 3; count++) stripe.nextChange();
  expect(await inbox.reconcile('stripe')).toEqual({ listed: 3, recovered: 3 });
  await inbox.drain();

  const { Items } = await inbox.dynamodb.scan({ TableName: 'objects' });
  const live = Items.filter(({ deleted }) => !deleted).map(({ id, state }) => [id, state]);
  expect(Object.fromEntries(live)).toEqual(Object.fromEntries(stripe.expected));
  await expect(inbox.backfill('stripe', { kinds: ['nope'] })).rejects.toThrow('lists no kind "nope"');
});
