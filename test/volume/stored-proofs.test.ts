// Whoever has an event's exact stored bytes can make no other event of them.
import { deleteExpired } from '../../lib/local/time-to-live';
import { planErase } from '../../lib/operations/erase';
import { rawBody } from '../../lib/operations/events';
import { verify } from '../../lib/providers';
import { HOUR, startBilling } from '../support/billing';

const DAY = 24 * HOUR;
const object = { id: '{body.order}', version: '{body.version}', order: 'sequence' };
const inBody = { signature: { algorithm: 'token', field: 'body.pass' }, eventId: '{body.id}', object, multipart: true };
const sources = {
  mailgun: { provider: 'mailgun' },
  adyen: { provider: 'adyen' },
  token: { provider: { ...inBody, fact: '{body.id}' } },
  each: { provider: { ...inBody, batch: '[]', signature: { algorithm: 'token', field: 'body.0.pass' } } },
  partly: {
    provider: { ...inBody, signature: { algorithm: 'hmac-sha256', field: 'body.pass', content: '{body.order}' } },
  },
  around: {
    provider: {
      batch: 'events[]',
      signature: { algorithm: 'hmac-sha256', field: 'body.pass', content: '{body.page}' },
    },
  },
};

let rig;
beforeAll(async () => {
  rig = await startBilling(undefined, { sources });
});
beforeEach(() => {
  rig.runs.length = 0;
});

/** Sends a real event, and gives what an operator can read of it. */
async function stored(source: string, options) {
  expect((await rig.send(source, options)).status).toBe(200);
  const { eventId: id } = rig.logs.findLast(({ message }) => message === 'accepted');
  const text = (await rawBody(rig.inbox, source, id)).toString();
  return { id, text };
}

/** The statuses of the requests, once all has run. */
async function postAll(source: string, bodies: unknown[]): Promise<number[]> {
  const statuses: number[] = [];
  for (const body of bodies) statuses.push((await rig.post(source, { body: JSON.stringify(body) })).status);
  await rig.drain();
  return statuses;
}

async function expireAll(): Promise<void> {
  await rig.after(36 * DAY);
  await deleteExpired(rig.setup.runtime, rig.store.table);
}

const batch = (item) => ({ notificationItems: [{ NotificationRequestItem: item }] });
const payment = (pspReference: string, eventCode: string) =>
  batch({
    ...{ pspReference, eventCode, success: 'true', merchantAccountCode: 'Shop', merchantReference: 'order:7' },
    amount: { value: 100, currency: 'EUR' },
  });

const SCHEMES = {
  mailgun: {
    real: (id: string) => ({ signature: { token: `42${id}` }, 'event-data': { id, event: 'delivered', timestamp: 1 } }),
    changed: ({ signature, 'event-data': data }) => [
      { signature, 'event-data': { ...data, id: `${data.id}-other` } },
      { signature, 'event-data': { ...data, event: 'complained' } },
      { signature, 'event-data': { ...data, recipient: 'other@example.com' } },
      { ...signature, subject: 'as a route sends it' },
      { signature: { ...signature, timestamp: `${signature.timestamp}4`, token: signature.token.slice(1) } },
      {
        signature: {
          ...signature,
          timestamp: `${signature.timestamp}`.slice(0, 9),
          token: `${signature.timestamp % 10}${signature.token}`,
        },
      },
    ],
  },
  adyen: {
    real: (id: string) => payment(id, 'CHARGEBACK'),
    changed: (item) =>
      [
        { ...item, reason: 'other' },
        { ...item, eventCode: 'REFUND' },
        // The same signed text, split at other colons.
        {
          ...item,
          pspReference: `${item.pspReference}:`,
          originalReference: 'Shop',
          merchantAccountCode: 'order',
          merchantReference: '7',
        },
        { ...item, merchantAccountCode: 'Shop:order', merchantReference: '7' },
        {
          ...item,
          merchantReference: 'order',
          amount: { value: 7, currency: '100' },
          eventCode: 'EUR',
          success: 'CHARGEBACK:true',
        },
      ].map(batch),
  },
};

describe.each(Object.entries(SCHEMES))(
  'a changed event with a stored signature of %s runs nothing',
  (source, { real, changed }) => {
    test.each([
      ['before the first is processed', async () => {}],
      ['after it', () => rig.drain()],
      [
        'after it is erased',
        async (id) => rig.drain().then(async () => (await planErase(rig.inbox, { source, id })).apply()),
      ],
      ['after it has expired', () => rig.drain().then(expireAll)],
    ])('%s', async (name, pass) => {
      const { id, text } = await stored(source, { body: real(name.replaceAll(' ', '')) });
      await pass(id);

      await postAll(source, changed(JSON.parse(text)));

      expect(rig.runs.map(({ event }) => [event.id, event.rawBody.toString()])).toEqual([[id, text]]);
      expect(text).not.toContain('[masked]');
    });
  },
);

describe.each(Object.entries(SCHEMES))('a signature of %s is used up on arrival', (source, { real, changed }) => {
  const failing = (isHit) => rig.intercept((call, next) => (isHit(call) ? Promise.reject(new Error('down')) : next()));
  afterEach(() => rig.intercept());

  test('so a changed event cannot overtake the first', async () => {
    failing(({ name }) => name === 'SendMessage');
    const { id, text } = await stored(source, { body: real('overtaken') });
    rig.intercept();

    await postAll(source, changed(JSON.parse(text)));
    await rig.after(HOUR);

    expect(rig.runs.map(({ event }) => event.id)).toEqual([id]);
  });

  test('so none runs in place of a first that was erased before it ran', async () => {
    const { id, text } = await stored(source, { body: real('unrun') });
    await (await planErase(rig.inbox, { source, id, discard: true })).apply();

    await postAll(source, changed(JSON.parse(text)));

    expect(rig.runs).toEqual([]);
  });

  test("or by the provider's retry, if that write fails", async () => {
    const request = await rig.sign(source, { body: real('retried') });
    failing(({ input }) => JSON.stringify(input.Item?.pk ?? '').includes('"f-'));
    expect((await rig.post(source, request)).status).toBe(503);
    rig.intercept();
    expect((await rig.post(source, request)).status).toBe(200);
    const { eventId: id } = rig.logs.findLast(({ message }) => message === 'duplicate');

    await postAll(source, changed(JSON.parse((await rawBody(rig.inbox, source, id)).toString())));
    await rig.after(HOUR);

    expect(rig.runs.map(({ event }) => event.id)).toEqual([id]);
  });
});

test("the signature of Adyen's report, which may really come again, is not stored", async () => {
  const { text } = await stored('adyen', { body: payment('report.csv', 'REPORT_AVAILABLE') });
  await rig.drain().then(expireAll);

  expect(
    await postAll('adyen', [batch({ ...JSON.parse(text), eventDate: 'now', reason: 'https://other.example' })]),
  ).toEqual([401]);
  expect(rig.runs).toHaveLength(1);
});

describe('a proof that no fact uses up is not stored', () => {
  test.each(['token', 'partly'])('by %s, so its object cannot be changed', async (source) => {
    const { text } = await stored(source, { body: { id: 'a', order: 'o1', version: 1 } });

    expect(await postAll(source, [{ ...JSON.parse(text), id: 'b', version: 2 }])).toEqual([401]);
    expect(JSON.parse(text)).toEqual({ id: 'a', order: 'o1', version: 1, pass: '[masked]' });
    expect((await rig.store.objects.read(source, 'o1')).state).toEqual(JSON.parse(text));
  });

  test('in a form, and a retry is still a duplicate', async () => {
    const request = await rig.sign('token', { body: 'id=form' });
    for (const _ of ['first', 'retry']) expect((await rig.post('token', request)).status).toBe(200);
    await rig.drain();

    expect(rig.runs.map(({ event }) => event.rawBody.toString())).toEqual(['id=form&pass=%5Bmasked%5D']);
  });

  test('in any item of a batch', async () => {
    await postAll('each', [['a', 'b'].map((id) => ({ id, pass: rig.signingKeys.each }))]);

    expect(rig.runs.map(({ event }) => event.payload.pass)).toEqual(['[masked]', '[masked]']);
  });

  test("around a batch, whose items' own fields stay", async () => {
    await stored('around', { body: { page: 1, events: [{ pass: 'day ticket' }] } });
    await rig.drain();

    expect(rig.runs.map(({ event }) => [event.parent, event.payload])).toEqual([[{ page: 1 }, { pass: 'day ticket' }]]);
  });

  test('but `verify`, which stores nothing, gives the body as it came', async () => {
    const request = { headers: {}, body: '{"id":"a","pass":"s3cret"}' };
    const { events } = await verify({ provider: inBody, secrets: ['s3cret'], request });

    expect(events[0].rawBody.toString()).toBe(request.body);
  });
});
