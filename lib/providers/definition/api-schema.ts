import { z } from 'zod';
import { parseRate } from '../../model/flow';
import { fieldProblem, templateProblem, textProblem, type Vocabulary } from '../../template/problems';
import { fieldsOf } from '../../template/template';
import type { ApiDefinition, ApiList, DatedList, ValueTemplate } from './api-definition';
import { callFieldsOf } from './inspect-api';
import { checkedText, conditionOver, duration, field, nonEmpty, oneOrMore, patterns } from './schema-parts';

const SETTINGS: Vocabulary = ['reconcile.', 'endpoint.', 'within.'];
const KEY: Vocabulary = ['key', 'key.id', 'key.secret', 'key.basic'];
const REPLY: Vocabulary = ['reply', 'reply.', 'header.'];
const ITEM: Vocabulary = [...SETTINGS, ...REPLY, 'item', 'item.'];
const timesOf = (name: string): Vocabulary => ['iso', 'utc', 's', 'ms'].map((unit) => `${name}.${unit}`);
const WINDOW: Vocabulary = [...SETTINGS, 'page', 'types', ...['since', 'after', 'until'].flatMap(timesOf)];
const OBJECT: Vocabulary = [...SETTINGS, 'id', 'kind', 'tenant', 'state.', 'body.'];
const MADE_UP: Vocabulary = [...ITEM, 'type', 'tenant', 'account.', ...timesOf('now')];
const CHANGE: Vocabulary = [...SETTINGS, 'id', 'url', 'type', 'types', 'secret', 'name', 'attempt'];

const text = (vocabulary: Vocabulary) => checkedText((value) => textProblem(value, vocabulary));
const template = (vocabulary: Vocabulary) => oneOrMore(checkedText((value) => templateProblem(value, vocabulary)));
const headers = (vocabulary: Vocabulary) => z.record(z.string().regex(/^[\w.-]+$/), text(vocabulary));

function value(vocabulary: Vocabulary): z.ZodType<ValueTemplate> {
  const self: z.ZodType<ValueTemplate> = z.lazy(() =>
    z.union([text(vocabulary), z.number(), z.boolean(), z.null(), z.array(self), z.record(z.string(), self)]),
  );
  return self;
}

/** The key stays out of addresses, which messages quote. */
function call(vocabulary: Vocabulary, secrets: Vocabulary = []) {
  const visible = vocabulary.filter((name) => name !== 'secret');
  return z.strictObject({
    method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).optional(),
    path: text(visible).regex(/^(\/|https:\/\/)/, 'must begin with /'),
    query: z.record(z.string(), value(visible)).optional(),
    headers: headers([...vocabulary, ...KEY, 'token']).optional(),
    form: z.record(z.string(), value([...vocabulary, ...secrets])).optional(),
    json: value([...vocabulary, ...secrets]).optional(),
    graphql: nonEmpty.optional(),
  });
}

const fetch = (vocabulary: Vocabulary) => call(vocabulary).extend({ item: field(REPLY).optional() });

const origin = checkedText((url) =>
  URL.canParse(url) && new URL(url).origin === url ? undefined : 'must be an origin, as https://api.example.com',
);

const paging = z
  .strictObject({
    by: z.enum(['token', 'url', 'number', 'offset']),
    next: template([...REPLY, 'last.', 'link.']).optional(),
    links: field(REPLY).optional(),
    aliases: z.array(origin).readonly().optional(),
    more: conditionOver(REPLY).optional(),
    last: template(REPLY).optional(),
    total: template(REPLY).optional(),
    untilEmpty: z.boolean().optional(),
    firstOnly: patterns.optional(),
  })
  .refine(({ by, next }) => next !== undefined || by === 'number' || by === 'offset', {
    path: ['next'],
    message: 'must say where the next page is named, as "{reply.next}"',
  });

const list = call(WINDOW).extend({
  when: conditionOver(SETTINGS).optional(),
  items: checkedText((name) => fieldProblem(name.replace(/\?$/, ''), REPLY)).optional(),
  paging: paging.optional(),
});

const datedList = list.extend({ at: template(ITEM).optional(), newestFirst: z.boolean().optional() });

const asksForPage = z.refine<ApiList>(
  (one) => one.paging === undefined || one.paging.by === 'url' || callFieldsOf(one).includes('page'),
  'has paging, but would ask for the first page for ever; put "{page}" in its query or body',
);

const keepsToWindow = z.refine<DatedList>(
  (one) => one.at !== undefined || callFieldsOf(one).some((name) => /^(since|after)\./.test(name)),
  'would bring in events of any age; put "{since.iso}" in its query or body, or give "at"',
);

function webhook(vocabulary: Vocabulary) {
  return z.strictObject({
    body: value(vocabulary).optional(),
    headers: headers(vocabulary).optional(),
    sentHeaders: z.strictObject({ from: field(ITEM), names: patterns }).optional(),
    unless: conditionOver(vocabulary).optional(),
  });
}

const eventList = datedList
  .extend({
    reach: duration,
    of: z.enum(['events', 'deliveries']).optional(),
    types: z
      .strictObject({
        each: text(['type']).optional(),
        join: z.string().optional(),
        max: z.int().min(1).optional(),
        required: z.boolean().optional(),
      })
      .optional(),
    webhook: webhook(ITEM).optional(),
    detail: call(ITEM)
      .extend({ webhook: webhook(ITEM) })
      .optional(),
    redacted: nonEmpty.optional(),
    resend: call(ITEM).extend({ gap: duration.optional() }).optional(),
    enable: call(SETTINGS).optional(),
  })
  .check(asksForPage, keepsToWindow);

const object = z
  .strictObject({
    on: patterns,
    type: nonEmpty,
    when: oneOrMore(conditionOver(OBJECT)).optional(),
    list: oneOrMore(datedList.extend({ within: list.check(asksForPage).optional() }).check(asksForPage)).optional(),
    hidden: call(WINDOW).shape.query,
    polled: z.boolean().optional(),
    fetch: fetch(OBJECT).optional(),
    webhook: webhook(MADE_UP).optional(),
    partial: z.boolean().optional(),
    wholeSeconds: z.boolean().optional(),
  })
  .refine(({ polled, list }) => !polled || (list && [list].flat().every(({ at }) => fieldsOf(at).length > 0)), {
    path: ['polled'],
    message: 'needs a list whose "at" is the time of an item\'s last change',
  });

const endpoints = z.strictObject({
  when: conditionOver(SETTINGS).optional(),
  list: list.check(asksForPage),
  id: oneOrMore(text(ITEM)).optional(),
  url: template(ITEM).optional(),
  disabled: oneOrMore(conditionOver(ITEM)).optional(),
  types: field(ITEM).optional(),
  typeNames: z.enum(['resource', 'constant']).optional(),
  eachType: value(['type']).optional(),
  perType: z.boolean().optional(),
  incomplete: z.boolean().optional(),
  fields: z.record(z.string(), z.union([template(ITEM), conditionOver(ITEM)])).optional(),
  offered: patterns.optional(),
  only: patterns.optional(),
  except: patterns.optional(),
  secret: z.strictObject({ value: template([...ITEM, ...KEY]), fetch: fetch(CHANGE).optional() }).optional(),
  create: fetch(CHANGE).optional(),
  update: call(CHANGE).optional(),
  enable: call(CHANGE).optional(),
  remove: call(CHANGE).optional(),
  refusal: template(REPLY).optional(),
});

export const apiSchema = z.strictObject({
  baseUrl: z
    .string()
    .regex(
      /^(https:\/\/|http:\/\/(127\.0\.0\.1|localhost)(:\d+)?(\/|$))[^@]*$/,
      'must begin with https://, and hold no user',
    )
    .optional(),
  basePath: z
    .string()
    .regex(/^\/.*[^/]$/, 'must be a path, as /api/v2')
    .optional(),
  headers: headers([...SETTINGS, ...KEY, 'token']).optional(),
  token: call(SETTINGS, KEY).optional(),
  rate: checkedText((rate) => (parseRate(rate) ? undefined : `"${rate}" is not a rate; write it as 5/s`)).optional(),
  throttled: conditionOver(REPLY).optional(),
  account: fetch(SETTINGS).optional(),
  events: oneOrMore(eventList).optional(),
  objects: z.record(z.string(), object).optional(),
  endpoints: oneOrMore(endpoints).optional(),
}) satisfies z.ZodType<ApiDefinition>;
