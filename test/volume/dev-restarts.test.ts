// What outlasts a run of `dev`, and how one ends that cannot go on.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { clientOf } from '../console/client';
import { billing, invoice, signBilling } from '../support/billing';
import { BIN, makeProject, start, startDev, until } from '../support/cli';

const config = { sources: { billing }, destinations: { sync: { handler: './sync.ts' } } };
const linkOf = (program) => until(() => /http:\S+#token=\S+(?=\s)/.exec(program.output)?.[0]);

async function startProject() {
  const project = makeProject({ 'webhooks.config.json': config, 'sync.ts': 'export default async () => {};' });
  const dev = await startDev(project.dir);
  await dev.local(['secrets', 'set', 'billing'], 's3cret');
  await until(async () => (await dev.deliver(invoice('first'))) === 200);
  return { project, dev };
}

test('refusals, the port of the console, `console --local` and `events tail` all outlast a restart', async () => {
  const { project, dev } = await startProject();
  await dev.deliver(invoice('forged'), 'another secret');
  const tail = start([BIN, 'events', 'tail', '--local'], project.dir);
  const { read, write } = clientOf(await linkOf(start([BIN, 'console', '--local'], project.dir)));
  const plan = await write('preview', { action: 'rerun', destination: 'sync' });
  await until(() => tail.output.includes('Waiting'));

  await dev.stop('SIGKILL');
  await expect(read('status')).rejects.toThrow(/^503 The local inbox has stopped.*webhook-inbox dev --local$/);
  await until(() => tail.output.includes('no local inbox is running'));
  const again = await startDev(project.dir);
  expect(new URL(await linkOf(again)).port).toBe(new URL(await linkOf(dev)).port);

  expect(await read('refusals', { range: '1h', limit: 1 })).toMatchObject([{ reason: 'mismatch' }]);
  expect((await again.local(['refusals'])).stdout).toContain('billing, mismatch: copy this');
  expect(await write('apply', { id: plan.id })).toEqual({ changed: 1, busy: 0 });
  await until(() => again.output.includes('first'));
  await again.deliver(invoice('second'));
  await until(() => tail.output.includes('second'));
});

test('a write that the disk refuses ends dev with one message, and loses nothing that got a 200', async () => {
  const { project, dev } = await startProject();
  await dev.stop();
  // With a listener, a write past the limit fails as on a full disk, and does not end the process.
  project.write('listen.js', "process.on('SIGXFSZ', () => {});");
  const words = [process.execPath, '-r', './listen.js', BIN, 'dev', '--port', '0'];
  const child = spawn('sh', ['-c', 'ulimit -f 200; exec "$@"', 'sh', ...words], { cwd: project.dir, timeout: 60_000 });
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]);
  let output = '';
  child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  const url = await until(() => /listening on (\S+),/.exec(output)?.[1]);

  const accepted = ['first'];
  for (let index = 0; index < 500; index++) {
    const request = signBilling('s3cret', invoice(`e${index}`, { filler: randomBytes(2_000).toString('hex') }));
    if ((await fetch(`${url}/webhooks/billing`, request).catch(() => undefined))?.status !== 200) break;
    accepted.push(`e${index}`);
  }
  const [[code], stderr] = await ended;
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^error: could not write to .*File too large.*start again\n$/),
  ]);
  expect(output).not.toContain('IO error');

  const stored = await (await startDev(project.dir)).json('events', 'list', '--limit', '1000');
  expect(accepted.length).toBeGreaterThan(1);
  expect(stored.map(({ id }) => id)).toEqual(expect.arrayContaining(accepted));
});
