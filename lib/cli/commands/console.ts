import path from 'node:path';
import type { Command } from 'commander';
import { connect, type GlobalOptions, targetFlags } from '../connect';
import { findDataDir } from '../data-dir';
import { examples, port } from '../options';
import { note, report } from '../output';

export function addConsole(program: Command): void {
  program
    .command('console')
    .description('serve a page for looking into the inbox, on this machine only')
    .option('--port <number>', 'the port, on 127.0.0.1 (default: the same for an inbox each time)', port)
    .addHelpText('after', examples('console', 'console --inbox prod --region eu-west-1'))
    .action(async (options: { port?: number }, command: Command) => {
      const inbox = await connect(command);
      const { startConsole } = await import('../../console/server');
      const { dataDir } = command.optsWithGlobals<GlobalOptions>();
      // A queue's URL names its account and region.
      const home = inbox.endpoints ? path.resolve(dataDir ?? findDataDir()) : inbox.resources.queueUrl;
      const { url } = await startConsole(() => inbox, { port: options.port, targetFlags: targetFlags(command), home });
      report(command, { url }, () => url);
      note('Open this address; it works until you stop this command with Ctrl-C.');
    });
}
