// Which config and data directory a command takes, from each folder of a project.
import { mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { cli, makeProject, ROOT, run, startDev } from '../support/cli';

const CONFIG = 'webhooks.config.json';
const DATA = '.webhook-inbox/secrets.json';

test.each([
  ['no project', [], '.', '.webhook-inbox'],
  ['a project that has not run', [CONFIG], '.', '.webhook-inbox'],
  ['a subfolder of one that has not run', [CONFIG], 'a/b', '../../.webhook-inbox'],
  ['a subfolder of one whose config has another name', [DATA], 'a', '../.webhook-inbox'],
  ['a workspace below the project', [CONFIG, DATA, 'a/package.json'], 'a', '../.webhook-inbox'],
  ['a subfolder with data of its own', [CONFIG, DATA, `a/${DATA}`], 'a', '.webhook-inbox'],
  ['the folder of a config that --config named', ['package.json', DATA, `a/${CONFIG}`], 'a', '../.webhook-inbox'],
  ['an inbox within another', ['package.json', CONFIG, DATA, `a/${CONFIG}`], 'a/b', '../.webhook-inbox'],
  ['a project below stray data', [DATA, 'a/package.json', `a/${CONFIG}`], 'a', '.webhook-inbox'],
])('the data directory, from %s', async (_, files, folder, expected) => {
  const cwd = path.join(makeProject(Object.fromEntries(files.map((file) => [file, {}]))).dir, folder);
  mkdirSync(cwd, { recursive: true });
  const script = `require(${JSON.stringify(path.join(ROOT, 'dist/lib/cli/data-dir'))}).findDataDir()`;

  expect((await run(process.execPath, ['-p', script], { cwd })).stdout.trim()).toBe(path.normalize(expected));
});

test('dev, --local and postgres schema find the project from its subfolders', async () => {
  const { dir } = makeProject({
    [CONFIG]: {
      secrets: { shop: {} },
      sources: { stripe: { provider: 'stripe' } },
      destinations: { log: { handler: './handlers/log.ts' } },
    },
    'handlers/log.ts': 'export default () => undefined;',
    'src/routes/index.ts': '',
    'pnpm-lock.yaml': '',
  });
  const elsewhere = { cwd: path.join(dir, 'src/routes') };
  const dev = await startDev(path.join(dir, 'handlers'));

  expect(await cli(['send', 'stripe', '--local'], elsewhere)).toMatchObject({ code: 0 });
  expect((await cli(['events', 'list', '--local'], { cwd: dir })).stdout).toContain('stripe');
  expect((await cli(['dev', '--port', '0'], elsewhere)).stderr).toContain('another "webhook-inbox dev" is using');
  expect(await cli(['postgres', 'schema'], elsewhere)).toMatchObject({ code: 0 });
  expect(readdirSync(path.join(dir, 'handlers'))).toEqual(['log.ts']);
  expect(dev.output).toContain('pnpm exec webhook-inbox send stripe --local\n');
  await dev.stop();
});
