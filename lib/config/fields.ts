import { isIP } from 'node:net';
import path from 'node:path';
import { z } from 'zod';
import { formatDuration, parseDuration } from '../model/duration';
import { isLoopback } from '../model/loopback';
import { text } from '../providers/definition/typed-values';

/** Where a config is read, and what it may hold there. */
export interface ConfigContext {
  readonly baseDir: string;
  /** Whether a value is a CDK token, which cannot be checked until it is deployed. */
  isToken(value: string): boolean;
  exists(file: string): boolean;
}

export function duration(minMs: number, maxMs: number) {
  return z.unknown().transform((value, context) => {
    const durationMs = typeof value === 'string' ? parseDuration(value) : undefined;
    if (durationMs !== undefined && durationMs >= minMs && durationMs <= maxMs) return Math.round(durationMs);
    const range = `from ${formatDuration(minMs)} to ${formatDuration(maxMs)}`;
    const fix =
      durationMs === undefined
        ? 'is not a duration; write a number and one unit, as "90s", "15m" or "2h"'
        : `is out of range; it must be ${range}`;
    context.addIssue({ code: 'custom', message: `${JSON.stringify(value)} ${fix}` });
    return z.NEVER;
  });
}

// Without a zone, a time would mean one thing on a laptop and another in CI.
export const instant = z
  .preprocess(
    (value) => (typeof (value as Date)?.toJSON === 'function' ? (value as Date).toJSON() : value),
    text.regex(
      /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|UTC|[+-]\d\d:?\d\d))?$/i,
      'must be an ISO time with its zone, as "2027-01-31T09:00:00Z"',
    ),
  )
  // Date.parse would take 30 February for a day in March.
  .refine((time) => z.iso.date().safeParse(time.slice(0, 10)).success && Date.parse(time) >= 0, 'is not a real time')
  .transform(Date.parse);

export const addressRange = text.refine((range) => {
  const [address = '', bits = '0', extra] = range.split('/');
  const family = isIP(address);
  return family > 0 && extra === undefined && /^\d+$/.test(bits) && Number(bits) <= (family === 4 ? 32 : 128);
}, 'must be an IP address or a CIDR range, as "192.0.2.0/24"');

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const bound = z.number().optional();

export const filter = z.record(
  z.string().regex(/^(body|header)\../, 'must name a field, as "body.livemode" or "header.x-shopify-test"'),
  z.union([
    ...scalar.options,
    z.array(scalar),
    z.strictObject({
      not: z.union([...scalar.options, z.array(scalar)]).optional(),
      exists: z.boolean().optional(),
      like: z.string().optional(),
      gt: bound,
      gte: bound,
      lt: bound,
      lte: bound,
    }),
  ]),
);

export function moduleFile({ baseDir, exists }: ConfigContext) {
  return z
    .string('must be the path of a file, as "./module.ts"')
    .pipe(text)
    .transform((file) => path.resolve(baseDir, file.replaceAll('\\', '/')))
    .refine(exists, {
      error: ({ input }) => `there is no file ${input}; give its path from the config, with its extension`,
    });
}

/** An address that the inbox calls, or with `isInbound` one at which it is called. */
export function url({ isToken }: ConfigContext, isInbound = false) {
  return text.superRefine((value, context) => {
    const problem = isToken(value) ? undefined : urlProblem(value, isInbound);
    if (problem) context.addIssue({ code: 'custom', message: problem });
  });
}

export function arn({ isToken }: ConfigContext, service: string, example: string) {
  const form = new RegExp(`^arn:[\\w-]+:${service}:[\\w-]+:\\d{12}:\\S+$`);
  return text.refine(
    (value) => isToken(value) || form.test(value),
    `must be an ARN, as "arn:aws:${service}:us-east-1:123456789012:${example}"`,
  );
}

function urlProblem(value: string, isInbound: boolean): string | undefined {
  if (!URL.canParse(value) || !/^https?:\/\//i.test(value)) return 'must be a URL that begins with https://';
  const { protocol, username, password, search } = new URL(value);
  if (username || password) return 'must not hold credentials, since config is copied into the deployed code';
  if (isInbound) return search ? 'must end before the "?"; the query is taken from each request' : undefined;
  return protocol === 'http:' && !isLoopback(value) ? 'must use https, unless its host is 127.0.0.1' : undefined;
}
