import { createHandler as createIngest } from '../../lambdas/ingest';
import { loadProvider } from '../../lib/providers/load';
import { signRequest } from '../../lib/providers/tools/sign';
import { startRig } from '../support/rig';

const [OWN, DOMAIN, OTHER] = ['abc.execute-api.us-east-1.amazonaws.com', 'hooks.example.com', 'other.example.com'];

test("with a custom domain, a provider that signs the URL may still call the API's own address", async () => {
  const rig = await startRig({
    sources: {
      sms: { provider: 'twilio' },
      fixed: { provider: 'twilio', publicUrl: `https://${OTHER}/webhooks/fixed` },
    },
  });
  const ingest = createIngest({ ...rig.setup, resources: { ...rig.resources, publicBaseUrl: `https://${DOMAIN}` } });
  const statusOf = async (source, signedFor, called) => {
    const urlAt = (host) => `https://${host}/webhooks/${source}?step=1`;
    const provider = await loadProvider(rig.config.sources[source].provider, {});
    const signed = await signRequest(provider, {
      secret: rig.signingKeys[source],
      url: urlAt(signedFor),
      nowMs: rig.now(),
    });
    const headers = { ...signed.headers, 'x-forwarded-proto': 'https' };
    return (await ingest(rig.gatewayEvent({ ...signed, headers, url: urlAt(called) }))).statusCode;
  };

  expect(await statusOf('sms', DOMAIN, DOMAIN)).toBe(200);
  expect(await statusOf('sms', OWN, OWN)).toBe(200);
  expect(await statusOf('sms', OTHER, OWN)).toBe(401);
  expect(await statusOf('fixed', OWN, OWN)).toBe(401);
});
