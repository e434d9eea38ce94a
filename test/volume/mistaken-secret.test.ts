import { makeProject, startDev } from '../support/cli';

test("`secrets set` refuses Stripe's two keys in each other's place, and stores neither", async () => {
  const dev = await startDev(
    makeProject({ 'webhooks.config.json': { sources: { stripe: { provider: 'stripe' } } } }).dir,
  );
  const set = (value: string, ...flags: string[]) => dev.local(['secrets', 'set', 'stripe', ...flags], value);

  for (const { code, stdout, stderr } of [await set('sk_live_Private\n'), await set('whsec_Private', '--api')]) {
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/whsec_….*--api/);
    expect(stdout + stderr).not.toContain('Private');
  }
  expect((await set('whsec_test')).stdout).toContain('Set the secret of stripe');
});
