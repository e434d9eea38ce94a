import { randomBytes } from 'node:crypto';
import { GetItemCommand, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { pauseSource, resumeSource } from '../../lib/operations/pause';
import { planReplay } from '../../lib/operations/replay';
import { inboxStatus } from '../../lib/operations/status';
import { eventKey } from '../../lib/store/keys';
import { billing, boom, HOUR, invoice, MINUTE, signBilling, startBilling, swept, tableOf } from '../support/billing';
import { until } from '../support/cli';

const statusOf = async (rig, name) => (await inboxStatus(rig.inbox)).destinations.find((one) => one.name === name);
const sentTo = (rig) => rig.calls.filter(({ name }) => name === 'SendMessage').map(({ input }) => input.QueueUrl);
const addressOf = (rig, id) => ({ TableName: rig.resources.tableName, Key: { pk: { S: eventKey('billing', id) } } });

/** Gives one message of this queue to the processor. */
async function work(rig, queueUrl) {
  const message = await rig.receive(queueUrl);
  const { batchItemFailures } = await rig.processor(message.batch, rig.invocation());
  await (batchItemFailures.length > 0 ? message.returnAfter(0) : message.delete());
}

test('a slow failure moves a destination to the side lane, and its next success moves it back', async () => {
  const hangOnce = ({ id }, { attempt }) => {
    if (id !== 'e1' || attempt > 1) return;
    rig.advance(10_000);
    throw new Error('connect timeout');
  };
  const rig = await startBilling({ slow: { run: hangOnce }, other: {} });
  await rig.deliver(invoice('e1'));
  await rig.process();
  expect((await statusOf(rig, 'slow')).lane).toBe('side');

  await rig.deliver(invoice('e2'));
  await work(rig, rig.resources.queueUrl);
  expect([rig.ranIds('slow'), rig.ranIds('other')]).toEqual([['e1'], ['e1', 'e2']]);
  await rig.process();
  expect((await statusOf(rig, 'slow')).lane).toBe('main');

  await rig.after(2 * MINUTE);
  expect((await rig.show('e1')).destinations.slow).toMatchObject({ status: 'succeeded', attemptCount: 2 });
});

test('a fast failure moves nothing, and neither does a slow one in an own lane', async () => {
  const slowly = () => {
    rig.advance(10_000);
    throw new Error('connect timeout');
  };
  const rig = await startBilling({ fast: { run: boom() }, limited: { run: slowly, concurrency: 1 } });
  await rig.deliver(invoice('e1'));
  await rig.process();

  expect(rig.runs).toHaveLength(2);
  expect((await rig.store.control.pauses()).sidelined).toEqual([]);
});

test("a lane's writes commit once, without a second call, though other lanes wrote while its handler ran", async () => {
  const add = { UpdateExpression: 'ADD n :one', ExpressionAttributeValues: { ':one': 1 } };
  const credit = async (_, { transact }) => {
    await work(rig, rig.queueUrls.at(-1));
    transact({ Update: { TableName: 'ledger', Key: { id: 'total' }, ...add } });
  };
  const rig = await startBilling(
    { credit: { run: credit, once: '{body.invoice_id}' }, erp: { run: boom(), concurrency: 1 } },
    { tables: [tableOf('ledger', 'id')] },
  );
  await rig.deliver(invoice('e1'));
  await rig.process();

  const { Item } = await rig.aws.dynamodb.send(
    new GetItemCommand({ TableName: 'ledger', Key: { id: { S: 'total' } } }),
  );
  expect(Item.n.N).toBe('1');
  expect((await rig.show('e1')).destinations).toMatchObject({
    credit: { status: 'succeeded', attemptCount: 1 },
    erp: { status: 'retrying', attemptCount: 1 },
  });
  expect(rig.logs.filter(({ attempt }) => attempt).map(({ message }) => message)).toEqual([
    'attempt-failed',
    'succeeded',
  ]);
});

test('the main lane updates the object, however long a lane makes its events wait', async () => {
  const rig = await startBilling({ erp: { rateLimit: '1/h' } });
  for (const version of [1, 2, 3]) await rig.deliver(invoice(`e${version}`, { invoice_id: 'inv', version }));
  await rig.process();

  expect(rig.runs.map(({ event }) => [event.id, event.object.state.version])).toEqual([['e1', 3]]);
  await rig.after(HOUR + 1_000);
  await rig.after(HOUR);
  expect(rig.ranIds()).toEqual(['e1', 'e2', 'e3']);
  expect(rig.runs.map(({ context }) => context.attempt)).toEqual([1, 1, 1]);
});

test('an event without an object, a retry and a replay go past the main queue, and obey the rate', async () => {
  const rig = await startBilling({ erp: { rateLimit: '1/h', run: boom(), retry: ['1m'] } });
  await rig.deliver({ event_id: 'e1', type: 'ping' });
  await rig.process();
  await rig.after(5 * MINUTE);
  expect(rig.runs).toHaveLength(1);
  await (await planReplay(rig.inbox, { source: 'billing' })).apply();
  await rig.drain();
  expect(rig.runs).toHaveLength(1);
  expect(new Set(sentTo(rig))).toEqual(new Set([rig.queueUrls.at(-1)]));

  await rig.after(HOUR);
  expect(rig.runs).toHaveLength(2);
});

test('limitBy gives each value a rate of its own, and events without the field share one', async () => {
  const rig = await startBilling({ erp: { rateLimit: '1/h', limitBy: '{body.shop}' } });
  for (const [index, shop] of ['north', 'north', 'south', undefined, undefined].entries())
    await rig.deliver(invoice(`e${index}`, { shop }));
  await rig.process();

  expect(rig.ranIds().sort()).toEqual(['e0', 'e2', 'e3']);
});

test('an event that came before limitBy was set is sorted by its body', async () => {
  const rig = await startBilling({ erp: { rateLimit: '1/h', limitBy: '{body.shop}' } });
  for (const [index, shop] of ['north', 'north', 'south'].entries()) {
    await rig.deliver(invoice(`e${index}`, { shop }));
    await rig.aws.dynamodb.send(
      new UpdateItemCommand({ ...addressOf(rig, `e${index}`), UpdateExpression: 'REMOVE lky' }),
    );
  }
  await rig.process();

  expect(rig.ranIds().sort()).toEqual(['e0', 'e2']);
});

test("a lane's claim keeps the functions of format 1 away from an event that they stored", async () => {
  const formatOf = async () => (await rig.aws.dynamodb.send(new GetItemCommand(addressOf(rig, 'e1')))).Item.v.N;
  const seen = [];
  const rig = await startBilling({ erp: { concurrency: 1, run: async () => seen.push(await formatOf()) } });
  await rig.deliver(invoice('e1'));
  const older = { UpdateExpression: 'SET v = :one', ExpressionAttributeValues: { ':one': { N: '1' } } };
  await rig.aws.dynamodb.send(new UpdateItemCommand({ ...addressOf(rig, 'e1'), ...older }));
  await rig.process();

  expect(seen).toEqual(['2']);
});

test('a limit that cannot be read from the table spends no attempt', async () => {
  const rig = await startBilling({ erp: { rateLimit: '5/s' } });
  rig.intercept(({ input }, next) => (input.Key?.pk.S.startsWith('g-') ? Promise.reject(new Error('down')) : next()));
  await rig.deliver(invoice('e1'));
  await rig.process();
  expect(rig.runs).toEqual([]);
  rig.intercept();
  await rig.after(10_000);

  expect((await rig.show('e1')).destinations.erp).toMatchObject({ status: 'succeeded', attemptCount: 1 });
});

test('a nudge that has used up its receives is left to the sweep, and not to the DLQ', async () => {
  const rig = await startBilling({ erp: { rateLimit: '1/d' } });
  for (const event_id of ['e1', 'e2']) await rig.deliver({ event_id, type: 'ping' });
  await work(rig, rig.queueUrls.at(-1));
  const { batch } = await rig.receive(rig.queueUrls.at(-1));
  const failuresAt = async (receives) => {
    batch.Records[0].attributes.ApproximateReceiveCount = String(receives);
    return (await rig.processor(batch, rig.invocation())).batchItemFailures.length;
  };

  expect([await failuresAt(99), await failuresAt(100)]).toEqual([1, 0]);
  expect((await rig.show('e2')).status).toBe('pending');
});

test("a backlog behind a limit is reported for its destination's alarm, at that alarm's age, and for no other", async () => {
  const rig = await startBilling({ erp: { rateLimit: '1/d', backlogAlarm: '20m' } });
  for (const id of ['e1', 'e2']) await rig.deliver(invoice(id));
  await rig.process();
  for (let minute = 0; minute < 21; minute++) {
    rig.advance(MINUTE);
    await rig.sweep();
    expect(swept(rig).OldestUnfinishedAge).toBe(0);
  }

  const { destination, metrics } = rig.logs.findLast(({ message }) => message === 'backlog');
  expect(destination).toBe('erp');
  expect(metrics.BacklogAge).toBeGreaterThanOrEqual(20 * 60);
  expect(await statusOf(rig, 'erp')).toMatchObject({
    lane: 'own',
    limit: { concurrency: null, rateLimit: '1/d', limitBy: null },
    backlog: 1,
    oldestWaitingAt: (await rig.show('e2')).receivedAt,
    delaysOthers: null,
  });
});

test("a limited destination's event that the main lane never took counts as stuck", async () => {
  const rig = await startBilling({ erp: { concurrency: 1 } });
  await rig.deliver(invoice('e1'));
  rig.advance(20 * MINUTE);
  await rig.sweep();

  expect(swept(rig).OldestUnfinishedAge).toBeGreaterThanOrEqual(20 * 60);
});

test('status suggests a concurrency for a slow destination whose backlog delays others, and for no quick one', async () => {
  const rig = await startBilling({ quick: {}, slow: { run: () => rig.advance(4_000) } });
  await rig.deliver(invoice('first'));
  await rig.process();
  for (let index = 0; index < 12; index++) await rig.deliver(invoice(`e${index}`));

  expect(await statusOf(rig, 'quick')).toMatchObject({ backlog: 12, delaysOthers: null });
  expect((await statusOf(rig, 'slow')).delaysOthers).toMatchObject({ suggestedConcurrency: 2 });
});

test('a paused source runs nothing in any lane, keeps its objects current, and holds no other source', async () => {
  const rig = await startBilling({ sync: {}, erp: { concurrency: 1 } }, { sources: { other: billing } });
  await pauseSource(rig.inbox, 'billing');
  await rig.deliver(invoice('held'));
  await rig.post('other', signBilling(rig.signingKeys.other, invoice('free')));
  await rig.after(2 * HOUR);

  expect(rig.ranIds()).toEqual(['free', 'free']);
  expect(await rig.show('held')).toMatchObject({ status: 'pending', outcome: 'current' });
  expect((await inboxStatus(rig.inbox)).pausedSources).toEqual(['billing']);
  expect(swept(rig)).toMatchObject({ OldestUnfinishedAge: 0, OldestPauseAge: expect.any(Number) });
  expect(await planReplay(rig.inbox, { source: 'billing' })).toMatchObject({
    count: 0,
    notRunning: [{ reason: 'source-paused' }, { reason: 'source-paused' }],
  });

  await resumeSource(rig.inbox, 'billing');
  await rig.drain();
  expect((await rig.show('held')).destinations).toMatchObject({ sync: { attemptCount: 1 }, erp: { attemptCount: 1 } });
});

test('pausing a source is refused for a typo, and where the deployed functions would ignore it', async () => {
  const { inbox } = await startBilling();

  await expect(pauseSource(inbox, 'biling')).rejects.toThrow('did you mean "billing"');
  const released = { ...inbox, isOutdated: true };
  await expect(pauseSource(released, 'billing')).rejects.toThrow('deploy this one first');
});

test("many destinations' errors are kept whole, in an item that stays small", async () => {
  const errorOf = (name, attempt) =>
    `${name} failed in attempt ${attempt}: ${'the service is unavailable. '.repeat(15)}`;
  const names = Array.from({ length: 10 }, (_, index) => `d${index}`);
  const failing = (name) => ({ retry: ['1s', '1s'], run: (_, { attempt }) => boom(errorOf(name, attempt))() });
  const rig = await startBilling(Object.fromEntries(names.map((name) => [name, failing(name)])));
  await rig.deliver(invoice('e1'));
  for (let round = 0; round < 3; round++) await rig.after(2_000);

  const { destinations } = await rig.show('e1');
  for (const name of names)
    expect(destinations[name].attempts.map(({ error }) => error)).toEqual(
      [1, 2, 3].map((attempt) => errorOf(name, attempt)),
    );
  const { Item } = await rig.aws.dynamodb.send(new GetItemCommand(addressOf(rig, 'e1')));
  expect(Item.runs.B.length).toBeLessThan(1_500);
});

test("a hand-on that fails is made again before the object's next event", async () => {
  const rig = await startBilling({ erp: { concurrency: 1 } });
  for (const version of [1, 2]) await rig.deliver(invoice(`e${version}`, { invoice_id: 'inv', version }));
  let sends = 0;
  rig.intercept(({ name }, next) =>
    name === 'SendMessage' && ++sends === 1 ? Promise.reject(new Error('down')) : next(),
  );
  await rig.process();

  expect(rig.ranIds()).toEqual(['e1', 'e2']);
});

test("a recovered destination's backlog stays in the side lane", async () => {
  const rig = await startBilling({ slow: {} });
  await rig.store.control.move('slow', 'side');
  await rig.deliver(invoice('e1'));
  await work(rig, rig.resources.queueUrl);
  await rig.store.control.move('slow', 'main');
  rig.calls.length = 0;
  rig.advance(2 * MINUTE);
  await rig.sweep();

  expect(sentTo(rig)).toEqual([rig.queueUrls.at(-1)]);
});

test('the sweep adds few copies to a deep lane, and still sends each retry at once', async () => {
  const rig = await startBilling({ erp: { concurrency: 1, run: boom(), retry: ['90s'] } });
  const deep = { Attributes: { ApproximateNumberOfMessages: '5000' } };
  rig.intercept(async ({ name }, next) => (name === 'GetQueueAttributes' ? deep : next()));
  const minutesWithNudges = async (minutes) => {
    const found = [];
    for (let minute = 2; minute <= minutes; minute += 2) {
      rig.calls.length = 0;
      rig.advance(2 * MINUTE);
      await rig.sweep();
      if (sentTo(rig).length > 0) found.push(minute);
    }
    return found;
  };
  await rig.deliver({ event_id: 'e1', type: 'ping' });
  const [first, ...later] = await minutesWithNudges(60);
  expect(first).toBeGreaterThanOrEqual(30);
  expect(later).toEqual([]);

  await rig.process();
  expect(await minutesWithNudges(10)).toEqual([2]);
});

test('a lane waits for a worker of format 1, whose result its claim would void', async () => {
  const rig = await startBilling({ erp: { concurrency: 1 } });
  await rig.deliver({ event_id: 'e1', type: 'ping' });
  const older = { UpdateExpression: 'SET v = :one', ExpressionAttributeValues: { ':one': { N: '1' } } };
  await rig.aws.dynamodb.send(new UpdateItemCommand({ ...addressOf(rig, 'e1'), ...older }));
  const { event } = await rig.store.progress.claim(eventKey('billing', 'e1'), rig.now() + MINUTE, ['erp']);
  await rig.process();

  expect((await rig.store.events.get('billing', 'e1')).token).toBe(event.token);
  await rig.after(2 * MINUTE);
  expect(rig.ranIds()).toEqual(['e1']);
});

test('a late transact is recorded at once, though another lane is running the event', async () => {
  const seen = {};
  const late = async () => {
    seen.transact({ Put: { TableName: 'ledger', Item: { id: 'late' } } });
    await until(async () => (await rig.show('e1')).destinations.credit.status === 'dead', 5_000);
  };
  const rig = await startBilling({
    credit: { run: (_, { transact }) => Object.assign(seen, { transact }) },
    erp: { concurrency: 1, run: late },
  });
  await rig.deliver(invoice('e1'));
  await rig.process();

  expect((await rig.show('e1')).destinations).toMatchObject({
    credit: { status: 'dead' },
    erp: { status: 'succeeded', attemptCount: 1 },
  });
});

test('errors that do not deflate are cut to fit, the earlier ones first', async () => {
  const errors = [];
  const run = () => boom(errors[errors.push(randomBytes(375).toString('base64')) - 1])();
  const names = Array.from({ length: 10 }, (_, index) => `d${index}`);
  const rig = await startBilling(Object.fromEntries(names.map((name) => [name, { retry: ['1s', '1s'], run }])));
  await rig.deliver(invoice('e1'));
  for (let round = 0; round < 3; round++) await rig.after(2_000);

  const { attempts } = (await rig.show('e1')).destinations.d0;
  expect(attempts.map(({ error }) => error)).toEqual([
    `${errors[0].slice(0, 99)}…`,
    `${errors[10].slice(0, 99)}…`,
    errors[20],
  ]);
  const { Item } = await rig.aws.dynamodb.send(new GetItemCommand(addressOf(rig, 'e1')));
  expect(Item.runs.B.length).toBeLessThanOrEqual(6 * 1024);
});

test('an event whose object moves on while its lane reads the state is marked stale', async () => {
  const rig = await startBilling({ erp: { concurrency: 1 } });
  const large = (version) =>
    invoice(`e${version}`, { invoice_id: 'inv', version, notes: randomBytes(20_000).toString('hex') });
  await rig.deliver(large(1));
  await work(rig, rig.resources.queueUrl);
  await rig.deliver(large(2));
  rig.intercept(async ({ name, input }, next) => {
    if (name !== 'GetObject' || !input.Key.startsWith('objects/')) return next();
    rig.intercept();
    await work(rig, rig.resources.queueUrl);
    return next();
  });
  await work(rig, rig.queueUrls.at(-1));

  expect(rig.runs[0].event).toMatchObject({ id: 'e1', object: { outcome: 'stale', state: { version: 2 } } });
});
