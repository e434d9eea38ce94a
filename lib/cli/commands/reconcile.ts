import type { Command } from 'commander';
import { UserError } from '../../model/errors';
import { printable } from '../../model/printable';
import { type Inbox, sourceNamed } from '../../operations/inbox';
import { type PollRequest, type Reconciled, reconcileNow } from '../../operations/reconcile';
import { endpointStatus } from '../../operations/source-status';
import { confirm, withConsent } from '../ask';
import { connect } from '../connect';
import { aboutEarlyEvents } from '../early-events';
import { examples, time } from '../options';
import { counted, note, report, shortTime } from '../output';
import { withProgress } from '../progress';

interface ReconcileOptions {
  readonly since?: number;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export function addReconcile(program: Command): void {
  withConsent(
    program.command('reconcile').description("poll the provider's API now, for events that no webhook brought"),
  )
    .argument('<source>')
    .option('--since <time>', 'reach back this far, as 2h or 2027-01-31T09:00Z (default: the last poll)', time)
    .addHelpText('after', examples('reconcile stripe', 'reconcile stripe --since 3d --dry-run'))
    .action(async (source: string, { since, dryRun = false, yes }: ReconcileOptions, command: Command) => {
      const inbox = await connect(command);
      sourceNamed(inbox, source);
      const request = { source, sinceMs: since, dryRun };
      if (since !== undefined && !dryRun && !yes) {
        const count = await poll(inbox, { ...request, dryRun: true });
        if (count.status !== 'complete')
          throw new UserError(
            `the missing events could not be counted, so nothing was done (--yes goes on without a count): ${count.error ?? 'the poll could not finish'}`,
          );
        if (count.recovered === 0) return conclude(command, count, false);
        await confirm(command, questionAbout(count, since));
      }
      const result = await poll(inbox, request);
      const endpoint = await endpointStatus(inbox, sourceNamed(inbox, source));
      if (endpoint?.problem) note(printable(`warning: ${endpoint.problem}`));
      conclude(command, result, dryRun);
    });
}

function poll(inbox: Inbox, request: PollRequest): Promise<Reconciled> {
  return withProgress((meter) =>
    reconcileNow(inbox, request, ({ listed, recovered }) => meter.show(`${listed} listed, ${recovered} missed`)),
  );
}

function questionAbout(count: Reconciled, sinceMs: number): string {
  const { source, recovered, lost } = count;
  return [
    `The inbox lacks ${counted(recovered, 'event')} of ${source} since ${shortTime(new Date(sinceMs).toISOString())}.`,
    ...(lost ? [`What happened before ${shortTime(lost.until)} cannot all be listed.`] : []),
    ...aboutEarlyEvents(count, true),
    `Run ${recovered === 1 ? 'it' : `all ${recovered}`}?`,
  ].join(' ');
}

function conclude(command: Command, result: Reconciled, dryRun: boolean): void {
  const { status, listed, recovered, lost, error } = result;
  const counts = `Listed ${counted(listed, 'event')}, and ${dryRun ? 'would recover' : 'recovered'} ${recovered}.`;
  // From a poll that could not start, "Listed 0 events" would read as an all-clear.
  const hasCounts = status === 'complete' || listed + recovered > 0;
  report(command, { ...result, dryRun }, () =>
    hasCounts ? [counts, ...aboutEarlyEvents(result, dryRun)].join('\n') : '',
  );
  if (status !== 'complete')
    throw new UserError(error ?? 'the poll could not finish; run it again, and it goes on where it stopped');
  if (lost)
    throw new UserError(
      `what happened from ${lost.from} to ${lost.until} can no longer be listed, and was not checked`,
    );
}
