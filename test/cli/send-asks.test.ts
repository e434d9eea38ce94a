// test/release/questions.test.ts answers the question, and has the other ways of asking.
import { listEvents } from '../../lib/operations/events';
import { pause, pauseSource, resumeSource } from '../../lib/operations/pause';
import { previewSend, sendEvent, staysLocal } from '../../lib/operations/send';
import { invoice, startBilling } from '../support/billing';
import { asDeployed } from '../support/deployed-cli';
import { startEndpoint } from '../support/endpoint';

let rig;
beforeAll(async () => {
  const signature = { algorithm: 'token', field: 'query.token' };
  rig = await startBilling(
    {
      credit: { on: ['billing:invoice.paid'] },
      refund: { on: ['billing:invoice.refunded'] },
      large: { filter: { 'body.amount': { gt: 5000 } } },
      later: { startAt: '2999-01-01' },
      held: {},
    },
    { source: { filter: { 'body.ignored': { exists: false } } }, sources: { keyed: { provider: { signature } } } },
  );
  await pause(rig.inbox, 'held');
});

const request = (payload) => ({ source: 'billing', body: Buffer.from(JSON.stringify(payload)) });

test('without a terminal, nothing is sent to a deployed inbox, and the refusal says what would have run', async () => {
  const { code, stderr } = await (await asDeployed(rig)).run('send billing invoice.paid');

  expect(code).toBe(1);
  expect(stderr).toContain(
    `(invoice.paid) to the deployed inbox ${rig.resources.name}, at ${rig.url}/webhooks/billing`,
  );
  expect(stderr).toMatch(/really run: credit, held \(once it is resumed\)\. .*--local.*no terminal.*--yes/);
  expect(await listEvents(rig.inbox, {}, 10)).toEqual([]);
});

test('while a source is paused, the preview has all its destinations wait', async () => {
  await pauseSource(rig.inbox, 'billing');
  const { events } = await previewSend(rig.inbox, request(invoice('waits')), {});
  await resumeSource(rig.inbox, 'billing');

  expect(events[0].destinations).toContainEqual({ name: 'credit', paused: true });
});

test('the preview names exactly the destinations that the event then gets', async () => {
  const named = async (payload) => (await previewSend(rig.inbox, request(payload), {})).events[0];
  const large = invoice('large', { amount: 9000 });

  const { destinations } = await named(large);
  await sendEvent(rig.inbox, request(large), {});

  expect(destinations.map(({ name }) => name).sort()).toEqual(['credit', 'held', 'large']);
  expect(Object.keys((await rig.show('large')).destinations).sort()).toEqual(['credit', 'held', 'large']);
  expect(await named(large)).toMatchObject({ isDuplicate: true, destinations: [] });
  expect(await named(invoice('b', { ignored: true }))).toMatchObject({ isDuplicate: false, destinations: [] });
});

test.each([
  ['http://127.0.0.1:8080', true],
  ['http://LOCALHOST:8080/', true],
  ['http://[::1]:8080', true],
  ['https://hooks.example.com', false],
  ['https://localhost.example.com', false],
  ['https://127.0.0.1.example.com', false],
])('a local send to %s stays local: %s', (baseUrl, isLocal) => {
  expect(staysLocal({ ...rig.inbox, baseUrl, endpoints: rig.endpoints })).toBe(isLocal);
  expect(staysLocal({ ...rig.inbox, baseUrl })).toBe(false);
});

test("an error holds neither a URL's password nor a secret that is carried in the query", async () => {
  const { url } = await startEndpoint((response) => response.destroy());
  const failure = (baseUrl) => sendEvent({ ...rig.inbox, baseUrl }, { source: 'keyed' }, {}).catch(String);

  expect(await failure(url.replace('//', '//me:hunter2@'))).toMatch(/^(?!.*hunter2).*no credentials/);
  expect(await failure(url)).toContain(`could not reach ${url}/webhooks/keyed: `);
});
