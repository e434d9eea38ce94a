import { alarmProblem } from '../../lib/operations/alarms';
import { connectDeployed } from '../../lib/operations/connect-deployed';
import { openInbox } from '../../lib/operations/inbox';
import { inboxStatus } from '../../lib/operations/status';
import { startBilling } from '../support/billing';
import { asDeployed } from '../support/deployed-cli';

const original = { ...process.env };
let rig;
let deployed;
beforeAll(async () => {
  rig = await startBilling();
  deployed = await asDeployed(rig);
  Object.assign(process.env, deployed.env);
});
afterAll(() => {
  for (const name of Object.keys(deployed.env)) delete process.env[name];
  Object.assign(process.env, original);
});

test.each([
  [['Deleted'], 'none', expect.stringMatching(/reach nobody\. Set alarmEmail/)],
  [['PendingConfirmation'], 'pending', expect.stringContaining('not confirmed')],
  [['PendingConfirmation', 'arn:aws:sns:us-east-1:123456789012:alarms:1'], 'confirmed', undefined],
  [undefined, 'unknown', expect.stringMatching(/not known.*not authorized/)],
])('status reads the subscriptions %j as %s', async (subscriptions, reach, problem) => {
  deployed.subscriptions = subscriptions;

  const { alarms } = await inboxStatus(openInbox(await connectDeployed()));

  expect([alarms.reach, alarmProblem(alarms)]).toEqual([reach, problem]);
});

test('the command says it', async () => {
  deployed.subscriptions = [];

  expect((await deployed.run('status')).stdout).toContain('Alarms reach nobody.');
});

test('a local inbox says nothing of alarms', async () => {
  expect(JSON.stringify(await inboxStatus(rig.inbox))).not.toMatch(/alarm/i);
});
