import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

export const FOLDER = path.join(__dirname, 'recorded');

/**
 * Runs `check(fixture)`, which declares tests, for each of `recorded/{subject}-{first…last}.json`.
 * The number is a stored format, and a subject has a fixture for each one that changed it.
 * A missing one fails. With WRITE_FIXTURES=1, `record()` makes the last, and never replaces one.
 */
export function describeRecorded(subject, { record = undefined, first = 1, last = first }, check) {
  for (let number = first; number <= last; number++) {
    const name = `${subject}-${number}.json`;
    const file = path.join(FOLDER, name);
    if (existsSync(file)) {
      describe(name, () => {
        check(JSON.parse(readFileSync(file, 'utf8')));
      });
      continue;
    }
    test(`${name} is recorded`, async () => {
      if (number < last) throw new Error(`only the release that wrote ${name} could; restore it from git`);
      if (!record || !process.env.WRITE_FIXTURES)
        throw new Error(`${name} is missing; if it is new, record it: npx tsx scripts/record-fixtures.ts`);
      const fixture = await record();
      mkdirSync(FOLDER, { recursive: true });
      writeFileSync(file, `${JSON.stringify(fixture)}\n`, { flag: 'wx' });
    });
  }
}
