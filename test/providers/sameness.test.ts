// Which requests are one event, what each is called, and which state is the last: through ingest to a handler.
import { deleteExpired } from '../../lib/local/time-to-live';
import { startRecordingRig } from '../support/recording-rig';

const DAY = 86_400_000;
const PRESETS = [
  ...'adyen adyen-platform hubspot intercom razorpay sendgrid sentry slack twilio xero zendesk zoom'.split(' '),
  ...['standard-webhooks', 'standard-webhooks-v1a', 'svix'],
];

let rig;
let handled;

beforeAll(async () => {
  ({ rig, handled } = await startRecordingRig(Object.fromEntries(PRESETS.map((provider) => [provider, { provider }]))));
});

/** The events that ran. `at` is what follows the source's name in the URL. */
async function deliver(source, ...sends) {
  handled.length = 0;
  for (const { at = '', ...options } of sends) {
    const request = await rig.sign(source, { url: `https://hooks.example.com/webhooks/${source}${at}`, ...options });
    expect((await rig.ingest(rig.gatewayEvent(request))).statusCode).toBe(200);
    await rig.process();
  }
  return [...handled];
}

const adyen = (fields) => ({
  body: { notificationItems: [{ NotificationRequestItem: { success: 'true', merchantAccountCode: 'A', ...fields } }] },
});
const report = (merchantAccountCode, eventDate?) =>
  adyen({ pspReference: 'report.csv', eventCode: 'REPORT_AVAILABLE', merchantAccountCode, eventDate });
const chargeback = (value) =>
  adyen({ pspReference: 'P1', eventCode: 'CHARGEBACK', amount: { value, currency: 'EUR' } });
const association = (toObjectId, attemptNumber = 0) => ({
  body: [{ eventId: 1, subscriptionType: 'contact.associationChange', fromObjectId: 5, toObjectId, attemptNumber }],
});
const invocation = (id, body = '{"ticket":1}') => ({ body, headers: { 'x-zendesk-webhook-invocation-id': id } });
const at = (body, ...places) => places.map((place) => ({ body, at: place }));

describe('two events under one id both run, and their retries do not', () => {
  test.each([
    ['adyen', 'a report for two accounts', [report('A'), report('B')], [report('B', '2026-01-02T00:00:00Z')]],
    ['adyen', 'two parts of a payment', [chargeback(100), chargeback(200)], []],
    ['hubspot', 'two associations', [association(11), association(12)], [association(12, 1), association(11, 1)]],
    ['hubspot', 'two workflows', at({ objectType: 'DEAL', objectId: 1 }, '?flow=a', '?flow=b'), []],
    ['twilio', 'two steps', at('CallSid=CA1&CallStatus=in-progress', '?step=menu', '?step=confirm'), []],
    [
      'twilio',
      'two paths',
      at('MessageSid=SM1&SmsStatus=received', '', '/b'),
      at('SmsStatus=received&MessageSid=SM1&N=2', '/b'),
    ],
    ['zendesk', 'two invocations', [invocation('1'), invocation('2')], []],
  ])('%s: %s', async (source, _, events, retries) => {
    expect(await deliver(source, ...events)).toHaveLength(2);
    expect(await deliver(source, ...retries, ...events)).toEqual([]);
  });

  test('zendesk: an unsigned header does not multiply an event that has an id', async () => {
    const body = '{"id":"e1","time":"2026-01-01T00:00:00Z"}';

    expect(await deliver('zendesk', invocation('1', body), invocation('2', body))).toHaveLength(1);
  });
});

describe('one fact under two ids runs once, and a real second event runs too', () => {
  const recording = (event, download_token, file, event_ts = 1) => ({
    body: { event, event_ts, download_token, payload: { object: { uuid: 'u1', recording_files: [{ id: file }] } } },
  });
  const click = (sg_event_id, url) => ({
    body: [{ sg_event_id, sg_message_id: 'm1', event: 'click', timestamp: 1, url }],
  });
  const paid = (id, created_at) => ({
    headers: { 'x-razorpay-event-id': id },
    body: { event: 'order.paid', created_at },
  });
  const form = (body) => ({ body });
  const email = (token) => ({ body: { user: { id: 'u1' }, email_data: { token } } });
  const sms = (otp) => ({ body: { user: { id: 'u1' }, sms: { otp } } });
  const done = 'recording.completed';

  test.each([
    ['zoom', recording(done, 'a', 'f1'), recording(done, 'b', 'f1', 2), recording(done, 'c', 'f2')],
    ['sendgrid', click('1', '/a'), click('2', '/a'), click('3', '/b')],
    ['razorpay', paid('1', 1), paid('2', 1), paid('3', 2)],
    ['twilio', form('CallSid=CA2&Digits=1'), form('Digits=1&CallSid=CA2'), form('CallSid=CA2&Digits=2')],
    ['standard-webhooks', email('111111'), email('111111'), email('222222')],
    ['svix', sms('111111'), sms('111111'), sms('222222')],
  ])('%s', async (source, first, again, other) => {
    expect(await deliver(source, first, again)).toHaveLength(1);
    expect(await deliver(source, other)).toHaveLength(1);
  });

  test('zoom: a recording is paused twice', async () => {
    const paused = (time) => recording('recording.paused', undefined, 'f1', time);

    expect(await deliver('zoom', paused(1), paused(2))).toHaveLength(2);
  });

  test.each(['standard-webhooks', 'standard-webhooks-v1a', 'svix'])(
    '%s: equal bytes from other senders both run',
    async (source) => {
      const bodies = [{ type: 'cache.purged' }, { user: { id: 'u1' }, metadata: { uuid: 'x' } }];

      expect(await deliver(source, ...[...bodies, ...bodies].map((body) => ({ body })))).toHaveLength(4);
    },
  );
});

test.each([
  ['twilio', 'CallSid=CA3&RecordingSid=RE3&RecordingStatus=completed', 'recording.completed'],
  ['twilio', 'CallSid=CA3&RecordingStatus=completed&CallStatus=busy', 'busy'],
  ['twilio', 'RecordingSid=RE3&TranscriptionStatus=failed', 'transcription.failed'],
  ['twilio', 'ConferenceSid=CF3&StatusCallbackEvent=participant-join', 'participant-join'],
  ['twilio', 'EventType=onMessageAdded', 'onMessageAdded'],
  ['twilio', 'CallSid=CA3&StreamEvent=stream-started', 'stream-started'],
  ['twilio', 'CallSid=CA3&AnsweredBy=human', 'amd.human'],
  ['twilio', [{ type: 'com.twilio.messaging.message.sent' }], 'com.twilio.messaging.message.sent'],
  ['hubspot', { objectType: 'COMPANY', objectId: 2 }, 'workflow.COMPANY'],
  ['hubspot', { callbackId: 'c1', object: { objectType: 'DEAL' } }, 'workflow_action.DEAL'],
  ['svix', { event_type: 'invoice.paid' }, 'invoice.paid'],
])('%s: %j has the type %s', async (source, body, type) => {
  expect(await deliver(source, { body })).toMatchObject([{ type }]);
});

describe('an older event that comes late leaves the newer state', () => {
  const iso = (second) => new Date(1_790_000_000_000 + second * 1000).toISOString();
  const unix = (second) => 1_790_000_000 + second;
  const holder = (second, status) => ({
    body: {
      type: 'balancePlatform.accountHolder.updated',
      timestamp: iso(second),
      data: { accountHolder: { id: 'AH1', status } },
    },
  });
  const intercom = (topic, second, item) => ({
    body: { id: topic + second, topic, created_at: unix(second), data: { item } },
  });
  const chat = (id, second, status) =>
    intercom(`conversation.admin.${status}`, second, { type: 'conversation', id, status, updated_at: unix(second) });
  const razorpay = (kind, event, status) => ({
    body: {
      event,
      created_at: unix(0),
      payload: { payment: { entity: { id: 'pay_1' } }, [kind]: { entity: { id: `${kind}_1`, status } } },
    },
  });
  const issue = (second, status) => ({
    headers: { 'sentry-hook-resource': 'issue', 'sentry-hook-timestamp': String(unix(second)) },
    body: { action: status, data: { issue: { id: '1', status } } },
  });
  const slack = (second, channel, fields) => ({
    body: { event_id: channel + second, event: { type: 'message', channel, ts: `${unix(second)}.000100`, ...fields } },
  });
  const ts = `${unix(0)}.000100`;
  const ticket = (id, second, action, status) => ({
    body: { id: id + action, type: `zen:event-type:ticket.${action}`, time: iso(second), detail: { id, status } },
  });
  const meeting = (second, status) => ({
    body: { event: `meeting.${status}`, event_ts: unix(second) * 1000, payload: { object: { uuid: 'm1', status } } },
  });
  const recording = (status) => ({ body: `CallSid=CA4&RecordingSid=RE4&RecordingStatus=${status}&status=${status}` });
  const deal = (second, status) => ({
    body: {
      objectType: 'DEAL',
      objectId: 9,
      status,
      properties: { hs_lastmodifieddate: { value: `${unix(second)}000` } },
    },
  });
  const has = (status) => ({ deleted: false, state: { status } });

  test.each([
    ['adyen-platform', holder(1, 'closed'), holder(0, 'active'), has('closed')],
    ['hubspot', deal(1, 'won'), deal(0, 'open'), has('won')],
    ['intercom', chat('1', 1, 'closed'), chat('1', 0, 'opened'), has('closed')],
    [
      'intercom',
      intercom('conversation.deleted', 3, { conversation_id: '2' }),
      chat('2', 2, 'opened'),
      { deleted: true },
    ],
    [
      'razorpay',
      razorpay('payment', 'payment.captured', 'captured'),
      razorpay('payment', 'payment.authorized', 'authorized'),
      has('captured'),
    ],
    [
      'razorpay',
      razorpay('dispute', 'payment.dispute.won', 'won'),
      razorpay('dispute', 'payment.dispute.created', 'open'),
      has('won'),
    ],
    ['sentry', issue(1, 'resolved'), issue(0, 'created'), has('resolved')],
    [
      'slack',
      slack(1, 'C1', { subtype: 'message_changed', message: { ts, status: 'new' } }),
      slack(0, 'C1', { status: 'old' }),
      has('new'),
    ],
    ['slack', slack(1, 'C2', { subtype: 'message_deleted', deleted_ts: ts }), slack(0, 'C2', {}), { deleted: true }],
    ['twilio', recording('completed'), recording('in-progress'), has('completed')],
    ['zendesk', ticket('1', 1, 'status_changed', 'SOLVED'), ticket('1', 0, 'created', 'NEW'), has('SOLVED')],
    ['zendesk', ticket('2', 1, 'status_changed', 'DELETED'), ticket('2', 0, 'soft_deleted', 'OPEN'), { deleted: true }],
    ['zoom', meeting(1, 'ended'), meeting(0, 'started'), has('ended')],
  ])('%s, case %#', async (source, newer, older, expected) => {
    expect(await deliver(source, newer, older)).toMatchObject([
      { object: expected },
      { object: { ...expected, outcome: 'stale' } },
    ]);
  });
});

test('where no time is signed, a request that comes again after retention runs nothing; a new report does', async () => {
  const sources = ['adyen', 'adyen-platform', 'intercom', 'razorpay', 'twilio', 'xero'];
  const requests = await Promise.all(sources.map((source) => rig.sign(source)));
  const postAll = async () => {
    handled.length = 0;
    for (const [index, source] of sources.entries()) expect((await rig.post(source, requests[index])).status).toBe(200);
    await rig.drain();
    return handled.map(({ source }) => source).sort();
  };
  expect(await postAll()).toEqual(sources);
  expect(await deliver('adyen', report('C'))).toHaveLength(1);
  rig.advance(36 * DAY);
  await rig.drain();
  await deleteExpired(rig.setup.runtime, rig.store.table);

  expect(await postAll()).toEqual([]);
  expect(await deliver('adyen', report('C', '2027-02-01T00:00:00Z'))).toHaveLength(1);
});
