import './support/environment';
import { cpus } from 'node:os';
import { Argument, program } from 'commander';
import { backup } from './backup';
import { burst } from './burst';
import { compare } from './compare';
import { cost } from './cost';
import { isolation } from './isolation';
import { postgres } from './postgres';
import { scale } from './scale';
import { Lab } from './support/lab';
import { tenants } from './tenants';

const PARTS = ['compare', 'scale', 'burst', 'isolation', 'postgres', 'tenants', 'backup'] as const;
type Part = (typeof PARTS)[number];

async function main(parts: readonly Part[], { json }: { json?: boolean }): Promise<void> {
  if (json && !parts.some((part) => ['compare', 'isolation', 'tenants'].includes(part)))
    program.error('--json gives the figures of "compare", "isolation" and "tenants"; add one of those parts');
  console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}`);
  const figures = {
    ...(parts.some((part) => part !== 'isolation') && (await onEngines(parts))),
    ...(parts.includes('isolation') && (await isolation())),
  };
  const rounded = (_: string, value: unknown): unknown => (typeof value === 'number' ? +value.toFixed(3) : value);
  if (json) console.log(`\n${JSON.stringify(figures, rounded)}`);
}

async function onEngines(parts: readonly Part[]): Promise<object> {
  const lab = await Lab.open();
  const comparison = parts.includes('compare') ? await compare(lab) : undefined;
  if (comparison) await cost(lab, comparison.plain);
  if (parts.includes('scale')) await scale(lab);
  if (parts.includes('burst')) await burst(lab);
  if (parts.includes('postgres')) await postgres(lab);
  if (parts.includes('backup')) await backup(lab);
  const tenantFigures = parts.includes('tenants') ? await tenants(lab) : undefined;
  await lab.close();
  return { ...comparison?.headline, tenants: tenantFigures };
}

program
  .name('npm run bench --')
  .description('measure the inbox on the local engines; docs/performance.md gives the method')
  .addArgument(new Argument('[parts...]', 'what to run').choices(PARTS).default(['compare', 'scale']))
  .option('--json', 'end with the main figures on one line')
  .action(main)
  .parseAsync();
