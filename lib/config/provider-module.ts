import { z } from 'zod';
import { describeError, errorName } from '../model/errors';
import { loadDefault, type Modules } from '../model/modules';
import { providerFields } from '../providers/definition/schema';
import { isProviderModule, loadProvider } from '../providers/load';
import { Problems } from './problems';
import type { Source } from './resolved';

const code = z.custom((value) => typeof value === 'function', 'must be a function');

const moduleSchema = z.strictObject({
  ...providerFields,
  signature: z.undefined('a provider module does its own verifying; remove this setting').optional(),
  api: z.undefined('config must know it without running the module; set it on the source').optional(),
  verify: code,
  sign: code.optional(),
  sample: z.unknown().optional(),
});

const checked = new WeakSet<object>();

/**
 * Loads a provider module, and holds its fields to the schema of a definition. Whatever makes `Modules` calls it, and
 * `loadProvider` does not, so that an inbox without such a module bundles no schema library.
 */
export async function loadChecked(path: string, load: () => Promise<unknown>): Promise<unknown> {
  const exported = await loadDefault({ [path]: load }, path);
  if (isProviderModule(exported) && !checked.has(exported)) {
    const problems = new Problems();
    problems.parse(moduleSchema, exported, []);
    problems.throwIfAny(path);
    checked.add(exported);
  }
  return exported;
}

export interface ProviderFindings {
  readonly problems: string[];
  /** Modules that threw as they loaded, which they may not do where they are deployed. */
  readonly unloaded: string[];
}

/** Loads each source's provider as ingest would, ahead of any request. */
export async function inspectProviders(
  sources: Readonly<Record<string, Pick<Source, 'provider'>>>,
  modules: Modules,
): Promise<ProviderFindings> {
  const findings: ProviderFindings = { problems: [], unloaded: [] };
  for (const [name, { provider }] of Object.entries(sources)) {
    await loadProvider(provider, modules).catch((error: unknown) => {
      const place = `sources.${name}.provider`;
      if (errorName(error) === 'UserError') findings.problems.push(`${place}: ${(error as Error).message}`);
      else findings.unloaded.push(`${place}: ${describeError(error)}`);
    });
  }
  return findings;
}
