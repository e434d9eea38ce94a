import type { Command } from 'commander';
import { UserError } from '../../model/errors';
import { type BackfillPlan, planBackfill } from '../../operations/backfill';
import { confirm, withConsent } from '../ask';
import { connect } from '../connect';
import { examples, time } from '../options';
import { counted, note, report, shortTime } from '../output';
import { withProgress } from '../progress';

interface BackfillOptions {
  readonly kind?: string[];
  readonly since?: number;
  readonly restart?: boolean;
  readonly dryRun?: boolean;
}

export function addBackfill(program: Command): void {
  withConsent(program.command('backfill').description('bring in the objects that the provider already has'))
    .argument('<source>')
    .option('--kind <kinds...>', 'only these kinds of object (default: all that can be listed)')
    .option('--since <time>', 'only those changed since then or, at Stripe, created; as 30d or 2027-01-31', time)
    .option('--restart', 'begin again, instead of going on with an unfinished backfill')
    .addHelpText('after', examples('backfill stripe --dry-run', 'backfill stripe --kind customer invoice --since 90d'))
    .action(async (source: string, { kind, since, restart, dryRun = false }: BackfillOptions, command: Command) => {
      const plan = await planBackfill(await connect(command), { source, kinds: kind, sinceMs: since, restart });
      const { apply, ...facts } = plan;
      if (dryRun) return report(command, { ...facts, dryRun }, () => describePlan(plan));

      note(describePlan(plan));
      await confirm(command, `Backfill ${source}?`);
      const result = await withProgress(
        (meter) =>
          apply(({ listed, waitsUntil }) => {
            const wait = waitsUntil ? `; the provider asks to wait until ${shortTime(waitsUntil)}` : '';
            meter.show(`${counted(listed, 'object')} listed${wait}`);
          }),
        'It stops within a minute; run this again to go on.',
      );
      const { status, listed, error } = result;
      report(command, { ...facts, dryRun, ...result }, () =>
        status === 'complete' || listed > 0 ? `Listed ${counted(listed, 'object')}.` : '',
      );
      if (status !== 'complete')
        throw new UserError(error ?? 'the backfill has stopped moving; look at status, then run this again to go on');
    });
}

function describePlan({ source, kinds, destinations, resumes }: BackfillPlan): string {
  const runs = destinations.map(({ name, kinds: taken, isFiltered }) => {
    const which = taken.length === kinds.length ? 'every object' : `every ${taken.join(', ')}`;
    return `  ${name} will run for ${which}${isFiltered ? ' that passes its filter' : ''}`;
  });
  return [
    `Each ${kinds.join(', ')} of ${source} becomes an inbox.object.refreshed event.`,
    ...(runs.length > 0 ? runs : ["  No destination will run. Only the inbox's own state of the objects is updated."]),
    ...(resumes
      ? [`This goes on after the ${counted(resumes.listed, 'object')} listed since ${shortTime(resumes.startedAt)}.`]
      : []),
  ].join('\n');
}
