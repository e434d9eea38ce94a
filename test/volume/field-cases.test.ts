// Faults that receivers of webhooks commonly meet, each through the real handlers.
import { createHash, createHmac, randomBytes } from 'node:crypto';
import { startRig } from '../support/rig';

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const PUBLIC_URL = 'https://hooks.example.com/v1/sms';

let rig: Awaited<ReturnType<typeof startRig>>;
let handled = [];
let onceRuns = 0;
let failing = new Set();

beforeAll(async () => {
  const presets = ['stripe', 'github', 'shopify', 'slack', 'paddle', 'sendgrid', 'twilio'];
  const sources = {
    ...Object.fromEntries(presets.map((provider) => [provider, { provider }])),
    sms: { provider: 'twilio', publicUrl: PUBLIC_URL },
    strict: { provider: 'paddle', tolerance: '5s' },
    live: { provider: 'stripe', filter: { 'body.livemode': true } },
    pasted: { provider: 'github' },
    rotated: { provider: 'shopify' },
  };
  const destinations = {
    all: { handler: './all.ts', on: ['*'], retry: ['1m'] },
    reply: { handler: './reply.ts', on: ['slack:app_mention'], once: '{body.event.channel}:{body.event.ts}' },
  };
  const all = (event) => {
    handled.push(event);
    if (failing.delete(event.id)) throw new Error('not now');
  };
  rig = await startRig({ sources, destinations }, { modules: { './all.ts': all, './reply.ts': () => onceRuns++ } });
});

beforeEach(async () => {
  await rig.drain();
  handled = [];
  failing = new Set();
  rig.logs.length = 0;
});

async function deliver(source, ...sends) {
  for (const options of sends) expect((await rig.send(source, options)).status).toBe(200);
  await rig.drain();
  return handled;
}
const count = (metric) => rig.logs.reduce((sum, { metrics }) => sum + (metrics?.[metric] ?? 0), 0);

describe('verifying', () => {
  test.each([true, false])('bytes are verified and stored as sent (base64: %s)', async (base64) => {
    const bodies = ['{ "a": 1 }', '{"m":"😊"}', '{"m":"\\ud83d\\ude0a"}\r\n'];
    for (const body of bodies) await rig.ingest(rig.gatewayEvent(await rig.sign('github', { body }), { base64 }));
    await rig.drain();
    expect(handled.map(({ rawBody }) => rawBody.toString()).sort()).toEqual(bodies.sort());
  });

  test('header case does not matter', async () => {
    const event = rig.gatewayEvent(await rig.sign('slack'));
    const { 'x-slack-signature': value, ...rest } = event.headers;
    expect(await rig.ingest({ ...event, headers: { ...rest, 'X-Slack-Signature': value } })).toMatchObject({
      statusCode: 200,
    });
  });

  test('the signed URL is publicUrl, with its query exactly as sent', async () => {
    const url = `${PUBLIC_URL}?to=a%40b&z=1+2&a=%7e`;
    expect((await rig.send('sms', { url })).status).toBe(200);
    expect((await rig.send('twilio', { url })).status).toBe(401);
    expect(rig.logs.at(-1).detail).toContain('another URL');
  });

  test("forms are verified by the provider's rule, and parsed", async () => {
    const wrapped = (payload) => ({
      headers: FORM,
      body: new URLSearchParams({ payload: JSON.stringify(payload) }).toString(),
    });
    await deliver('github', wrapped({ title: 'a&b=c+d' }));
    await deliver('slack', wrapped({ type: 'block_actions' }));
    await deliver('sms', { body: 'To=%2B1&MessageSid=SM1&Body=a+b&SmsStatus=received' });
    expect(handled.map(({ payload }) => payload)).toEqual([
      { title: 'a&b=c+d' },
      { type: 'block_actions' },
      { To: '+1', MessageSid: 'SM1', Body: 'a b', SmsStatus: 'received' },
    ]);
  });

  test('a body that is signed only through its hash cannot be swapped', async () => {
    const request = await rig.sign('sms', { body: '{"a":1}' });
    expect(request.url).toContain(createHash('sha256').update('{"a":1}').digest('hex'));
    expect((await rig.post('sms', { ...request, body: '{"a":2}' })).status).toBe(401);
    expect((await rig.post('sms', request)).status).toBe(200);
  });

  test("the window is wider than Paddle's own, is a setting, and a refusal logs the skew", async () => {
    expect((await rig.send('paddle', { nowMs: rig.now() - 6_000 })).status).toBe(200);
    expect((await rig.send('strict', { nowMs: rig.now() - 6_000 })).status).toBe(401);
    expect(rig.logs.at(-1)).toMatchObject({ reason: 'stale', detail: expect.stringMatching(/\d+ s old.* 5 s/) });
  });

  test('a pasted secret works with white space around it', async () => {
    await rig.setSecret('pasted', ' hunter2 \r\n', 'hunter2');
    expect(await deliver('pasted', {})).toHaveLength(1);
  });

  test('without a secret, a request signed with the empty key gets 503 and is not stored', async () => {
    const bare = await startRig({ sources: { gh: { provider: 'github' } } }, { secrets: false });
    const headers = { 'x-hub-signature-256': `sha256=${createHmac('sha256', '').update('{}').digest('hex')}` };
    expect((await bare.post('gh', { headers, body: '{}' })).status).toBe(503);
    expect(bare.logs.at(-1).metrics).toEqual({ SecretUnavailable: 1 });
    expect(bare.calls.map(({ name }) => name)).not.toContain('PutItem');
  });

  test('after a rotation both secrets verify, and each event records which', async () => {
    const old = rig.signingKeys.rotated;
    await rig.setSecret('rotated', 'the-new-one');
    rig.advance(30 * 60_000);
    const events = await deliver('rotated', { secret: old }, {});
    const stored = await Promise.all(events.map(({ source, id }) => rig.store.events.get(source, id)));
    expect(new Set(stored.map(({ secretGeneration }) => secretGeneration)).size).toBe(2);
  });

  test('the log tells refusals apart, and holds no secret or signature', async () => {
    const good = await rig.sign('stripe');
    await rig.post('stripe', { ...good, headers: {} });
    await rig.post('stripe', { ...good, headers: { 'stripe-signature': 'v1=xyz' } });
    await rig.send('stripe', { nowMs: rig.now() - 600_000 });
    await rig.send('stripe', { secret: 'wrong' });
    expect(rig.logs.map(({ status, reason }) => `${status} ${reason}`)).toEqual([
      '401 missing',
      '401 malformed',
      '401 stale',
      '401 mismatch',
    ]);
    expect(JSON.stringify(rig.logs)).not.toMatch(/[\da-f]{32}/);
  });
});

describe('identity and content', () => {
  test('one Slack message under two event ids runs a `once` destination once', async () => {
    const event = { type: 'app_mention', channel: 'C1', ts: '1790000000.000100' };
    expect(
      await deliver('slack', { body: { event_id: 'Ev1', event } }, { body: { event_id: 'Ev2', event } }),
    ).toHaveLength(2);
    expect(onceRuns).toBe(1);
  });

  test('an id that comes again with each status gives an event for each', async () => {
    const sends = ['delivered', 'sent', 'sent'].map((status) => ({ body: `MessageSid=SM2&MessageStatus=${status}` }));
    expect((await deliver('sms', ...sends)).map(({ id, object }) => [id, object.state.MessageStatus])).toEqual([
      ['SM2:delivered', 'delivered'],
      ['SM2:sent', 'delivered'],
    ]);
  });

  test('no digit is lost, in keys or in the handler', async () => {
    const ids = ['9007199254740992', '9007199254740993'];
    const events = await deliver(
      'shopify',
      ...ids.map((id) => ({ type: 'orders/updated', body: `{"id":${id},"updated_at":"2026-01-01T00:00:00Z"}` })),
    );
    expect(
      events.map(({ payload, object }) => [payload.id, object.id, object.state.id, object.outcome]).sort(),
    ).toEqual(ids.map((id) => [id, id, id, 'current']));
  });

  test('values that AWS services refuse are accepted', async () => {
    const ids = ['with a space', 'x'.repeat(200), 'é😊\u0000\n'];
    const body = (id) =>
      `{"id":${JSON.stringify(id)},"created":1,"data":{"object":{"id":${JSON.stringify(id)},"n":1.23e40}}}`;
    const events = await deliver('stripe', ...ids.map((id) => ({ body: body(id) })));
    expect(events.map(({ id, object }) => [id, object.state.n]).sort()).toEqual(ids.map((id) => [id, 1.23e40]).sort());
  });

  test('an event without the expected object id is delivered without order, and counted', async () => {
    const [event] = await deliver('stripe', {
      body: { id: 'evt_moved', type: 'invoice.paid', created: 1, data: { invoice: { id: 'in_1' } } },
    });
    expect([event.id, event.object, count('Incomplete')]).toEqual(['evt_moved', undefined, 1]);
  });

  test("a batch's items are keyed and retried alone", async () => {
    const items = ['{ "sg_event_id": "a", "event": "delivered" }', '{"sg_event_id":"b",\n"event":"open"}'];
    failing.add('b');
    await deliver('sendgrid', { body: `[${items.join(' ,\r\n')}]` }, { body: `[${items[0]}]` });
    rig.advance(2 * 60_000);
    await rig.drain();
    expect(handled.map(({ rawBody }) => rawBody.toString()).sort()).toEqual([items[0], items[1], items[1]]);
  });

  test('a batch of 1,000 is stored concurrently', async () => {
    const quiet = await startRig({ sources: { mail: { provider: 'sendgrid' } } });
    let open = 0;
    let mostOpen = 0;
    quiet.intercept((_, next) => {
      mostOpen = Math.max(mostOpen, ++open);
      return next().finally(() => open--);
    });
    const body = Array.from({ length: 1_000 }, (_, n) => ({ sg_event_id: `e${n}`, event: 'open' }));
    expect((await quiet.send('mail', { body })).status).toBe(200);
    expect(quiet.logs.filter(({ message }) => message === 'accepted')).toHaveLength(1_000);
    expect(mostOpen).toBeGreaterThanOrEqual(25);
  });

  test('a filter answers test events with 200, and counts them', async () => {
    const events = await deliver(
      'live',
      { body: { id: 'evt_test', livemode: false } },
      { body: { id: 'evt_live', livemode: true } },
    );
    expect([events.map(({ id }) => id), count('Filtered')]).toEqual([['evt_live'], 1]);
  });

  test('a push of 457 KB is accepted', async () => {
    const body = JSON.stringify({ noise: randomBytes(351_000).toString('base64') });
    const [event] = await deliver('github', { type: 'push', body });
    expect(event.rawBody.equals(Buffer.from(body))).toBe(true);
  });

  test('the preset owns the reply', async () => {
    const request = await rig.sign('twilio', { url: 'https://gateway.example.net/webhooks/twilio' });
    const reply = await rig.ingest(rig.gatewayEvent(request));
    expect(reply).toEqual({ statusCode: 200, headers: { 'content-type': 'text/xml' }, body: '<Response/>' });
    expect((await rig.send('shopify', { secret: 'wrong' })).status).toBe(401);
  });
});
