// Credentials in a body: handlers get them, and operators only when they ask for the exact bytes.
import { correctionOf } from '../../lib/intake/corrections';
import { createIntake } from '../../lib/intake/intake';
import { exportEvents, inspectEvent, rawBody, showEvent } from '../../lib/operations/events';
import { getObject } from '../../lib/operations/objects';
import { stateChanges } from '../../lib/operations/state-changes';
import { defineProvider } from '../../lib/providers';
import { loadProvider } from '../../lib/providers/load';
import { Masking } from '../../lib/providers/masking';
import { resolveProvider } from '../../lib/providers/resolve';
import { take } from '../../lib/store/streams';
import { startBilling } from '../support/billing';

const PRIVATE = 'private/9';
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const signature = { algorithm: 'hmac-sha256', header: 'x-signature' };

let rig;
beforeAll(async () => {
  const presets = 'adyen discord line mailgun stripe zoom'.split(' ').map((provider) => [provider, { provider }]);
  const credentialFields = ['body.grants.code', 'body.clé', 'parent.reply'];
  const sources = {
    ...Object.fromEntries(presets),
    slack: { provider: 'slack', credentialFields: ['body.extra'] },
    own: { provider: { signature, batch: 'events[]', multipart: true, credentialFields } },
  };
  rig = await startBilling(undefined, { sources });
});

async function handled(source: string, options?) {
  expect((await rig.send(source, options)).status).toBe(200);
  await rig.drain();
  return rig.runs.at(-1).event;
}

async function exported({ source, id }, showing?, inbox = rig.inbox) {
  const [line] = await take(exportEvents(inbox, { source, id }, showing));
  return { ...line, text: line.rawBodyBase64 && Buffer.from(line.rawBodyBase64, 'base64').toString() };
}

const spaced = (token: string): string =>
  `\ufeff{ "token" : ${token},\n "big": 9007199254740993, "t": "Café", "token": ${token} }`;
const interaction = (url: string): string =>
  `payload=${encodeURIComponent(`{"type":"view_submission","response_urls":[{"response_url":"${url}"}]}`)}`;
const parts = (value: string): string =>
  `--b\r\ncontent-disposition: form-data; name="clé"\r\n\r\n${value}\r\n--b\r\ncontent-disposition: form-data; name="n"\r\n\r\n1\r\n--b--`;

test.each([
  ['slack', 'JSON', {}, (value) => spaced(`"${value}"`), ['body.token']],
  [
    'slack',
    'a form',
    FORM,
    (value) => `command=/a+b&token=${encodeURIComponent(value)}&text=token%3D1`,
    ['body.token'],
  ],
  ['slack', 'JSON in a form', FORM, interaction, ['body.response_urls.response_url']],
  ['slack', "the source's own field", {}, (value) => `{"extra":{"a":["${value}"]},"token":null}`, ['body.extra.a']],
  ['own', 'a multipart form', { 'content-type': 'multipart/form-data; boundary=b' }, parts, ['body.clé']],
  ['own', 'a key that is not ASCII', {}, (value) => `{"clé":"${value}"}`, ['body.clé']],
  ['discord', 'an interaction', {}, (value) => `{"id":"1","type":2,"token":"${value}"}`, ['body.token']],
  ['zoom', 'a recording', {}, (value) => `{"event":"a","download_token":"${value}"}`, ['body.download_token']],
])('%s, %s: only the credential changes, and only for an operator', async (source, _, headers, bodyWith, masked) => {
  const event = await handled(source, { body: bodyWith(PRIVATE), headers });
  const shown = await showEvent(rig.inbox, source, event.id);

  expect(JSON.stringify(event.payload)).toContain(PRIVATE);
  expect(shown.masked).toEqual(masked);
  expect(JSON.stringify(shown.payload)).toBe(JSON.stringify(event.payload).replaceAll(PRIVATE, '[masked]'));
  expect(await exported(event)).toMatchObject({ ...shown, text: bodyWith('[masked]') });
  expect(await exported(event, { isRaw: true })).toMatchObject({
    payload: event.payload,
    masked: [],
    text: bodyWith(PRIVATE),
  });
  expect((await rawBody(rig.inbox, source, event.id)).toString()).toBe(bodyWith(PRIVATE));
});

test.each([
  ['mailgun', (payload) => payload.signature.signature],
  ['adyen', (payload) => payload.additionalData.hmacSignature],
])("%s's signature is masked without being listed", async (source, proofOf) => {
  const event = await handled(source);
  const { payload, text } = await exported(event);

  expect(proofOf(event.payload)).toMatch(/^[\w+/=]{44,}$/);
  expect([proofOf(payload), proofOf(JSON.parse(text))]).toEqual(['[masked]', '[masked]']);
});

test('in a batch, each item is masked and so are the fields around it', async () => {
  const event = await handled('own', { body: { reply: PRIVATE, page: 1, events: [{ grants: [{ code: 7, n: 1 }] }] } });
  const line = await handled('line', { body: { events: [{ webhookEventId: 'a', replyToken: PRIVATE }] } });

  expect(event.parent).toEqual({ reply: PRIVATE, page: 1 });
  expect(await exported(event)).toMatchObject({
    parent: { reply: '[masked]', page: 1 },
    text: '{"grants":[{"code":"[masked]","n":1}]}',
    masked: ['body.grants.code', 'parent.reply'],
  });
  expect((await exported(line)).payload.replyToken).toBe('[masked]');
});

test('an event with nothing to mask keeps its exact bytes', async () => {
  const body = '{ "event_id": "plain",\r\n"event": {"token": "\\u00e9"}, "token": "" }';

  expect(await exported(await handled('slack', { body }))).toMatchObject({ masked: [], text: body });
});

test('a body that cannot be parsed is not exported if it names a credential', async () => {
  const utf16 = await handled('slack', { body: Buffer.from(`{"token":"${PRIVATE}"}`, 'utf16le') });
  const plain = await handled('slack', { body: '{"text":"a\tb"}' });

  expect(await exported(utf16)).toMatchObject({ masked: ['body.token'], rawBodyBase64: null });
  expect(await exported(plain)).toMatchObject({ masked: [], text: '{"text":"a\tb"}' });
});

describe('a payment with a client secret', () => {
  const object = { id: 'pi_1', object: 'payment_intent', client_secret: PRIVATE, amount: 1 };
  const masked = { ...object, client_secret: '[masked]' };
  let event;
  beforeAll(async () => {
    const { client_secret, ...earlier } = object;
    await handled('stripe', {
      body: { id: 'evt_0', type: 'payment_intent.created', created: 0, data: { object: earlier } },
    });
    event = await handled('stripe', {
      body: { id: 'evt_1', type: 'payment_intent.created', created: 1, data: { object } },
    });
  });
  const withSources = (sources) => ({ ...rig.inbox, config: { ...rig.config, sources } });
  const deployedEarlier = () => {
    const { stripe } = rig.config.sources;
    return withSources({ stripe: { ...stripe, provider: { ...stripe.provider, credentialFields: undefined } } });
  };

  test.each([
    ['in this release', () => rig.inbox],
    ['where an earlier release published the config', deployedEarlier],
    ['after its source has left the config', () => withSources({})],
  ])('is masked in its event, its state and its changes, %s', async (_, inboxOf) => {
    expect(event.object.state).toEqual(object);
    expect((await showEvent(inboxOf(), 'stripe', 'evt_1')).payload.data.object).toEqual(masked);
    expect((await getObject(inboxOf(), 'stripe', 'payment_intent:pi_1')).state).toEqual(masked);
    expect(JSON.parse((await inspectEvent(inboxOf(), 'stripe', 'evt_1')).payloadText).data.object).toEqual(masked);
    const { changes } = await stateChanges(inboxOf(), 'stripe', 'evt_0', 'evt_1');
    expect(changes).toEqual([{ path: ['client_secret'], to: '"[masked]"' }]);
  });

  test('is masked in a correction, whose body is the state', async () => {
    const known = await rig.store.objects.read('stripe', 'payment_intent:pi_1');
    const fetched = { state: object, version: known.object.top.version, deleted: false };
    const { stripe } = rig.config.sources;
    const { event } = await correctionOf(rig.store, stripe, [], known, { ...fetched, fetchedAtMs: 5 }, rig.now());
    await createIntake(rig.setup, rig.store).acceptCorrection(stripe, event, []);

    expect((await showEvent(rig.inbox, 'stripe', 'payment_intent:pi_1@5')).payload).toEqual(masked);
  });
});

test("without a source, a body's fields are also judged by their names", () => {
  const { value } = new Masking(undefined).body(Buffer.from('{"a":{"api_key":"x","n":1}}'), 'json');

  expect(String(value)).toBe('{"a":{"api_key":"[masked]","n":1}}');
});

test('a module cannot list the fields, since what shows events does not load it', async () => {
  const module = { ...defineProvider({ verify: () => ({ ok: true }) }), credentialFields: ['body.token'] };
  const loading = loadProvider(resolveProvider({ module: 'm.ts' }), { 'm.ts': async () => ({ default: module }) });

  await expect(loading).rejects.toThrow('set it on the source');
});
