import { setTimeout } from 'node:timers/promises';
import { planErase } from '../../lib/operations/erase';
import { planReplay } from '../../lib/operations/replay';
import { eventKey } from '../../lib/store/keys';
import { billing, HOUR, invoice, MINUTE, signBilling, startBilling } from '../support/billing';
import { cli } from '../support/cli';
import { refusal, startAccount } from './account';
import { LOG_GROUP } from './log-group';

afterEach(() => jest.restoreAllMocks());

/** `sync` dies of each event, until `isMended`. */
async function start(dead = [], { keptIn = 'file', fields = (_id) => ({}) } = {}) {
  const world = { isMended: false };
  const run = () => {
    if (!world.isMended) throw new Error('down');
  };
  const rig = await startBilling({ sync: { run, retry: [] } }, { sources: { other: billing } });
  for (const id of dead) await rig.deliver(invoice(id, fields(id)));
  await rig.process({ concurrency: 4 });
  rig.runs.length = 0;
  const account = await startAccount(rig, { keptIn });
  const page = await account.openConsole();
  return Object.assign(world, page, {
    rig,
    account,
    ids: async (filter) => (await page.read('events', { ...filter, limit: 50 })).map(({ id }) => id).sort(),
    replay: async (id) => (await planReplay(rig.inbox, { id })).apply(),
  });
}

const failureOf = (promise) => promise.then(JSON.stringify, ({ message }) => message);

describe('refusals', () => {
  const refuse = (rig, source = 'billing') => rig.post(source, signBilling('another secret', invoice('forged')));
  const query = { range: '24h', limit: 10 };

  test("come from ingest's lines, through empty pages, Lambda's own lines and a throttle", async () => {
    const { rig, account, read } = await start(['accepted']);
    for (const [agoMs, source] of [
      [30 * HOUR, 'other'],
      [3 * HOUR, 'billing'],
      [10 * MINUTE, 'nobody'],
      [0, 'other'],
    ]) {
      rig.setClock(Date.now() - agoMs);
      await refuse(rig, source);
    }
    const throttles = [refusal('ThrottlingException', 'Rate exceeded')];
    account.before = () => throttles.pop();

    expect(await read('refusals', query)).toMatchObject([
      { source: 'other', status: 401, reason: 'mismatch', ip: '127.0.0.1', detail: expect.stringMatching(/\w/) },
      { source: null, status: 404, reason: 'unknown-source' },
      { source: 'billing', status: 401 },
    ]);
    expect(await read('refusals', { ...query, limit: 1 })).toMatchObject([{ source: 'other' }]);
  });

  test('of one source are found behind a flood at another', async () => {
    const { rig, account, read } = await start();
    rig.setClock(Date.now() - HOUR);
    await refuse(rig);
    rig.setClock(Date.now());
    await refuse(rig, 'other');
    rig.logs.push(...Array(1_000).fill(rig.logs.at(-1)));
    account.log.scannedPerPage = 5_000;

    expect(await read('refusals', { ...query, source: 'billing' })).toMatchObject([{ source: 'billing' }]);
  });

  test('that cannot be read are an error with the log group, the cause and the fix', async () => {
    const { rig, account, read } = await start();
    await refuse(rig);
    const failureWith = (reply) => {
      // After pages that had refusals.
      account.before = ({ input }) => (input.endTime === undefined ? undefined : reply);
      return failureOf(read('refusals', query));
    };

    const messages = [
      await failureWith(refusal('AccessDeniedException', 'not authorized to perform: logs:FilterLogEvents')),
      await failureWith(refusal('ThrottlingException', 'Rate exceeded')),
    ];
    account.log.exists = false;
    messages.push(await failureWith(undefined));

    expect(messages).toEqual([
      expect.stringMatching(/may not.*OperatorPolicyArn or ReadOnlyPolicyArn/),
      expect.stringMatching(/throttl.*try again/),
      expect.stringMatching(/does not exist.*create/),
    ]);
    for (const message of messages) expect(message).toContain(`${LOG_GROUP} in us-east-1`);
  });
});

describe('with indexes that lag', () => {
  const everyIndex = (snapshot) => ({ work: [snapshot], time: [snapshot], object: [snapshot] });
  const charted = async (read) => {
    const { steps } = await read('traffic', { range: '1h' });
    const total = (outcome) => [outcome, steps.reduce((sum, step) => sum + step[outcome], 0)];
    return Object.fromEntries(['finished', 'unfinished', 'dead'].map(total));
  };

  test('events that have finished, been erased or expired are neither shown as dead nor changed', async () => {
    const world = await start(['dead', 'mended', 'erased', 'expired']);
    const { rig, account, read, write, ids, replay } = world;
    await rig.deliver(invoice('was-pending'));
    account.behind = everyIndex(await account.snapshot());
    const early = await write('preview', { action: 'discard', source: 'billing' });
    world.isMended = true;
    await Promise.all([
      replay('mended'),
      (await planErase(rig.inbox, { source: 'billing', id: 'erased', discard: true })).apply(),
      rig.store.table.delete(eventKey('billing', 'expired')),
    ]);
    await rig.process();

    expect(await read('status')).toMatchObject({ dead: 1, unfinished: 0, groups: [{ status: 'dead', count: 1 }] });
    expect(await charted(read)).toEqual({ finished: 4, unfinished: 0, dead: 1 });
    expect(await ids({ status: 'dead' })).toEqual(['dead']);
    expect(await ids({ status: 'pending' })).toEqual([]);
    expect(await ids({})).toEqual(['dead', 'erased', 'mended', 'was-pending']);
    expect(await ids({ q: 'inv-expired' })).toEqual([]);
    expect(await read('events', { q: 'inv-mended', limit: 5 })).toMatchObject([{ status: 'done', error: null }]);
    expect(await read('event', { source: 'billing', id: 'erased' })).toMatchObject({ status: 'discarded' });
    expect(await read('object', { source: 'billing', id: 'inv-expired' })).toMatchObject({ timeline: [] });
    await expect(read('event', { source: 'billing', id: 'expired' })).rejects.toThrow(/^400 .*no event.*expired/);
    expect(await write('preview', { action: 'redrive' })).toMatchObject({ count: 1 });

    expect(early.count).toBe(5);
    expect(await write('apply', { id: early.id })).toEqual({
      changed: 1,
      busy: 0,
      shortfall: expect.stringContaining('(2 done, 1 discarded, 1 expired)'),
    });
    expect(await ids({ status: 'done' })).toEqual(['mended', 'was-pending']);
  });

  test('an event in two partitions counts once, as what it is now', async () => {
    const world = await start(['a']);
    const { rig, account, read, write, ids, replay } = world;
    const whenDead = await account.snapshot();
    const early = await write('preview', { action: 'discard', status: 'dead' });
    await replay('a');
    account.behind = { work: [whenDead, await account.snapshot()] };

    expect(await read('status')).toMatchObject({ dead: 0, unfinished: 1, groups: [{ status: 'pending', count: 1 }] });
    expect(await charted(read)).toEqual({ finished: 0, unfinished: 1, dead: 0 });
    expect([await ids({ status: 'dead' }), await ids({ status: 'pending' })]).toEqual([[], ['a']]);
    expect(await write('preview', { action: 'discard' })).toMatchObject({ count: 1, destinations: { sync: 1 } });
    expect(await write('apply', { id: early.id })).toMatchObject({ changed: 0, busy: 0 });
    await rig.process();
    expect(await read('status')).toMatchObject({ dead: 1, unfinished: 0, groups: [{ status: 'dead', count: 1 }] });
  });

  test('a new event is found by its id, and is not charted as finished', async () => {
    const { rig, account, read, write, ids } = await start();
    account.behind = everyIndex(await account.snapshot());
    await rig.deliver(invoice('new'));

    expect([await ids({}), await ids({ q: 'new' })]).toEqual([[], ['new']]);
    expect(await read('event', { source: 'billing', id: 'new' })).toMatchObject({ status: 'pending' });
    expect(await write('preview', { action: 'discard', id: 'new' })).toMatchObject({ count: 1 });
    delete account.behind.time;
    expect(await charted(read)).toEqual({ finished: 0, unfinished: 1, dead: 0 });
  });
});

describe('credentials that expire', () => {
  const IDS = Array.from({ length: 20 }, (_, index) => `e${String(index).padStart(2, '0')}`);
  const FEW = IDS.slice(0, 4);
  // One object's events go one at a time, so the count is exact.
  const oneObject = (id) => ({ invoice_id: 'inv', version: IDS.indexOf(id) + 1 });
  const revived = async (rig, ids) => {
    const events = await rig.store.events.getMany(ids.map((id) => eventKey('billing', id)));
    return events.filter(({ runs }) => runs.sync.status === 'pending').length;
  };

  test('stop a replay with nothing left under way, and it goes on after a new sign-in, each event once', async () => {
    const { rig, account, read, write } = await start(IDS);
    const { id } = await write('preview', { action: 'redrive' });
    let writes = 0;
    account.before = ({ name }) => {
      if (name !== 'UpdateItem') return undefined;
      if (++writes === 6) account.expire();
      // AWS has taken this one, and is slow over it.
      return writes === 5 ? setTimeout(500) : undefined;
    };

    const message = await failureOf(write('apply', { id }));
    expect(account.open).toBe(0);
    expect(message).toMatch(/stopped after 5 of 20 events.*credentials have expired.*aws sso login/);
    expect([await revived(rig, IDS), await read('progress', { id })]).toEqual([
      5,
      { done: 5, error: expect.stringContaining('5 of 20') },
    ]);
    expect(await failureOf(write('apply', { id }))).toMatch(/stopped after 5 of 20 events.*have expired/);

    // Those five die again, and so match again.
    rig.advance(2 * MINUTE);
    await rig.sweep();
    await rig.process({ concurrency: 4 });
    expect(rig.runs).toHaveLength(5);
    account.signIn();
    expect(await write('apply', { id })).toEqual({ changed: 20, busy: 0 });
    await rig.process({ concurrency: 4 });
    expect(rig.ranIds().sort()).toEqual(IDS);
  });

  test("at SQS count the event whose message was refused, and keep its object's order", async () => {
    const { rig, account, write } = await start(FEW, { fields: oneObject });
    const { id } = await write('preview', { action: 'replay', status: 'dead' });
    account.at('SendMessage', 2);

    expect(await failureOf(write('apply', { id }))).toMatch(/after 2 of 4 events.*have expired.*aws sso login/);
    account.signIn();
    expect(await write('apply', { id })).toEqual({ changed: 4, busy: 0 });
    await rig.process();
    expect(rig.ranIds()).toEqual(FEW);
  });

  test("in the SDK's provider stop a rerun, which then repeats nothing", async () => {
    const world = await start(FEW, { fields: oneObject, keptIn: 'process' });
    const { rig, account, write } = world;
    world.isMended = true;
    const { id } = await write('preview', { action: 'rerun', destination: 'sync' });
    const { now } = Date;
    account.at('SendMessage', 2, () => {
      account.endSession();
      jest.spyOn(Date, 'now').mockImplementation(() => now() + 2 * HOUR);
    });

    expect(await failureOf(write('apply', { id }))).toMatch(
      /after 2 of 4 events.*expired.*ProviderError.*aws sso login/,
    );
    await rig.process();
    account.signIn();
    expect(await write('apply', { id })).toEqual({ changed: 4, busy: 0 });
    await rig.process();
    expect(rig.ranIds()).toEqual(FEW);
  });

  test('are renewed for every view, but not with those of another account', async () => {
    const { account, read } = await start();
    const { resources } = account.manifest;
    await read('status');
    account.expire();
    expect(await failureOf(read('refusals', { range: '1h', limit: 1 }))).toMatch(/have expired.*aws sso login/);

    account.signIn();
    account.manifest.resources = { ...resources, queueUrl: resources.queueUrl.replace(/\d{12}/, '999999999999') };
    expect(await failureOf(read('status'))).toMatch(/another account/);
    account.manifest.resources = resources;
    expect((await read('status')).alarms).toMatchObject({ confirmed: 0 });
    expect(await read('refusals', { range: '1h', limit: 1 })).toEqual([]);
  });

  test('in environment variables need a new start, and the console says so', async () => {
    const { account, read } = await start([], { keptIn: 'environment' });
    account.expire();
    expect(await failureOf(read('status'))).toMatch(/have expired.*environment variables.*start it again/);
  });

  test("end the CLI's bulk command at once, whatever its rate, with how far it came", async () => {
    const { rig, account } = await start(FEW);
    account.at('SendMessage', 1);

    const { code, stderr } = await cli('dlq redrive --rate 0.001 --yes'.split(' '));
    expect(stderr).toMatch(/error: stopped after 1 of 4 events.*have expired.*aws sso login.*run this again/);
    expect([code, await revived(rig, FEW)]).toEqual([1, 1]);
  });
});

test('a destination that a deploy has added shows within a minute', async () => {
  const { rig, read } = await start();
  rig.config.destinations.later = { ...rig.config.destinations.sync, name: 'later' };
  expect((await read('about')).destinations).toEqual(['sync']);
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + MINUTE);
  expect((await read('about')).destinations).toEqual(['sync', 'later']);
});
