import type { Command } from 'commander';
import { printable } from '../../model/printable';
import { listRefusals, type Refusal } from '../../operations/refusals';
import { connect } from '../connect';
import { count, examples, time, word } from '../options';
import { note, report, shortTime, table, wantsJson } from '../output';

export function addRefusals(program: Command): void {
  program
    .command('refusals')
    .description('list refused requests with their causes, newest first')
    .option('--source <name>', 'to this source', word)
    .option('--tenant <name>', "to this tenant's URL", word)
    .option('--since <time>', 'since then (default: 24h)', time)
    .option('--limit <number>', 'how many at most', count, 50)
    .addHelpText('after', examples('refusals', 'refusals --source github --since 30m'))
    .action(
      async (
        { since = time('24h'), ...query }: { source?: string; tenant?: string; since?: number; limit: number },
        command: Command,
      ) => {
        const found = await listRefusals(await connect(command), { ...query, sinceMs: since });
        report(command, found, describeRefusals);
        if (found.length === 0 && !wantsJson(command)) note('No request was refused in that time.');
      },
    );
}

function describeRefusals(refusals: readonly Refusal[]): string {
  if (refusals.length === 0) return '';
  const calledOf = ({ source, tenant }: Refusal): string | null => (tenant === null ? source : `${source}/${tenant}`);
  const rows = refusals.map((one) => [shortTime(one.at), one.status, calledOf(one), one.ip, one.detail]);
  const fixes = refusals.flatMap((one) =>
    one.fix ? `  ${printable(`${calledOf(one) ?? '-'}, ${one.reason}: ${one.fix}`)}` : [],
  );
  const advice = fixes.length > 0 ? ['', "If they were the provider's:", ...new Set(fixes)] : [];
  return [table(['AT', 'REPLY', 'SOURCE', 'FROM', 'CAUSE'], rows), ...advice].join('\n');
}
