import { billing, invoice, tableOf } from '../support/billing';
import { startWithFiles } from '../support/test-inbox';

const CREDIT = `
  export default async ({ id, payload }, { transact, attempt, idempotencyKey }) => {
    if (payload.failsFirst && attempt === 1) throw new Error('boom');
    await fetch('https://mail.invalid', { method: 'POST', body: id, headers: { key: idempotencyKey } });
    const ExpressionAttributeValues = { ':one': 1 };
    transact({ Update: { TableName: 'ledger', Key: { id }, UpdateExpression: 'ADD credits :one', ExpressionAttributeValues } });
  };`;

let inbox;
beforeAll(async () => {
  const destinations = {
    first: { handler: './credit.js', on: 'billing:shared' },
    second: { handler: './credit.js', on: 'billing:shared' },
    credit: { handler: './credit.js', on: 'billing:invoice.*', retry: [] },
    queue: { sqs: 'arn:aws:sqs:us-east-1:123456789012:jobs', on: 'billing:none' },
  };
  const config = { sources: { billing }, destinations };
  ({ inbox } = await startWithFiles({ 'credit.js': CREDIT }, {}, { config, tables: [tableOf('ledger', 'id')] }));
  await inbox.send('billing', { body: invoice('old') });
  await inbox.advance('2h');
  await inbox.send('billing', { body: invoice('bad', { failsFirst: true }) });
  await inbox.drain();
});

const idsOf = async (filter?) => (await inbox.events(filter)).map(({ id }) => id);
async function creditsOf(id) {
  await inbox.drain();
  return (await inbox.dynamodb.get({ TableName: 'ledger', Key: { id } })).Item?.credits;
}

test("events lists by the CLI's filters, on the inbox's clock", async () => {
  expect(await inbox.events()).toMatchObject([
    { id: 'bad', status: 'dead', objectId: 'inv-bad' },
    { id: 'old', status: 'done' },
  ]);
  for (const filter of [{ status: 'dead' }, { destination: 'credit', error: 'boom' }, { since: '1h' }, { limit: 1 }])
    expect(await idsOf(filter)).toEqual(['bad']);
  for (const filter of [
    { object: 'inv-old' },
    { until: new Date() },
    { source: 'billing', type: 'invoice.*', id: 'old' },
  ])
    expect(await idsOf(filter)).toEqual(['old']);
});

test('replay revives a dead event, and repeats committed writes only when told to', async () => {
  await expect(inbox.replay({ status: 'dead', id: undefined })).rejects.toThrow('id: is undefined');
  expect(await inbox.replay({ status: 'dead' })).toEqual({
    matched: 1,
    changed: 1,
    busy: 0,
    destinations: { credit: 1 },
    notRunning: [],
  });
  expect(await creditsOf('bad')).toBe(1);

  const filter = { destination: 'credit', id: 'bad' };
  expect(await inbox.replay(filter)).toMatchObject({ matched: 0 });
  await expect(inbox.replay(filter, { rerun: true })).rejects.toThrow('pass repeatWrites if');
  await inbox.replay(filter, { rerun: true, repeatWrites: true });
  expect(await creditsOf('bad')).toBe(2);
});

test('kill ends one attempt of its own destination, after its call and before its writes', async () => {
  await inbox.kill('second');
  await inbox.send('billing', { body: invoice('k', { type: 'shared' }) });

  expect(await creditsOf('k')).toBe(2);
  expect((await inbox.event('billing', 'k')).destinations).toMatchObject({
    first: { status: 'succeeded', attemptCount: 1 },
    second: { status: 'succeeded', attemptCount: 2 },
  });
  const [call, ...again] = await inbox.captured('second');
  expect(again).toEqual([call]);
});

test.each([
  ['events', [{ stauts: 'dead' }], /events' filter: unknown key "stauts"; did you mean "status"/],
  ['events', [{ status: 'failed' }], /status: must be .*"dead"/],
  ['events', [{ since: 'soon' }], /since: must be a duration/],
  ['events', [{ since: '1h', until: '2h' }], /since is later than until/],
  ['events', [{ source: 'biling' }], /unknown source "biling"/],
  ['events', [{ id: '' }], /id: must not be empty/],
  ['replay', [], /replay's filter: must be an object/],
  ['replay', [{ rerun: true }], /replay's filter: unknown key "rerun"/],
  ['replay', [{}, { rerun: true }], /^rerun needs destination/],
  ['replay', [{}, { dryRun: true }], /replay's options: unknown key "dryRun"/],
  ['kill', ['credti'], /unknown destination "credti"/],
  ['kill', ['queue'], /kill takes a destination with a handler/],
  ['kill', ['credit', { when: 'now' }], /when: must be "returned" or "running"/],
])('%s refuses %j', async (member, args, problem) => {
  await expect(inbox[member](...args)).rejects.toThrow(problem);
});
