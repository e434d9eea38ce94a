// What runs after a restore, and under which keys.
import { EventEmitter, once } from 'node:events';
import { planRestore } from '../../lib/operations/backup/restore';
import { pause, pauseSource, resume, resumeSource } from '../../lib/operations/pause';
import { DAY, HOUR, invoice, MINUTE } from '../support/billing';
import { startEndpoint } from '../support/endpoint';
import {
  backUp,
  discard,
  expire,
  keysOf,
  move,
  replay,
  restore,
  runOf,
  startBoth,
  startInbox,
  take,
  takeFailing,
} from './two-inboxes';

test('what an operator has done since a restore outlasts the next', async () => {
  const [old, target] = await startBoth({ sync: { retry: [] } });
  for (const id of ['redriven', 'discarded']) await takeFailing(old, invoice(id));
  await pauseSource(old.inbox, 'billing');
  for (const id of ['replayed', 'ran']) await take(old, invoice(id));
  await discard(old, 'replayed');
  expect((await move(old, target)).paused).toEqual(['source:billing']);

  await resumeSource(target.inbox, 'billing');
  await discard(target, 'discarded');
  await target.drain();
  for (const id of ['redriven', 'replayed']) await replay(target, id);
  expect((await move(old, target)).paused).toEqual([]);
  await target.after(HOUR);

  expect(target.ranIds().sort()).toEqual(['ran', 'redriven', 'replayed']);
  expect(await runOf(target, 'discarded')).toMatchObject({ status: 'discarded' });

  await resumeSource(old.inbox, 'billing');
  await pauseSource(old.inbox, 'billing');
  expect((await move(old, target)).paused).toEqual(['source:billing']);
});

test('a success that has expired since the backup still ends the same event here', async () => {
  const [old, target] = await startBoth();
  await take(old, invoice('a'), invoice('b'));
  const file = await backUp(old);
  target.advance(100 * DAY);
  await target.deliver(invoice('a'));

  expect((await restore(target, file)).events).toMatchObject({ added: 0, merged: 1 });
  await expire(target, HOUR);
  await take(target, invoice('a'));
  expect(target.runs).toEqual([]);
});

test('an event that a restore ends is kept for a whole retention from then', async () => {
  const [old, target] = await startBoth();
  await take(old, invoice('a'));
  target.advance(old.config.retentionMs - DAY);
  await target.deliver(invoice('a'));

  await move(old, target);
  await expire(target, 2 * DAY);
  await take(target, invoice('a'));
  expect(target.runs).toEqual([]);
});

test('a dead event gets a letter, which goes once the other inbox tells of its success', async () => {
  const [old, target] = await startBoth({ sync: { retry: [] } });
  await takeFailing(old, invoice('a'));
  await old.after(2 * MINUTE);
  await move(old, target);
  await target.after(2 * MINUTE);
  expect([target.runs, await target.store.queue.deadLetterDepth()]).toEqual([[], 1]);

  await replay(old, 'a');
  await old.process();
  await move(old, target);
  expect([(await runOf(target, 'a')).status, await target.store.queue.deadLetterDepth()]).toEqual(['succeeded', 0]);
});

describe('a renamed destination', () => {
  const keyed = { once: '{body.payment}' };
  let old;
  let file;
  beforeAll(async () => {
    old = await startInbox({ ledger: { renamedFrom: 'credit', ...keyed, retry: ['1h'] } });
    await take(old, invoice('done', { payment: 1 }));
    for (const [id, payment] of Object.entries({ retrying: 2, discarded: 3 }))
      await takeFailing(old, invoice(id, { payment }));
    await discard(old, 'discarded');
    file = await backUp(old);
  });

  test.each([
    ['both inboxes', { renamedFrom: 'credit' }],
    ["only the backup's inbox", {}],
  ])('keeps its runs and keys where %s knew the rename', async (_, rename) => {
    const target = await startInbox({ ledger: { ...rename, ...keyed } });
    for (const [id, payment] of Object.entries({ done: 1, again: 1, retrying: 2, discarded: 3 }))
      await target.deliver(invoice(id, { payment }));
    const plan = await planRestore(target.inbox, file);
    await plan.apply();
    await target.after(2 * HOUR);

    expect(plan.unknown).toEqual({ sources: [], destinations: [] });
    expect(target.ranIds()).toEqual(['retrying']);
    expect(keysOf(target, Boolean)).toEqual(keysOf(old, ({ id }) => id === 'retrying'));
  });
});

test("a route's line goes on in its order, ahead of what has come here", async () => {
  let status = 503;
  const route = await startEndpoint((response) => response.writeHead(status).end());
  const [old, target] = await startBoth({ app: { http: route.url, ordered: true, retry: ['1h', '1h', '1h'] } });
  for (const rig of [old, target]) await rig.setDestinationSecret('app', `whsec_${'A'.repeat(32)}`);
  const [first, second, third] = [1, 2, 3].map((version) => invoice(`v${version}`, { invoice_id: 'inv', version }));
  await take(old, first, second);
  await pause(target.inbox, 'app');
  await take(target, third, second);
  await move(old, target);

  status = 200;
  const failed = route.requests.splice(0);
  await resume(target.inbox, 'app');
  await target.after(2 * HOUR);
  await move(old, target);
  await target.after(2 * HOUR);

  expect(route.requests.map(({ body }) => /"event_id":"(\w+)"/.exec(body)[1])).toEqual(['v1', 'v2', 'v3']);
  expect(route.requests[0].headers['webhook-id']).toBe(failed[0].headers['webhook-id']);
});

test('a source that has gone live skips test events here too', async () => {
  const [old, target] = await startBoth(undefined, { source: { modes: { test: { 'body.test': 'true' } } } });
  await take(old, invoice('live'));
  await move(old, target);
  await take(target, invoice('test', { test: true }));

  expect(await runOf(target, 'test')).toMatchObject({ status: 'skipped', asTest: 'skipped' });
});

test('a backup waits for an attempt that is under way', async () => {
  const signals = new EventEmitter();
  const run = async () => {
    signals.emit('started');
    await once(signals, 'scanned');
  };
  const [old, target] = await startBoth({ sync: { run } });
  const taking = take(old, invoice('a'));
  await once(signals, 'started');
  old.intercept((call, next) => next().finally(() => call.name === 'Scan' && signals.emit('scanned')));
  await Promise.all([move(old, target), taking]);

  expect(await runOf(target, 'a')).toMatchObject({ status: 'succeeded', attempts: 1 });
});
