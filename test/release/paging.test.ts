import pMap from 'p-map';
import { PermanentError } from '../../lib/handler';
import { listEvents } from '../../lib/operations/events';
import { objectTimeline } from '../../lib/operations/timeline';
import { invoice, startBilling } from '../support/billing';

test('with 5,000 events stored, lists read about as many items as with 500', async () => {
  const run = ({ id }) => {
    if (id.startsWith('bad')) throw new PermanentError('no');
  };
  const rig = await startBilling({ sync: { run } });
  async function fill(from, to) {
    const numbers = Array.from({ length: to - from }, (_, index) => from + index);
    await pMap(numbers, (number) => rig.deliver(invoice(`e${number}`)), { concurrency: 8 });
    await rig.drain({ concurrency: 8 });
  }
  async function itemsRead(list) {
    let read = 0;
    rig.intercept(async (_call, next) => {
      const reply = await next();
      read += reply.ScannedCount ?? Object.values(reply.Responses ?? { one: [reply.Item] }).flat().length;
      return reply;
    });
    const { length } = await list();
    rig.intercept();
    return { length, read };
  }
  const measure = async () => [
    await itemsRead(() => listEvents(rig.inbox, {}, 50)),
    await itemsRead(() => listEvents(rig.inbox, { status: 'dead' }, 50)),
    await itemsRead(() => objectTimeline(rig.inbox, 'billing', 'inv-42', 50)),
  ];
  for (let version = 1; version <= 10; version++)
    await rig.deliver(invoice(`bad${version}`, { invoice_id: 'inv-42', version }));

  await fill(10, 500);
  const small = await measure();
  await fill(500, 5_000);
  const large = await measure();

  expect(large.map(({ length }) => length)).toEqual([50, 10, 10]);
  for (const [index, { read }] of large.entries()) expect(read).toBeLessThanOrEqual(small[index].read * 1.25);
  expect(new Set((await listEvents(rig.inbox, {}, 6_000)).map(({ id }) => id)).size).toBe(5_000);
}, 1_800_000);
