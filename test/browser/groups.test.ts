import { pause } from '../../lib/operations/pause';
import { inboxStatus } from '../../lib/operations/status';
import { boom, invoice, startBilling } from '../support/billing';
import { button, openConsole, see } from './browser';

const failing = { run: ({ payload }) => boom(payload.fault)(), retry: [] };
const groupOf = (page, text) => page.locator('.groups li').filter({ hasText: text });

test('discarding a group leaves the group whose error begins with the same words', async () => {
  const rig = await startBilling({ app: failing });
  const faults = [...Array(120).fill('HTTP 500'), ...Array(80).fill('HTTP 500 database is locked')];
  await Promise.all(faults.map((fault, index) => rig.deliver(invoice(`e${index}`, { fault }))));
  await rig.process({ concurrency: 4 });
  const { page } = await openConsole(rig);

  await page.getByRole('link', { name: '200 dead events' }).click();
  await button(page.locator('.groups li').first(), 'Discard').click();
  await see(page.getByRole('dialog'), 'Discard 120 events?', 'app: 120 runs');
  await button(page, 'Discard 120 events').click();
  await see(page, 'Discarded 120 events');

  expect((await inboxStatus(rig.inbox)).groups).toMatchObject([{ count: 80, error: 'HTTP 500 database is locked' }]);
});

test("a group's replay says that its destination is gone, or paused", async () => {
  const rig = await startBilling({ app: failing, old: failing });
  for (const id of ['a', 'b']) await rig.deliver(invoice(id, { fault: 'down' }));
  await rig.process();
  await pause(rig.inbox, 'app');
  const config = { ...rig.config, destinations: { app: rig.config.destinations.app } };
  const { page } = await openConsole({ ...rig, connection: { ...rig.connection, config } });
  const dialog = page.getByRole('dialog');

  await page.getByRole('link', { name: '2 dead events' }).click();
  await button(groupOf(page, '→ old'), 'Replay').click();
  await see(dialog, 'nothing can run for old: it has left the config');
  await button(dialog, 'Close').click();
  await button(page, 'Replay all').click();
  await see(dialog, 'app: 2 runs', 'app: 2 will not run now', 'it is paused', 'old: 2 will not run now');
});
