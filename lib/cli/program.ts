import { Command } from 'commander';
import { addBackfill } from './commands/backfill';
import { addBackup } from './commands/backup';
import { addBulkCommands } from './commands/bulk';
import { addConnect } from './commands/connect';
import { addConsole } from './commands/console';
import { addDev } from './commands/dev';
import { addDoctor } from './commands/doctor';
import { addEvents } from './commands/events';
import { addInit } from './commands/init';
import { addListen } from './commands/listen';
import { addObjects } from './commands/objects';
import { addPause } from './commands/pause';
import { addPostgres } from './commands/postgres';
import { addProviders } from './commands/providers';
import { addReconcile } from './commands/reconcile';
import { addRefusals } from './commands/refusals';
import { addSecrets } from './commands/secrets';
import { addSend } from './commands/send';
import { addStatus } from './commands/status';
import { addTenants } from './commands/tenants';
import { addVerify } from './commands/verify';
import { DEFAULT_DATA_DIR } from './data-dir';
import { examples } from './options';
import { refuseRepeatedFlags } from './repeated-flags';

export function createProgram(): Command {
  const program = new Command('webhook-inbox')
    .description('Receive webhooks in your own AWS account: verified, stored, handled once and reconciled.')
    .version(require('webhook-inbox/package.json').version)
    .option('--local', 'act on the inbox that "dev" is running, not on the deployed one')
    .option('--data-dir <dir>', `the local inbox's data; implies --local (default: the nearest ${DEFAULT_DATA_DIR})`)
    .option('--inbox <name>', 'the deployed inbox, where a region has several')
    .option('--region <region>', 'the AWS region (default: that of your profile)')
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      'after',
      examples(
        'init',
        'providers stripe',
        'dev',
        'send stripe invoice.paid --local',
        'status',
        'events list --status dead --since 2h',
        'dlq redrive',
      ),
    );

  for (const add of [addInit, addProviders, addDev, addSecrets, addTenants, addConnect]) add(program);
  for (const add of [addSend, addListen, addStatus, addConsole]) add(program);
  addBulkCommands(program, addEvents(program));
  for (const add of [addObjects, addPause, addReconcile, addBackfill, addRefusals, addVerify]) add(program);
  for (const add of [addBackup, addPostgres, addDoctor]) add(program);
  refuseRepeatedFlags(program);
  return program;
}
