import { FAULTS } from '../../virtual-aws/faults';
import { CASES } from './cases';
import { labelOf } from './checker/conditions';
import type { Outcome } from './outcome';
import { crashAtEveryCall, JOURNEY_NAMES } from './single-event';
import { STORIES } from './stories';
import { runSeed } from './storm';

export interface Extent {
  readonly firstSeed: number;
  readonly seeds: number;
  /** No run starts after this. */
  readonly seconds: number;
}

export interface Failed {
  readonly name: string;
  /** The arguments that run it again. */
  readonly again: string;
  readonly outcome: Outcome;
}

export interface Campaign {
  stories: number;
  crashPoints: number;
  seeds: number;
  /** Summed over the seeds. */
  readonly counts: Record<string, number>;
  readonly failures: Failed[];
}

/** With this many seeds, a fault or a case that never happened is no longer wired in. */
const SEEDS_FOR_EVERY_CASE = 400;

/** The stories, a crash at every call, and then seeds. Under a time limit the crashes get at most half of it. */
export async function runCampaign(
  { firstSeed, seeds, seconds }: Extent,
  onFailure: (failed: Failed) => void,
): Promise<Campaign> {
  const startedAtMs = Date.now();
  const hasUsed = (share: number): boolean => Date.now() - startedAtMs > share * seconds * 1000;
  const campaign: Campaign = { stories: 0, crashPoints: 0, seeds: 0, counts: {}, failures: [] };
  const judge = (failed: Failed): void => {
    if (!failed.outcome.failure) return;
    campaign.failures.push(failed);
    onFailure(failed);
  };

  for (const [name, run] of Object.entries(STORIES)) {
    judge({ name, again: `--story ${name}`, outcome: await run() });
    campaign.stories++;
  }
  for (const journey of JOURNEY_NAMES) {
    for await (const { name, outcome } of crashAtEveryCall(journey)) {
      judge({ name, again: '--seeds 0', outcome });
      if (!name.endsWith('without a crash')) campaign.crashPoints++;
      if (hasUsed(0.5)) break;
    }
  }
  for (let seed = firstSeed; campaign.seeds < seeds && !hasUsed(1); seed++, campaign.seeds++) {
    const outcome = await runSeed(seed);
    judge({ name: `seed ${seed}`, again: `--seed ${seed}`, outcome });
    addCounts(campaign.counts, outcome.counts);
  }
  requireEveryCase(campaign);
  return campaign;
}

export function addCounts(sums: Record<string, number>, counts: Outcome['counts']): void {
  for (const [what, count] of Object.entries(counts)) sums[what] = (sums[what] ?? 0) + count;
}

export function requireEveryCase({ seeds, counts }: Campaign): void {
  const unused = [...FAULTS, ...Object.values(CASES).flat()].filter((what) => !counts[what]);
  if (seeds >= SEEDS_FOR_EVERY_CASE && unused.length > 0) throw new Error(`these never happened: ${unused.join(', ')}`);
}

export function faultsIn({ counts }: Campaign): number {
  return FAULTS.reduce((sum, fault) => sum + (counts[fault] ?? 0), 0);
}

export function verdictOf({ failure }: Outcome): string {
  if (!failure) return 'every promise held';
  const { condition, message } = failure;
  return condition === 'program' ? `a program error: ${message}` : `${labelOf(condition)} broken: ${message}`;
}
