// What the page says is so.
import { planErase } from '../../lib/operations/erase';
import { boom, HOUR, invoice, MINUTE, startBilling, tableOf } from '../support/billing';
import { until } from '../support/cli';
import { seed, times } from '../support/seed';
import { button, hasRows, openConsole, rowsOf, see } from './browser';

const stripe = { provider: 'stripe' };

test('a quiet source shows its last event, and only the refusals since then need attention', async () => {
  const rig = await startBilling({}, { sources: { stripe } });
  await rig.sweep();
  await rig.send('stripe', { secret: 'whsec_other' });
  await rig.send('stripe');
  await seed(
    rig,
    times(405, (index) => invoice(`e${index}`)),
  );
  const { page } = await openConsole(rig);
  await see(page, '1 refused', 'All is well');
  await rowsOf(page).filter({ hasText: 'stripe' }).locator('time').waitFor();

  await page.getByRole('link', { name: 'Refused' }).click();
  await see(page, 'Wrong signature', 'webhook-inbox secrets set stripe --local');
});

test('an empty list says what can be searched or what is wrong, and a day counts without a time', async () => {
  const rig = await startBilling();
  // In Tokyo, the last second of 9 March and the first of the 10th.
  await seed(rig, [invoice('before')], Date.parse('2026-03-09T14:59:59.500Z'));
  await seed(rig, [invoice('after', { order: 'A-1042' })], Date.parse('2026-03-09T15:00:00Z'));
  const { page } = await openConsole(rig, { timezoneId: 'Asia/Tokyo' });
  await page.getByLabel('Event, object or subject').fill('A-1042');
  await page.keyboard.press('Enter');
  await see(page, 'and not by their payloads', 'webhook-inbox events export --local');

  await page.getByRole('link', { name: 'Clear the filters' }).click();
  await page.getByLabel('Type').fill('invoice');
  await page.keyboard.press('Enter');
  await button(page, 'Show invoice.*').click();
  await hasRows(page, 2);

  await page.getByLabel('From').focus();
  await page.keyboard.type('03');
  await page.getByLabel('Type').focus();
  await see(page, 'This date is not whole, so it is not applied.');
  await page.getByLabel('From').fill('2026-03-10');
  await hasRows(page, 1);
  await see(rowsOf(page), 'inv-after');
  await page.getByLabel('To', { exact: true }).fill('2026-03-09');
  await see(page, 'The time range ends before it starts');
  await page.getByLabel('From').fill('');
  await see(rowsOf(page), 'inv-before');
  await page.getByLabel('Time of the end').fill('23:58');
  await see(page, 'No event matches');
});

test('numbers are shown and copied as they were sent, and a download is named for its event', async () => {
  const rig = await startBilling();
  const numbers = '"rate":0.123456789012345678901,"huge":1e400,"id":9223372036854775807';
  await rig.deliver(`${JSON.stringify(invoice('gid://e/1')).slice(0, -1)},${numbers}}`);
  const { page, origin } = await openConsole(rig, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.goto(`${origin}/event?source=billing&id=gid://e/1`);
  await button(page, 'Copy the payload').click();
  for (const text of [await page.evaluate('navigator.clipboard.readText()'), await page.locator('pre').textContent()])
    expect(text.replace(/\s/g, '')).toContain(numbers);

  await button(page, 'Raw').click();
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download').click()]);
  expect(download.suggestedFilename()).toBe('billing-gid_e_1.json');
});

test('a timeline shows times as times, both sides of an old tie, and nothing that has been erased since', async () => {
  const rig = await startBilling({}, { sources: { stripe } });
  const start = Date.parse('2026-03-09T10:00:00Z') / 1000;
  for (const [index, created] of [start, start, start + 60].entries()) {
    const object = { id: 'cus_1', object: 'customer', email: `private-${index}@example.com` };
    await rig.send('stripe', { body: { id: `evt_${index}`, type: 'customer.updated', created, data: { object } } });
    await rig.drain();
  }
  const { page, origin } = await openConsole(rig, { timezoneId: 'UTC' });
  await page.goto(`${origin}/object?source=stripe&id=cus_1`);
  await see(page, '"private-0@example.com" → "private-1@example.com"', '"private-1@example.com" → "private-2');
  await see(page.locator('.heading'), '10:01:00');
  expect(await page.locator('main').innerText()).not.toContain(String(start).slice(0, 6));
  expect(await page.locator('.timeline .badge').allTextContents()).toEqual(['latest', 'tie', 'tie']);

  await (await planErase(rig.inbox, { source: 'stripe', object: 'cus_1' })).apply();
  await see(page, 'One of the two was erased.');
  await until(async () => !(await page.content()).includes('private-'));
});

test("an event gives its wait to the minute, its object's own id, and the way to repeat committed writes", async () => {
  const put = { Put: { TableName: 'ledger', Item: { pk: 'one' } } };
  const rig = await startBilling(
    { ledger: { run: (_, { transact }) => transact([put]) }, crm: { run: boom(), retry: ['2h'] } },
    { tables: [tableOf('ledger', 'pk')], sources: { stripe } },
  );
  const object = { id: 'pi_3QxAbCdEfGhIjKlM0nOpQrSt', object: 'payment_intent' };
  const body = {
    id: "evt 1'$(x)",
    type: 'payment_intent.created',
    account: `acct_${'1'.repeat(40)}`,
    created: 1,
    data: { object },
  };
  await rig.send('stripe', { body });
  await rig.drain();
  const { page, origin, read } = await openConsole(rig);
  await page.goto(`${origin}/events`);
  const link = page.getByRole('link', { name: object.id, exact: true });
  expect(
    await link.evaluate((one) => one.getBoundingClientRect().right <= one.closest('td').getBoundingClientRect().right),
  ).toBe(true);

  const { nextAttemptAt } = (await read('event', { source: 'stripe', id: body.id })).destinations.crm;
  await page.clock.setFixedTime(Date.parse(nextAttemptAt) - HOUR - 45 * MINUTE);
  await page.getByRole('link', { name: body.type }).click();
  await see(page, 'next run in 1h 45m');
  await see(
    page,
    `events replay --source stripe --id "evt 1'\\$(x)" --destination ledger --rerun --repeat-writes --local`,
  );
});
