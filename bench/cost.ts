import type { InboxConfigInput } from '../lib/config';
import {
  type Bill,
  billOfEvents,
  billOfOne,
  EVENTS_PER_MONTH,
  MINUTES_PER_MONTH,
  printBills,
  totalOf,
} from './support/bill';
import { CONFIG, LANE_CONFIG, TRANSACT_CONFIG } from './support/configs';
import { idleBill } from './support/idle';
import type { Lab } from './support/lab';
import { usageThroughOutage } from './support/outage';
import { ASSUMED, PRICES } from './support/prices';
import { format, printTable, sizeLabel } from './support/report';
import { type EventUsage, usageOfForgery, usageToDone } from './support/usage';

const LARGER_BODIES = [10_000, 30_000, 100_000, 1_000_000];
/** The construct's default `throttle`, for each source. */
const THROTTLE_PER_SECOND = 1_000;
const INSTANCES = 10;
const SOURCES = 3;

/** Prices what was measured. `plain` is the use of an event of 2 KB, with the CPU time of functions that have warmed up. */
export async function cost(lab: Lab, plain: EventUsage): Promise<void> {
  const { memoryMb } = lab.ours(CONFIG);
  const measure = (config: InboxConfigInput, bytes?: number): Promise<EventUsage> =>
    usageToDone(lab, lab.ours(config).bundles, { config, bytes });
  const unwarmed = await measure(CONFIG);
  // These runs are too short to warm up, so only what they add to the plain one's CPU time counts.
  const warmed = (usage: EventUsage): EventUsage => ({
    ...usage,
    cpuMs: plain.cpuMs + Math.max(0, usage.cpuMs - unwarmed.cpuMs),
  });
  const billFor = (usage: EventUsage): Bill => billOfEvents(warmed(usage), memoryMb.processor);

  const [update, transact, lane] = [
    await usageToDone(lab, lab.ours(CONFIG).bundles, { isUpdate: true }),
    await measure(TRANSACT_CONFIG),
    await measure(LANE_CONFIG),
  ];
  const outage = await usageThroughOutage(lab);
  printTable(
    'Other events of 2 KB',
    ['', 'Calls', 'Write units', 'Invocations of the processor'],
    Object.entries({
      'A newer version of an object': update,
      'With `transact` of one small item': transact,
      'For a destination with `concurrency`': lane,
      'One that fails every attempt, dies, and is redriven': outage,
    }).map(([label, { calls, writeUnits, receives }]) => [label, calls, writeUnits, receives]),
  );

  const bills: Record<string, Bill> = {
    '2 KB': billOfEvents(plain, memoryMb.processor),
    '2 KB, `transact`': billFor(transact),
  };
  for (const bytes of LARGER_BODIES) bills[sizeLabel(bytes)] = billFor(await measure(CONFIG, bytes));
  printBills('Estimated dollars for a million events, by body size', bills);
  const idle = await idleBill(lab, CONFIG);
  printBills('Estimated dollars for an idle month, with one source and one handler', { Dollars: idle });

  const more = (usage: EventUsage): number => totalOf(billFor(usage)) - totalOf(billFor(unwarmed));
  const forged = totalOf(billOfOne(await usageOfForgery(lab), memoryMb.ingest));
  const secretReads = (INSTANCES * SOURCES - 1) * MINUTES_PER_MONTH * PRICES.secretRead;
  const nat = (MINUTES_PER_MONTH / 60) * PRICES.natHour + EVENTS_PER_MONTH * natBytesOf(plain) * PRICES.natByte;
  printTable(
    'Estimated dollars that each of these adds to a month with a million events',
    ['', 'Dollars'],
    Object.entries({
      'A destination with a lane of its own, while idle': totalOf(await idleBill(lab, LANE_CONFIG)) - totalOf(idle),
      'All events through that lane': more(lane),
      "A day's outage of the destination, and a redrive": more(outage) / 30,
      [`${INSTANCES} instances of ingest that each read ${SOURCES} secrets`]: secretReads,
      'An `encryptionKey`': keyDollars(),
      'The processor in a VPC, behind one NAT gateway': nat,
      'A million forged requests': forged * 1e6,
      [`An hour of them, at the throttle of ${format(THROTTLE_PER_SECOND)} a second`]:
        forged * THROTTLE_PER_SECOND * 3_600,
    }).map(([label, dollars]) => [label, dollars.toFixed(2)]),
  );
}

/** The key, and the calls that each service makes to it. S3's are rare, with its bucket key. */
function keyDollars(): number {
  const cacheRenewals = (MINUTES_PER_MONTH / ASSUMED.keyCacheMinutes) * ASSUMED.keyCaches;
  // Secrets Manager decrypts at each read.
  return PRICES.keyMonth + (cacheRenewals + MINUTES_PER_MONTH) * PRICES.kmsCall;
}

/** Counts ingest's calls too, which never pass the gateway, so it errs on the high side. */
function natBytesOf({ wireBytes, calls }: EventUsage): number {
  return wireBytes + calls * ASSUMED.callHeaderBytes;
}
