import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { describeError, UserError } from '../../model/errors';
import { sourcesAmong } from '../../model/pauses';
import { printable } from '../../model/printable';
import { startBackup } from '../../operations/backup/backup';
import { planRestore, type RestorePlan, type RestoreResult } from '../../operations/backup/restore';
import { explainError } from '../../operations/explain-error';
import type { Inbox } from '../../operations/inbox';
import { confirm, withConsent } from '../ask';
import { connect } from '../connect';
import { examples } from '../options';
import { counted, note, report } from '../output';
import { withProgress } from '../progress';
import { writeWhole } from '../write-whole';

export function addBackup(program: Command): void {
  program
    .command('backup')
    .description('write out all that the inbox knows but its secrets')
    .argument('<file>', 'where to write it, or - for standard output')
    .addHelpText('after', examples('backup inbox.jsonl.gz', 'backup - | aws s3 cp - s3://backups/inbox.jsonl.gz'))
    .action(async (file: string, _options, command: Command) => {
      if (file === '-' && process.stdout.isTTY) throw new UserError('a backup is no text; name a file, or pipe it');
      const inbox = await connect(command);
      const sizeOf = ({ events, objects }: { events: number; objects: number }): string =>
        `${counted(events, 'event')} and ${counted(objects, 'object')}`;
      const counts = await withProgress(async (meter) => {
        const { stream, counts } = startBackup(inbox, (soFar) => meter.show(sizeOf(soFar)));
        await (file === '-' ? writeOut(stream) : writeWhole(stream, file));
        return counts;
      });

      const summary = `Wrote ${sizeOf(counts)}.`;
      if (file === '-') note(summary);
      else report(command, { file, ...counts }, () => summary);
      if (counts.running > 0)
        note(
          `This inbox goes on with ${counted(counts.running, 'event')}, which would run again wherever the file is restored. For a move, first pause every source.`,
        );
    });

  withConsent(program.command('restore').description('merge a backup into this inbox, which may be in use'))
    .argument('<file>')
    .addHelpText('after', examples('restore inbox.jsonl.gz --dry-run', 'restore inbox.jsonl.gz --region eu-west-1'))
    .action(async (file: string, { dryRun = false }: { dryRun?: boolean }, command: Command) => {
      if (file === '-') throw new UserError('restore checks a backup whole before it writes anything, so name a file');
      const inbox = await connect(command);
      const plan = await withProgress((meter) => planRestore(inbox, file, (items) => meter.show(`${items} checked`)));
      const { apply, ...facts } = plan;
      if (dryRun) return report(command, { dryRun, ...facts }, () => describePlan(plan));

      note(describePlan(plan));
      await confirm(command, `Merge it into ${inbox.resources.name}?`);
      const result = await withProgress(
        (meter) => apply((done, total) => meter.show(`${done} of ${total}`)),
        'What was merged stays; run this again to finish.',
      ).catch((cause: unknown) => {
        throw new UserError(`the restore stopped part-way: ${explainError(cause)}. Run it again to finish`);
      });
      report(command, { dryRun, ...facts, result }, () => describeResult(inbox, result));
      if (result.events.busy > 0)
        throw new UserError(`a processor was still at work on ${counted(result.events.busy, 'event')}; run this again`);
    });
}

async function writeOut(stream: Readable): Promise<void> {
  // For other commands a reader that leaves has seen enough. This one must not pass for a success.
  process.stdout.prependOnceListener('error', (error) => {
    note(`error: standard output did not take the whole backup: ${describeError(error)}; check what reads it`);
    process.exit(1);
  });
  await pipeline(stream, process.stdout, { end: false });
}

function describePlan({ from, events, unfinished, objects, unknown }: RestorePlan): string {
  const { sources, destinations } = unknown;
  return [
    `The backup of ${from.inbox} from ${from.at} has ${counted(events, 'event')}, ${unfinished} of them unfinished or dead, and ${counted(objects, 'object')}.`,
    sources.length > 0 &&
      `This inbox has no source named ${sources.join(' or ')}. Their events come over all the same.`,
    destinations.length > 0 &&
      `This inbox has no destination named ${destinations.join(' or ')}, so their work would fail. Add them first, or give one "renamedFrom".`,
  ]
    .flatMap((line) => (line ? printable(line) : []))
    .join('\n');
}

function describeResult({ runtime, store }: Inbox, { events, objects, paused }: RestoreResult): string {
  const line = (what: string, { added, merged, kept }: RestoreResult['events']): string =>
    `${what}: ${added} added, ${merged} merged, ${kept} needed nothing.`;
  const resumes = paused.map((name) => {
    const [source] = sourcesAmong([name]);
    const target = source === undefined ? store.destinationNames.toCurrent(name) : `--source ${source}`;
    return `  ${printable(runtime.hints.command(`resume ${target}`))}`;
  });
  const pauses = resumes.length > 0 ? ['Pauses came with it. To end one:', ...resumes] : [];
  return [line('Events', events), line('Objects', objects), ...pauses].join('\n');
}
