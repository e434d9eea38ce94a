import type { Command } from 'commander';
import { UserError } from '../model/errors';
import { printable } from '../model/printable';
import { type ApplyOptions, type BulkResult, Ledger } from '../operations/bulk';
import { describeUnfinished, type Unfinished } from '../operations/erase';
import { explainStop } from '../operations/explain-error';
import type { Preview } from '../operations/preview';
import { confirm } from './ask';
import { counted, note, report } from './output';
import { withProgress } from './progress';

interface Appliable extends Preview {
  apply(options?: ApplyOptions): Promise<BulkResult & { readonly missed?: number }>;
}

/** What only an erasure has to say. */
interface Erasure {
  readonly objects?: number;
  readonly unfinished?: readonly Unfinished[];
}

/** Shows what a plan would change and, unless this is a dry run, asks and applies it. */
export async function carryOut(
  command: Command,
  [verb, past]: [string, string],
  plan: Appliable,
  erasure: Erasure = {},
): Promise<void> {
  const { dryRun = false, rate } = command.opts();
  const { count: matched, destinations, notRunning } = plan;
  const facts = { dryRun, matched, destinations, notRunning, ...erasure };
  const subject = (events: number): string =>
    counted(events, 'event') + (erasure.objects ? ` and ${counted(erasure.objects, 'object')}` : '');
  const details = [
    ...Object.entries(destinations).map(([name, count]) => `${name}: ${counted(count, 'run')}`),
    ...notRunning.map(({ destination, count, detail }) => `${destination}: ${count} will not run now (${detail})`),
    ...(erasure.unfinished?.length ? [`Given up: ${describeUnfinished(erasure.unfinished)}`] : []),
  ].map((line) => `  ${printable(line)}`);
  if (dryRun) {
    const headline = `Would ${verb.toLowerCase()} ${subject(matched)}.`;
    return report(command, { ...facts, changed: 0, busy: 0 }, () => [headline, ...details].join('\n'));
  }

  if (details.length > 0) note([`To ${verb.toLowerCase()}, by destination:`, ...details].join('\n'));
  if (matched > 0 || erasure.objects) await confirm(command, `${verb} ${subject(matched)}?`);
  const ledger = new Ledger();
  const result = await withProgress(
    (meter) => plan.apply({ rate, ledger, onProgress: (done, total) => meter.show(`${done} of ${total}`) }),
    'What was done stays done; run this again to finish.',
  ).catch((cause: unknown) => {
    throw new UserError(`${explainStop(cause, ledger.done, matched)}; run this again to finish`, { cause });
  });
  report(command, { ...facts, ...result }, () => `${past} ${subject(result.changed)}.`);

  const { busy, missed = 0 } = result;
  // An erasure passes over only what it has missed, or what has expired.
  if (ledger.shortfall && missed === 0) note(ledger.shortfall);
  if (busy > 0) note(`error: a processor was still at work on ${counted(busy, 'event')}; run this again`);
  if (missed > 0) note(`error: ${counted(missed, 'event')} came or got new work meanwhile; run this again`);
  if (busy + missed > 0) process.exitCode = 1;
}
