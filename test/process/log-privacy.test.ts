import { text } from 'node:stream/consumers';
import { listen } from '../../lib/local/http-server';
import { cloudWatchLog } from '../../lib/runtime/log';
import { boom, invoice, MINUTE, startBilling } from '../support/billing';

const PERSON = 'Ada Lovelace <ada@example.com>';

/** What CloudWatch would have been given. */
function deployedLog({ logs }) {
  const lines = [];
  for (const entry of logs) cloudWatchLog('prod', Date.now, (line) => lines.push(JSON.parse(line)))(entry);
  return lines;
}

const failureOf = (rig, destination) =>
  deployedLog(rig).find((line) => line.destination === destination && line.level === 'error');

test("an endpoint's reply stays on the event, and the log has its status", async () => {
  const endpoint = await listen(
    async (request, response) => void response.writeHead(Number(request.url.slice(1))).end(PERSON),
  );
  const rig = await startBilling({ strict: { http: `${endpoint.url}/422` }, down: { http: `${endpoint.url}/503` } });
  for (const name of ['strict', 'down']) await rig.setDestinationSecret(name, 'whsec_c2VjcmV0');
  await rig.deliver(invoice('a'));
  await rig.drain();
  await endpoint.close();

  expect(JSON.stringify(rig.logs)).not.toMatch(/ada/i);
  expect([failureOf(rig, 'strict').detail, failureOf(rig, 'down').detail]).toEqual(['HTTP 422', 'HTTP 503']);
  expect((await rig.show('a')).destinations.strict.attempts[0].error).toContain(`HTTP 422 ${PERSON}`);
});

test("a handler's error stays on the event, and the log has its kind and its place", async () => {
  class UserError extends Error {
    name = 'UserError';
  }
  const thrown = {
    plain: Object.assign(new RangeError(PERSON), { code: 'E_DUPLICATE' }),
    caused: new Error('could not save', { cause: new UserError(PERSON) }),
    named: Object.assign(new Error('no'), { name: PERSON, code: PERSON }),
    several: new AggregateError([new Error(PERSON)]),
    text: PERSON,
    record: { customer: PERSON },
  };
  const destinations = Object.entries(thrown).map(([name, value]) => [name, { run: () => Promise.reject(value) }]);
  const late = (_event, { transact }) => void setTimeout(() => transact({ Put: { TableName: PERSON } }));
  const rig = await startBilling({ ...Object.fromEntries(destinations), late: { run: late } });
  await rig.deliver(invoice('a'));
  await rig.drain();

  expect(JSON.stringify(deployedLog(rig))).not.toMatch(/ada@|Lovelace/);
  expect(failureOf(rig, 'plain')).toMatchObject({
    detail: 'RangeError E_DUPLICATE',
    stack: expect.arrayContaining([expect.stringContaining('log-privacy.test.ts')]),
  });
  expect(failureOf(rig, 'caused').detail).toBe('Error: UserError');
  expect(failureOf(rig, 'late').detail).toContain('after the handler had returned');
  const shown = (await rig.show('a')).destinations;
  for (const name of Object.keys(thrown)) expect(shown[name].attempts[0].error).toContain(PERSON);
});

test("the errors of a source's own modules stay out of the log", async () => {
  const fail = () => Promise.reject(new Error(PERSON));
  const modules = {
    './refetch.ts': fail,
    './poll.ts': async function* () {
      yield await fail();
    },
    './provider.ts': { verify: fail, sign: () => ({}) },
  };
  const source = { refetch: { when: 'on-doubt', module: './refetch.ts' }, reconcile: { module: './poll.ts' } };
  const rig = await startBilling(undefined, {
    source,
    modules,
    sources: { own: { provider: { module: './provider.ts' } } },
  });
  await rig.setApiKey('billing', 'key');
  for (const version of [1, 3]) await rig.deliver(invoice(`v${version}`, { invoice_id: 'inv-1', version }));
  await rig.drain();
  rig.advance(20 * MINUTE);
  await rig.reconcile({ task: 'polls' });
  const [{ error }] = (await rig.reconcile({ task: 'poll', source: 'billing', sinceMs: rig.now() - MINUTE })).polls;
  expect((await rig.send('own', { body: {} })).status).toBe(503);

  expect(error).toContain(PERSON);
  const log = deployedLog(rig);
  expect(log.map(({ message }) => message)).toEqual(
    expect.arrayContaining(['refetch-failed', 'poll-failed', 'unavailable']),
  );
  expect(JSON.stringify(log)).not.toMatch(/ada@|Lovelace/);
});

test('a URL that is known only at deploy time does not put its password into an error', async () => {
  const rig = await startBilling({ app: { http: 'http://127.0.0.1:9/' } });
  rig.config.destinations.app.target.url = 'http://user:hunter2@127.0.0.1:9/';
  await rig.setDestinationSecret('app', 'whsec_c2VjcmV0');
  await rig.deliver(invoice('a'));
  await rig.process();

  const { error } = (await rig.show('a')).destinations.app.attempts[0];
  expect(error).toBe('destinations.app.http must be a URL without a user or password');
});

test("a body's credentials are masked where a reply or an error quotes them, even in part", async () => {
  const [token, link] = ['tok-0123456789', `https://hooks.example.com/${'a1'.repeat(100)}`];
  const endpoint = await listen(async (request, response) => {
    const body = await text(request);
    response.writeHead(Number(request.url.slice(1))).end(body.replaceAll('/', '\\/'));
  });
  const quotes = ({ payload }) => boom(`bad ${new URLSearchParams({ link: payload.links[0].url })}`)();
  const rig = await startBilling(
    { strict: { http: `${endpoint.url}/422` }, echo: { http: `${endpoint.url}/200` }, own: { run: quotes } },
    { source: { credentialFields: ['body.token', 'body.links.url'] } },
  );
  for (const name of ['strict', 'echo']) await rig.setDestinationSecret(name, 'whsec_c2VjcmV0');
  await rig.deliver({ token, event_id: 'a', links: [{ url: link }] });
  await rig.process();
  await endpoint.close();

  const { strict, echo, own } = (await rig.show('a')).destinations;
  const quoted = '{"token":"[masked]","event_id":"a","links":[{"url":"[masked]';
  expect([strict.attempts[0].error, echo.attempts[0].reply, own.attempts[0].error]).toEqual([
    expect.stringContaining(`HTTP 422 ${quoted}`),
    `HTTP 200 ${quoted}`,
    'bad link=[masked]',
  ]);
});

test("a credential is masked where an error quotes the object's latest state", async () => {
  const token = 'tok-0123456789';
  const ofState = ({ object }) => boom(`bad ${object.state.token}`)();
  const rig = await startBilling({ ofState: { run: ofState } }, { source: { credentialFields: ['body.token'] } });
  await rig.deliver({ ...invoice('newer', { invoice_id: 'inv', version: 2 }), token });
  await rig.deliver(invoice('older', { invoice_id: 'inv', version: 1 }));
  await rig.drain();

  expect((await rig.show('older')).destinations.ofState.attempts[0].error).toBe('bad [masked]');
});
