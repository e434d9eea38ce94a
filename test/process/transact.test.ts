import { GetItemCommand } from '@aws-sdk/client-dynamodb';
import { NumberValue } from '@aws-sdk/lib-dynamodb';
import { planDiscard } from '../../lib/operations/discard';
import { planRedrive, planReplay } from '../../lib/operations/replay';
import { awsError, boom, DAY, invoice, MINUTE, startBilling, tableOf } from '../support/billing';

const credit = (cents, more = {}) => ({
  Update: {
    TableName: 'ledger',
    Key: { id: 'balance' },
    UpdateExpression: 'ADD cents :cents',
    ExpressionAttributeValues: { ':cents': cents },
    ...more,
  },
});
const crediting = (event, { transact }) => transact(credit(event.payload.amount));

async function startLedger(destination = {}, options = {}) {
  const rig = await startBilling(
    { ledger: { run: crediting, ...destination } },
    { tables: [tableOf('ledger', 'id')], ...options },
  );
  const balance = async () => {
    const { Item } = await rig.aws.dynamodb.send(
      new GetItemCommand({ TableName: 'ledger', Key: { id: { S: 'balance' } } }),
    );
    return Number(Item?.cents.N ?? 0);
  };
  return Object.assign(rig, { balance, runOf: async (id) => (await rig.show(id)).destinations.ledger });
}

/** Replaces the first `times` transactions. */
function disturb(rig, times, replacement) {
  let left = times;
  rig.intercept((call, next) => (call.name === 'TransactWriteItems' && left-- > 0 ? replacement(next) : next()));
}

const cancelled = (Code) => () =>
  Promise.reject(awsError('TransactionCanceledException', { CancellationReasons: [{ Code: 'None' }, { Code }] }));

test('writes commit only after the handler returns, and not at all if it throws', async () => {
  const rig = await startLedger({
    run: (event, context) => [crediting(event, context), context.attempt === 1 && boom()()],
  });

  await rig.deliver(invoice('e1'));
  await rig.drain();
  expect(await rig.balance()).toBe(0);
  await rig.after(2 * MINUTE);

  expect(await rig.balance()).toBe(1200);
  expect(await rig.runOf('e1')).toMatchObject({ status: 'succeeded', committedWrites: true });
});

test('a transaction that applied while its reply was lost is a success, and commits once', async () => {
  const rig = await startLedger();
  disturb(rig, 1, (next) => next().then(() => Promise.reject(awsError('TimeoutError'))));

  await rig.deliver(invoice('e1'));
  await rig.drain();
  await rig.after(DAY);

  expect(await rig.balance()).toBe(1200);
  expect(await rig.runOf('e1')).toMatchObject({ status: 'succeeded', attemptCount: 1 });
});

test('a transaction that arrives after its failure was recorded is refused', async () => {
  const rig = await startLedger();
  let arriveLate;
  disturb(rig, 1, (next) => {
    arriveLate = next;
    return Promise.reject(awsError('TimeoutError'));
  });

  await rig.deliver(invoice('e1'));
  await rig.drain();
  await expect(arriveLate()).rejects.toThrow('Transaction cancelled');
  await rig.after(2 * MINUTE);

  expect(await rig.balance()).toBe(1200);
});

test.each(['TransactionConflict', 'ThrottlingError'])('a passing %s spends no attempt', async (code) => {
  const rig = await startLedger();
  disturb(rig, 2, cancelled(code));

  await rig.deliver(invoice('e1'));
  await rig.drain();

  expect([await rig.balance(), rig.runs.length]).toEqual([1200, 1]);
});

test.each([
  ['TransactionConflict', 'transact item 1 (Update on ledger) kept conflicting with other transactions'],
  ['ThrottlingError', 'transact item 1 (Update on ledger) was throttled'],
])('a lasting %s fails the attempt, and says which it was', async (code, error) => {
  const rig = await startLedger();
  disturb(rig, Infinity, cancelled(code));

  await rig.deliver(invoice('e1'));
  await rig.drain();

  expect(await rig.runOf('e1')).toMatchObject({ status: 'retrying', attempts: [{ error }] });
});

test('a failed condition fails the run, and commits none of its writes', async () => {
  const check = {
    ConditionCheck: { TableName: 'ledger', Key: { id: 'account' }, ConditionExpression: 'attribute_exists(id)' },
  };
  const rig = await startLedger({ run: (_, { transact }) => transact(credit(5), check) });

  await rig.deliver(invoice('e1'));
  await rig.drain();

  expect(await rig.balance()).toBe(0);
  expect((await rig.runOf('e1')).attempts).toMatchObject([
    { error: 'the condition of transact item 2 (ConditionCheck on ledger) failed' },
  ]);
});

test.each([
  [99, { status: 'succeeded' }],
  [
    100,
    { status: 'dead', attempts: [{ error: expect.stringContaining('transact was given 100 items, and takes 99') }] },
  ],
])('a transaction of %i items', async (count, expected) => {
  const items = Array.from({ length: count }, (_, index) => ({
    Put: { TableName: 'ledger', Item: { id: `row-${index}` } },
  }));
  const rig = await startLedger({ run: (_, { transact }) => transact(...items) });

  await rig.deliver(invoice('e1'));
  await rig.drain();

  expect(await rig.runOf('e1')).toMatchObject(expected);
});

test.each([
  ['a table that does not exist', credit(1, { TableName: 'ledgr' }), /ResourceNotFound/],
  ['a value that DynamoDB cannot hold', credit(Number.NaN), /NaN/],
  ['something that is no item', undefined, /transact/],
])('%s fails the attempt with its cause', async (_, item, error) => {
  const rig = await startLedger({ run: (_, { transact }) => transact(item) });

  await rig.deliver(invoice('e1'));
  await rig.drain();

  expect((await rig.runOf('e1')).attempts).toMatchObject([{ error: expect.stringMatching(error) }]);
});

test('transact takes each item as it is at the call', async () => {
  const run = (_, { transact }) => {
    const values = { ':cents': 0, ':tags': new Set(), ':bytes': Buffer.alloc(1) };
    const Update = { TableName: 'ledger', Key: { id: '' }, ExpressionAttributeNames: { '#a': '' } };
    for (const cents of [10, 20]) {
      Object.assign(values, {
        ':cents': cents,
        ':big': 10n ** 30n,
        ':exact': NumberValue.from('0.10000000000000000001'),
      });
      values[':tags'].add(`t${cents}`);
      values[':bytes'][0] = cents;
      Update.Key.id = `row-${cents}`;
      Update.ExpressionAttributeNames['#a'] = `cents${cents}`;
      const UpdateExpression = 'SET #a = :cents, tags = :tags, bin = :bytes, big = :big, fine = :exact';
      transact({ Update: { ...Update, UpdateExpression, ExpressionAttributeValues: values } });
    }
  };
  const rig = await startLedger({ run });
  const row = async (S) =>
    (await rig.aws.dynamodb.send(new GetItemCommand({ TableName: 'ledger', Key: { id: { S } } }))).Item;

  await rig.deliver(invoice('e1'));
  await rig.drain();

  const [first, second] = [await row('row-10'), await row('row-20')];
  expect(first).toMatchObject({
    cents10: { N: '10' },
    tags: { SS: ['t10'] },
    big: { N: `1${'0'.repeat(30)}` },
    fine: { N: '0.10000000000000000001' },
  });
  expect(second).toMatchObject({ cents20: { N: '20' }, tags: { SS: ['t10', 't20'] } });
  expect([...first.bin.B, ...second.bin.B]).toEqual([10, 20]);
});

describe('a call of transact after the handler has returned', () => {
  const LATE = expect.stringContaining('transact was called after the handler had returned');
  const alarmed = (rig) => rig.logs.filter(({ metrics }) => metrics?.LateWrites).map(({ eventId }) => eventId);

  /** The handler of `second` stands for the moment at which that of `first` gets to its call. */
  async function play(first, settings = {}) {
    const rig = await startLedger({
      ...settings,
      run(event, context) {
        if (event.id === 'first' && context.attempt === 1) return first(context);
        if (event.id === 'second') rig.runs[0].context.transact(credit(1));
        return context.transact(credit(event.id === 'first' ? 1 : 10));
      },
    });
    for (const id of ['first', 'second']) {
      await rig.deliver(invoice(id));
      await rig.drain();
    }
    expect(await rig.runOf('second')).toMatchObject({ status: 'succeeded', attemptCount: 1 });
    return rig;
  }

  test('kills its own event and no other, and a redrive makes the writes under the same key', async () => {
    const rig = await play(() => undefined);

    expect(await rig.runOf('first')).toMatchObject({ status: 'dead', attempts: [{ error: LATE }] });
    expect([alarmed(rig), (await rig.show('first')).expiresAt]).toEqual([['first'], null]);
    await (await planRedrive(rig.inbox)).apply();
    await rig.drain();

    expect(await rig.balance()).toBe(11);
    expect(rig.runs[2].context.idempotencyKey).toBe(rig.runs[0].context.idempotencyKey);
  });

  test('leaves a success that committed other writes, which a redrive would repeat', async () => {
    const rig = await play(({ transact }) => transact(credit(100)));

    expect(await rig.runOf('first')).toMatchObject({ status: 'succeeded', attempts: [{ error: LATE }] });
    expect([alarmed(rig), await rig.balance()]).toEqual([['first'], 110]);
  });

  test.each([
    ['timed out after 1 s', () => new Promise(() => undefined)],
    ['boom', boom()],
  ])('changes nothing for an attempt that failed with "%s"', async (error, first) => {
    const rig = await play(first, { timeout: '1s' });

    expect(await rig.runOf('first')).toMatchObject({ status: 'retrying', attempts: [{ error }] });
    expect([alarmed(rig), await rig.balance()]).toEqual([[], 10]);
  });

  test('does not take the event from its next destination', async () => {
    const run = async () => {
      rig.runs[0].context.transact(credit(1));
      await rig.show('e1');
    };
    const rig = await startBilling({ a: {}, b: { run } });

    await rig.deliver(invoice('e1'));
    await rig.drain();

    expect((await rig.show('e1')).destinations).toMatchObject({
      a: { status: 'dead', attempts: [{ error: LATE }] },
      b: { status: 'succeeded', attemptCount: 1 },
    });
  });
});

describe('once', () => {
  const once = '{body.payment}';
  const payment = (id, fields = {}) => invoice(id, { payment: 'p1', ...fields });

  test('one fact under many ids runs once, in whichever worker, and for each tenant', async () => {
    const rig = await startLedger({ once }, { source: { tenant: '{body.shop}' } });

    for (const id of ['a', 'b', 'c', 'd']) await rig.deliver(payment(id, { shop: 'one' }));
    await rig.deliver(payment('e', { shop: 'two' }));
    await rig.drain({ concurrency: 4 });

    expect(await rig.balance()).toBe(2400);
    const owner = rig.runs.find(({ event }) => event.tenant === 'one').event.id;
    for (const id of ['a', 'b', 'c', 'd'].filter((other) => other !== owner)) {
      expect(await rig.show(id)).toMatchObject({
        status: 'done',
        destinations: { ledger: { status: 'skipped', skippedFor: owner } },
      });
    }
  });

  test('an owner keeps its key through a failure', async () => {
    const rig = await startLedger({
      once,
      run: (event, context) => (context.attempt === 1 ? boom()() : crediting(event, context)),
    });

    for (const id of ['a', 'b']) await rig.deliver(payment(id));
    await rig.drain();
    await rig.after(2 * MINUTE);

    expect([rig.ranIds(), await rig.balance()]).toEqual([['a', 'a'], 1200]);
  });

  test('discarding an owner that never succeeded frees its key for a replay, under the same idempotency key', async () => {
    const rig = await startLedger({
      once,
      retry: [],
      run: (event, context) => (event.id === 'a' ? boom()() : crediting(event, context)),
    });
    for (const id of ['a', 'b']) await rig.deliver(payment(id));
    await rig.drain();

    await (await planDiscard(rig.inbox, { id: 'a' })).apply();
    await (await planReplay(rig.inbox, { id: 'b' })).apply();
    await rig.drain();

    expect([rig.ranIds(), await rig.balance()]).toEqual([['a', 'b'], 1200]);
    expect(rig.runs[1].context.idempotencyKey).toBe(rig.runs[0].context.idempotencyKey);
  });

  test('a missing field fails the run', async () => {
    const rig = await startLedger({ once });

    await rig.deliver(invoice('e1'));
    await rig.drain();

    expect(rig.runs).toEqual([]);
    expect((await rig.runOf('e1')).attempts[0].error).toContain('once needs {body.payment}');
  });
});
