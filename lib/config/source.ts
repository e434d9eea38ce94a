import { z } from 'zod';
import { describeError } from '../model/errors';
import { DAY_MS, MINUTE_MS } from '../model/time-units';
import { providerDefinitionSchema, providerFields } from '../providers/definition/schema';
import { listOrOne, text } from '../providers/definition/typed-values';
import { PRESET_NAMES, resolveProvider } from '../providers/resolve';
import { addressRange, arn, type ConfigContext, duration, filter, moduleFile, url } from './fields';
import { suggestion } from './nearest';
import type { Problems } from './problems';
import type { Complain } from './reconcile';
import { reconcileOf, reconcileSchema } from './reconcile';
import type { Source } from './resolved';
import { fitsTenantSecrets } from './tenants';

function sourceSchema(context: ConfigContext) {
  const when = z.enum(['on-doubt', 'always']);
  const secretArn = arn(context, 'secretsmanager', 'secret:name-AbCdEf').optional();
  return z.strictObject({
    ...providerFields,
    provider: z.unknown().optional(),
    publicUrl: url(context, true).optional(),
    rotationOverlap: duration(0, 365 * DAY_MS).default(DAY_MS),
    events: listOrOne(text).optional(),
    filter: filter.optional(),
    testEvents: z.boolean().optional(),
    allowIps: listOrOne(addressRange).optional(),
    reorderWindow: duration(5_000, 10_000).optional(),
    silenceAlarm: duration(5 * MINUTE_MS, 7 * DAY_MS).optional(),
    tenantSecrets: z.boolean().optional(),
    secretArn,
    apiKeyArn: secretArn,
    refetch: z
      .union([
        when.transform((when) => ({ when, module: undefined })),
        z.strictObject({ when, module: moduleFile(context).optional() }),
      ])
      .optional(),
    reconcile: reconcileSchema(context).optional(),
  });
}

type Parsed = z.output<ReturnType<typeof sourceSchema>>;

/** Returns a reader of sources, which gives undefined for one that has problems. */
export function sourceReader(
  context: ConfigContext,
  problems: Problems,
): (name: string, input: unknown) => Source | undefined {
  const schema = sourceSchema(context);

  function readProvider(input: unknown, path: string[]): Parameters<typeof resolveProvider>[0] | undefined {
    if (typeof input === 'object' && input !== null) {
      const form = 'module' in input ? z.strictObject({ module: moduleFile(context) }) : providerDefinitionSchema;
      return problems.parse(form, input, path);
    }
    const preset = PRESET_NAMES.find((name) => name === String(input).trim().toLowerCase());
    if (typeof input !== 'string') problems.add(path, 'is required: a preset such as "stripe", or a definition');
    else if (/\.[cm]?[jt]s$/.test(input)) problems.add(path, `a module is given as { "module": "${input}" }`);
    else if (!preset) problems.add(path, `unknown preset "${input}"; ${suggestion(input, PRESET_NAMES)}`);
    return preset;
  }

  return (name, input) => {
    const complain: Complain = (keys, message) => problems.add(['sources', name, ...keys], message);
    if (typeof input === 'string') {
      complain([], `must be an object, as { "provider": "${input}" }`);
      return undefined;
    }
    const parsed = problems.parse(schema, input, ['sources', name]);
    const given =
      typeof input === 'object' && input !== null
        ? readProvider((input as Parsed).provider, ['sources', name, 'provider'])
        : undefined;
    if (!parsed || !given) return undefined;

    const overrides = Object.fromEntries(
      Object.entries(parsed).filter(([key, value]) => key in providerFields && value !== undefined),
    );
    let provider: Source['provider'];
    try {
      provider = resolveProvider(given, overrides);
    } catch (error) {
      complain([], describeError(error));
      return undefined;
    }
    if (parsed.tenantSecrets && !fitsTenantSecrets({ ...parsed, revealToken: provider.revealToken }, complain))
      return undefined;
    // An API that is not called costs its source nothing. `connect` finds it in the preset.
    const isPresetsOwn = typeof given === 'string' && parsed.api === undefined;
    return {
      name,
      provider: isPresetsOwn && !parsed.reconcile && !parsed.refetch ? { ...provider, api: undefined } : provider,
      publicUrl: parsed.publicUrl,
      rotationOverlapMs: parsed.rotationOverlap,
      tenantSecrets: parsed.tenantSecrets || undefined,
      events: parsed.events,
      filter: parsed.filter,
      testEvents: parsed.testEvents,
      allowIps: parsed.allowIps,
      reorderWindowMs: parsed.reorderWindow && Math.round(parsed.reorderWindow / 1000) * 1000,
      silenceAlarmMs: parsed.silenceAlarm,
      secretArn: parsed.secretArn,
      apiKeyArn: parsed.apiKeyArn,
      refetch: parsed.refetch,
      reconcile: reconcileOf(parsed, provider, complain),
    };
  };
}
