import { cpSync } from 'node:fs';
import path from 'node:path';
import { connect, InboxError } from 'webhook-inbox/client';
import { billing, invoice, signBilling } from '../support/billing';
import { makeProject, startDev, until } from '../support/cli';
import { all } from '../tenants/platform';

let project;
let dev;
let client;
const statusAs = async (tenant, secret, payload) =>
  (await fetch(`${dev.url}/webhooks/woo/${tenant}`, signBilling(secret, payload))).status;

beforeAll(async () => {
  const woo = { ...billing, tenantSecrets: true, subject: '{tenant}/{body.customer}' };
  project = makeProject({ 'webhooks.config.json': { sources: { billing, woo }, destinations: {} } });
  const dataDir = path.join(project.dir, '.webhook-inbox');
  // Its table has no index by subject.
  cpSync(path.join(__dirname, '../compatibility/local-1'), dataDir, { recursive: true });
  dev = await startDev(project.dir);
  client = await connect({ dataDir });
});

test('the commands serve one tenant, from its secret to its removal', async () => {
  const set = (value) => dev.local(['secrets', 'set', 'woo', '--tenant', 'shop-1'], value);
  expect((await set('first\n')).stdout).toContain(`Its webhooks go to ${dev.url}/webhooks/woo/shop-1`);
  expect((await set('second')).stdout).toContain('secrets retire woo --tenant shop-1');
  expect(await dev.json('tenants', 'list', 'woo')).toMatchObject([{ name: 'shop-1' }]);

  const { headers, body } = signBilling('first', invoice('a', { customer: 7 }));
  const url = `${dev.url}/webhooks/woo/shop-1`;
  project.write('request.json', { url, headers, body: body.toString() });
  project.write('body.json', body);
  expect(await dev.json('verify', 'woo', '--file', 'request.json')).toMatchObject({
    secret: 'previous',
    events: [{ id: 'shop-1:a' }],
  });
  expect(await dev.json('secrets', 'retire', 'woo', '--tenant', 'shop-1')).toMatchObject({ retired: true });
  const signature = `x-billing-signature: ${headers['x-billing-signature']}`;
  expect(await dev.json('verify', 'woo', '--tenant', 'shop-1', '--body', 'body.json', '-H', signature)).toMatchObject({
    ok: false,
  });

  expect(await dev.json('send', 'woo', '--tenant', 'shop-1', '--file', 'body.json')).toMatchObject({
    status: 200,
    events: [{ id: 'shop-1:a' }],
  });
  const request = (await dev.local(['events', 'show', 'woo', 'shop-1:a', '--request'])).stdout;
  expect((await dev.local(['send', 'woo', '--request', '-'], request)).stdout).toContain(
    '200 woo invoice.paid shop-1:a',
  );

  expect((await dev.local(['tenants', 'remove', 'woo', 'shop-1'])).code).toBe(1);
  expect(await dev.json('tenants', 'remove', 'woo', 'shop-1', '--yes')).toMatchObject({ removed: true });
  await until(async () => (await statusAs('shop-1', 'second', invoice('a', { customer: 7 }))) === 401);
  await until(() => /refused +\w+\/shop-1 +401/.test(dev.output));
  expect((await dev.json('refusals', '--tenant', 'shop-1'))[0].reason).toBe('removed-tenant');
});

test('a tenant and a client outlast a restart, and the CLI and the client show and erase a subject alike', async () => {
  await client.secrets.set('woo', 'kept', { tenant: 'shop-2' });
  await dev.stop();
  await expect(client.events.get('woo', 'x')).rejects.toMatchObject({ code: 'unavailable' });
  dev = await startDev(project.dir);
  expect(await statusAs('shop-2', 'kept', invoice('b', { customer: 7 }))).toBe(200);
  await until(async () => (await client.events.get('woo', 'shop-2:b')).status === 'done');

  const subject = 'shop-2/7';
  const [events, objects] = [await all(client.events.list({ subject })), await all(client.objects.list({ subject }))];
  expect([events.length, objects.length]).toEqual([1, 1]);
  expect(await dev.json('events', 'list', '--subject', subject)).toEqual(events);
  expect(await dev.json('objects', 'list', '--subject', subject)).toEqual(objects);

  expect(await dev.json('erase', '--subject', subject, '--yes')).toMatchObject({ changed: 1, objects: 1 });
  expect((await client.objects.get('woo', objects[0].id)).state).toBeNull();
  const missing = await client.events.get('woo', 'shop-2:none').catch((error) => error);
  expect([missing instanceof InboxError, missing.code]).toEqual([true, 'not-found']);
});
