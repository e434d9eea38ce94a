import { startBilling } from '../support/billing';
import { button, openConsole, see } from './browser';
import { flawsOf } from './flaws';

test('a credential in a body stays out of the page until its exact bytes are asked for', async () => {
  const rig = await startBilling(undefined, { source: { credentialFields: ['body.token'] } });
  for (const version of [1, 2])
    await rig.deliver({
      event_id: `e${version}`,
      type: 'invoice.paid',
      invoice_id: 'inv',
      version,
      token: `private-${version}`,
    });
  await rig.drain();
  const { page, origin } = await openConsole(rig);
  const replies: Promise<string>[] = [];
  page.on('response', (response) => response.url().includes('/api/') && replies.push(response.text().catch(() => '')));

  await page.goto(`${origin}/object?source=billing&id=inv`);
  await see(page, '[masked]');
  await page.locator('.changes').waitFor();
  await page.getByRole('link', { name: 'invoice.paid' }).first().click();
  await see(page, 'Masked: body.token');
  await button(page, 'Raw').click();
  expect(await flawsOf(page, 'credentials', ['These bytes hold credentials'])).toEqual([]);
  expect((await Promise.all(replies)).join()).not.toMatch(/private-|base64/);

  await button(page, 'Show the exact bytes').click();
  await see(page, 'private-2');
});
