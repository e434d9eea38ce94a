import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { Argument, Command } from 'commander';
import { withSections } from '../../scripts/markdown';
import { wholeNumber } from '../support/whole-number';
import type { Scale } from './parts';

const PAGE = path.join(__dirname, '../../docs/evidence.md');

/** Each throws unless what it saw bears out the page's words. */
const PARTS: Record<string, (scale: Scale) => Promise<Record<string, string>>> = {
  conditions: async () => (await import('./conditions')).conditionSections(),
  crashes: async () => (await import('./crash-window')).crashWindowSections(),
  shipping: async () => (await import('./shipping')).shippingSections(),
  mutations: async () => (await import('./mutations')).mutationSections(),
  simulation: async (scale) => (await import('./simulation')).simulationSections(scale),
};

new Command('npm run evidence --')
  .description('Runs the checks behind docs/evidence.md, and writes what they observe into it.')
  .addArgument(new Argument('[parts...]').choices(Object.keys(PARTS)).default(Object.keys(PARTS), 'all'))
  .option('--seeds <count>', 'how many seeds to run', wholeNumber, 20_000)
  .option('--workers <count>', 'how many processes run them', wholeNumber, availableParallelism())
  .option('--journal <file>', 'where finished seeds are noted', path.join(__dirname, '../../.seeds.jsonl'))
  .action(async (parts: string[], scale: Scale) => {
    for (const part of parts) {
      const sections = await PARTS[part](scale);
      writeFileSync(PAGE, withSections(readFileSync(PAGE, 'utf8'), sections));
      console.log(`recorded ${part}`);
    }
  })
  .parseAsync();
