// Run inside a mutated copy. Prints as JSON where the named mutation first breaks each condition.
import type { Condition } from '../simulation/checker/conditions';
import { STORIES } from '../simulation/stories';
import { runSeed } from '../simulation/storm';
import { MUTATIONS } from './mutations';

export interface Finding {
  readonly condition: Condition;
  /** A story's name, or a seed. */
  readonly run: string | number;
  readonly message: string;
}

const MAX_SEEDS = 100;

async function findingsOf(name: string | undefined): Promise<Finding[]> {
  const { breaks = [], stories } = MUTATIONS.find((mutation) => mutation.name === name) ?? {};
  const findings = new Map<string, Finding>();
  for (const run of stories ?? Array.from({ length: MAX_SEEDS }, (_, index) => index + 1)) {
    const { broken } = await (typeof run === 'string'
      ? STORIES[run]({ goesOn: true })
      : runSeed(run, { goesOn: true }));
    for (const [condition, message] of Object.entries(broken) as [Condition, string][])
      if (!findings.has(condition)) findings.set(condition, { condition, run, message });
    if (breaks.every((condition) => findings.has(condition))) break;
  }
  return [...findings.values()];
}

findingsOf(process.argv[2]).then((findings) => console.log(JSON.stringify(findings)));
