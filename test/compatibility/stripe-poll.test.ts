// The cursor of a poll that finished, and of one that stopped between two pages.
import { HOUR, MINUTE } from '../support/billing';
import { StripeApi, stripeError } from '../support/stripe-api';
import { leftBehind, testOpensWhole } from './left-behind';
import { describeRecorded } from './recorded';
import { API_URL, setSecrets, startWithoutSecrets, withApi } from './rigs';
import { restore } from './snapshot';

const EVENTS = ['evt_1', 'evt_2', 'evt_3', 'evt_4', 'evt_5'];

async function start() {
  const sources = { stripe: { provider: 'stripe', reconcile: { baseUrl: API_URL } } };
  const rig = withApi(await startWithoutSecrets({ sync: {} }, { sources }), new StripeApi());
  rig.api.maxPageSize = 2;
  return rig;
}

const emit = ({ api }, id, atMs) => api.emit('charge.succeeded', { id: `ch_${id}`, object: 'charge' }, { id, atMs });
const emitAll = (rig, startMs) => EVENTS.map((id, index) => emit(rig, id, startMs + (index + 1) * MINUTE));

async function recordPoll(intercept, status) {
  const rig = await setSecrets(await start());
  await rig.setApiKey('stripe', rig.api.apiKey);
  await rig.poll('stripe');
  const startMs = rig.now();
  emitAll(rig, startMs);
  rig.advance(HOUR);
  rig.api.intercept = intercept;
  expect(await rig.poll('stripe')).toMatchObject({ status });
  await rig.process();
  return { ...(await leftBehind(rig)), startMs, handled: rig.ranIds(), lastCall: rig.api.calls.at(-1).url.search };
}

/** With one event that was missed during the upgrade. */
async function open({ snapshot, startMs }) {
  const rig = await restore(await start(), snapshot);
  emitAll(rig, startMs);
  emit(rig, 'evt_missed', rig.now() + MINUTE);
  rig.advance(HOUR);
  return rig;
}

describeRecorded('stripe-poll-finished', { record: () => recordPoll(undefined, 'complete') }, (fixture) => {
  testOpensWhole(start, fixture);

  test('the next poll starts at the cursor, and going over the past again stores nothing twice', async () => {
    const rig = await open(fixture);

    expect(await rig.poll('stripe')).toMatchObject({ status: 'complete', listed: 1, recovered: 1 });
    expect(await rig.poll('stripe', { sinceMs: fixture.startMs })).toMatchObject({ listed: 6, recovered: 0 });
    await rig.drain();
    expect(rig.ranIds()).toEqual(['evt_missed']);
  });
});

function throttleSecondPage({ url }) {
  if (!url.searchParams.has('starting_after')) return undefined;
  const response = stripeError(429, 'Too many requests');
  response.headers.set('retry-after', '600');
  return response;
}

describeRecorded(
  'stripe-poll-interrupted',
  { record: () => recordPoll(throttleSecondPage, 'unfinished') },
  (fixture) => {
    testOpensWhole(start, fixture);

    test('the unfinished window is listed again, and each event is handled once', async () => {
      const rig = await open(fixture);

      expect((await rig.reconcile({ task: 'polls' })).polls).toMatchObject([{ status: 'complete', recovered: 4 }]);
      await rig.drain();

      const firstPage = rig.api.calls.find((call) => rig.api.isListing(call));
      const sinceOf = (search) => new URLSearchParams(search).get('created[gte]');
      expect(sinceOf(firstPage.url.search)).toBe(sinceOf(fixture.lastCall));
      expect([...fixture.handled, ...rig.ranIds()].sort()).toEqual([...EVENTS, 'evt_missed']);
    });
  },
);
