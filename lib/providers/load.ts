import { UserError } from '../model/errors';
import { loadDefault, type Modules } from '../model/modules';
import { definitionProblems } from './definition/consistency';
import type { ProviderModule } from './definition/provider-module';
import { type Provider, type ProviderSettings, withMilliseconds } from './definition/settings';

/** A module's loader has checked its fields one by one. Here they meet the source's overrides. */
export async function loadProvider(settings: ProviderSettings, modules: Modules): Promise<Provider> {
  if (settings.module === undefined) return settings;
  const exported = await loadDefault(modules, settings.module);
  if (!isProviderModule(exported)) {
    throw new UserError(`${settings.module} must export defineProvider({ verify, … }) as its default`);
  }
  // The CLI and the console do the masking, and they load no module.
  if ('credentialFields' in exported) {
    throw new UserError(`${settings.module}: credentialFields has no effect in a module; set it on the source`);
  }
  const provider = { ...withMilliseconds(exported), ...settings };
  const problems = definitionProblems(provider);
  if (problems.length > 0) throw new UserError(`${settings.module}: ${problems.join('; ')}`);
  return provider;
}

export function isProviderModule(value: unknown): value is ProviderModule {
  return typeof (value as Partial<ProviderModule> | undefined)?.verify === 'function';
}
