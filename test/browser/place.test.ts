// The page keeps its reader's place, and takes each gesture once.
import { boom, HOUR, invoice, startBilling } from '../support/billing';
import { until } from '../support/cli';
import { seed, times } from '../support/seed';
import { button, hasRows, openConsole, rowsOf, see } from './browser';

const focusedLink = (page) =>
  page.evaluate(
    '[document.activeElement.getAttribute("href"), Math.round(document.activeElement.getBoundingClientRect().top)]',
  );

test('Back and a reload return to the same list, row and focus, whatever has come since', async () => {
  const rig = await startBilling({});
  await seed(
    rig,
    times(260, (index) => invoice(`e${index}`)),
  );
  const { page, origin } = await openConsole(rig);
  await page.goto(`${origin}/events`);
  await button(page, 'Show more').click();
  await hasRows(page, 200);
  await button(page, 'Show more').click();
  await hasRows(page, 260);
  const row = page.locator('.row-link').nth(230);
  await row.focus();
  const place = await focusedLink(page);

  await page.keyboard.press('Enter');
  await see(page, 'Secret generation');
  expect(await page.evaluate('scrollY')).toBe(0);
  await rig.deliver(invoice('newer'));
  for (const leave of [() => page.goBack(), () => page.reload()]) {
    await leave();
    await until(async () => (await focusedLink(page))[0] !== null);
    expect(await focusedLink(page)).toEqual(place);
    expect([await rowsOf(page).count(), await row.getAttribute('href')]).toEqual([260, place[0]]);
  }
  await button(page, 'Live').click();
  await see(page, 'inv-newer', 'The newest 50 events');
});

test('Back undoes a filter and closes a dialog, and a closed dialog leaves no step behind', async () => {
  const rig = await startBilling({ sync: { run: ({ id }) => id === 'bad' && boom()(), retry: [] } });
  for (const id of ['good', 'bad']) await rig.deliver(invoice(id, { type: `invoice.${id}` }));
  await rig.drain();
  const { page, origin } = await openConsole(rig);
  const dialog = page.getByRole('dialog');
  await page.getByRole('link', { name: 'Events', exact: true }).click();
  await page.getByLabel('Status').selectOption('dead');
  await hasRows(page, 1);
  await page.getByLabel('Type').fill('credit.*');
  await page.keyboard.press('Enter');
  await hasRows(page, 0);
  await page.goBack();
  await hasRows(page, 1);
  await until(async () => (await page.getByLabel('Type').inputValue()) === '');

  for (const close of [() => page.goBack(), () => button(dialog, 'Cancel').click()]) {
    await button(page, 'Replay matching').click();
    await see(dialog, 'Replay 1 event?');
    await close();
    await dialog.waitFor({ state: 'detached' });
    expect(page.url()).toBe(`${origin}/events?status=dead`);
  }
  await page.goBack();
  await hasRows(page, 2);
  expect((await rig.show('bad')).status).toBe('dead');
});

test('two clicks on Pause, 300 ms apart, leave it paused', async () => {
  const rig = await startBilling();
  const { page } = await openConsole(rig);
  const resumes = [];
  page.on('request', (request) => request.url().includes('/api/resume') && resumes.push(request.url()));
  // The page's own timer, which a busy machine cannot stretch past the button's rest.
  await button(page, 'Pause sync').evaluate((one) => {
    one.click();
    return new Promise((resolve) => setTimeout(() => resolve(one.click()), 300));
  });
  await button(page, 'Resume sync').click({ trial: true });
  await button(page, 'Pause the source billing').dblclick({ delay: 100 });
  await button(page, 'Resume the source billing').click({ trial: true });
  expect([resumes, (await rig.store.control.pauses()).paused.length]).toEqual([[], 2]);
});

test('a link with an old token locks out neither the working tab nor its own', async () => {
  const rig = await startBilling();
  await rig.deliver(invoice('e1'));
  const { page, origin } = await openConsole(rig);
  await see(page, '1 unfinished');
  const other = await page.context().newPage();
  await other.goto(`${origin}/events#token=from-an-earlier-start`);
  await see(other, 'inv-e1');
  await page.reload();
  await see(page, '1 unfinished');
});

test('the keyboard reaches each bar of the chart', async () => {
  const rig = await startBilling();
  for (const hours of [9, 5, 0]) await seed(rig, [invoice(`${hours}h`)], rig.now() - hours * HOUR);
  const { page } = await openConsole(rig);
  await see(page, '3 unfinished');
  await button(page, '7d').focus();
  for (const key of ['Tab', 'ArrowLeft']) {
    const before = await page.getByRole('slider').getAttribute('aria-valuetext');
    await page.keyboard.press(key);
    await until(async () => (await page.getByRole('slider').getAttribute('aria-valuetext')) !== before);
  }
  await page.keyboard.press('Enter');
  await see(rowsOf(page), 'inv-5h');
  expect(await rowsOf(page).count()).toBe(1);
});

test('a megabyte on one line is shown whole, in pieces that the browser lays out only when they are seen', async () => {
  const rig = await startBilling();
  const body = JSON.stringify(invoice('long', { text: 'a😀猫b '.repeat(100_000) }));
  await rig.deliver(body);
  const { page, origin } = await openConsole(rig);
  await page.goto(`${origin}/event?source=billing&id=long&tab=Raw`);
  const all = page.getByRole('button', { name: /^Show all/ });
  await all.click();
  await all.waitFor({ state: 'detached' });
  const pieces = await page.locator('.piece').allTextContents();
  expect(pieces.join('') === body).toBe(true);
  expect(pieces.filter((piece) => piece.length > 4_000 || /\p{Cs}/u.test(piece))).toEqual([]);
  const isLaidOut = (piece) => getComputedStyle(piece).contentVisibility !== 'auto';
  expect(await page.locator('.piece').last().evaluate(isLaidOut)).toBe(false);
});
