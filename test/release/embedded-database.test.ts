import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Client } from 'pg';
import { billing, invoice, runIn } from '../support/billing';
import { cli, makeProject, ROOT, run, startDev, until } from '../support/cli';
import { startWithFiles } from '../support/test-inbox';

describe('under startInbox', () => {
  const HANDLER = `
    export default async ({ payload }, { db, attempt, secret }) => {
      await db.query({ name: 'add', text: 'insert into paid values ($1)', values: [payload.event_id] });
      if (attempt === 1 && payload.fault === 'hang') await new Promise(() => {});
      if (attempt === 1 && payload.fault === 'kill') process.kill(process.pid, 'SIGKILL');
      if (payload.fault === 'tell') throw new Error(String((await secret('own')).startsWith('postgres://')));
    };`;
  let inbox;
  let shop;
  beforeAll(async () => {
    const destinations = { credit: { handler: './credit.ts', postgres: 'shop', timeout: '3s' } };
    const config = { secrets: { shop: {}, own: {} }, sources: { billing }, destinations };
    ({ inbox } = await startWithFiles({ 'credit.ts': HANDLER }, destinations, { config, databases: ['own'] }));
    shop = inbox.postgres('shop');
    await shop.query('create table paid (id text)');
  }, 120_000);

  test('a worker that hangs or dies within its transaction leaves nothing, and holds up nobody for good', async () => {
    const bodies = [invoice('hang', { fault: 'hang' }), invoice('kill', { fault: 'kill' }), invoice('a'), invoice('b')];

    await Promise.all(bodies.map((body) => inbox.send('billing', { body })));
    await inbox.advance('10m');

    expect((await shop.query('select id from paid order by 1')).rows.map(({ id }) => id)).toEqual([
      'a',
      'b',
      'hang',
      'kill',
    ]);
  });

  test('each secret has a database of its own, whose URL a handler can read', async () => {
    await inbox.send('billing', { body: invoice('tell', { fault: 'tell' }) });
    await inbox.drain();

    expect(runIn(await inbox.event('billing', 'tell'), 'credit').error).toBe('true');
    await expect(inbox.postgres('own').query('select from paid')).rejects.toThrow('does not exist');
    expect(() => inbox.postgres()).toThrow('name one of shop, own');
    expect(() => inbox.postgres('shpo')).toThrow('did you mean "shop"');
  });

  test("clients take turns, keep their own prepared statements, and outlast the server's timeouts", async () => {
    const clients = [new Client(shop.url), new Client(shop.url)];
    await Promise.all(clients.map((client) => client.connect()));
    const [first, second] = clients;
    await first.query("begin; set local idle_in_transaction_session_timeout = 1; insert into paid values ('never')");
    const waiting = second.query({ name: 'same', text: "select count(*)::int n from paid where id = 'never'" });
    await setTimeout(50);

    expect((await first.query({ name: 'same', text: 'select 7 n' })).rows).toEqual([{ n: 7 }]);
    await first.end();
    expect((await waiting).rows).toEqual([{ n: 0 }]);
    await second.end();
  });

  test("a client's settings end with it", async () => {
    await shop.query("select pg_catalog.set_config('search_path', '', false)");

    await until(async () => (await shop.query('show search_path')).rows[0].search_path === 'public');
    expect((await shop.query('select from paid limit 0')).rows).toEqual([]);
  });

  test('a statement that never ends goes with its client, and what was committed stays', async () => {
    await shop.query("insert into paid values ('kept')");
    const client = new Client(shop.url).on('error', () => undefined);
    await client.connect();
    const endless = client
      .query("insert into paid values ('lost'); do $$begin loop end loop; end$$")
      .catch(() => 'cut');
    await setTimeout(200);

    await client.end();

    const kept = () => shop.query("select id from paid where id in ('kept', 'lost')").catch(() => undefined);
    expect([await endless, (await until(kept)).rows]).toEqual(['cut', [{ id: 'kept' }]]);
  });

  test('what it cannot take is refused, and it goes on', async () => {
    const socket = connect(Number(new URL(shop.url).port), '127.0.0.1').resume();
    await once(socket.end('POST / HTTP/1.1\r\nHost: example.com\r\n\r\n'), 'close');

    await expect(shop.query('copy paid from stdin')).rejects.toThrow('takes no COPY FROM STDIN');
    await expect(shop.query('select 1 / $1', [0])).rejects.toThrow('division by zero');
    expect((await shop.query('select length($1) n', ['é'.repeat(3e6)])).rows).toEqual([{ n: 3e6 }]);
  });
});

test('under dev, it lasts through kill -9, until the secret is set', async () => {
  const shopFile = (name) => readFileSync(path.join(ROOT, 'examples/shop', name), 'utf8');
  const { dir } = makeProject({
    'webhooks.config.ts': shopFile('webhooks.config.ts'),
    'credit.ts': shopFile('credit.ts'),
    'schema.sql': `\ufeff${shopFile('schema.sql').replaceAll('\n', '\r\n')}`,
  });
  const schema = await cli(['postgres', 'schema'], { cwd: dir });
  let dev = await startDev(dir);
  const query = (sql) => dev.json('postgres', 'query', sql);
  expect((await dev.local(['postgres', 'query', '--file', '-'], schema.stdout)).code).toBe(0);
  expect((await dev.local(['postgres', 'query', '--file', 'schema.sql'])).stdout).toBe('Done: 1 row.\n');
  await dev.local(['send', 'stripe', 'invoice.paid']);
  await until(() => /→ credit in/.test(dev.output) && /→ copy in/.test(dev.output));

  await dev.stop('SIGKILL');
  dev = await startDev(dir);

  expect((await query('select from webhook_inbox_marks, billing.objects, accounts')).rowCount).toBe(1);
  expect((await dev.local(['postgres', 'query', "select E'a\\x1b[2J' t, null n"])).stdout).not.toContain('\x1b');
  expect((await dev.local(['postgres', 'query', 'select nope'])).stderr).toBe('error: column "nope" does not exist\n');
  const status = await dev.json('status');
  expect([status.secretsNotSet, dev.output.includes(status.endpoints.postgres.shop)]).toEqual([[], true]);
  expect((await dev.json('doctor')).checks.filter(({ name }) => name === 'database')).toMatchObject([
    { ok: true },
    { ok: true },
  ]);
  expect(statSync(path.join(dir, '.webhook-inbox/webhook-inbox-postgres')).mode & 0o777).toBe(0o700);

  await dev.local(['secrets', 'set', 'shop'], 'postgres://app:s3cret@127.0.0.1:9/shop\n');
  expect((await dev.local(['postgres', 'query', 'select 1'])).stderr).toContain('is not the embedded one');
}, 120_000);

test('one command runs the shop', async () => {
  const { code, stdout } = await run('npm', ['run', '--silent', 'shop']);

  expect([code, stdout]).toEqual([0, expect.stringMatching(/'cus_1' +│ 1999 .*'in_1' +│ 'paid'/s)]);
}, 120_000);
