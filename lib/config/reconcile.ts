import { z } from 'zod';
import { listOf } from '../model/list';
import { DAY_MS, MINUTE_MS } from '../model/time-units';
import { canReconcile, canRedeliver, canRefetch } from '../providers/abilities';
import { apiOf } from '../providers/definition/inspect-api';
import type { ProviderSettings } from '../providers/definition/settings';
import { text } from '../providers/definition/typed-values';
import { PRESETS } from '../providers/presets';
import { PRESET_NAMES, presetOf } from '../providers/resolve';
import { type ConfigContext, duration, moduleFile, url } from './fields';
import type { Reconcile, Refetch } from './resolved';

/** The presets that add keys of their own. */
const WITH_KEYS = PRESET_NAMES.flatMap((name) => {
  const settings = PRESETS[name].apiSettings;
  return settings ? [{ name, fields: settings.fields }] : [];
});
const DEFAULT_OVERLAP_MS = 10 * MINUTE_MS;

export type Complain = (keys: string[], message: string) => void;

/** It takes the keys of every preset, so that one which is misplaced can be named as another's. */
export function reconcileSchema(context: ConfigContext) {
  const presetFields: Record<never, never> = Object.assign({}, ...WITH_KEYS.map(({ fields }) => fields));
  return z.strictObject({
    every: duration(1_000, 7 * DAY_MS).optional(),
    overlap: duration(1_000, DAY_MS).optional(),
    baseUrl: url(context).optional(),
    module: moduleFile(context).optional(),
    endpoint: z.union([text.transform((id) => id.replace(/^\/|\/$/g, '')), z.number().transform(String)]).optional(),
    redeliver: z.boolean().optional(),
    ...presetFields,
  });
}

/** Checks a source's `reconcile` and `refetch` against what its provider can do. */
export function reconcileOf(
  { reconcile, refetch }: { reconcile?: z.output<ReturnType<typeof reconcileSchema>>; refetch?: Refetch },
  provider: ProviderSettings,
  complain: Complain,
): Reconcile | undefined {
  const { api } = provider;
  const own = presetOf(provider)?.apiSettings;
  const fetches = refetch !== undefined && !refetch.module;
  if (fetches && !canRefetch(provider)) {
    const fix = 'describe a "fetch" in its "api", or write { "when": …, "module": "./refetch.ts" }';
    complain(['refetch'], `${builtInFor(canRefetch)}; for this provider ${fix}`);
  }
  const { every, overlap, ...settings } = reconcile ?? {};
  const isDescribed = api && ((fetches && canRefetch(provider)) || (reconcile && !reconcile.module));
  if (isDescribed && (reconcile?.baseUrl ?? api.baseUrl) === undefined)
    complain(['reconcile', 'baseUrl'], "is required, since this provider's API has another address for each account");
  if (!reconcile) return undefined;

  for (const { name, fields } of WITH_KEYS.filter(({ name }) => name !== provider.preset)) {
    for (const key in fields) if (key in settings) complain(['reconcile', key], `is only for the ${name} preset`);
  }
  for (const [key, problem] of own?.problems?.(settings) ?? []) complain(['reconcile', key], problem);
  if (reconcile.endpoint !== undefined && listOf(apiOf(provider).endpoints).some(({ perType }) => perType))
    complain(['reconcile', 'endpoint'], 'cannot be used, since this provider has an endpoint for each type; remove it');
  if (reconcile.redeliver && !canRedeliver(provider)) complain(['reconcile', 'redeliver'], builtInFor(canRedeliver));

  const lack = canReconcile(provider)
    ? own?.lackToPoll?.(settings)
    : `${builtInFor(canReconcile)}; for this provider describe its "api", or give a "module"`;
  const polls = reconcile.module !== undefined || lack === undefined;
  const servesOthers = refetch !== undefined || (!!api && !canReconcile(provider));
  if (!polls && (every !== undefined || !servesOthers)) complain(['reconcile'], lack);
  return {
    ...settings,
    overlapMs: overlap ?? DEFAULT_OVERLAP_MS,
    everyMs: polls ? (every ?? 15 * MINUTE_MS) : undefined,
  };
}

function builtInFor(can: (provider: ProviderSettings) => boolean): string {
  const names = PRESET_NAMES.filter((preset) => can({ preset, api: PRESETS[preset].api }));
  return `is built in for ${new Intl.ListFormat('en').format(names)}`;
}
