// Runs the seeds from the first argument to the second, and prints what it saw as JSON.
import { addCounts, verdictOf } from '../simulation/campaign';
import { runSeed } from '../simulation/storm';

export interface Part {
  seeds: number;
  readonly counts: Record<string, number>;
  readonly failures: string[];
}

async function runPart(first: number, last: number): Promise<Part> {
  const part: Part = { seeds: 0, counts: {}, failures: [] };
  for (let seed = first; seed <= last; seed++, part.seeds++) {
    const outcome = await runSeed(seed);
    addCounts(part.counts, outcome.counts);
    if (outcome.failure) part.failures.push(`seed ${seed}: ${verdictOf(outcome)}`);
  }
  return part;
}

runPart(Number(process.argv[2]), Number(process.argv[3])).then((part) => console.log(JSON.stringify(part)));
