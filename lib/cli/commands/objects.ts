import type { Command } from 'commander';
import type { Doubt } from '../../model/object';
import { printable, printableJson } from '../../model/printable';
import { dismissDoubts, getObject, listDoubts, planReset } from '../../operations/objects';
import { objectTimeline } from '../../operations/timeline';
import { confirm, withConsent } from '../ask';
import { connect } from '../connect';
import { count, examples, word } from '../options';
import { counted, note, report, shortTime, table, wantsJson } from '../output';
import { addAllObjects } from './all-objects';

export function addObjects(program: Command): void {
  const objects = program
    .command('objects')
    .description("list or replay objects, show one's state and history, or reset its version");
  const doubts = program.command('doubts').description('list and dismiss gaps, undecided ties and times far ahead');
  const aboutObject = (command: Command): Command =>
    command.argument('<source>').argument('<id>', "an event's objectId, or the provider's own id", word);

  addAllObjects(objects);

  aboutObject(objects.command('get').description('show the latest known state'))
    .addHelpText('after', examples('objects get stripe invoice:in_1Abc'))
    .action(async (source: string, id: string, _options, command: Command) => {
      report(
        command,
        await getObject(await connect(command), source, id),
        ({ state, doubts, deleted, reset, ...facts }) => {
          const rows = [...Object.entries(facts), ['deleted', String(deleted)], ['doubts', describeDoubts(doubts)]];
          if (reset) rows.push(['reset', 'its next event will be current']);
          return `${table([], rows)}\n\n${printableJson(state, 2)}`;
        },
      );
    });

  aboutObject(objects.command('timeline').description("list an object's events in version order"))
    .option('--limit <number>', 'how many of the latest', count, 200)
    .addHelpText('after', examples('objects timeline stripe in_1Abc'))
    .action(async (source: string, id: string, { limit }: { limit: number }, command: Command) => {
      report(command, await objectTimeline(await connect(command), source, id, limit), (entries) =>
        table(
          ['VERSION', 'TYPE', 'ID', 'RECEIVED', 'OUTCOME', 'STATUS', ''],
          entries.map((entry) => [
            entry.versionAt?.replace('.000Z', 'Z') ?? entry.version,
            entry.type,
            entry.id,
            shortTime(entry.receivedAt),
            entry.isTied ? 'tie' : entry.outcome,
            entry.status,
            entry.isLatest ? '← state' : '',
          ]),
        ),
      );
    });

  withConsent(aboutObject(objects.command('reset')))
    .description("forget an object's version, so that its next event is current")
    .addHelpText('after', examples('objects reset billing inv-42 --dry-run', 'objects reset billing inv-42 --yes'))
    .action(async (source: string, id: string, { dryRun = false }: { dryRun?: boolean }, command: Command) => {
      const { apply, ...object } = await planReset(await connect(command), source, id);
      const subject = printable(`version ${object.version} of ${object.id}`);
      if (!dryRun) {
        await confirm(command, `Forget ${subject}, so that its next event is current even if it is older?`);
        await apply();
      }
      report(command, { dryRun, ...object }, () =>
        dryRun ? `Would forget ${subject}.` : `Forgot ${subject}. Its next event will be current.`,
      );
    });

  doubts
    .command('list')
    .description('list objects in doubt, oldest first')
    .option('--source <name>', 'from this source', word)
    .option('--limit <number>', 'how many at most', count, 50)
    .addHelpText('after', examples('doubts list --source billing'))
    .action(async ({ source, limit }: { source?: string; limit: number }, command: Command) => {
      const found = await listDoubts(await connect(command), source, limit);
      const rows = found.map((object) => [
        shortTime(object.since),
        object.source,
        object.objectId,
        describeDoubts(object.doubts),
      ]);
      report(command, found, () => (found.length > 0 ? table(['SINCE', 'SOURCE', 'OBJECT', 'DOUBTS'], rows) : ''));
      if (found.length === 0 && !wantsJson(command)) note('Nothing is in doubt.');
    });

  aboutObject(doubts.command('dismiss').description("accept an object's state as it is, and close its doubts"))
    .addHelpText('after', examples('doubts dismiss billing inv-42'))
    .action(async (source: string, id: string, _options, command: Command) => {
      const dismissed = await dismissDoubts(await connect(command), source, id);
      report(command, { dismissed }, () => `Dismissed ${counted(dismissed.length, 'doubt')}.`);
    });
}

function describeDoubts(doubts: readonly Doubt[]): string {
  const describe = (doubt: Doubt): string => {
    if (doubt.kind === 'tie') return `${doubt.events.join(', ')} tie at version ${doubt.version}`;
    if (doubt.kind === 'future') return `${doubt.event} has the version ${doubt.version}, far beyond its receipt`;
    return doubt.from === doubt.to
      ? `version ${doubt.from} is missing`
      : `versions ${doubt.from} to ${doubt.to} are missing`;
  };
  return doubts.map(describe).join('; ') || 'none';
}
