import { awsError, HOUR, invoice, signBilling, startBilling } from '../support/billing';
import { serve } from './client';

/** `sync` dies of any `fault` in a payload, until `isMended`. */
async function start() {
  const world = { isMended: false };
  const run = ({ payload }) => {
    if (payload.fault && !world.isMended) throw new Error(payload.fault);
  };
  const rig = await startBilling({ sync: { run, retry: [] } });
  const page = await serve(rig.inbox);
  return Object.assign(world, page, {
    rig,
    async deliver(...payloads) {
      for (const payload of payloads) {
        rig.advance(1_000);
        expect(await rig.deliver(payload)).toBe(200);
        await rig.drain();
      }
    },
    ids: async (filter) => (await page.read('events', { ...filter, limit: 50 })).map(({ id }) => id),
  });
}

test('events are found by their own id, their object and each filter, newest first', async () => {
  const { rig, deliver, ids, read } = await start();
  await deliver(invoice('a', { invoice_id: 'inv-1' }));
  const between = new Date(rig.now() + 500).toISOString();
  await deliver(
    invoice('b', { invoice_id: 'inv-1', version: 2, fault: 'No such account' }),
    invoice('c', { type: 'credit.issued' }),
  );

  expect(await ids({})).toEqual(['c', 'b', 'a']);
  expect(await ids({ q: ' a ' })).toEqual(['a']);
  expect(await ids({ q: 'inv-1' })).toEqual(['b', 'a']);
  expect(await ids({ q: 'inv-1', status: 'done' })).toEqual(['a']);
  expect(await ids({ type: 'invoice.*' })).toEqual(['b', 'a']);
  expect(await ids({ since: between })).toEqual(['c', 'b']);
  expect(await ids({ until: between })).toEqual(['a']);
  expect(await read('events', { error: 'such acc', limit: 50 })).toMatchObject([
    { id: 'b', status: 'dead', destinations: { sync: 'dead' }, error: 'No such account' },
  ]);
});

test("the provider's own object id finds an event whose objectId has a kind", async () => {
  const rig = await startBilling({}, { sources: { stripe: { provider: 'stripe' } } });
  const object = { id: 'in_1Q4b', object: 'invoice' };
  await rig.send('stripe', { body: { id: 'evt_1', type: 'invoice.paid', created: 1, data: { object } } });
  const { read } = await serve(rig.inbox);
  expect(await read('events', { q: 'in_1Q4b', limit: 5 })).toMatchObject([{ objectId: 'invoice:in_1Q4b' }]);
});

test('an event gives its attempts, secret generation and exact bytes, whatever its id holds', async () => {
  const { deliver, read } = await start();
  const named = { source: 'billing', id: 'a/b?c=%20&d#é' };
  const body = ` ${JSON.stringify(invoice(named.id, { fault: 'boom' }))}\r\n`;
  await deliver(body);

  expect(await read('event', named)).toMatchObject({
    secretGeneration: expect.stringMatching(/^[\w-]{32,}$/),
    destinations: { sync: { status: 'dead', attempts: [{ number: 1, error: 'boom' }] } },
  });
  expect(Buffer.from((await read('body', named)).base64, 'base64').toString()).toBe(body);
});

test('an object gives its versions in order, its doubts and what changed between them', async () => {
  const { deliver, read } = await start();
  await deliver(...[4, 1].map((version) => invoice(`v${version}`, { invoice_id: 'inv-1', version, amount: version })));

  const doubts = [{ kind: 'gap', from: '2', to: '3' }];
  expect(await read('object', { source: 'billing', id: 'inv-1' })).toMatchObject({
    state: { amount: 4 },
    doubts,
    timeline: [
      { id: 'v1', outcome: 'stale', isLatest: false },
      { id: 'v4', outcome: 'current', isLatest: true },
    ],
  });
  expect((await read('changes', { source: 'billing', fromId: 'v1', toId: 'v4' })).changes).toContainEqual({
    path: ['amount'],
    from: '1',
    to: '4',
  });
  expect(await read('doubts')).toMatchObject([{ objectId: 'inv-1', doubts }]);
});

test('traffic counts the events of its range by outcome, and refusals give a cause but no body', async () => {
  const { rig, deliver, read } = await start();
  await deliver(invoice('old'));
  rig.advance(2 * HOUR);
  await deliver(invoice('done'), invoice('dead', { fault: 'boom' }));
  await rig.deliver(invoice('waiting'));
  await rig.post('billing', signBilling('another secret', { note: 'private words' }));

  const totals = async (range) => {
    const { steps } = await read('traffic', { range });
    return ['finished', 'unfinished', 'dead'].map((outcome) => steps.reduce((sum, step) => sum + step[outcome], 0));
  };
  expect(await totals('1h')).toEqual([1, 1, 1]);
  expect(await totals('24h')).toEqual([2, 1, 1]);
  const refusals = await read('refusals', { range: '1h', limit: 10 });
  expect(refusals).toMatchObject([{ source: 'billing', status: 401, reason: 'mismatch' }]);
  expect(JSON.stringify(refusals)).not.toContain('private');
});

test('a preview changes nothing, and its confirmation changes only what it counted, once', async () => {
  const world = await start();
  const { rig, deliver, ids, read, write } = world;
  await deliver(invoice('a', { fault: 'no account 1' }), invoice('b', { fault: 'no account 2' }));
  await deliver(invoice('other', { fault: 'timeout' }));
  const [{ error }] = (await read('status')).groups;
  const { id, count } = await write('preview', { action: 'replay', status: 'dead', error });
  expect([error, count]).toEqual(['no account *', 2]);

  await deliver(invoice('later', { fault: 'no account 3' }));
  expect(await ids({ status: 'dead' })).toHaveLength(4);
  expect(await write('apply', { id })).toEqual({ changed: 2, busy: 0 });
  expect(await read('progress', { id })).toEqual({ done: 2, result: { changed: 2, busy: 0 } });
  await rig.drain();
  await write('apply', { id });
  await rig.drain();
  expect(rig.ranIds().sort()).toEqual(['a', 'a', 'b', 'b', 'later', 'other']);

  await write('apply', { id: (await write('preview', { action: 'discard', id: 'other' })).id });
  world.isMended = true;
  await write('apply', { id: (await write('preview', { action: 'redrive' })).id });
  await rig.drain();
  expect(await ids({ status: 'discarded' })).toEqual(['other']);
  expect(await ids({ status: 'done' })).toEqual(['later', 'b', 'a']);
});

test('bad input is refused with its cause, so a misspelt filter cannot widen a replay', async () => {
  const { read, write } = await start();
  await expect(write('preview', { action: 'replay', sorce: 'billing' })).rejects.toThrow(/^400 .*"sorce"/);
  await expect(write('preview', { action: 'discard', id: '' })).rejects.toThrow(/^400 id: /);
  await expect(write('apply', { id: 'unknown' })).rejects.toThrow('400 this preview has expired');
  await expect(write('pause', { destination: 'sink' })).rejects.toThrow('400 unknown destination "sink"');
  await expect(read('events', { limit: 5, since: 'noon' })).rejects.toThrow('400 since: expected a time such as');
  await expect(read('events', { limit: 5_000 })).rejects.toThrow(/^400 limit: /);
});

test('credentials that expire while it is open are reported with the fix', async () => {
  const { rig, read } = await start();
  rig.intercept(() => Promise.reject(awsError('ExpiredTokenException')));
  await expect(read('status')).rejects.toThrow(/^500 your AWS credentials have expired.*aws sso login/);
  rig.intercept();
  expect(await read('status')).toMatchObject({ dead: 0 });
});
