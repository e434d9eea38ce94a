import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import pMap from 'p-map';
import { openJournal } from './journal';
import type { Part } from './run-part';

export interface Scale {
  readonly seeds: number;
  readonly workers: number;
  readonly journal: string;
}

const SEEDS_IN_PART = 250;

/** Runs the seeds from 1 up. A process can play only one run at a time, so each part has its own. */
export async function runInParts({ seeds, workers, journal }: Scale, onPart: (part: Part) => void): Promise<void> {
  const once = openJournal(journal);
  // A seed makes much short-lived garbage.
  const script = [
    '--max-semi-space-size=64',
    '-r',
    path.join(__dirname, '../support/require-typescript.js'),
    path.join(__dirname, 'run-part.ts'),
  ];
  const run = async (before: number): Promise<void> => {
    const range = [before + 1, Math.min(before + SEEDS_IN_PART, seeds)].map(String);
    const play = async (): Promise<Part> =>
      JSON.parse((await promisify(execFile)(process.execPath, [...script, ...range])).stdout);
    onPart(await once(range.join('-'), play));
  };
  const parts = Array.from({ length: Math.ceil(seeds / SEEDS_IN_PART) }, (_, index) => index * SEEDS_IN_PART);
  await pMap(parts, run, { concurrency: workers });
}
