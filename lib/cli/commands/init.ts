import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { emailProblem } from '../../model/email';
import { askOptional } from '../ask';
import { examples } from '../options';
import { note, report } from '../output';
import { SCRIPTS, scaffold } from '../scaffold';

// Not `npm test`, since a project's own script of that name is kept.
const NEXT_STEPS = `
  npm install                              for the CDK CLI and the types
  ${SCRIPTS.test.padEnd(40)} test the handler
  npx webhook-inbox dev                    run the inbox on this machine
  npx webhook-inbox send stripe --local    from another terminal
  npx cdk bootstrap && npx cdk deploy      put it in your AWS account`;

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a working app: config, a handler, a test and a CDK stack')
    .argument('[dir]', 'the folder to write to', '.')
    .option('--alarm-email <address>', 'where alarms go; written to cdk.json (default: asks, on a terminal)', email)
    .addHelpText('after', examples('init', 'init services/webhooks --alarm-email oncall@example.com'))
    .action(async (dir: string, options: { alarmEmail?: string }, command: Command) => {
      const {
        files,
        hasPackage,
        alarmEmail = null,
      } = await scaffold(
        dir,
        async () =>
          options.alarmEmail ?? askOptional('E-mail address for alarms (Enter to set it later)', emailProblem),
      );
      const next = dir === '.' ? 'Next' : `Next, in ${dir}`;
      report(command, { files, alarmEmail }, () => `Wrote ${files.join(', ')}.\n\n${next}:${NEXT_STEPS}`);
      if (alarmEmail === null)
        note(
          `\nAlarms will reach nobody until you set "alarmEmail" to an address, under "context" in ${path.join(dir, 'cdk.json')}.`,
        );
      if (!hasPackage)
        note('\nIts package.json does not name webhook-inbox yet: install it there as you did this copy.');
    });
}

function email(typed: string): string {
  const problem = emailProblem(typed.trim());
  if (problem) throw new InvalidArgumentError(`It ${problem}.`);
  return typed.trim();
}
