import { BIN, makeProject, start, until } from '../support/cli';

test('dev names a damaged secrets.json, quotes none of it, and ends', async () => {
  const { dir } = makeProject({
    'webhooks.config.json': {
      sources: { github: { provider: 'github' } },
      destinations: { sync: { handler: './sync.js' } },
    },
    'sync.js': 'export default () => undefined;',
    '.webhook-inbox/secrets.json': 'hunter2',
  });
  const dev = start([BIN, 'dev', '--port', '0'], dir);

  await until(() => dev.child.exitCode === 1 && dev.output, 20_000);
  expect(dev.output).toContain('secrets.json is damaged');
  expect(dev.output).not.toContain('hunter2');
});
