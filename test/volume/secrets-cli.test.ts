import { billing, DAY, invoice } from '../support/billing';
import { makeProject, startDev } from '../support/cli';

let dev;
const set = (name, secret) => dev.local(['secrets', 'set', name], secret);

beforeAll(async () => {
  const { dir } = makeProject({
    'webhooks.config.json': {
      sources: { billing, notion: { provider: 'notion', revealToken: true } },
      destinations: { sync: { handler: './sync.js' } },
    },
    'sync.js': 'export default () => undefined;',
  });
  dev = await startDev(dir);
});

test('set says which secrets count and until when, and names retire at the limit', async () => {
  for (const secret of ['A', 'typo']) await set('billing', secret);
  const { stdout } = await set('billing', 'B');

  const lines = [...stdout.matchAll(/^The one set at (\S+) still counts until (\S+)\.$/gm)];
  const [typo, first] = lines.map(([, setAt, until]) => ({ setAt: Date.parse(setAt), until: Date.parse(until) }));
  expect(lines).toHaveLength(2);
  expect(first.until).toBe(typo.setAt + DAY);
  expect(stdout).toContain('To end them sooner, run: webhook-inbox secrets retire billing --local');
  expect([await dev.deliver(invoice('a'), 'A'), await dev.deliver(invoice('b'), 'B')]).toEqual([200, 200]);

  for (const secret of ['C', 'D']) await set('billing', secret);
  const refused = await set('billing', 'E');
  expect(refused.code).toBe(1);
  expect(Date.parse(/the oldest ends at (\S+),/.exec(refused.stderr)[1])).toBe(first.until);
  expect(refused.stderr).toContain('webhook-inbox secrets retire billing --local');

  await dev.json('secrets', 'retire', 'billing');
  expect((await set('billing', 'D')).stdout).toBe('That is the secret of billing already; nothing was changed.\n');
});

test("Notion's token is shown by its command alone, until the secret is set", async () => {
  const token = () => dev.local(['secrets', 'token', 'notion']);
  const body = JSON.stringify({ verification_token: 'secret_fromNotion' });
  expect((await fetch(`${dev.url}/webhooks/notion`, { method: 'POST', body })).status).toBe(200);

  const { stdout } = await token();
  expect(stdout).toBe('secret_fromNotion\n');
  await set('notion', stdout);

  expect(await token()).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('no token is kept') });
  expect(dev.output).toContain('webhook-inbox secrets token notion --local');
  expect(dev.output).not.toContain('secret_fromNotion');
});
