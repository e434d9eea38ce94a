// Headers and query parameters that are named like credentials.
import { listOf } from '../../lib/model/list';
import { exportEvents, showEvent } from '../../lib/operations/events';
import { PRESETS } from '../../lib/providers/presets';
import { looksLikeCredential } from '../../lib/providers/read/credential-names';
import { pack } from '../../lib/store/bodies';
import { eventKey } from '../../lib/store/keys';
import { take } from '../../lib/store/streams';
import { billing, invoice, signBilling, startBilling } from '../support/billing';

const words = (text: string): string[] => text.trim().split(/\s+/);

const CREDENTIALS = words(`
  x-masterkey x-pass-phrase x-request-uri referer signingkey webhookkey licensekey pw
  x-auth-token api-key apikey x-api-key-2 cf-access-client-secret cf-access-jwt-assertion x-goog-iap-jwt-assertion
  x-goog-channel-token x-ms-token-aad-id-token x-ms-client-principal x-amzn-oidc-data x-session-id jsessionid session
  x-client-cert ssl-client-certificate x-arr-clientcert x-functions-key ocp-apim-subscription-key x-webhook-secret
  x-shopify-access-token x-vercel-protection-bypass x-original-url x-hub-signature-256 x-csrf x-auth x-password dpop
  code access_token refresh_token id_token client_secret authCode accessKey appKey key sig pwd pass otp SAMLResponse
`);
const HARMLESS = words(`
  idempotency-key x-idempotency-key i-twilio-idempotency-token x-event-key x-routing-key x-key-id x-shopify-topic
  x-github-delivery x-github-event x-github-hook-installation-target-id x-hubspot-signature-version paypal-auth-algo
  paypal-cert-url x-zendesk-webhook-signature-timestamp x-request-id traceparent user-agent
  author country_code errorCode keyword design passenger ticket order state tenant
`);

test('the rule knows the kinds of credential, and leaves other names alone', () => {
  const samples = Object.values(PRESETS).flatMap(({ sample }) => listOf(sample));
  const sampled = samples.flatMap(({ headers = {} }) => Object.keys(headers));

  expect(CREDENTIALS.filter((name) => !looksLikeCredential(name))).toEqual([]);
  expect([...HARMLESS, ...sampled].filter(looksLikeCredential)).toEqual([]);
});

describe('through an inbox', () => {
  let rig;
  beforeAll(async () => {
    const reading = {
      ...billing,
      tenant: '{header.X-Account-Key}',
      distinct: [{ when: { 'query.session': true }, key: '{header.x-api-key}' }],
      keep: ['query.code', 'header.x-trace-token', 'header.x-billing-signature'],
    };
    const out = { sqs: 'arn:aws:sqs:us-east-1:123456789012:out' };
    rig = await startBilling({ sync: {}, out }, { sources: { reading, twilio: { provider: 'twilio' } } });
  });

  async function handled(source: string, id: string, query: string, headers: Record<string, string>) {
    const request = signBilling(rig.signingKeys[source], invoice(id), headers);
    expect((await fetch(`${rig.url}/webhooks/${source}?${query}`, request)).status).toBe(200);
    await rig.drain();
    return rig.runs.at(-1).event;
  }

  test('none reaches a handler, a queue or an export, as a header or in the query', async () => {
    const pairs = [...CREDENTIALS.map((name) => [name, 'private']), ...HARMLESS.map((name) => [name, 'plain'])];
    const event = await handled('billing', 'a', String(new URLSearchParams(pairs)), Object.fromEntries(pairs));
    const [exported] = await take(exportEvents(rig.inbox, { id: 'a' }));

    for (const seen of [event, JSON.parse(rig.outbound.at(-1).body), exported]) {
      expect(JSON.stringify(seen)).not.toContain('private');
      expect(Object.keys(seen.query)).toEqual(HARMLESS);
    }
    for (const seen of [event, exported]) {
      expect(Object.keys(seen.headers)).toEqual(expect.arrayContaining(HARMLESS.map((name) => name.toLowerCase())));
    }
  });

  test('one that the definition reads or keeps stays, but never the signature or the usual credentials', async () => {
    const kept = { 'x-account-key': 'acme', 'x-trace-token': 't' };
    const event = await handled('reading', 'b', 'session=s&code=c&token=x', { ...kept, 'x-api-key': 'private' });

    for (const { headers, query } of [event, await showEvent(rig.inbox, 'reading', 'b')]) {
      expect({ ...query }).toEqual({ session: 's', code: 'c' });
      expect(headers).toMatchObject(kept);
      expect(Object.keys(headers).filter((name) => /api-key|signature/.test(name))).toEqual([]);
    }
  });

  test('a query that is also the form loses them there too', async () => {
    const form = 'CallSid=CA1&CallToken=forwarding&token=private';
    const signed = await rig.sign('twilio', {
      url: `https://a.example/webhooks/twilio?${form}`,
      body: '',
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
    });

    expect((await rig.ingest(rig.gatewayEvent({ ...signed, method: 'GET' }))).statusCode).toBe(200);
    await rig.drain();

    expect(rig.runs.at(-1).event.rawBody.toString()).toBe('CallSid=CA1&CallToken=forwarding');
  });

  test('those that an earlier release stored are neither shown nor exported', async () => {
    await handled('billing', 'old', '', {});
    const hdr = pack(JSON.stringify({ 'x-auth-token': 'private', 'x-shop': 'one' }));
    await rig.store.table.update(eventKey('billing', 'old'), { set: { hdr } });

    const [exported] = await take(exportEvents(rig.inbox, { id: 'old' }, { isRaw: true }));

    expect([(await rig.show('old')).headers, exported.headers]).toEqual([{ 'x-shop': 'one' }, { 'x-shop': 'one' }]);
  });
});

test('a header that a filter or a `once` key reads is kept, whatever its name', async () => {
  const sync = { filter: { 'header.X-Route-Token': 'blue' }, once: '{header.x-order-key}' };
  const rig = await startBilling({ sync }, { source: { filter: { 'header.x-auth-realm': 'shop' } } });
  const headers = { 'x-auth-realm': 'shop', 'x-route-token': 'blue', 'x-order-key': '7', 'x-other-token': 'private' };

  for (const id of ['first', 'second']) await rig.deliver(invoice(id), headers);
  await rig.deliver(invoice('red'), { ...headers, 'x-route-token': 'red', 'x-order-key': '8' });
  await rig.drain();

  expect(rig.ranIds()).toEqual(['first']);
  expect(JSON.stringify(rig.runs[0].event)).not.toContain('private');
});
