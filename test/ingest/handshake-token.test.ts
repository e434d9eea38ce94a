import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { awsError, HOUR, MINUTE } from '../support/billing';
import { startRecordingRig } from '../support/recording-rig';

async function start() {
  const { rig } = await startRecordingRig({ notion: { provider: 'notion', revealToken: true } }, { secrets: false });
  const offer = async (token) =>
    (await rig.post('notion', { headers: {}, body: JSON.stringify({ verification_token: token }) })).status;
  return { rig, offer };
}

test("strangers' tokens fill one small item, which is shown for an hour", async () => {
  const { rig, offer } = await start();
  for (const token of ['one', 'two', 'x'.repeat(100_000)]) await offer(token);
  const { Items } = await rig.aws.dynamodb.send(new ScanCommand({ TableName: rig.resources.tableName }));
  expect(Items).toHaveLength(1);
  expect(JSON.stringify(Items).length).toBeLessThan(1_000);

  await offer('secret_real');
  rig.advance(HOUR - MINUTE);
  expect(await rig.store.secretOffers.latest('notion')).toMatchObject({ token: 'secret_real', ip: '127.0.0.1' });
  rig.advance(2 * MINUTE);
  expect(await rig.store.secretOffers.latest('notion')).toBeUndefined();
});

test('a token that could not be kept is not acknowledged, or logged', async () => {
  const { rig, offer } = await start();
  rig.intercept(({ name }, next) => (name === 'PutItem' ? Promise.reject(awsError('InternalServerError')) : next()));

  expect(await offer('secret_real')).toBe(503);
  expect(JSON.stringify(rig.logs)).not.toContain('secret_real');
});
