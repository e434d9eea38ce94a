import type { Command } from 'commander';
import { UserError } from '../../model/errors';
import { pause, pauseSource, resume, resumeSource } from '../../operations/pause';
import { connect } from '../connect';
import { examples, word } from '../options';
import { report } from '../output';

type Target = { readonly destination: string } | { readonly source: string };

export function addPause(program: Command): void {
  program
    .command('pause')
    .description('stop running a destination or a source; its events are still accepted, and spend no attempts')
    .argument('[destination]')
    .option('--source <name>', "hold all that this source's events would run", word)
    .addHelpText('after', examples('pause ledger', 'pause --source stripe'))
    .action(async (destination: string | undefined, { source }: { source?: string }, command: Command) => {
      const target = targetOf('pause', destination, source);
      const inbox = await connect(command);
      await ('source' in target ? pauseSource(inbox, target.source) : pause(inbox, target.destination));
      const undo = inbox.runtime.hints.command(`resume ${destination ?? `--source ${source}`}`);
      report(
        command,
        { ...target, paused: true },
        () => `Paused ${destination ?? source}. Its events wait until: ${undo}`,
      );
    });

  program
    .command('resume')
    .description('run a paused destination or source again, on everything that waited')
    .argument('[destination]')
    .option('--source <name>', 'resume this source', word)
    .addHelpText('after', examples('resume ledger', 'resume --source stripe'))
    .action(async (destination: string | undefined, { source }: { source?: string }, command: Command) => {
      const target = targetOf('resume', destination, source);
      const inbox = await connect(command);
      await ('source' in target ? resumeSource(inbox, target.source) : resume(inbox, target.destination));
      report(
        command,
        { ...target, paused: false },
        () => `Resumed ${destination ?? source}. The next sweep wakes what waited.`,
      );
    });
}

function targetOf(verb: string, destination: string | undefined, source: string | undefined): Target {
  if (source === undefined && destination !== undefined) return { destination };
  if (source !== undefined && destination === undefined) return { source };
  throw new UserError(`give either a destination or a source, as "${verb} ledger" or "${verb} --source stripe"`);
}
