import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Part } from './run-part';

const ROOT = path.join(__dirname, '../..');
/** All that decides how a seed plays out. */
const SOURCES = ['lambdas', 'lib', 'virtual-aws', 'test/simulation', 'test/support', 'package-lock.json'];

function sourceDigest(): string {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', ...SOURCES];
  const files = execFileSync('git', args, { cwd: ROOT, encoding: 'utf8' }).split('\0').filter(Boolean).sort();
  const digest = createHash('sha256');
  for (const file of files) digest.update(`${file}\0`).update(readFileSync(path.join(ROOT, file)));
  return digest.digest('hex');
}

/** Keeps finished parts in a file, so that a run of hours can be interrupted. A part counts only for the same source. */
export function openJournal(file: string): (range: string, run: () => Promise<Part>) => Promise<Part> {
  const source = sourceDigest();
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  const entries = lines.map((line) => JSON.parse(line)).filter((entry) => entry.source === source);
  return async (range, run) => {
    const known = entries.find((entry) => entry.range === range);
    if (known) return known.part;
    const part = await run();
    if (sourceDigest() !== source) throw new Error('the source has changed since this run began; start it again');
    appendFileSync(file, `${JSON.stringify({ source, range, part })}\n`);
    return part;
  };
}
