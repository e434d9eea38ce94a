import { invoice, startBilling } from '../support/billing';
import { button, openConsole, see } from './browser';
import { flawsOf } from './flaws';

test("the overview shows each destination's limit, backlog and lane, and pauses a source", async () => {
  const rig = await startBilling({
    erp: { concurrency: 2, rateLimit: '1/h', limitBy: '{tenant}' },
    search: { run: () => rig.advance(4_000) },
    chat: {},
  });
  await rig.deliver(invoice('first'));
  await rig.drain();
  await rig.store.control.move('chat', 'side');
  for (let index = 0; index < 12; index++) await rig.deliver(invoice(`e${index}`));
  const { page } = await openConsole(rig);

  const texts = [
    '2 at once, 1/h for each {tenant}',
    /12, oldest/,
    'chat is in the side lane',
    'search delays other',
    '"concurrency": 2',
  ];
  expect(await flawsOf(page, 'lanes', texts)).toEqual([]);

  await button(page, 'Pause the source billing').click();
  await see(page, 'The source billing is paused');
  await rig.drain();
  expect(rig.ranIds('search')).toEqual(['first']);
  await button(page, 'Resume the source billing').click();
  await button(page, 'Pause the source billing').waitFor();
  await rig.drain();
  expect(rig.ranIds('search')).toHaveLength(13);
});
