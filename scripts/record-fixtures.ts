// Records anew the fixtures of every format that is not yet released, with today's code, and then checks them.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { RELEASED_FORMAT } from '../test/compatibility/released';

const ROOT = path.join(__dirname, '..');
const TESTS = 'test/compatibility';
/** The docs are numbered by release, and not by format. */
const FIXTURE = /^(?!docs-).+-(\d+)(?:\.json)?$/;

function jest(env: Record<string, string> = {}, ...flags: string[]): void {
  const args = [require.resolve('jest/bin/jest'), TESTS, '--runInBand', ...flags];
  execFileSync(process.execPath, args, {
    cwd: ROOT,
    stdio: 'inherit',
    env: { ...process.env, ALL_SUITES: '1', ...env },
  });
}

for (const folder of [path.join(ROOT, TESTS), path.join(ROOT, TESTS, 'recorded')]) {
  for (const name of readdirSync(folder))
    if (Number(FIXTURE.exec(name)?.[1]) > RELEASED_FORMAT) rmSync(path.join(folder, name), { recursive: true });
}
jest({ WRITE_FIXTURES: '1' }, '--testNamePattern', 'is recorded$');
jest();
