import type { Command } from 'commander';
import { printable, printableJson } from '../../model/printable';
import type { ObjectFilter, OnMigrating } from '../../operations/find-objects';
import { type ListedObject, listObjects } from '../../operations/objects';
import { type ObjectReplayPlan, type ObjectReplayRequest, planObjectReplay } from '../../operations/replay-objects';
import { inBatches } from '../../store/streams';
import { confirm, withConsent } from '../ask';
import { connect } from '../connect';
import { examples, word } from '../options';
import { counted, note, printLine, report, table, wantsJson } from '../output';
import { type Meter, withProgress } from '../progress';

/** A list of any length is printed as it is read, so only these many rows line up. */
const ROWS_AT_ONCE = 200;

/** The subcommands of `objects` that take many at once. */
export function addAllObjects(objects: Command): void {
  const narrowed = (command: Command): Command =>
    command
      .option('--tenant <id>', 'of this account or shop', word)
      .option('--source <name>', 'from this source', word)
      .option('--kind <kind>', 'of this kind', word);

  narrowed(objects.command('list').option('--subject <id>', 'of this customer', word))
    .description('list objects, also where their events have expired; --json adds the state')
    .addHelpText('after', examples('objects list --source stripe --kind invoice', 'objects list --subject cus_1Abc'))
    .action(async (filter: ObjectFilter, command: Command) => {
      const inbox = await connect(command);
      await withProgress((meter) => {
        const found = afterProgress(listObjects(inbox, filter, tellOfMigration(meter)), meter);
        return wantsJson(command) ? printJson(found) : printTable(found);
      });
    });

  withConsent(narrowed(objects.command('replay')))
    .description("give one destination each object's latest state, as inbox.object.refreshed")
    .requiredOption('--destination <name>', 'the one that gets them', word)
    .option('--partial-filter', "go by only those rules of its filter that an object's state can answer")
    .addHelpText(
      'after',
      examples('objects replay --destination copy --dry-run', 'objects replay --destination search --kind product'),
    )
    .action(async ({ dryRun = false, ...request }: ObjectReplayRequest & { dryRun?: boolean }, command: Command) => {
      const inbox = await connect(command);
      const plan = await withProgress((meter) => planObjectReplay(inbox, request, tellOfMigration(meter)));
      const { apply, ...facts } = plan;
      if (dryRun || plan.count === 0)
        return report(command, { dryRun, ...facts, replayed: 0 }, () => describePlan(plan));

      note(describePlan(plan));
      await confirm(command, `Replay ${counted(plan.count, 'object')} to ${plan.destination}?`);
      const replayed = await withProgress(
        (meter) => apply((done) => meter.show(`${done} of ${plan.count}`)),
        'Run this again within a day to go on.',
      );
      report(command, { dryRun, ...facts, replayed }, () => `Replayed ${counted(replayed, 'object')}.`);
    });
}

function tellOfMigration(meter: Meter): OnMigrating {
  let isTold = false;
  return (entered) => {
    if (isTold) return meter.show(`${counted(entered, 'object')} found`);
    isTold = true;
    note('This inbox has no list of its objects yet. Making it reads the whole table, this once.');
  };
}

/** Clears the line of progress before anything is printed after it. */
async function* afterProgress<T>(items: AsyncGenerator<T>, meter: Meter): AsyncGenerator<T> {
  const first = await items.next().finally(meter.end);
  if (first.done) return;
  yield first.value;
  yield* items;
}

async function printJson(objects: AsyncIterable<ListedObject>): Promise<void> {
  let held: string | undefined;
  for await (const object of objects) {
    await printLine(held === undefined ? '[' : `${held},`);
    held = printableJson(object, 2).replace(/^/gm, '  ');
  }
  await printLine(held === undefined ? '[]' : `${held}\n]`);
}

async function printTable(objects: AsyncIterable<ListedObject>): Promise<void> {
  async function* rows(): AsyncGenerator<string[]> {
    for await (const { source, id, version, deleted, state } of objects)
      yield [source, id, version, deleted ? 'deleted' : state === null ? 'erased' : ''];
  }
  let head = ['SOURCE', 'OBJECT', 'VERSION', ''];
  for await (const batch of inBatches(rows(), ROWS_AT_ONCE)) {
    await printLine(table(head, batch));
    head = [];
  }
  if (head.length > 0) note('No objects match.');
}

function describePlan({ destination, count, kinds, withoutState }: ObjectReplayPlan): string {
  return [
    count === 0 ? 'No objects match.' : `${destination} will run once for each of ${counted(count, 'object')}:`,
    ...Object.entries(kinds).map(([label, number]) => `  ${printable(label)}: ${number}`),
    ...(withoutState > 0
      ? [`It passes over ${counted(withoutState, 'object')} whose state was erased or has gone.`]
      : []),
  ].join('\n');
}
