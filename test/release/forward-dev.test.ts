// What `dev` tells someone who puts the inbox in front of a route.
import { createServer } from 'node:net';
import { billing, invoice } from '../support/billing';
import { makeProject, startDev, until } from '../support/cli';

const start = (http) =>
  startDev(
    makeProject({
      'webhooks.config.json': {
        sources: { billing, second: billing },
        destinations: { app: { http, signAs: 'provider' } },
      },
    }).dir,
  );

test("it names a destination's secret that is not set, beside the first source's", async () => {
  const dev = await start('http://127.0.0.1:1/hooks');

  await until(() => dev.output.includes('Set a secret'));
  expect(dev.output.match(/secrets set \w+/g)).toEqual(['secrets set billing', 'secrets set app']);
});

test('a route that is down is a failed request, and not a TypeError', async () => {
  const route = createServer().listen(0, '127.0.0.1');
  const { port } = (await until(() => route.address())) as { port: number };
  const dev = await start(`http://127.0.0.1:${port}/hooks`);
  for (const name of ['billing', 'app']) await dev.local(['secrets', 'set', name], 's3cret');
  route.close();

  expect(await dev.deliver(invoice('e1'))).toBe(200);

  await until(() => dev.output.includes('app attempt 1'));
  expect(dev.output).toContain('app attempt 1: the request failed: Error ECONNREFUSED;');
});
