// What lies in users' own tables: the marks of committed writes, and mirrors' rows with their `orderKey`.
import { PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import { schemaOf } from '../../lib/postgres/schema';
import { usePostgres } from '../postgres/shop';
import { billing, invoice } from '../support/billing';
import { describeRecorded } from './recorded';
import { setSecrets, startWithoutSecrets, take } from './rigs';

const TABLES = ['webhook_inbox_marks', 'invoices'];
const AT_SECONDS = 1_790_000_000;

const server = usePostgres();
const counted = (version) => invoice(`v${version}`, { invoice_id: 'inv-1', account: 'acme', version });
const timed = (step) => invoice(`é${step}`, { invoice_id: 'inv-2', type: 'invoice.sent', at: AT_SECONDS, step });

async function start(schemaFor) {
  const run = (_, { db }) => db.query('insert into credits values (1)');
  const object = [
    {
      on: ['invoice.sent'],
      kind: 'mail',
      id: '{body.invoice_id}',
      version: '{body.at}',
      order: 'time',
      tieBreak: '{body.step}',
    },
    billing.provider.object,
  ];
  const db = await server.database('create table credits (amount int)');
  const rig = await startWithoutSecrets(
    {
      credit: { run, postgres: 'shop', on: 'billing:invoice.paid' },
      welcome: { run, postgres: 'shop', on: 'billing:invoice.sent', once: '{body.invoice_id}' },
      rows: { mirror: 'invoices', postgres: 'shop' },
      items: { mirror: 'invoices' },
    },
    { source: { tenant: '{body.account}', object }, values: { shop: db.url } },
  );
  await db.query(schemaFor(rig.config));
  return Object.assign(await setSecrets(rig), { db });
}

async function heldBy({ db, aws }) {
  const rows = {};
  for (const table of TABLES)
    rows[table] = (await db.query(`select to_jsonb(t) as row from ${table} t order by t::text`)).map(({ row }) => row);
  const { Items } = await aws.dynamodb.send(new ScanCommand({ TableName: 'invoices' }));
  return { rows, items: Items.sort((a, b) => (a.pk.S < b.pk.S ? -1 : 1)) };
}

async function record() {
  const rig = await start(schemaOf);
  await take(rig, counted(5), timed(5));
  return { schema: schemaOf(rig.config), atMs: rig.now(), ...(await heldBy(rig)) };
}

describeRecorded('databases', { record, first: 2 }, ({ schema, atMs, rows, items }) => {
  // The inbox is empty, so only what the tables hold can stop a write.
  let rig;
  beforeAll(async () => {
    rig = await start(() => schema);
    rig.setClock(atMs + 1_000);
    for (const table of TABLES) {
      const insert = `insert into ${table} select * from jsonb_populate_recordset(null::${table}, $1)`;
      await rig.db.query(insert, [JSON.stringify(rows[table])]);
    }
    for (const Item of items) await rig.aws.dynamodb.send(new PutItemCommand({ TableName: 'invoices', Item }));
  });
  const credits = async () => (await rig.db.query('select from credits')).length;
  async function mirrored() {
    const held = await heldBy(rig);
    return [held.rows.invoices.map(({ state }) => state.event_id), held.items.map(({ state }) => state.M.event_id.S)];
  }

  test("an older event writes no mirror's row, and a once key's mark keeps it from committing", async () => {
    await take(rig, counted(4), timed(4));

    expect(await mirrored()).toEqual([
      ['é5', 'v5'],
      ['v5', 'é5'],
    ]);
    expect(await credits()).toBe(1);
  });

  test('an event that has committed does not commit again', async () => {
    await take(rig, counted(5), timed(5));

    expect((await rig.show('v5')).destinations.credit.status).toBe('succeeded');
    expect(await credits()).toBe(1);
    expect((await heldBy(rig)).items).toEqual(items);
  });

  test('a newer event replaces its rows', async () => {
    await take(rig, counted(6), timed(6));

    expect(await mirrored()).toEqual([
      ['é6', 'v6'],
      ['v6', 'é6'],
    ]);
    expect(await credits()).toBe(2);
  });

  test('the same events make the same marks and rows in new tables', async () => {
    const timeless = (held) =>
      JSON.parse(JSON.stringify(held, (name, value) => (name.endsWith('_at') ? undefined : value)));

    expect(timeless(await record())).toMatchObject(timeless({ rows, items }));
  });
});
