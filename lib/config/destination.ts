import { z } from 'zod';
import { DEFAULT_RETRY_MS } from '../model/run';
import { DAY_MS } from '../model/time-units';
import { listOrOne, text } from '../providers/definition/typed-values';
import { templateProblem } from '../template/problems';
import { arn, type ConfigContext, duration, filter, instant, moduleFile, url } from './fields';
import { HTTP_FIELDS, httpTraitsOf, PROVIDER_RETRY_MS } from './http';
import { LIMIT_FIELDS, limitsOf } from './limits';
import { mirrorTarget } from './mirror';
import type { Problems } from './problems';
import type { Destination, Target } from './resolved';
import { MAX_DESTINATION_TIMEOUT_MS } from './timeouts';

const TARGET_KINDS = ['handler', 'http', 'sqs', 'sns', 'eventBus', 'lambda', 'mirror'] as const;
const MAX_RETRIES = 100;

function destinationSchema(context: ConfigContext) {
  const queueArn = arn(context, 'sqs', 'orders');
  return z.strictObject({
    handler: moduleFile(context).optional(),
    http: url(context).optional(),
    sqs: text
      .refine(
        (value) => queueArn.safeParse(value).success || /^https?:\/\/[^/]+\/\d{12}\/[\w.-]+$/.test(value),
        "must be a queue's ARN or URL",
      )
      .optional(),
    sns: arn(context, 'sns', 'orders').optional(),
    eventBus: arn(context, 'events', 'event-bus/orders').optional(),
    lambda: arn(context, 'lambda', 'function:orders').optional(),
    mirror: text.optional(),
    postgres: text.optional(),
    transform: moduleFile(context).optional(),
    ...HTTP_FIELDS,
    secretArn: arn(context, 'secretsmanager', 'secret:name-AbCdEf').optional(),
    on: listOrOne(text).default(['*']),
    filter: filter.optional(),
    startAt: instant.optional(),
    once: text
      .superRefine((template, issues) => {
        const problem = template.includes('{')
          ? templateProblem(template)
          : 'must name a field, as "{body.invoice_id}", or only one event would ever run';
        if (problem) issues.addIssue({ code: 'custom', message: problem });
      })
      .optional(),
    retry: z
      .array(duration(1_000, 30 * DAY_MS))
      .max(MAX_RETRIES, `may list ${MAX_RETRIES} waits at most`)
      .optional(),
    timeout: duration(1_000, MAX_DESTINATION_TIMEOUT_MS).default(30_000),
    renamedFrom: text.optional(),
    ...LIMIT_FIELDS,
  });
}

/** Returns a reader of destinations, which gives undefined for one that has problems. */
export function destinationReader(
  context: ConfigContext,
  problems: Problems,
): (name: string, input: unknown) => Destination | undefined {
  const schema = destinationSchema(context);
  return (name, input) => {
    const path = ['destinations', name];
    const parsed = problems.parse(schema, input, path);
    if (!parsed) return undefined;

    const kinds = TARGET_KINDS.filter((kind) => parsed[kind] !== undefined);
    const [kind] = kinds;
    if (!kind || kinds.length > 1) {
      problems.add(
        path,
        kind
          ? `has ${kinds.join(' and ')}; give each a destination of its own`
          : `needs one of ${TARGET_KINDS.join(', ')}`,
      );
      return undefined;
    }
    for (const key of ['format', 'signAs', 'headers', 'ordered', 'secretArn'] as const) {
      if (kind !== 'http' && parsed[key] !== undefined) problems.add([...path, key], 'is only for an http destination');
    }

    const { postgres, renamedFrom, on, filter, startAt, once, retry, timeout, transform } = parsed;
    if (transform !== undefined && (kind === 'handler' || kind === 'mirror'))
      problems.add([...path, 'transform'], `is for a destination that is sent something, and not for a ${kind}`);
    if (postgres !== undefined && kind !== 'handler' && kind !== 'mirror')
      problems.add([...path, 'postgres'], 'is only for a handler or a mirror');
    if (once !== undefined && kind === 'mirror')
      problems.add([...path, 'once'], "would keep an object's later events from its row; leave it out of a mirror");

    const target = targetOf(kind, parsed, context);
    if (typeof target === 'string') {
      problems.add([...path, kind], target);
      return undefined;
    }
    const limits = limitsOf(parsed, (key, problem) => problems.add([...path, key], problem));
    const traits =
      kind === 'http' ? httpTraitsOf(parsed, (keys, problem) => problems.add([...path, ...keys], problem)) : {};
    return {
      name,
      renamedFrom,
      target,
      isMirror: kind === 'mirror' || undefined,
      ...traits,
      transform,
      postgres,
      on,
      filter,
      startAtMs: startAt,
      once,
      retryMs: retry ?? (traits.signsAsProvider ? PROVIDER_RETRY_MS : DEFAULT_RETRY_MS),
      timeoutMs: timeout,
      limits,
    };
  };
}

/** The target, or what is wrong with it. */
function targetOf(
  kind: Target['kind'],
  parsed: z.output<ReturnType<typeof destinationSchema>>,
  context: ConfigContext,
): Target | string {
  const address = parsed[kind] as string;
  switch (kind) {
    case 'handler':
      return { kind, module: address };
    case 'http':
      return {
        kind,
        url: address,
        format: parsed.format ?? 'raw',
        secretArn: parsed.secretArn,
        headers: parsed.headers,
      };
    case 'mirror':
      return mirrorTarget(address, parsed.postgres !== undefined, context);
    default:
      return { kind, address };
  }
}
