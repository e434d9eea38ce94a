import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import { CreateTableCommand, DynamoDBClient, ScanCommand } from '@aws-sdk/client-dynamodb';
import pMap from 'p-map';
import { connectLocal } from '../../lib/local/connect-local';
import { listen } from '../../lib/local/http-server';
import { billing, invoice, tableOf } from '../support/billing';
import { BIN, cli, makeProject, ROOT, start, startDev, until } from '../support/cli';

const recorder = (label) => `
  import { createHash } from 'node:crypto';
  import { appendFileSync } from 'node:fs';
  import { setTimeout } from 'node:timers/promises';
  export default async ({ id, rawBody, payload }, { attempt }) => {
    if (attempt === 1 && payload.hold) {
      appendFileSync('held.log', id + '\\n');
      await setTimeout(payload.hold);
    }
    appendFileSync('ran.log', ['${label}', id, createHash('sha256').update(rawBody).digest('hex')].join(' ') + '\\n');
  };`;
const config = { sources: { billing }, destinations: { sync: { handler: './sync.ts', timeout: '5m' } } };

async function startProject() {
  const project = makeProject({ 'webhooks.config.json': config, 'sync.ts': recorder('old') });
  const dev = await startDev(project.dir);
  expect((await fetch(`${dev.url}/health`)).status).toBe(200);
  expect((await dev.local(['secrets', 'set', 'billing'], 's3cret\r\n')).code).toBe(0);
  return { project, dev };
}

test('killed under load and restarted, it finishes every event that got a 200, with its secret and a 1 MB body', async () => {
  const { project, dev } = await startProject();
  const large = invoice('large', { hold: 200_000, scan: randomBytes(750_000).toString('base64') });
  expect(await dev.deliver(large)).toBe(200);
  await until(() => project.lines('held.log').length);

  const accepted = [large];
  const deliver = async (payload) => {
    if ((await dev.deliver(payload).catch(() => 0)) === 200 && accepted.push(payload) === 100)
      await dev.stop('SIGKILL');
  };
  await pMap(
    Array.from({ length: 200 }, (_, index) => invoice(`e${index}`)),
    deliver,
    { concurrency: 10 },
  );
  expect(accepted.length).toBeLessThan(200);
  expect((await dev.local(['status'])).stderr).toContain('no local inbox is running');

  const again = await startDev(project.dir);
  await until(async () => (await again.json('status')).unfinished === 0);

  const lineOf = (payload) =>
    `old ${payload.event_id} ${createHash('sha256').update(JSON.stringify(payload)).digest('hex')}`;
  expect(project.lines('ran.log')).toEqual(expect.arrayContaining(accepted.map(lineOf)));
  expect(await again.deliver(large)).toBe(200);
  await until(() => again.output.includes('duplicate'));
}, 120_000);

test('once /health says 200, commands find the inbox', async () => {
  const { dir } = makeProject({ 'webhooks.config.json': { sources: { billing } } });
  const free = await listen(async () => undefined);
  await free.close();
  const dev = start([BIN, 'dev', '--port', new URL(free.url).port, '--data-dir', 'data'], dir);

  // Without a pause, since the gap that this looks for is short.
  for (let status = 0; status !== 200 && dev.child.exitCode === null; ) {
    status = (await fetch(`${free.url}/health`).catch(() => ({ status: 0 }))).status;
  }

  expect((await connectLocal(path.join(dir, 'data'))).baseUrl).toBe(free.url);
  await dev.stop();
});

test('a retry of 1s runs by itself, and writes to a table made at endpoints.dynamodb', async () => {
  const { dir } = makeProject({
    'webhooks.config.json': { sources: { billing }, destinations: { h: { handler: './h.js', retry: ['1s'] } } },
    'h.js': `export default ({ id }, { attempt, transact }) => {
      transact({ Put: { TableName: 'own', Item: { id, attempt } } });
      if (attempt === 1) throw new Error('not yet');
    };`,
  });
  const dev = await startDev(dir);
  const client = new DynamoDBClient({ endpoint: (await dev.json('status')).endpoints.dynamodb });
  await client.send(new CreateTableCommand(tableOf('own', 'id')));

  await dev.local(['send', 'billing', '--file', '-'], JSON.stringify(invoice('a')));
  await until(() => /done +billing/.test(dev.output));

  const { Items } = await client.send(new ScanCommand({ TableName: 'own' }));
  expect(Items).toEqual([{ id: { S: 'a' }, attempt: { N: '2' } }]);
  client.destroy();
  await dev.stop();
});

test('handlers and config reload when edited, and a broken edit is reported while the inbox goes on', async () => {
  const { project, dev } = await startProject();
  const runs = async (id) => {
    await dev.deliver(invoice(id));
    return (await until(() => project.lines('ran.log').find((line) => line.includes(` ${id} `)))).split(' ')[0];
  };
  expect(dev.output).toContain('with its config in webhooks.config.json');
  expect(await runs('first')).toBe('old');
  await until(() => /done +billing invoice.paid first +→ sync/.test(dev.output));

  project.write('sync.ts', 'export default (');
  await until(() => dev.output.includes('sync.ts:1:'));
  project.write('webhooks.config.json', { ...config, sorces: {} });
  await until(() => dev.output.includes('sorces'));
  project.write('sync.ts', recorder('new'));
  project.write('webhooks.config.json', { ...config, sources: { billing, gh: { provider: 'github' } } });
  await until(() => dev.output.includes('reloaded  webhooks.config.json'));

  expect(await runs('second')).toBe('new');
  expect((await dev.local(['send', 'gh'])).stdout).toMatch(/^200 gh /);
  expect(await dev.deliver(invoice('forged'), 'guess')).toBe(401);
  await until(() => /refused +billing +401: .*signature/.test(dev.output));
});

test("a failed attempt's line names the place in the user's code, and a table name that is missing", async () => {
  const { dir } = makeProject({
    'webhooks.config.json': {
      sources: { billing },
      destinations: { ship: { handler: './ship.ts' }, book: { handler: './book.ts', retry: [] } },
    },
    'ship.ts': `import { zipOf } from './parts/zip';\nexport default async ({ payload }) => zipOf(payload);`,
    'parts/zip.ts': 'type Order = any;\n\nexport const zipOf = (order: Order) => order.address.zip;',
    'book.ts': 'export default (_, { transact }) =>\n  transact({ Put: { TableName: process.env.UNSET, Item: {} } });',
  });
  const dev = await startDev(dir);

  await dev.local(['send', 'billing']);
  await until(() => dev.output.includes('→ ship') && dev.output.includes('→ book'));

  expect(dev.output).toMatch(/ship attempt 1: TypeError: .* \(parts.zip\.ts:3:\d+\); next at/);
  expect(dev.output).toMatch(/book attempt 1: .*without a TableName.* \(book\.ts:2:\d+\)/);
  await dev.stop();
});

test('a busy port and a second dev on the same data are clear errors', async () => {
  const { project, dev } = await startProject();
  const { port } = new URL(dev.url);

  expect(await cli(['dev', '--port', port, '--data-dir', 'other'], { cwd: project.dir })).toMatchObject({
    code: 1,
    stderr: `error: port ${port} is in use; stop what listens there, or pass another --port\n`,
  });
  expect(await cli(['dev', '--port', '0'], { cwd: project.dir })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: .*\.webhook-inbox.*--data-dir.*\n$/),
  });
  expect((await dev.json('status')).endpoints.dynamodb).toMatch(/^http:\/\/127\.0\.0\.1:/);
});

test('npm start plays its tour, stays up, and stops on Ctrl-C', async () => {
  const tour = start([path.join(ROOT, 'scripts/start.mjs'), '--port', '0', '--data-dir', makeProject().dir], ROOT);

  await until(() => tour.output.includes('Try next'));

  expect(tour.output).toMatch(/done .*version 3 is current.*duplicate .*refused .*401.*done .*version 2 is stale/s);
  expect(tour.output).toMatch(/After 2 attempts.*│ 1999 .*│ 'paid' .*lists 2 events, and recovers 1.*│ 2500 /s);
  expect((await fetch(`${/listening on (\S+),/.exec(tour.output)[1]}/health`)).status).toBe(200);
  tour.child.kill('SIGINT');
  expect(await once(tour.child, 'exit')).toEqual([0, null]);
});

test('npm start fails when the tour of the shop does', async () => {
  const { dir } = makeProject({ 'fail.js': "if (process.argv[1]?.endsWith('tour.ts')) process.exit(3);" });
  const tour = start([path.join(ROOT, 'scripts/start.mjs'), '--port', '0', '--data-dir', makeProject().dir], ROOT, {
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --require ${path.join(dir, 'fail.js')}`,
  });

  expect(await once(tour.child, 'exit')).toEqual([3, null]);
  expect(tour.output).not.toContain('Try next');
});
