import { openInbox } from '../../lib/operations/inbox';
import { sendEvent } from '../../lib/operations/send';
import { generateSecret } from '../../lib/providers/tools/sign';
import { startRecordingRig } from '../support/recording-rig';

const send = (rig, source) => sendEvent(openInbox({ ...rig.connection, endpoints: rig.endpoints }), { source }, {});

test('a local send for a key pair leaves a rotation as it was', async () => {
  const { rig } = await startRecordingRig({ mail: { provider: 'sendgrid' } });
  const oldKey = rig.signingKeys.mail;
  const { secret, signingKey } = generateSecret(rig.config.sources.mail.provider);
  await rig.setSecret('mail', secret, signingKey);

  expect(await send(rig, 'mail')).toMatchObject({ status: 200, madeSecret: false });
  rig.advance(2_000);
  for (const key of [oldKey, signingKey]) expect((await rig.send('mail', { secret: key })).status).toBe(200);
});

test('a token that no header can hold is not quoted', async () => {
  const { rig } = await startRecordingRig({ lab: { provider: 'gitlab' } });
  await rig.setSecret('lab', 'hunter2\nhunter2');

  const { message } = await send(rig, 'lab').catch((error) => error);
  expect(message).toContain('line break');
  expect(message).not.toContain('hunter2');
});
