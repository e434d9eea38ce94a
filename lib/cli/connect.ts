import type { Command } from 'commander';
import { quote } from 'shell-quote';
import { UserError } from '../model/errors';
import type { Connection } from '../operations/connection';
import { type Inbox, openInbox } from '../operations/inbox';
import { hintsFor } from '../runtime/hints';
import { findDataDir } from './data-dir';

export interface GlobalOptions {
  readonly local?: boolean;
  readonly dataDir?: string;
  readonly inbox?: string;
  readonly region?: string;
  readonly json?: boolean;
}

/** The inbox that the command line names, local or deployed. */
export async function connect(command: Command): Promise<Inbox> {
  const connection = await connectionOf(command);
  const hints = hintsFor({ cliFlags: targetFlags(command) });
  return openInbox({ ...connection, runtime: { ...connection.runtime, hints } });
}

async function connectionOf(command: Command): Promise<Connection> {
  const { local, dataDir, inbox, region } = command.optsWithGlobals<GlobalOptions>();
  if (!local && dataDir === undefined) {
    const { connectDeployed } = await import('../operations/connect-deployed');
    return connectDeployed({ inbox, region });
  }
  if (inbox !== undefined)
    throw new UserError('--inbox names a deployed inbox, and --local or --data-dir a local one; give one of them');
  const { connectLocal } = await import('../local/connect-local');
  return connectLocal(dataDir ?? findDataDir());
}

/** As `connect`, but reached at `--url` where that is given. */
export async function connectAt(command: Command, baseUrl: string | undefined): Promise<Inbox> {
  const inbox = await connect(command);
  return baseUrl === undefined ? inbox : { ...inbox, baseUrl };
}

/** The flags that chose the inbox. */
export function targetFlags(command: Command): string {
  const { local, dataDir, inbox, region } = command.optsWithGlobals<GlobalOptions>();
  const flags = [
    local && '--local',
    dataDir && `--data-dir ${quote([dataDir])}`,
    inbox && `--inbox ${inbox}`,
    region && `--region ${region}`,
  ];
  return flags.filter(Boolean).join(' ');
}
