// `npm run shop`: the shop on the embedded database, with Stripe and Lambda at their worst.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { startInbox, type TestInbox } from 'webhook-inbox/testing';
import { startStripeApi } from './stripe-api';
import config from './webhooks.config';

function stripeEvent(id: string, type: string, invoice: object, agoSeconds = 0): object {
  const created = Math.floor(Date.now() / 1000) - agoSeconds;
  const object = { object: 'invoice', customer: 'cus_1', ...invoice };
  return { id, object: 'event', type, created, livemode: false, data: { object } };
}

async function show(inbox: TestInbox, sql: string): Promise<void> {
  await inbox.drain();
  console.table((await inbox.postgres().query(sql)).rows);
}

async function play(inbox: TestInbox, listed: object[]): Promise<void> {
  const accounts = 'select customer, cents::int from accounts';
  await inbox.postgres().query(readFileSync(path.join(__dirname, 'schema.sql'), 'utf8'));

  console.log('A payment of 1999 comes three times, and the handler is killed just after PostgreSQL has committed.');
  const paid = stripeEvent('evt_2', 'invoice.paid', { id: 'in_1', status: 'paid', amount_paid: 1999 });
  listed.push(paid);
  await inbox.kill('credit');
  await Promise.all([paid, paid, paid].map((body) => inbox.send('stripe', { body })));
  await inbox.advance('5m');
  const { credit } = (await inbox.event('stripe', 'evt_2')).destinations;
  console.log(`After ${credit?.attemptCount} attempts, the account holds:`);
  await show(inbox, accounts);

  console.log('The draft of that invoice comes last. The mirror holds:');
  await inbox.send('stripe', { body: stripeEvent('evt_1', 'invoice.created', { id: 'in_1', status: 'draft' }, 60) });
  await show(inbox, "select kind, id, state->>'status' as status from billing.objects");

  listed.push(stripeEvent('evt_3', 'invoice.paid', { id: 'in_2', status: 'paid', amount_paid: 501 }));
  const poll = await inbox.reconcile('stripe');
  console.log(
    `The webhook for a payment of 501 never comes. A poll lists ${poll.listed} events, and recovers ${poll.recovered}:`,
  );
  await show(inbox, accounts);
}

async function tour(): Promise<void> {
  const stripe = await startStripeApi(() => `${inbox.url}/webhooks/stripe`);
  const inbox: TestInbox = await startInbox({
    config: { ...config, sources: { stripe: { provider: 'stripe', reconcile: { baseUrl: stripe.url } } } },
    baseDir: __dirname,
    apiKeys: { stripe: 'sk_test_tour' },
  });
  try {
    await play(inbox, stripe.events);
  } finally {
    await inbox.stop();
    stripe.close();
  }
}

void tour();
