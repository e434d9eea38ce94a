import type { Command } from 'commander';
import { UserError } from '../../model/errors';
import { printable } from '../../model/printable';
import { examine } from '../../operations/doctor';
import type { Check } from '../../operations/doctor/check';
import type { Inbox } from '../../operations/inbox';
import { confirm, withConsent } from '../ask';
import { connectAt } from '../connect';
import { examples } from '../options';
import { note, paint, printLine, report, wantsJson } from '../output';
import { ENDING_SIGNALS } from '../signals';

/** Long enough for the sweep to make up for a nudge that was lost. */
const PROCESSING_WAIT_MS = 150_000;

const DEEP_PLAN =
  'It sends about a dozen probes, of which one fails and one dies, and removes them afterwards. No destination is called.';
const RINGS = 'Every alarm rings and clears once, and so notifies whoever is subscribed.';

export function addDoctor(program: Command): void {
  withConsent(
    program
      .command('doctor')
      .description('check a deployed inbox from end to end, with a probe that reaches no destination')
      .option('--url <url>', "what precedes /webhooks/{source} (default: the inbox's own address)")
      .option('--deep', 'take about five minutes to try what only AWS can show; rings every alarm, and asks first'),
  )
    .addHelpText('after', examples('doctor', 'doctor --url https://hooks.example.com', 'doctor --deep'))
    .action(async ({ url, deep, dryRun }: { url?: string; deep?: boolean; dryRun?: boolean }, command: Command) => {
      if (dryRun && !deep) throw new UserError('--dry-run only has a meaning with --deep');
      const inbox = await connectAt(command, url);
      await (deep ? runDeep(command, inbox) : show(command, examine(inbox, PROCESSING_WAIT_MS)));
    });
}

async function runDeep(command: Command, inbox: Inbox): Promise<void> {
  const { assertDeepFits, examineDeeply } = await import('../../operations/doctor/deep');
  assertDeepFits(inbox);
  const { awsSettings } = inbox;
  const plan = awsSettings ? `${DEEP_PLAN} ${RINGS}` : DEEP_PLAN;
  if (command.opts().dryRun) return report(command, { dryRun: true, plan }, () => plan);
  note(plan);
  if (awsSettings) await confirm(command, `Ring every alarm of ${inbox.resources.name}?`);

  const about = {
    version: command.parent?.version(),
    node: process.version,
    region: awsSettings?.region ?? 'local',
    at: new Date().toISOString(),
  };
  if (!wantsJson(command))
    await printLine(`webhook-inbox ${about.version}, Node ${about.node}, ${about.region}, ${about.at}`);
  await interruptibly((signal) => show(command, examineDeeply(inbox, PROCESSING_WAIT_MS, signal), about, signal));
}

/** Turns whatever would end the process into `signal`, since a dead probe that stays keeps an alarm ringing. */
async function interruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const stopping = new AbortController();
  const stop = (): void => {
    // Under npx, one Ctrl-C can come twice.
    if (stopping.signal.aborted) return;
    stopping.abort();
    note('Interrupted; cleaning up.');
  };
  // Ctrl-C also ends a reader such as `tee`, and other commands exit as soon as theirs has gone.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners('error').on('error', stop);
  for (const name of ENDING_SIGNALS) process.on(name, stop);
  try {
    await work(stopping.signal);
  } finally {
    for (const name of ENDING_SIGNALS) process.off(name, stop);
  }
}

async function show(command: Command, results: AsyncIterable<Check>, about = {}, signal?: AbortSignal): Promise<void> {
  const checks: Check[] = [];
  for await (const check of results) {
    checks.push(check);
    const verdict = !check.ok ? paint.red('FAIL') : check.isAdvice ? paint.yellow('note') : paint.green('ok  ');
    // Not printLine, which would wait for a reader that has gone.
    if (!wantsJson(command)) process.stdout.write(`${verdict}  ${check.name.padEnd(10)}  ${printable(check.detail)}\n`);
  }
  const ok = !signal?.aborted && checks.every((check) => check.ok);
  report(command, { ok, ...about, checks }, () => '');
  if (!ok) process.exitCode = signal?.aborted ? 130 : 1;
}
