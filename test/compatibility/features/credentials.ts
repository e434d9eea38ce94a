// Tenants' secrets, a chain of earlier secrets, a secret of config's, a handshake's token and the key of a probe.
import { listTenants, removeTenant } from '../../../lib/operations/tenants';
import { take as collect } from '../../../lib/store/streams';
import { billing, HOUR, invoice, MINUTE, signBilling } from '../../support/billing';
import { startWithoutSecrets } from '../rigs';

const tenant = (name) => ({ source: 'shops', tenant: name, overlapMs: 24 * HOUR });

export async function start() {
  const read = [];
  const sources = { shops: { ...billing, tenantSecrets: true }, notion: { provider: 'notion', revealToken: true } };
  const run = async (_, { secret }) => read.push(await secret('mailer'));
  const rig = await startWithoutSecrets({ sync: { run } }, { sources, values: { mailer: undefined } });
  // A ciphertext opens only under the key that made it, and each rig's has a new name.
  rig.resources.tenantKeyArn = 'arn:aws:kms:us-east-1:000000000000:key/tenants';
  const statusOf = async (path, secret, id = secret) => (await rig.post(path, signBilling(secret, invoice(id)))).status;
  return Object.assign(rig, { read, statusOf });
}

export async function play(rig) {
  const { tenantAdmin } = rig.inbox;
  await rig.setValue('mailer', 'the key of the mailer');
  for (const secret of ['first', 'second', 'third']) {
    await rig.setSecret('billing', secret);
    await tenantAdmin.set(tenant('acme'), `acme-${secret}`);
    rig.advance(HOUR);
  }
  await tenantAdmin.set(tenant('gone'), 'gone-secret');
  await removeTenant(rig.inbox, 'shops', 'gone');
  await rig.statusOf('shops/acme', 'acme-third', 'queued');
  await rig.post('notion', { headers: {}, body: JSON.stringify({ verification_token: 'offered' }) });
  await rig.store.probeSecret.set('probing', rig.now() + 10 * MINUTE);
  // A loan whose lender never comes back to end it.
  await new Promise((lent) => tenantAdmin.lend(tenant('acme'), 'acme-lent', () => new Promise(() => lent(undefined))));
}

export const finish = (rig) => rig.process();

export function check(open) {
  let rig;
  beforeAll(async () => {
    rig = await open();
  });
  const statuses = (path, ...secrets) => Promise.all(secrets.map((secret) => rig.statusOf(path, secret)));

  test("a tenant's secrets verify for it alone, and a removed tenant's do not", async () => {
    expect(await statuses('shops/acme', 'acme-lent', 'acme-first', 'acme-third', 'third')).toEqual([
      200, 200, 200, 401,
    ]);
    expect(await statuses('shops/gone', 'gone-secret', 'acme-third')).toEqual([401, 401]);
    expect(await collect(listTenants(rig.inbox, 'shops'))).toMatchObject([{ name: 'acme' }]);
  });

  test("a retry of a tenant's event is a duplicate, and its handler reads the secret of config's", async () => {
    const fresh = await open();
    await fresh.statusOf('shops/acme', 'acme-third', 'queued');
    await fresh.process();

    expect(fresh.read).toEqual(['the key of the mailer']);
  });

  test("a tenant's secret is known by its fingerprint", async () => {
    expect(await rig.inbox.tenantAdmin.set(tenant('acme'), 'acme-third')).toBe('unchanged');
  });

  test("the handshake's token and the probe's key are there", async () => {
    expect(await rig.store.secretOffers.latest('notion')).toEqual({
      ...{ token: 'offered', ip: '127.0.0.1' },
      receivedAtMs: expect.closeTo(rig.now(), -6),
    });
    expect(await rig.store.probeSecret.get()).toMatchObject({ secret: 'probing' });
  });

  test('each earlier secret counts to the end of its own overlap', async () => {
    expect(await statuses('billing', 'first', 'second', 'third')).toEqual([200, 200, 200]);
    rig.advance(22.5 * HOUR);

    expect(await statuses('billing', 'first', 'second', 'third')).toEqual([401, 200, 200]);
    expect(await statuses('shops/acme', 'acme-first', 'acme-second', 'acme-lent')).toEqual([401, 200, 401]);
  });
}
