import { serve } from '../console/client';
import { awsError, invoice, startBilling } from '../support/billing';
import { until } from '../support/cli';
import { startRig } from '../support/rig';
import { button, openConsole, openPage, see } from './browser';
import { flawsOf, flawsOfViews } from './flaws';
import { sampleConfig, startSampleInbox } from './sample-inbox';

test('every view of a busy inbox shows its facts, fits its window and passes the accessibility rules', async () => {
  const opened = await openConsole(await startSampleInbox());
  const [dead] = await opened.read('events', { status: 'dead', limit: 1 });
  const [retrying] = await opened.read('events', { status: 'retrying', limit: 1 });
  const flaws = await flawsOfViews(opened, [
    ['overview', '/', [/\d+ dead events/, /fulfilment is retrying/, 'inv_2041 (gap)', /\d+ finished/]],
    ['week', '/?range=7d', ['Events in 7d', /\d+ finished/]],
    ['events', '/events', ['be_7131', 'stale', 'warehouse API answered 503']],
    ['event', `/event?source=stripe&id=${dead.id}`, ['no CHF account', '3 attempts', 'Secret generation', 'Team plan']],
    ['retrying', `/event?source=shopify&id=${retrying.id}`, [/next run in \d/, 'warehouse API answered 503']],
    ['object', '/object?source=billing&id=inv_2041', ['4–5', 'stale', 'more than once', '"card" → "transfer"']],
    ['refusals', '/refusals', ['Wrong signature', 'Signed too long ago', 'no source is named "strpe"']],
    ['dead', '/dead', ['no CHF account for customer *', '535 Authentication failed']],
  ]);
  await button(opened.page, 'Replay').first().click();
  expect([...flaws, ...(await flawsOf(opened.page, 'preview', [/Replay \d+ events\?/]))]).toEqual([]);
});

test('every view of a new inbox says what to do next, with commands for that inbox', async () => {
  const opened = await openConsole(await startRig(sampleConfig, { secrets: false }));
  expect(
    await flawsOfViews(opened, [
      ['empty-overview', '/', ['webhook-inbox secrets set stripe --local', 'No requests in this time']],
      ['empty-events', '/events', ['No events yet', 'webhook-inbox send stripe --local']],
      ['empty-search', '/events?q=evt_1', ['No event matches']],
      [
        'empty-event',
        '/event?source=stripe&id=evt_1',
        ['stripe has no event "evt_1"', 'webhook-inbox refusals --local', 'Search every source'],
      ],
      ['empty-object', '/object?source=strpe&id=in_1', ['unknown source "strpe"']],
      ['empty-dead', '/dead', ['No dead events']],
      ['empty-refusals', '/refusals', ['Nothing was refused']],
      ['empty-page', '/nowhere', ['There is no such page']],
    ]),
  ).toEqual([]);
});

test('an old link, expired credentials and a stopped console each say what to do', async () => {
  const rig = await startBilling();
  await rig.deliver(invoice('e1'));
  const { page, origin, close } = await openConsole(rig);
  const stranger = await openPage(`${origin}/#token=from-an-earlier-start`);
  expect(await flawsOf(stranger, 'error-locked', ['Open the console from its own link'])).toEqual([]);

  await page.getByRole('link', { name: 'Events', exact: true }).click();
  await see(page, 'inv-e1');
  rig.intercept(() => Promise.reject(awsError('ExpiredTokenException', { message: 'The token has expired' })));
  expect(await flawsOf(page, 'error-expired', ['aws sso login', 'inv-e1'])).toEqual([]);
  rig.intercept();
  await page.getByRole('alert').waitFor({ state: 'detached' });

  await page.getByRole('link', { name: 'Overview' }).click();
  await see(page, '1 unfinished');
  await close();
  expect(await flawsOf(page, 'error-stopped', ['The console has stopped', '1 unfinished'])).toEqual([]);
  expect(await page.getByRole('alert').count()).toBe(1);
});

test('a deployed inbox is named on the page and in its commands', async () => {
  const rig = await startBilling();
  const page = await openPage((await serve(rig.inbox, '--inbox prod')).url);
  const texts = [`${rig.resources.name} on AWS`, 'webhook-inbox send billing --inbox prod'];
  expect(await flawsOf(page, 'deployed', texts)).toEqual([]);
});

test('the page and its chart follow the theme of the system as it changes', async () => {
  const rig = await startBilling();
  await rig.post('billing', { headers: {}, body: '{}' });
  const { page } = await openConsole(rig, { colorScheme: 'dark' });
  const isPainted = (canvas, colour) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.some((_, at) => at % 4 === 0 && colour.every((channel, index) => data[at + index] === channel));
  };
  for (const [colorScheme, background, refusedBar] of [
    ['dark', 'rgb(14, 16, 21)', [0x59, 0x60, 0x74, 0xff]],
    ['light', 'rgb(246, 247, 249)', [0xb3, 0xb8, 0xc6, 0xff]],
  ]) {
    await page.emulateMedia({ colorScheme });
    await until(() => page.locator('canvas').evaluate(isPainted, refusedBar));
    expect(await page.evaluate('getComputedStyle(document.documentElement).backgroundColor')).toBe(background);
  }
});
