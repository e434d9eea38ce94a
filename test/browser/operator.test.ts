// What an operator does, from the printed link on.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { billing, boom, HOUR, invoice, signBilling, startBilling } from '../support/billing';
import { makeProject, startDev, until } from '../support/cli';
import { button, hasRows, openConsole, openPage, rowsOf, see } from './browser';

const HANDLER = `
  import { appendFileSync, existsSync } from 'node:fs';
  export default async ({ id, payload }) => {
    if (payload.currency === 'chf' && existsSync('broken')) throw new Error('the ledger has no CHF account');
    appendFileSync('booked', id + '\\n');
  };`;

test('under dev, a failed event is found from its object id, read, replayed and seen done', async () => {
  const project = makeProject({
    'webhooks.config.json': { sources: { billing }, destinations: { ledger: { handler: './ledger.ts', retry: [] } } },
    'ledger.ts': HANDLER,
    broken: '',
  });
  const dev = await startDev(project.dir);
  await dev.local(['secrets', 'set', 'billing'], 's3cret');
  await until(async () => (await dev.deliver(invoice('evt_other'))) === 200);
  await dev.deliver(invoice('evt_failed', { invoice_id: 'inv_2041', currency: 'chf' }));

  const page = await openPage(/Console: (\S+)/.exec(dev.output)[1]);
  await page.getByLabel('Event, object or subject').fill('inv_2041');
  await page.keyboard.press('Enter');
  await see(rowsOf(page), 'the ledger has no CHF account');
  expect(await rowsOf(page).count()).toBe(1);
  await page.getByRole('link', { name: 'invoice.paid' }).click();
  const ledger = page.getByRole('region', { name: 'ledger' });
  await see(ledger, 'dead', '1 attempt', 'the ledger has no CHF account');

  rmSync(path.join(project.dir, 'broken'));
  await button(page, 'Replay').click();
  await button(page, 'Replay 1 event').click();
  await see(page, 'Replayed 1 event');
  await see(ledger, 'Succeeded', '2 attempts');
  await see(page.locator('.heading'), /^done$/);
  expect(project.lines('booked').sort()).toEqual(['evt_failed', 'evt_other']);
  await dev.stop();
});

test('the keyboard alone searches, opens an event, backs out of a replay and then confirms it', async () => {
  const rig = await startBilling({ sync: { run: boom(), retry: [] } });
  for (const version of [1, 2]) await rig.deliver(invoice(`e${version}`, { invoice_id: 'inv/j k', version }));
  await rig.drain();
  const { page } = await openConsole(rig);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focused = () => page.evaluate('document.activeElement.textContent.trim()');

  await see(page, '2 dead events');
  await press('/');
  await page.keyboard.type('inv/j k\n');
  await see(rowsOf(page), 'e1', 'e2');
  await press('j', 'j', 'k', 'j', 'Enter');
  await see(page.locator('.heading'), 'e1');
  await press('Tab', 'Tab', 'Tab', 'Enter');
  await see(page, 'Replay 1 event?');
  expect(await focused()).toBe('Cancel');
  await press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await focused()).toBe('Replay');
  expect((await rig.show('e1')).status).toBe('dead');

  await press('Enter');
  await see(page, 'Replay 1 event?');
  await press('Tab', 'Enter');
  await see(page, 'Replayed 1 event');
  await rig.drain();
  expect(rig.ranIds()).toEqual(['e1', 'e2', 'e1']);
});

test('the list is live, and its address holds its filters but not the token', async () => {
  const rig = await startBilling();
  const { page, origin } = await openConsole(rig);
  await page.getByRole('link', { name: 'Events', exact: true }).click();
  await see(page, 'No events yet');
  await rig.deliver(invoice('100%25'));
  await rig.deliver(invoice('e2', { type: 'credit.issued' }));
  await hasRows(page, 2);

  await page.getByLabel('Source').selectOption('billing');
  await page.getByLabel('Type').fill('invoice.*');
  await page.keyboard.press('Enter');
  await hasRows(page, 1);
  const shared = page.url();
  expect(shared).toBe(`${origin}/events?source=billing&type=invoice.*`);
  await see(await openPage(shared), 'Open the console from its own link');

  const colleague = (await openConsole(rig)).page;
  await colleague.getByLabel('Event, object or subject').fill(shared);
  await colleague.keyboard.press('Enter');
  await see(rowsOf(colleague), '100%25');
  expect(await colleague.getByLabel('Type').inputValue()).toBe('invoice.*');
  await colleague.getByRole('link', { name: 'invoice.paid' }).click();
  await colleague.reload();
  await see(colleague, '"100%25"', '1200');
});

test('dead events are discarded by their error, and a destination is paused and resumed', async () => {
  const rig = await startBilling({ sync: { run: ({ payload }) => payload.fault && boom(payload.fault)(), retry: [] } });
  for (const fault of ['no account 1', 'no account 2', 'timeout']) await rig.deliver(invoice(fault, { fault }));
  await rig.drain();
  const { page } = await openConsole(rig);
  await page.getByRole('link', { name: '3 dead events' }).click();
  await button(page.getByRole('listitem').filter({ hasText: 'no account *' }), 'Discard').click();
  await button(page, 'Discard 2 events').click();
  await see(page, '1 event, by error');
  expect((await rig.show('no account 1')).status).toBe('discarded');
  expect((await rig.show('timeout')).status).toBe('dead');

  await button(page, 'Pause sync').click();
  await see(page, 'paused');
  await rig.deliver(invoice('held'));
  await rig.after(60_000);
  expect(rig.ranIds()).not.toContain('held');
  await button(page, 'Resume sync').click();
  await see(page, 'active');
  await rig.after(60_000);
  expect(rig.ranIds()).toContain('held');
});

test('a source that refuses its requests needs attention, until one gets through', async () => {
  const rig = await startBilling();
  await rig.drain();
  for (const id of ['a', 'b']) await rig.post('billing', signBilling('an old secret', invoice(id)));
  const { page } = await openConsole(rig);
  await see(page, 'billing refused 2 requests', 'the signature matches no secret');
  await rig.deliver(invoice('a'));
  await see(page, 'All is well');
});

test('a bar of the chart leads to its events, where a success is rerun under a new key', async () => {
  const rig = await startBilling();
  rig.advance(-5 * HOUR);
  await rig.deliver(invoice('earlier'));
  rig.advance(5 * HOUR);
  await rig.deliver(invoice('recent'));
  await rig.drain();
  const { page, read } = await openConsole(rig);
  await see(page, '2 finished');
  const { steps } = await read('traffic', { range: '24h' });
  const bars = page.locator('.u-over');
  const { width } = await bars.boundingBox();
  const x = (width * (steps.findIndex(({ finished }) => finished > 0) + 0.5)) / steps.length;
  await bars.click({ position: { x, y: 20 } });
  await see(rowsOf(page), 'inv-earlier');
  expect(await page.getByText('inv-recent').count()).toBe(0);

  await page.getByRole('link', { name: 'invoice.paid' }).click();
  await button(page, 'Rerun').click();
  await button(page, 'Rerun 1 event').click();
  await see(page, 'Reran 1 event');
  await rig.drain();
  const keys = rig.runs.filter(({ event }) => event.id === 'earlier').map(({ context }) => context.idempotencyKey);
  expect(new Set(keys).size).toBe(2);
});
