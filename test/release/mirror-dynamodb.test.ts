import { randomBytes } from 'node:crypto';
import { CreateTableCommand, DeleteTableCommand, ScanCommand, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { describeMirror } from '../mirror/mirror-cases';
import { runIn, tableOf } from '../support/billing';
import { until } from '../support/cli';

const TableName = 'objects';

const { start, at } = describeMirror(async () => {
  let home;
  return {
    settings: { mirror: TableName },
    // Each rig has engines of its own, so a second one's writes are taken to the first's.
    join(rig) {
      home ??= rig;
      rig.intercept(({ input }, next) =>
        input.TableName === TableName ? home.aws.dynamodb.send(new UpdateItemCommand(input)) : next(),
      );
    },
    async rows() {
      const { Items } = await home.aws.dynamodb.send(new ScanCommand({ TableName }));
      return Items.map(({ pk: _, ...item }) => unmarshall(item));
    },
  };
});

test("an item lies under its source and objectId, in a table named by ARN, and keeps the user's attributes", async () => {
  const rig = await start({ copy: { mirror: `arn:aws:dynamodb:us-east-1:123456789012:table/${TableName}` } });
  await rig.send(at(1));
  const note = { UpdateExpression: 'SET note = :note', ExpressionAttributeValues: { ':note': { S: 'mine' } } };
  await rig.aws.dynamodb.send(new UpdateItemCommand({ TableName, Key: { pk: { S: 'billing:invoice:inv' } }, ...note }));

  await rig.send(at(2));

  expect(await rig.rows()).toMatchObject([{ version: '2', note: 'mine' }]);
});

test('what DynamoDB has no form for goes in as JSON text', async () => {
  const rig = await start();
  const deep = JSON.parse(`${'['.repeat(40)}${']'.repeat(40)}`);

  await rig.send(at(1, { deep, blank: { '': 1 }, tiny: 1e-200 }));

  const { state } = await rig.row();
  expect([state.blank, state.tiny, state.deep.flat(Infinity)]).toEqual([
    '{"":1}',
    '1e-200',
    [`${'['.repeat(11)}${']'.repeat(11)}`],
  ]);
});

test('an object past 400 KB dies at once and leaves its item, which the next version that fits replaces', async () => {
  const rig = await start();

  await rig.send(at(1), at(2, { filler: randomBytes(250_000).toString('hex') }));

  expect(runIn(await rig.show('e2'), 'copy')).toMatchObject({
    status: 'dead',
    error: expect.stringContaining('holds 400 KB'),
  });
  expect((await rig.row()).version).toBe('1');
  await rig.send(at(3));
  expect((await rig.row()).version).toBe('3');
});

test.each([
  ['is missing', undefined, /has no table objects; create it, with the text key "pk"/],
  ['has another key', tableOf(TableName, 'id'), /objects must have the text key "pk"/],
])('a table that %s is named with its fix, by the attempt and by doctor', async (_name, table, fix) => {
  const rig = await start();
  expect(await rig.connection.checkTables()).toEqual([{ destination: 'copy' }]);
  expect(await rig.rows()).toEqual([]);
  await rig.aws.dynamodb.send(new DeleteTableCommand({ TableName }));
  await until(() => rig.rows().then(() => false, Boolean));
  if (table) await rig.aws.dynamodb.send(new CreateTableCommand(table));

  await rig.send(at(1));

  expect(runIn(await rig.show('e1'), 'copy')).toMatchObject({ status: 'retrying', error: expect.stringMatching(fix) });
  expect((await rig.connection.checkTables())[0].problem).toMatch(fix);
});
