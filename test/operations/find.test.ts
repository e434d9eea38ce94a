import { PermanentError } from '../../lib/handler';
import { planDiscard } from '../../lib/operations/discard';
import { exportEvents, listEvents } from '../../lib/operations/events';
import { dismissDoubts, getObject, listDoubts } from '../../lib/operations/objects';
import { pause } from '../../lib/operations/pause';
import { inboxStatus } from '../../lib/operations/status';
import { objectTimeline } from '../../lib/operations/timeline';
import { take } from '../../lib/store/streams';
import { awsError, billing, HOUR, invoice, signBilling, startBilling } from '../support/billing';

let rig;
let middleMs;

beforeAll(async () => {
  const run = ({ payload, id }) => {
    if (payload.fault === 'lasting') throw new PermanentError(`No Such Customer for ${id}`);
    if (payload.fault === 'passing') throw new Error('connection reset');
  };
  rig = await startBilling(
    { sync: { run, on: 'billing:*', retry: ['1d'] }, mail: { on: 'billing:invoice.sent' } },
    { source: { tenant: '{body.account}' }, sources: { other: billing } },
  );
  const deliver = async (id, fields) => {
    rig.advance(1_000);
    await rig.deliver(invoice(id, fields));
  };
  await deliver('v3', { invoice_id: 'inv-42', version: 3, account: 'acme' });
  await deliver('v1', { invoice_id: 'inv-42', version: 1, account: 'acme', type: 'invoice.created' });
  await deliver('twin', { invoice_id: 'inv-42', account: 'globex' });
  await deliver('given-up', { fault: 'lasting' });
  await rig.drain();
  await (await planDiscard(rig.inbox, { id: 'given-up' })).apply();
  rig.advance(HOUR);
  middleMs = rig.now();
  await pause(rig.inbox, 'mail');
  await deliver('dead-1', { fault: 'lasting' });
  await deliver('dead-2', { fault: 'lasting', type: 'refund.made' });
  await deliver('slow', { fault: 'passing' });
  await deliver('held', { type: 'invoice.sent' });
  rig.advance(1_000);
  await rig.post('other', signBilling(rig.signingKeys.other, invoice('v3')));
  await rig.drain();
});

const idsOf = async (filter, limit = 50) => (await listEvents(rig.inbox, filter, limit)).map(({ id }) => id).join(' ');

test.each([
  [{}, 'v3 held slow dead-2 dead-1 given-up twin v1 v3'],
  [{ source: 'other' }, 'v3'],
  [{ status: 'dead' }, 'dead-2 dead-1'],
  [{ status: 'retrying' }, 'slow'],
  [{ status: 'pending' }, 'held'],
  [{ status: 'discarded' }, 'given-up'],
  [{ status: 'done', source: 'billing' }, 'twin v1 v3'],
  [{ destination: 'mail' }, 'held'],
  [{ destination: 'sync', status: 'done' }, 'held twin v1 v3'],
  [{ type: 'invoice.created' }, 'v1'],
  [{ type: 'ref*', status: 'dead' }, 'dead-2'],
  [{ tenant: 'acme' }, 'v1 v3'],
  [{ object: 'inv-42' }, 'twin v1 v3'],
  [{ id: 'v3' }, 'v3 v3'],
  [{ error: 'no such * dead' }, 'dead-2 dead-1'],
  [{ error: 'nothing like it' }, ''],
])('the filter %j finds "%s", newest first', async (filter, ids) => {
  expect(await idsOf(filter)).toBe(ids);
});

test('times and a limit narrow a list', async () => {
  expect(await idsOf({ untilMs: middleMs })).toBe('given-up twin v1 v3');
  expect(await idsOf({ sinceMs: middleMs, source: 'billing' }, 3)).toBe('held slow dead-2');
  expect(await idsOf({ sinceMs: middleMs, object: 'inv-42' })).toBe('');
});

test('an unknown name is an error that offers the nearest one', async () => {
  await expect(idsOf({ source: 'biling' })).rejects.toThrow(/unknown source "biling".*billing/);
  await expect(idsOf({ destination: 'synk' })).rejects.toThrow(/unknown destination "synk".*sync/);
});

test("an object is found by its objectId; a provider's id that two tenants share names both", async () => {
  const [{ objectId }] = await listEvents(rig.inbox, { tenant: 'acme' }, 1);

  expect(await idsOf({ object: objectId })).toBe('v1 v3');
  expect(await objectTimeline(rig.inbox, 'billing', objectId, 10)).toMatchObject([
    { id: 'v1', version: '1', outcome: 'stale', isLatest: false },
    { id: 'v3', version: '3', outcome: 'current', isLatest: true },
  ]);
  await expect(getObject(rig.inbox, 'billing', 'inv-42')).rejects.toThrow(objectId);
});

test.each(['zen:ticket:7', 'https://api.example/events/7', '100%25'])(
  "an object is found by the provider's own id %s, and by its objectId",
  async (id) => {
    const own = await startBilling();
    await own.deliver(invoice('a', { invoice_id: id }));
    await own.drain();

    const found = await listEvents(own.inbox, { object: id }, 10);

    expect(found).toMatchObject([{ id: 'a' }]);
    expect(await listEvents(own.inbox, { object: found[0].objectId }, 10)).toEqual(found);
    expect((await getObject(own.inbox, 'billing', id)).id).toBe(found[0].objectId);
  },
);

test('an export holds the exact bytes', async () => {
  const [event] = await take(exportEvents(rig.inbox, { id: 'slow' }));

  expect(Buffer.from(event.rawBodyBase64, 'base64').toString()).toBe(
    JSON.stringify(invoice('slow', { fault: 'passing' })),
  );
});

test('status groups work by error, in a form that the error filter takes', async () => {
  const status = await inboxStatus(rig.inbox);

  expect(status).toMatchObject({ unfinished: 2, dead: 2, doubts: 1, secretsNotSet: [] });
  expect(status.groups[0]).toMatchObject({ status: 'dead', source: 'billing', destination: 'sync', count: 2 });
  expect(await idsOf({ error: status.groups[0].error, status: 'dead' })).toBe('dead-2 dead-1');
  expect(status.destinations).toMatchObject([{ paused: false }, { name: 'mail', paused: true }]);
});

test('nothing scans the table', () => {
  expect(new Set(rig.calls.map(({ name }) => name))).toContain('Query');
  expect(new Set(rig.calls.map(({ name }) => name))).not.toContain('Scan');
});

test('a dismissed doubt is gone, and the state stays', async () => {
  const [{ objectId, doubts }] = await listDoubts(rig.inbox, 'billing', 10);
  expect(doubts).toEqual([{ kind: 'gap', from: '2', to: '2' }]);

  await dismissDoubts(rig.inbox, 'billing', objectId);

  expect(await listDoubts(rig.inbox, undefined, 10)).toEqual([]);
  expect(await getObject(rig.inbox, 'billing', objectId)).toMatchObject({ version: '3', doubts: [] });
});

test('an index that DynamoDB is still building is named, with what to do', async () => {
  const rig = await startBilling(undefined, { source: { subject: '{body.customer}' } });
  const message = 'Cannot read from backfilling global secondary index: subject';
  rig.intercept((call, next) =>
    call.input.IndexName === 'subject' ? Promise.reject(awsError('ValidationException', { message })) : next(),
  );

  await expect(listEvents(rig.inbox, { subject: 'cus_1' }, 10)).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringMatching(/still building .* "subject" .* try again/),
  });
});
