import { billing, invoice, signBilling } from '../support/billing';
import { makeProject, startDev } from '../support/cli';

test('the CLI masks a credential, says so, and gives it only with --raw', async () => {
  const sources = { billing: { ...billing, credentialFields: ['body.token'] } };
  const dev = await startDev(makeProject({ 'webhooks.config.json': { sources } }).dir);
  await dev.local(['secrets', 'set', 'billing'], 's3cret');
  const request = signBilling('s3cret', invoice('a', { token: 'private' }));
  expect((await fetch(`${dev.url}/webhooks/billing`, request)).status).toBe(200);
  const run = (line: string) => dev.local(line.split(' '));
  const bytesOf = (line: string): string => Buffer.from(JSON.parse(line).rawBodyBase64, 'base64').toString();

  const [text, json, exported] = await Promise.all(
    ['events show billing a', 'events show billing a --json', 'events export'].map(run),
  );

  expect(text.stdout + json.stdout + exported.stdout + bytesOf(exported.stdout)).not.toContain('private');
  expect(text.stdout).toContain('Masked: body.token. --raw writes the exact bytes.');
  expect(exported.stderr).toContain('masked in 1 event; --raw');
  expect((await run('events show billing a --raw')).stdout).toBe(String(request.body));
  expect(bytesOf((await run('events export --raw')).stdout)).toBe(String(request.body));
});
