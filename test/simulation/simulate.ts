import { Command, Option } from 'commander';
import { wholeNumber } from '../support/whole-number';
import { type Failed, faultsIn, runCampaign, verdictOf } from './campaign';
import { CASES } from './cases';
import type { Outcome } from './outcome';
import { STORIES } from './stories';
import { runSeed } from './storm';

const DEFAULT_SEEDS = 400;
const TRACE_LINES = 60;

function showWhole(name: string, outcome: Outcome): boolean {
  console.log(outcome.trace.join('\n'));
  console.log(`${name} (trace ${outcome.digest}): ${verdictOf(outcome)}`);
  return !outcome.failure;
}

async function main(): Promise<boolean> {
  const options = new Command('npm run simulate --')
    .description('Runs the real inbox under faults on a virtual clock, and checks its promises.')
    .option(
      '--seeds <count>',
      `how many seeds to run (default: ${DEFAULT_SEEDS}, or as many as --seconds allows)`,
      wholeNumber,
    )
    .option('--from <seed>', 'the first of them', wholeNumber, 1)
    .option('--seconds <limit>', 'start no run after this long', wholeNumber)
    .option('--seed <seed>', 'run one seed, and print its whole trace', wholeNumber)
    .addOption(
      new Option('--story <name>', 'run one scripted story, and print its whole trace').choices(Object.keys(STORIES)),
    )
    .parse()
    .opts();
  if (options.seed !== undefined) return showWhole(`seed ${options.seed}`, await runSeed(options.seed));
  const story = STORIES[options.story];
  if (story) return showWhole(options.story, await story());

  let hasShownTrace = false;
  const report = ({ name, again, outcome }: Failed): void => {
    if (!hasShownTrace) console.log(outcome.trace.slice(-TRACE_LINES).join('\n'));
    hasShownTrace = true;
    console.log(`${name}: ${verdictOf(outcome)}\n  to run it again: npm run simulate -- ${again}`);
  };
  const seeds = options.seeds ?? (options.seconds === undefined ? DEFAULT_SEEDS : Infinity);
  const campaign = await runCampaign({ firstSeed: options.from, seeds, seconds: options.seconds ?? Infinity }, report);
  const { stories, crashPoints, counts, failures } = campaign;
  for (const [topic, cases] of campaign.seeds > 0 ? Object.entries(CASES) : [])
    console.log(`${topic}: ${cases.map((what) => `${what} (${counts[what] ?? 0})`).join(', ')}`);
  console.log(
    `simulation ${failures.length > 0 ? 'FAILED' : 'passed'}: ${stories} stories, ${crashPoints} crash points, ` +
      `${campaign.seeds} seeds with ${counts.events ?? 0} events and ${faultsIn(campaign)} faults; ${failures.length} failed`,
  );
  return failures.length === 0;
}

main().then((hasPassed) => {
  process.exitCode = hasPassed ? 0 : 1;
});
