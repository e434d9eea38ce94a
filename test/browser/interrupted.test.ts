// A replay that is under way when the page or the server goes.
import { planReplay } from '../../lib/operations/replay';
import { serve } from '../console/client';
import { boom, invoice, startBilling } from '../support/billing';
import { button, openConsole, see } from './browser';
import { flawsOf } from './flaws';

/** Ten dead events of one object, which a replay takes one by one. It waits before the fifth, until `release`. */
async function startHeld() {
  const rig = await startBilling({ app: { run: boom(), retry: [] } });
  for (let version = 1; version <= 10; version++)
    await rig.deliver(invoice(`e${version}`, { invoice_id: 'inv', version }));
  await rig.process();
  const opened = await openConsole(rig);
  await opened.page.getByRole('link', { name: '10 dead events' }).click();
  await button(opened.page, 'Replay all').click();
  await see(opened.page, 'Replay 10 events?');

  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  let sends = 0;
  rig.intercept(({ name }, next) => (name === 'SendMessage' && ++sends === 4 ? released.then(next) : next()));
  return { rig, release, ...opened };
}

test('after a reload, a replay shows its progress, and then its end', async () => {
  const { page, release } = await startHeld();
  await button(page, 'Replay 10 events').click();
  await see(page, 'Replaying: 4 of 10 events');
  await page.reload();
  expect(await flawsOf(page, 'replay-underway', ['Replaying: 4 of 10 events'])).toEqual([]);
  release();
  await see(page, 'Replayed 10 events', 'No dead events');
  await page.reload();
  await see(page, 'No dead events');
  expect(await page.getByRole('dialog').count()).toBe(0);
});

test('after the server has died, the page says where a replay stopped, and the next start goes on', async () => {
  const { rig, page, close, origin } = await startHeld();
  await button(page, 'Replay 10 events').click();
  await see(page, 'Replaying: 4 of 10 events');
  await close();
  await see(page, 'Replay stopped after 4 of 10 events', 'Start it again, and you can go on from here');

  const next = await serve({ ...rig.inbox, endpoints: rig.endpoints });
  expect(next.origin).toBe(origin);
  const other = await page.context().newPage();
  await other.goto(next.url);
  await see(other, 'Replay stopped after 4 of 10 events');
  await other.close();

  expect(await flawsOf(page, 'replay-lost', ['Preview the rest'])).toEqual([]);
  await button(page, 'Preview the rest').click();
  await button(page, 'Replay 6 events').click();
  await see(page, 'Replayed 6 events', 'No dead events');
  expect(await page.getByRole('dialog').count()).toBe(0);
});

test('a replay that changes less than its preview says why', async () => {
  const { rig, page, release } = await startHeld();
  release();
  for (const id of ['e1', 'e2']) await (await planReplay(rig.inbox, { id })).apply();
  await button(page, 'Replay 10 events').click();
  await see(page, 'Replayed 8 of 10 events', /2 events were left as they were by then \(2 \w+\): since the preview/);
  await button(page, 'Close').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
});

test('a preview that the server no longer has says so, and offers a new one', async () => {
  const { page, release, write } = await startHeld();
  release();
  for (let others = 0; others < 20; others++) await write('preview', { action: 'redrive' });
  await button(page, 'Replay 10 events').click();
  await see(page, /this preview has expired, so nothing was changed/i);
  await button(page, 'Preview the rest').click();
  await button(page, 'Replay 10 events').click();
  await see(page, 'Replayed 10 events');
});
