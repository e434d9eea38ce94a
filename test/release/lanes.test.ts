// Lanes and limits in real processes: under startInbox, and under `dev` with the CLI.
import { billing, invoice } from '../support/billing';
import { makeProject, startDev, until } from '../support/cli';
import { startEndpoint } from '../support/endpoint';
import { startWithFiles } from '../support/test-inbox';

const ARN = 'arn:aws:%:us-east-1:123456789012:orders';
const NOTE = `
  import { appendFileSync } from 'node:fs';
  import { setTimeout } from 'node:timers/promises';
  const note = (...words) => appendFileSync(\`\${process.env.DIR ?? '.'}/notes\`, \`\${words.join(' ')}\\n\`);`;

const ids = (length) => Array.from({ length }, (_, index) => `e${index}`);
async function sendAll(inbox, length, fieldsOf = (_index) => ({})) {
  for (const [index, id] of ids(length).entries()) await inbox.send('billing', { body: invoice(id, fieldsOf(index)) });
}
async function startTimes(inbox, length, destination) {
  const events = await Promise.all(ids(length).map((id) => inbox.event('billing', id)));
  return events
    .flatMap(({ destinations }) => destinations[destination].attempts.map(({ at }) => Date.parse(at)))
    .sort();
}

test('a rate follows the clock of a test, for every kind of destination', async () => {
  const rateLimit = '1/h';
  const sqs = ARN.replace('%', 'sqs');
  const destinations = {
    handler: { handler: './h.js', rateLimit },
    http: { http: 'https://app.example.com/hook', rateLimit },
    sqs: { sqs, rateLimit },
    sameQueue: { sqs, rateLimit: '2/h' },
    sns: { sns: ARN.replace('%', 'sns'), rateLimit },
    eventBus: { eventBus: ARN.replace('%', 'events'), rateLimit },
    lambda: { lambda: ARN.replace('%', 'lambda'), rateLimit },
  };
  const { inbox } = await startWithFiles({ 'h.js': 'export default () => {};' }, destinations);
  const counts = () =>
    Promise.all(Object.keys(destinations).map(async (name) => (await startTimes(inbox, 4, name)).length));
  await sendAll(inbox, 4);
  await inbox.drain();
  expect(await counts()).toEqual([1, 1, 1, 1, 1, 1, 1]);

  await inbox.advance('61m');
  expect(await counts()).toEqual([2, 2, 2, 3, 2, 2, 2]);
  const captured = await inbox.captured();
  const callsOf = (name) => captured.filter(({ destination }) => destination === name).length;
  expect(Object.keys(destinations).map(callsOf)).toEqual([0, 2, 2, 3, 2, 2, 2]);
});

test('drain does not wait for a backlog at one a second, and advance runs its share', async () => {
  const { inbox } = await startWithFiles(
    { 'h.js': 'export default () => {};' },
    { h: { handler: './h.js', rateLimit: '1/s' } },
  );
  await sendAll(inbox, 25);
  await inbox.drain();
  expect((await startTimes(inbox, 25, 'h')).length).toBeLessThan(25);

  await inbox.advance('3m');
  const times = await startTimes(inbox, 25, 'h');
  expect(times).toHaveLength(25);
  expect(times.filter((atMs, index) => atMs - times[index - 2] < 1_000)).toEqual([]);
});

test('an endpoint with a rate of 5 a second has no second with more than six starts', async () => {
  const { url, requests } = await startEndpoint();
  const { inbox } = await startWithFiles({}, { api: { http: url, rateLimit: '5/s', retry: [] } });
  await sendAll(inbox, 20);
  await inbox.advance('1m');

  const times = await startTimes(inbox, 20, 'api');
  expect([times.length, requests.length]).toEqual([20, 20]);
  expect(times.filter((atMs, index) => atMs - times[index - 6] <= 1_000)).toEqual([]);
});

test("a concurrency of 2 is reached and kept, and one object's events start in order", async () => {
  const { inbox, lines } = await startWithFiles(
    { 'h.js': `${NOTE} export default async ({ id }) => { note('+', id); await setTimeout(200); note('-', id); };` },
    { h: { handler: './h.js', concurrency: 2 } },
  );
  await sendAll(inbox, 24, (index) => ({ invoice_id: `inv-${index % 8}`, version: index }));
  await inbox.drain();

  const notes = lines('notes');
  const atOnce = notes.map((_, end) =>
    notes.slice(0, end + 1).reduce((sum, line) => sum + (line[0] === '+' ? 1 : -1), 0),
  );
  expect(Math.max(...atOnce)).toBe(2);
  const started = notes.filter((line) => line[0] === '+').map((line) => Number(line.slice(3)));
  for (let object = 0; object < 8; object++)
    expect(started.filter((index) => index % 8 === object)).toEqual([object, object + 8, object + 16]);
});

test('a handler that outlives its timeout loses its process, and one that heeds its signal keeps it', async () => {
  const { inbox, lines } = await startWithFiles(
    {
      'h.js': `${NOTE} export default async ({ payload }, { signal }) => {
        note(process.pid);
        await setTimeout(60_000, undefined, payload.heeds ? { signal } : {});
      };`,
    },
    { h: { handler: './h.js', timeout: '1s', retry: [] } },
  );
  const isAlive = (pid) => {
    try {
      return process.kill(Number(pid), 0);
    } catch {
      return false;
    }
  };
  await inbox.send('billing', { body: invoice('deaf') });
  await inbox.drain();
  await until(() => !isAlive(lines('notes')[0]));
  await inbox.send('billing', { body: invoice('heeds', { heeds: true }) });
  await inbox.drain();

  expect(isAlive(lines('notes')[1])).toBe(true);
  expect((await inbox.event('billing', 'deaf')).destinations.h.attempts).toMatchObject([
    { error: 'timed out after 1 s' },
  ]);
});

test('dev shows a backlog, pauses a source, and loses nothing when a limit goes or it restarts', async () => {
  const configWith = (limits) => ({ sources: { billing }, destinations: { erp: { handler: './h.js', ...limits } } });
  const { dir, write, lines } = makeProject({
    'h.js': `${NOTE} export default ({ id }) => note(id);`,
    'webhooks.config.json': configWith({ concurrency: 2, rateLimit: '1/h', limitBy: '{tenant}' }),
  });
  const dev = await startDev(dir);
  await dev.local(['secrets', 'set', 'billing'], 's3cret');
  for (const id of ids(3)) await dev.deliver(invoice(id));
  await until(async () => (await dev.json('status')).destinations[0].backlog === 2);
  expect((await dev.local(['status'])).stdout).toMatch(
    /erp +handler +own +2 at once, 1\/h for each {tenant} +2 +[\d.]+m?s/,
  );

  expect((await dev.local(['pause', 'erp', '--source', 'billing'])).stderr).toContain(
    'either a destination or a source',
  );
  expect(await dev.json('pause', '--source', 'billing')).toEqual({ source: 'billing', paused: true });
  await dev.stop();
  write('webhooks.config.json', configWith({}));
  const again = await startDev(dir);
  expect((await again.local(['status'])).stdout).toContain('resume --source billing');
  expect(lines('notes')).toHaveLength(1);
  await again.json('resume', '--source', 'billing');

  await until(async () => (await again.json('status')).unfinished === 0);
  expect(lines('notes').sort()).toEqual(ids(3));
});
