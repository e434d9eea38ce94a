import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { billing } from '../support/billing';
import { makeProject, startDev, until } from '../support/cli';
import { payloads } from './scenario';

const LAST = 2;

const folderOf = (format) => path.join(__dirname, `local-${format}`);
const newProject = () =>
  makeProject({
    'webhooks.config.json': { sources: { billing }, destinations: { sync: { handler: './sync.js' } } },
    'sync.js': `module.exports = ({ rawBody }) => require('node:fs').appendFileSync('ran.log', rawBody + '\\n');`,
  });

async function record() {
  const { dir } = newProject();
  const dev = await startDev(dir);
  await dev.local(['secrets', 'set', 'billing'], 's3cret');
  await dev.local(['pause', 'sync']);
  await new Promise((resolve) => setTimeout(resolve, 2_000));
  await dev.deliver(payloads.queued);
  await dev.deliver(payloads.done, 'forged');
  await dev.stop();
  const filter = (file) => !/(-bundles|\.gitignore|LOCK|LOG)$/.test(file);
  cpSync(path.join(dir, '.webhook-inbox'), folderOf(LAST), { recursive: true, filter });
}

if (process.env.WRITE_FIXTURES && !existsSync(folderOf(LAST))) test(`local-${LAST} is recorded`, record);

test.each(Array.from({ length: LAST }, (_, index) => index + 1))(
  'a data directory of format %i opens with its secret and its refusals, and its work is finished',
  async (format) => {
    const { dir, lines } = newProject();
    cpSync(folderOf(format), path.join(dir, '.webhook-inbox'), { recursive: true });
    const dev = await startDev(dir);

    expect(await dev.json('status')).toMatchObject({ unfinished: 1, secretsNotSet: [] });
    // Format 1 kept no refusals.
    expect(await dev.json('refusals', '--since', '2020-01-01')).toMatchObject(
      format === 1 ? [] : [{ source: 'billing', reason: 'mismatch' }],
    );
    await dev.local(['resume', 'sync']);
    await until(() => lines('ran.log').length);

    expect(lines('ran.log')).toEqual([JSON.stringify(payloads.queued)]);
    expect(await dev.deliver(payloads.done)).toBe(200);
  },
);
