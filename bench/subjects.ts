import type { InboxConfigInput } from '../lib/config';
import { MONTHS_KEPT } from './support/bill';
import { CONFIG, SUBJECT_CONFIG } from './support/configs';
import type { Lab } from './support/lab';
import { PRICES } from './support/prices';
import { printTable } from './support/report';
import { usageToDone } from './support/usage';

/** What a `subject` adds to an event of 2 KB, from request to done. */
export async function subjects(lab: Lab): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const [label, isUpdate] of [
    ['A new object', false],
    ['A newer version of an object', true],
  ] as const) {
    const measure = (config: InboxConfigInput) => usageToDone(lab, lab.ours(config).bundles, { config, isUpdate });
    const [plain, named] = [await measure(CONFIG), await measure(SUBJECT_CONFIG)];
    const more = (figure: keyof typeof plain): number => named[figure] - plain[figure];
    const dollars = more('writeUnits') * PRICES.writeUnit + more('tableBytes') * MONTHS_KEPT * PRICES.tableByteMonth;
    rows.push([label, more('calls'), more('writeUnits'), more('tableBytes'), (dollars * 1e6).toFixed(2)]);
  }
  printTable('What a subject adds to an event', ['', 'Calls', 'Write units', 'Bytes', 'Dollars for a million'], rows);
}
