// An event of every preset, waiting for a paused destination. The fixture lists the cases, so a new preset needs none.
import { listEvents, showEvent } from '../../lib/operations/events';
import { getObject } from '../../lib/operations/objects';
import { pause, resume } from '../../lib/operations/pause';
import { MINUTE, startBilling } from '../support/billing';
import { leftBehind } from './left-behind';
import { earlierThan, hasEarlier, samples } from './preset-requests';
import { describeRecorded } from './recorded';
import { expectSameShown, handledBy, shownBy } from './shown';
import { restore } from './snapshot';

function start(cases, { secrets }) {
  // Some providers sign the URL, so it cannot hold a fresh port.
  const sources = cases.map(({ source, provider }) => [source, { provider, publicUrl: `https://a.example/${source}` }]);
  return startBilling({ held: {} }, { sources: Object.fromEntries(sources), secrets });
}

async function signed(rig, source, options) {
  const atMs = rig.now();
  const { body, ...request } = await rig.sign(source, { ...options, nowMs: atMs });
  return { ...request, atMs, body: body.toString() };
}

/** At the time of its signature, which would otherwise be too old. */
async function post(rig, source, request) {
  rig.setClock(request.atMs);
  const from = rig.logs.length;
  const reply = await rig.post(source, request);
  const events = rig.logs.slice(from).filter(({ eventId }) => eventId);
  return { reply, events: events.map(({ message, eventId }) => ({ message, id: eventId })) };
}

async function finish(rig) {
  await resume(rig.inbox, 'held');
  rig.advance(MINUTE);
  await rig.drain({ concurrency: 4 });
  return handledBy(rig);
}

async function record() {
  const rig = await start(samples(), { secrets: true });
  await pause(rig.inbox, 'held');
  const cases = [];
  for (const { source, provider, body } of samples()) {
    const request = await signed(rig, source, { body });
    const { reply, events } = await post(rig, source, request);
    const event = await showEvent(rig.inbox, source, events[0].id);
    const late = hasEarlier(event) ? await signed(rig, source, earlierThan(request, event)) : undefined;
    cases.push({ source, provider, id: event.id, request, reply, late });
  }
  await rig.drain();
  const left = await leftBehind(rig);
  return {
    ...left,
    cases,
    handled: await finish(await restore(await start(cases, { secrets: false }), left.snapshot)),
  };
}

function check({ cases, snapshot, shown, handled }) {
  const open = async () => restore(await start(cases, { secrets: false }), snapshot);

  test('opens whole, and the paused destination gets each event as the release would give it', async () => {
    const rig = await open();

    expectSameShown(await shownBy(rig), shown);
    expect(await finish(rig)).toMatchObject(handled);
    expect((await listEvents(rig.inbox, {}, 1000)).map(({ status }) => status)).toEqual(cases.map(() => 'done'));
  });

  describe('afterwards', () => {
    let rig;
    beforeAll(async () => {
      rig = await open();
    });

    test.each(cases)('a retry from $source is a duplicate', async ({ source, id, request, reply }) => {
      expect(await post(rig, source, request)).toEqual({ reply, events: [{ message: 'duplicate', id }] });
    });

    test.each(cases.filter(({ late }) => late))('a late event from $source is stale', async ({ source, id, late }) => {
      const { objectId } = shown.events[`${source} ${id}`];
      const { timeline, ...object } = shown.objects[`${source} ${objectId}`];

      const { events } = await post(rig, source, late);
      await rig.process();

      expect(await showEvent(rig.inbox, source, events[0].id)).toMatchObject({ objectId, outcome: 'stale' });
      expect(await getObject(rig.inbox, source, objectId)).toMatchObject(object);
    });
  });
}

export const describePresets = (formats) => describeRecorded('presets', { record, ...formats }, check);
