import { listOf } from '../../model/list';
import { readField, type Scope, splitField, valueAt } from '../../template/fields';
import { jsonAt } from '../../template/json-text';
import { type Condition, fits, partsOf, renderTemplate, type Template } from '../../template/template';
import type { ValueTemplate } from '../definition/api-definition';

/** What a description's templates read, by the first word of a field. */
export type Fields = Readonly<Record<string, unknown>>;

/** A value with the text that it came as. Writing it out again would put quotes round 64-bit numbers. */
export class Json {
  constructor(
    readonly text: string,
    readonly value: unknown,
  ) {}

  at(path: string): Json | undefined {
    const value = valueAt(this.value, path);
    return value === undefined ? undefined : new Json(jsonAt(this.text, path), value);
  }
}

/** `utc` is `iso` without its Z. */
export function timeFields(atMs: number): { iso: string; utc: string; s: number; ms: number } {
  const iso = new Date(atMs).toISOString().replace('.000', '');
  return { iso, utc: iso.slice(0, -1), s: Math.floor(atMs / 1000), ms: atMs };
}

export function valueOfField(field: string, fields: Fields): unknown {
  const [root, path] = splitField(field);
  // The key's parts have dots in their names, since the key itself is a text.
  if (Object.hasOwn(fields, field)) return unwrapped(fields[field]);
  return valueAt(unwrapped(fields[root]), path);
}

export function jsonOfField(field: string, fields: Fields): Json | undefined {
  const [root, path] = splitField(field);
  const whole = fields[root];
  if (whole instanceof Json) return whole.at(path);
  const value = root === 'header' ? readField(field, scopeOf(fields)) : valueOfField(field, fields);
  return value === undefined ? undefined : new Json(JSON.stringify(value), value);
}

export function textOf(template: Template | undefined, fields: Fields): string | undefined {
  return renderTemplate(template, scopeOf(fields));
}

export function meets(condition: Condition | undefined, fields: Fields): boolean {
  return fits(condition, scopeOf(fields));
}

/** Whether any of the conditions holds. */
export function meetsAny(conditions: Condition | readonly Condition[] | undefined, fields: Fields): boolean {
  return listOf(conditions).some((condition) => meets(condition, fields));
}

/** The first of several descriptions whose condition holds. */
export function chosen<One extends { readonly when?: Condition }>(
  choices: One | readonly One[] | undefined,
  fields: Fields,
): One | undefined {
  return listOf(choices).find(({ when }) => meets(when, fields));
}

/** As JSON. Undefined where a text names a field that is absent. */
export function filled(template: ValueTemplate, fields: Fields): string | undefined {
  if (typeof template === 'string') return filledText(template, fields);
  if (typeof template !== 'object' || template === null) return JSON.stringify(template);
  if (Array.isArray(template)) return `[${template.flatMap((one) => filled(one, fields) ?? []).join()}]`;

  const { '...': spread, ...own } = template as Record<string, ValueTemplate>;
  const base = (spread === undefined ? undefined : filled(spread, fields)) ?? '{}';
  const present = Object.keys(JSON.parse(base) ?? {});
  const members = Object.entries(own).flatMap(([key, one]) => {
    const json = present.includes(key) ? undefined : filled(one, fields);
    return json === undefined ? [] : `${JSON.stringify(key)}:${json}`;
  });
  return `{${[...(present.length > 0 ? [base.slice(1, -1)] : []), ...members].join()}}`;
}

/** Those that can be filled. */
export function filledTexts(
  templates: Readonly<Record<string, Template>> = {},
  fields: Fields,
): Record<string, string> {
  const texts = Object.entries(templates).map(([name, template]) => [name, textOf(template, fields)]);
  return Object.fromEntries(texts.filter(([, text]) => text !== undefined));
}

function filledText(template: string, fields: Fields): string | undefined {
  const [only, ...others] = partsOf(template);
  if (typeof only !== 'object' || others.length > 0) return JSON.stringify(template && textOf(template, fields));
  const found = only.fields.flatMap((field) => jsonOfField(field, fields) ?? []);
  return (found.find(({ value }) => value !== null) ?? found[0])?.text;
}

function scopeOf(fields: Fields): Scope {
  return {
    payload: fields.body,
    headers: (fields.header ?? {}) as Scope['headers'],
    computed(field) {
      const value = valueOfField(field, fields);
      return value === undefined || typeof value === 'object' ? undefined : String(value);
    },
  };
}

function unwrapped(value: unknown): unknown {
  return value instanceof Json ? value.value : value;
}
