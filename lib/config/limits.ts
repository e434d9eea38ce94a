import { z } from 'zod';
import { type Limits, MAX_WORKERS, parseRate } from '../model/flow';
import { DAY_MS, HOUR_MS } from '../model/time-units';
import { text } from '../providers/definition/typed-values';
import { templateProblem } from '../template/problems';
import { duration } from './fields';

const DEFAULT_BACKLOG_ALARM_MS = HOUR_MS;
const KEY_VOCABULARY = ['body.', 'header.', 'tenant', 'source', 'type'];

/** Each has a queue with its policy, an event source and an alarm, and a stack takes 500 resources. */
export const MAX_LIMITED_DESTINATIONS = 25;

const concurrency = z.unknown().transform((value, context) => {
  // A value from an environment variable is text.
  const count = typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
  if (typeof count === 'number' && Number.isInteger(count) && count >= 1 && count <= MAX_WORKERS) return count;
  const message = `${JSON.stringify(value)} is not a number of attempts; write a whole number from 1 to ${MAX_WORKERS}, as 2`;
  context.addIssue({ code: 'custom', message });
  return z.NEVER;
});

const rateLimit = z.unknown().transform((value, context) => {
  const intervalMs = typeof value === 'string' ? parseRate(value) : undefined;
  if (intervalMs !== undefined && intervalMs >= 1 && intervalMs <= DAY_MS)
    return { text: String(value).trim(), intervalMs };
  const fix =
    intervalMs === undefined
      ? 'is not a rate; write a number, a slash and a unit, as "5/s", "100/m" or "1000/h"'
      : 'is out of range; it must be from "1/d" to "1000/s"';
  context.addIssue({ code: 'custom', message: `${JSON.stringify(value)} ${fix}` });
  return z.NEVER;
});

const limitBy = text.superRefine((template, context) => {
  const problem = templateProblem(template, KEY_VOCABULARY);
  if (problem) context.addIssue({ code: 'custom', message: problem });
});

export const LIMIT_FIELDS = {
  concurrency: concurrency.optional(),
  rateLimit: rateLimit.optional(),
  limitBy: limitBy.optional(),
  backlogAlarm: duration(60_000, 14 * DAY_MS).optional(),
};

type Given = z.output<z.ZodObject<typeof LIMIT_FIELDS>> & { readonly timeout: number };

/** Undefined for a destination without a limit. */
export function limitsOf(given: Given, complain: (key: string, problem: string) => void): Limits | undefined {
  const { concurrency, rateLimit, limitBy, backlogAlarm = DEFAULT_BACKLOG_ALARM_MS, timeout } = given;
  if (concurrency !== undefined || rateLimit) {
    const rate = rateLimit && { ...rateLimit, mostAtOnce: Math.ceil(timeout / rateLimit.intervalMs) };
    return { concurrency, rate, limitBy, backlogAlarmMs: backlogAlarm };
  }
  for (const key of ['limitBy', 'backlogAlarm'] as const) {
    if (given[key] !== undefined) complain(key, 'needs a limit beside it, as "concurrency": 2 or "rateLimit": "5/s"');
  }
  return undefined;
}
