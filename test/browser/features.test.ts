// The views of an inbox that has mirrors, tenants, subjects, copies, a backfill and a watched endpoint.
import { secretNamed, setSecret } from '../../lib/operations/secrets';
import { backfillScope } from '../../lib/reconcile/backfill-scope';
import { billing, boom, invoice, signBilling, startBilling } from '../support/billing';
import { openConsole } from './browser';
import { flawsOfViews } from './flaws';

const SHOP = 'northern-lights-outdoor-equipment.example.com';

async function startPlatform() {
  const rig = await startBilling(
    {
      erp: { on: ['shops:*'], concurrency: 2, rateLimit: '1/h', limitBy: '{tenant}' },
      crm: { on: ['stripe:*'], run: boom('the CRM answered 503'), retry: ['2h'] },
      copy: { mirror: 'objects', on: ['stripe:*', 'billing:*'] },
    },
    {
      source: { fact: '{body.invoice_id}:{body.version}' },
      sources: {
        shops: { ...billing, tenantSecrets: true, subject: '{body.customer}' },
        stripe: { provider: 'stripe', subject: '{body.data.object.customer}', reconcile: { every: '15m' } },
      },
    },
  );
  await rig.setApiKey('stripe', 'rk_test_1');
  await setSecret(secretNamed(rig.inbox, 'shops', { tenant: SHOP }), 'a secret of one shop');
  for (const id of ['order-1', 'order-2', 'order-3'])
    await rig.post(
      `shops/${SHOP}`,
      signBilling('a secret of one shop', invoice(id, { type: 'order.created', customer: 'cus_1' })),
    );
  await rig.post(`shops/${SHOP}`, signBilling('an old secret', invoice('order-4')));
  await rig.post('shops/unheard-of', signBilling('an old secret', invoice('order-5')));
  for (const id of ['first', 'again']) await rig.deliver(invoice(id, { invoice_id: 'inv-7' }));
  for (const [index, status] of ['open', 'paid'].entries()) {
    const object = { id: 'in_1QxAbCdEfGhIjKlM0nOpQrSt', object: 'invoice', customer: 'cus_1', status };
    const created = Math.floor(rig.now() / 1000) - 600 + 60 * index;
    await rig.send('stripe', { body: { id: `evt_${index}`, type: 'invoice.updated', created, data: { object } } });
  }
  await rig.drain();

  await rig.store.cursors.noteEndpoint('stripe', { state: 'disabled' });
  const walk = { sinceMs: 0, untilMs: rig.now(), scope: backfillScope(['invoice', 'customer']), listed: 12_400 };
  await (await rig.store.cursors.open('stripe', 'backfill')).save({ startMs: rig.now() - 600_000, throughMs: 0, walk });
  return rig;
}

test('each feature shows its facts, fits its window and passes the accessibility rules', async () => {
  const opened = await openConsole(await startPlatform());
  const overview = [
    'has disabled its webhook endpoint',
    'endpoint disabled',
    '12,400',
    '2 at once, 1/h for each {tenant}',
    'mirror',
    'per tenant',
  ];
  expect(
    await flawsOfViews(opened, [
      ['features-overview', '/', overview],
      ['features-events', '/events', ['a copy', '…:order-3', SHOP, 'in_1QxAbCdEfGhIjKlM0nOpQrSt']],
      ['features-copy', '/event?source=billing&id=again', ['Copy of', 'the event is a copy of']],
      [
        'features-limited',
        `/event?source=shops&id=${SHOP}:order-3`,
        ['Tenant', 'Subject', 'limited to 2 at once, 1/h'],
      ],
      ['features-mirrored', '/event?source=stripe&id=evt_1', ['the CRM answered 503', 'Succeeded']],
      ['features-subject', '/events?q=cus_1', ['5 events', 'Objects of this subject']],
      ['features-object', '/object?source=stripe&id=in_1QxAbCdEfGhIjKlM0nOpQrSt', ['"open" → "paid"']],
      ['features-refusals', '/refusals', ['Unknown tenant', `secrets set shops --tenant ${SHOP}`]],
      ['features-no-match', '/events?q=A-1042&type=invoice', ['not by their payloads', 'Show invoice.*']],
    ]),
  ).toEqual([]);
});
