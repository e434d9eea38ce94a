import { planDiscard } from '../../lib/operations/discard';
import { listEvents } from '../../lib/operations/events';
import { pause } from '../../lib/operations/pause';
import { planRedrive, planReplay } from '../../lib/operations/replay';
import { inboxStatus } from '../../lib/operations/status';
import { invoice, startBilling } from '../support/billing';

const failsAsTold = { retry: [], run: ({ payload }) => payload.error && Promise.reject(new Error(payload.error)) };

async function deliverAll(rig, prefix, count, fields = {}) {
  for (let index = 0; index < count; index++) await rig.deliver(invoice(`${prefix}-${index}`, fields));
  await rig.drain();
}

/** The inbox as the CLI sees it under another config. */
const withDestinations = ({ inbox }, destinations) => ({ ...inbox, config: { ...inbox.config, destinations } });
const statusesOf = async (rig, id) =>
  Object.fromEntries(Object.entries((await rig.show(id)).destinations).map(([name, { status }]) => [name, status]));

test("a group's action takes exactly that group, even where its error is a part of another's", async () => {
  const rig = await startBilling({ app: failsAsTold });
  await deliverAll(rig, 'plain', 3, { error: 'HTTP 500' });
  await deliverAll(rig, 'locked', 2, { error: 'HTTP 500 database is locked' });
  const [{ id: group, count }] = (await inboxStatus(rig.inbox)).groups;

  expect(await listEvents(rig.inbox, { group }, 10)).toHaveLength(3);
  const plan = await planDiscard(rig.inbox, { group });
  expect([count, plan.count, (await plan.apply()).changed]).toEqual([3, 3, 3]);
  expect((await inboxStatus(rig.inbox)).groups).toMatchObject([{ count: 2, error: 'HTTP 500 database is locked' }]);
});

test('a replay of dead runs gives a new destination none of the older events', async () => {
  const rig = await startBilling({ app: failsAsTold, search: { ...failsAsTold, on: ['billing:order.*'] } });
  await deliverAll(rig, 'older', 4, { error: 'down' });
  await deliverAll(rig, 'newer', 2, { error: 'down', type: 'order.paid' });
  const { app, search } = rig.config.destinations;
  const inbox = withDestinations(rig, { app, search: { ...search, on: ['*'] } });
  const { id: group } = (await inboxStatus(inbox)).groups.find(({ destination }) => destination === 'search');

  for (const narrowing of [{ group }, { status: 'dead' }, { error: 'down' }])
    expect((await planReplay(inbox, { destination: 'search', ...narrowing })).destinations).toEqual({ search: 2 });
  expect((await planReplay(inbox, { destination: 'search' })).destinations).toEqual({ search: 6 });
});

test('the runs of a destination that is gone stay dead, and the preview says why', async () => {
  const rig = await startBilling({ app: failsAsTold, old: failsAsTold });
  await deliverAll(rig, 'a', 2, { error: 'down' });
  const inbox = withDestinations(rig, { app: rig.config.destinations.app });
  const { id: group } = (await inboxStatus(inbox)).groups.find(({ destination }) => destination === 'old');
  const notRunning = [{ destination: 'old', count: 2, reason: 'removed' }];

  await expect(planReplay(inbox, { group, destination: 'old' })).rejects.toThrow('old: it has left the config');
  expect(await planReplay(inbox, { group })).toMatchObject({ count: 0, notRunning });
  expect(await planRedrive(inbox)).toMatchObject({ destinations: { app: 2 }, notRunning });
  expect((await planDiscard(inbox, { group, destination: 'old' })).destinations).toEqual({ old: 2 });
});

test('a discarded run is revived only by its status or its id', async () => {
  const rig = await startBilling({ refund: failsAsTold, mail: failsAsTold });
  await deliverAll(rig, 'a', 1, { error: 'down' });
  await (await planDiscard(rig.inbox, { destination: 'refund' })).apply();
  const revives = async (filter, options?) => (await planReplay(rig.inbox, filter, options)).destinations;

  expect(await revives({ status: 'dead' })).toEqual({ mail: 1 });
  expect(await revives({ error: 'down' })).toEqual({ mail: 1 });
  expect(await revives({ destination: 'refund' }, { rerun: true })).toEqual({});
  expect(await planReplay(rig.inbox, { destination: 'refund', sinceMs: 0 })).toMatchObject({
    count: 0,
    notRunning: [{ destination: 'refund', count: 1, reason: 'discarded' }],
  });
  expect(await revives({ status: 'discarded' })).toEqual({ refund: 1 });
  expect(await revives({ id: 'a-0' })).toEqual({ mail: 1, refund: 1 });
});

test("a discard by error or status leaves a paused destination's work, and a replay says that it waits", async () => {
  const rig = await startBilling({ app: failsAsTold, ledger: {} });
  await pause(rig.inbox, 'ledger');
  await deliverAll(rig, 'a', 2, { error: 'down' });

  expect((await planDiscard(rig.inbox, { status: 'dead' })).destinations).toEqual({ app: 2 });
  await (await planDiscard(rig.inbox, { error: 'down' })).apply();
  expect(await statusesOf(rig, 'a-0')).toEqual({ app: 'discarded', ledger: 'pending' });

  await pause(rig.inbox, 'app');
  expect(await planReplay(rig.inbox, { id: 'a-0' })).toMatchObject({
    destinations: { app: 1 },
    notRunning: ['app', 'ledger'].map((destination) => ({
      destination,
      reason: 'paused',
      detail: expect.stringContaining(`resume ${destination}`),
    })),
  });
});

test('a preview says which runs will be skipped again for their once key', async () => {
  const rig = await startBilling({ app: { ...failsAsTold, once: '{body.amount}' } });
  await deliverAll(rig, 'owner', 1, { error: 'down' });
  await deliverAll(rig, 'second', 1);

  expect((await planReplay(rig.inbox, { id: 'second-0' })).notRunning).toMatchObject([{ reason: 'once' }]);
  await (await planDiscard(rig.inbox, { status: 'dead' })).apply();
  expect(await planReplay(rig.inbox, { id: 'second-0' })).toMatchObject({ count: 1, notRunning: [] });
});
