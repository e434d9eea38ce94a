import { serve } from '../console/client';
import { startBilling } from '../support/billing';
import { openPage } from './browser';
import { flawsOf } from './flaws';

test.each([
  ['none', async () => ({ confirmed: 0, pending: 0 }), ['Alarms reach nobody', 'Set alarmEmail']],
  ['pending', async () => ({ confirmed: 0, pending: 1 }), ['Alarms reach nobody yet', 'not confirmed']],
  ['unknown', () => Promise.reject(new Error('not authorized')), ['not known whether alarms', 'not authorized']],
])('the overview says when alarms may reach nobody: %s', async (name, countSubscriptions, texts) => {
  const { inbox } = await startBilling();
  const { url } = await serve({ ...inbox, alarmTopic: { arn: 'arn:alarms', countSubscriptions } }, '--inbox prod');

  expect(await flawsOf(await openPage(url), `alarms-${name}`, texts)).toEqual([]);
});
