import { Command, Option } from 'commander';
import { wholeNumber } from '../support/whole-number';
import { MUTATIONS } from './mutations';
import { describeFinding, tryMutations, type Verdict } from './trial';

function describe(verdict: Verdict): string {
  if (verdict.kind !== 'caught') return `${verdict.kind.toUpperCase()}: ${verdict.why}`;
  const { findings, mutation } = verdict;
  return `caught by ${mutation.test ? 'its test and ' : ''}${findings.map(describeFinding).join('; ')}`;
}

async function main(): Promise<boolean> {
  const { seconds = Infinity, only } = new Command('npm run mutations --')
    .description('Breaks a temporary copy of the source in known ways, and requires that tests and simulation notice.')
    .option('--seconds <limit>', 'start no mutation after this long', wholeNumber)
    .addOption(
      new Option('--only <names...>', "try only these, and print their tests' failures").choices(
        MUTATIONS.map(({ name }) => name),
      ),
    )
    .parse()
    .opts();
  const chosen = MUTATIONS.filter(({ name }) => only === undefined || only.includes(name));
  const stopAtMs = Date.now() + seconds * 1000;
  const counts = { caught: 0, survived: 0, error: 0 };

  let left = chosen.length;
  for await (const verdict of tryMutations(chosen)) {
    if (only && verdict.kind === 'caught' && verdict.assertion) console.log(verdict.assertion);
    console.log(`${verdict.mutation.name}: ${describe(verdict)}`);
    counts[verdict.kind]++;
    left--;
    if (Date.now() > stopAtMs) break;
  }

  const hasPassed = counts.survived + counts.error === 0;
  console.log(
    `mutations ${hasPassed ? 'passed' : 'FAILED'}: ${counts.caught} of ${chosen.length} caught, ` +
      `${counts.survived} survived, ${counts.error} in error${left > 0 ? `, ${left} not tried in the time` : ''}`,
  );
  return hasPassed;
}

main().then(
  (hasPassed) => {
    process.exitCode = hasPassed ? 0 : 1;
  },
  (error) => {
    console.log(`${error.message}\nmutations FAILED: none could be tried`);
    process.exitCode = 1;
  },
);
