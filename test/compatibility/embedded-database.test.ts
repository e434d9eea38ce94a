// An embedded database is too large to record. It opens while it keeps its place and PostgreSQL's major version.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { billing } from '../support/billing';
import { startWithFiles } from '../support/test-inbox';
import { describeRecorded } from './recorded';

const CONFIG = {
  secrets: { shop: {} },
  sources: { billing },
  destinations: { rows: { mirror: 'invoices', postgres: 'shop' } },
};

async function record() {
  const { inbox } = await startWithFiles({}, {}, { config: CONFIG });
  const files = readdirSync(inbox.dataDir, { recursive: true }).map(String);
  const [file] = files.filter((name) => path.basename(name) === 'PG_VERSION').sort((a, b) => a.length - b.length);
  const version = readFileSync(path.join(inbox.dataDir, file), 'utf8').trim();
  return { folder: path.dirname(file).split(path.sep), version };
}

describeRecorded('embedded-database', { record, first: 2 }, (recorded) => {
  test('a new one lies in the same folder, under the same major version', async () => {
    expect(await record()).toEqual(recorded);
  });
});
