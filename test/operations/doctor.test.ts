import { examine } from '../../lib/operations/doctor';
import { listEvents } from '../../lib/operations/events';
import { take } from '../../lib/store/streams';
import { startBilling } from '../support/billing';
import { startEndpoint } from '../support/endpoint';

/** The processor works whenever the doctor waits, and the wait takes no time. */
async function failedChecks(rig, { isProcessing = true, ...changes } = {}) {
  const sleep = async (waitMs) => {
    rig.advance(waitMs);
    if (isProcessing) await rig.process();
  };
  const runtime = { ...rig.inbox.runtime, clock: { now: rig.now, sleep } };
  const checks = await take(examine({ ...rig.inbox, runtime, ...changes }, 2_000));
  return Object.fromEntries(checks.filter(({ ok }) => !ok).map(({ name, detail }) => [name, detail]));
}

test('a sound inbox passes, and the probe reaches no destination and no list', async () => {
  const rig = await startBilling();
  await rig.sweep();

  expect(await failedChecks(rig)).toEqual({});

  expect(rig.logs.filter(({ message }) => message === 'accepted')).toHaveLength(1);
  expect(rig.runs).toEqual([]);
  expect(await listEvents(rig.inbox, {}, 10)).toEqual([]);
});

test('each thing that is amiss is named with its fix', async () => {
  const rig = await startBilling(undefined, { secrets: false });
  const alarmTopic = { arn: 'arn:alarms', countSubscriptions: async () => ({ confirmed: 0, pending: 0 }) };

  expect(await failedChecks(rig, { isProcessing: false, alarmTopic })).toEqual({
    secrets: 'run: webhook-inbox secrets set billing --local',
    alarms: expect.stringContaining('subscribe'),
    heartbeat: expect.stringContaining('no sweep has run'),
    processing: expect.stringContaining('not processed'),
  });
});

test('a proxy that rewrites bodies is found, and so is a URL that leads elsewhere', async () => {
  const rig = await startBilling();
  await rig.sweep();
  const proxy = await startEndpoint(
    async (response, { url, headers: { 'content-length': _length, ...headers }, body }) => {
      const { status } = await fetch(rig.url + url, {
        method: 'POST',
        headers,
        body: JSON.stringify(JSON.parse(body)),
      });
      response.writeHead(status).end();
    },
  );

  expect(await failedChecks(rig, { baseUrl: proxy.url })).toEqual({ probe: expect.stringContaining('changes bodies') });
  expect(await failedChecks(rig, { baseUrl: (await startEndpoint()).url })).toEqual({
    bytes: expect.stringContaining('somewhere else'),
  });
});
