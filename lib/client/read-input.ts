// Checks what a program passes, since a mistyped key would otherwise widen a filter.

import { types } from 'node:util';
import { z } from 'zod';
import { instant } from '../config/fields';
import { Problems } from '../config/problems';
import { parseDuration } from '../model/duration';
import { UserError } from '../model/errors';
import { EVENT_STATUSES } from '../model/progress';
import type { EraseTarget } from '../operations/erase-scope';
import type { EventFilter } from '../operations/event-filter';
import type { ObjectFilter } from '../operations/find-objects';
import type { SecretChoice } from '../operations/secrets';
import { text } from '../providers/definition/typed-values';
import type { EventName } from '../runtime/running-event';
import { narrowed } from './narrowing';
import type { ReplayOptions } from './queries';

/** A larger number has been rounded, and would name something else. */
const id = z.preprocess((value) => (Number.isSafeInteger(value) ? String(value) : value), text);
const anyId = id.optional();
const word = text.optional();
const flag = z.boolean().optional();

function filterSchema(nowMs: number) {
  const time = z
    .preprocess((value) => (types.isDate(value) ? value.toJSON() : value), text)
    .transform((typed) => {
      const agoMs = parseDuration(typed);
      return agoMs === undefined ? instant.safeParse(typed).data : nowMs - agoMs;
    })
    .pipe(z.number('must be a duration, as "2h", a Date, or an ISO time with its zone'))
    .optional();
  return z.strictObject({
    ...{ source: word, destination: word, type: word, error: word, group: word },
    ...{ tenant: anyId, subject: anyId, object: anyId, id: anyId },
    status: z.enum(EVENT_STATUSES).optional(),
    since: time,
    until: time,
  });
}

export function readList(query: unknown, nowMs: number): { filter: EventFilter; limit: number } {
  const schema = filterSchema(nowMs).extend({
    limit: z
      .number()
      .refine((count) => Number.isInteger(count) && count > 0, 'must be a whole number above 0')
      .optional(),
  });
  const { limit = Infinity, ...filter } = read("events' filter", schema, query);
  return { filter: toFilter(filter), limit };
}

export function readReplay(
  query: unknown,
  options: unknown,
  nowMs: number,
): { filter: EventFilter; options: ReplayOptions } {
  return {
    filter: toFilter(read("replay's filter", filterSchema(nowMs), query)),
    options: read("replay's options", z.strictObject({ rerun: flag, repeatWrites: flag }), options),
  };
}

export function readObjectQuery(query: unknown): ObjectFilter {
  const schema = z.strictObject({ source: word, tenant: anyId, subject: anyId, kind: word });
  return read("objects' filter", schema, query);
}

export function readErase(request: unknown): EraseTarget & { readonly during?: EventName } {
  const during = z.object({ source: text, id: text }).optional();
  const schema = z.strictObject({
    source: word,
    id: anyId,
    object: anyId,
    subject: anyId,
    tenant: anyId,
    discard: flag,
    during,
  });
  return read("erase's target", schema, request);
}

export function readSecretChoice(options: unknown): SecretChoice {
  return read("the secret's options", z.strictObject({ tenant: anyId, api: flag }), options);
}

/** `origin` names the argument. */
export function readName(origin: string, value: unknown): string {
  return read(origin, id, value);
}

function toFilter({ since, until, ...filter }: z.output<ReturnType<typeof filterSchema>>): EventFilter {
  if ((since ?? -Infinity) > (until ?? Infinity))
    throw new UserError("since is later than until; a duration counts back from the inbox's clock");
  return { ...filter, sinceMs: since, untilMs: until };
}

export function read<Schema extends z.ZodType>(origin: string, schema: Schema, value: unknown): z.output<Schema> {
  const problems = new Problems();
  const parsed = problems.parse(schema, narrowed(origin, value), []);
  problems.throwIfAny(origin);
  return parsed as z.output<Schema>;
}
