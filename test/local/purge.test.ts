// What is removed from a local inbox leaves its files too.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import { Level } from 'level';
import { connectLocal } from '../../lib/local/connect-local';
import { compactFully } from '../../lib/local/engines/compaction';
import { startEngines } from '../../lib/local/engines/engines';
import { Traffic } from '../../lib/local/engines/traffic';
import { planErase } from '../../lib/operations/erase';
import { openInbox } from '../../lib/operations/inbox';
import { secretNamed, setSecret } from '../../lib/operations/secrets';
import { pack } from '../../lib/store/bodies';
import { billing, invoice, signBilling, tableOf } from '../support/billing';
import { makeProject, startDev, until } from '../support/cli';
import { startEndpoint } from '../support/endpoint';
import { filesHolding } from '../support/leveldb-files';

/** It repeats itself, so that compression hides it from a search of a table's raw bytes. */
const newText = () => randomBytes(8).toString('hex').repeat(4);
const flush = (db) => db.compactRange('~', '~');
/** Files come and go under a search while a purge runs. */
const untilGone = (dir, wanted) => until(() => search(dir, wanted)?.length === 0, 20_000);
function search(dir, wanted) {
  try {
    return filesHolding(dir, wanted);
  } catch {
    return undefined;
  }
}

test('after an erase no file holds the body, headers, state, error or reply, whether or not they had reached a table', async () => {
  const endpoint = await startEndpoint((response, { body }) => response.end(`hello ${JSON.parse(body).replied}`));
  const { dir } = makeProject({
    'webhooks.config.json': {
      sources: { billing },
      destinations: { crm: { http: endpoint.url }, book: { handler: './book.js', retry: [] } },
    },
    'book.js': 'export default ({ payload }) => { throw new Error(payload.thrown); };',
  });
  const data = path.join(dir, '.webhook-inbox');
  const dev = await startDev(dir);
  const inbox = openInbox(await connectLocal(data));
  await setSecret(secretNamed(inbox, 'billing'), 's3cret');
  await setSecret(secretNamed(inbox, 'crm'), `whsec_${randomBytes(24).toString('base64')}`);

  async function store(id, size) {
    const payload = invoice(id, { thrown: newText(), replied: newText(), scan: randomBytes(size).toString('hex') });
    const request = signBilling('s3cret', payload, { 'x-customer': newText() });
    expect((await fetch(`${dev.url}/webhooks/billing`, request)).status).toBe(200);
    const event = await until(async () => {
      const found = await inbox.store.events.get('billing', id);
      return found.runs.crm.status === 'succeeded' && found.runs.book.status === 'dead' && found;
    });
    return [payload.thrown, payload.replied, pack(JSON.stringify(payload)), event.packedHeaders];
  }
  const [kept, ...inTables] = [await store('kept', 10), await store('a', 10), await store('b', 20_000)];
  await inbox.purgeRemoved();
  const inLogs = [await store('c', 10), await store('d', 20_000)];
  const erased = [...inTables, ...inLogs].flat();
  for (const trace of erased) await until(() => search(data, [trace])?.length);

  const erase = async (id) =>
    (await planErase(inbox, { source: 'billing', object: `inv-${id}`, discard: true })).apply({});
  await Promise.all([...'abcd'].map(erase));
  // No purge follows such a write by itself, so it shows that the call below does its work.
  const overwritten = newText();
  for (const text of [overwritten, 'other']) await inbox.store.probeSecret.set(text, Date.now() + 60_000);
  await inbox.purgeRemoved();
  await dev.stop('SIGKILL');

  expect(filesHolding(data, [...erased, overwritten])).toEqual([]);
  for (const trace of kept) expect(filesHolding(data, [trace])).toEqual([expect.stringMatching(/\.ldb$/)]);
});

describe('without a command', () => {
  const start = (dataDir) =>
    startEngines({ dataDir, sqsUrl: process.env.TEST_SQS_URL, now: Date.now, onOutbound: () => undefined });

  async function startWithContent() {
    const { dir } = makeProject();
    const engines = await start(dir);
    const db = DynamoDBDocument.from(new DynamoDBClient({ endpoint: engines.endpoints.dynamodb }));
    const [bytes, body] = [Buffer.from(newText()), newText()];
    const url = `${engines.endpoints.s3}/bucket/body`;
    await db.send(new CreateTableCommand(tableOf('things', 'id')));
    await db.put({ TableName: 'things', Item: { id: 'a', bytes } });
    await fetch(url, { method: 'PUT', body });
    // This also takes the place of the purge that follows a start.
    await engines.purge();
    for (const trace of [bytes, body]) expect(filesHolding(dir, [trace])).toHaveLength(1);
    return { dir, engines, db, url, traces: [bytes, body] };
  }
  const item = { TableName: 'things', Key: { id: 'a' } };

  test.concurrent.each([
    ['deleted', (db) => db.delete(item)],
    ['replaced by a stub', (db) => db.put({ TableName: 'things', Item: { id: 'a' } })],
    [
      'emptied in a transaction',
      (db) =>
        db.transactWrite({
          TransactItems: [
            { Update: { ...item, UpdateExpression: 'REMOVE #b', ExpressionAttributeNames: { '#b': 'bytes' } } },
          ],
        }),
    ],
  ])('a deleted body, and an item that is %s, soon leave the files', async (_, remove) => {
    const { dir, engines, db, url, traces } = await startWithContent();
    await remove(db);
    await fetch(url, { method: 'DELETE' });

    await untilGone(dir, traces).finally(() => engines.close());

    expect(filesHolding(dir, traces)).toEqual([]);
  });

  test.concurrent('a stop does not leave a removal behind', async () => {
    const { dir, engines, db, url, traces } = await startWithContent();
    await db.delete(item);
    await fetch(url, { method: 'DELETE' });
    await engines.close();

    expect(filesHolding(dir, traces)).toEqual([]);
  });

  test.concurrent('a start purges what a killed run, or an earlier release, had removed', async () => {
    const { dir } = makeProject();
    const text = newText();
    for (const name of ['tables', 'bodies']) {
      const db = new Level(path.join(dir, name));
      await db.put('gone', JSON.stringify(text));
      await db.del('gone');
      await flush(db);
      await db.close();
    }
    expect(filesHolding(dir, [text])).toHaveLength(2);
    const engines = await start(dir);

    await untilGone(dir, [text]).finally(() => engines.close());

    expect(filesHolding(dir, [text])).toEqual([]);
  });
});

test('tables of the lowest level are rewritten, whatever their keys, and what an open read pins is waited for', async () => {
  const { dir } = makeProject();
  const db = new Level(dir);
  const text = newText();
  const keys = ['a', "it's", 'm', 'é'];
  for (const key of keys) {
    await db.put(key, text);
    await db.put(key, 'kept');
    await flush(db);
  }
  await db.compactRange('', '\uffff');
  expect(filesHolding(dir, [text])).toHaveLength(keys.length);

  const traffic = new Traffic();
  await db.put('read', text);
  const reader = db.iterator();
  await db.del('read');
  void traffic.reading(setTimeout(200).then(() => reader.close()));
  await compactFully(db, traffic);

  expect(filesHolding(dir, [text])).toEqual([]);
  expect(await db.iterator().all()).toEqual(keys.map((key) => [key, 'kept']));
  await db.close();
});
