import { UserError } from '../../model/errors';
import { listOf } from '../../model/list';
import { FORM_TYPE, parseJson } from '../../template/payload';
import { partsOf } from '../../template/template';
import type { ApiCall } from '../definition/api-definition';
import { type Fields, filled, filledTexts, textOf } from './fields';

/** The address and the request that a described call stands for. */
export function requestOf(call: ApiCall, fields: Fields): [target: string, init: RequestInit] {
  const query = parametersOf(call.query, fields);
  const { body, type } = bodyOf(call, fields);
  const headers = { ...(type && { 'content-type': type }), ...filledTexts(call.headers, fields) };
  const method = call.method ?? (body === undefined ? 'GET' : 'POST');
  return [`${pathOf(call.path, fields)}${query && `?${query}`}`, { method, headers, body }];
}

function pathOf(path: string, fields: Fields): string {
  const segments = partsOf(path).map((part) => {
    if (typeof part === 'string') return part;
    const name = part.fields.find((field) => textOf(`{${field}}`, fields) !== undefined);
    if (name === undefined) throw new UserError(`the path ${path} needs ${part.fields.join(' or ')}, which is absent`);
    const text = textOf(`{${name}}`, fields) as string;
    // Config may give several segments. What a payload or a reply gives must not lead to another path.
    if (name.startsWith('reconcile.')) return text;
    if (/^\.\.?$/.test(text)) throw new UserError(`the path ${path} cannot take "${text}" as ${name}`);
    return encodeURIComponent(text);
  });
  return segments.join('');
}

function bodyOf({ form, json, graphql }: ApiCall, fields: Fields): { body?: string; type?: string } {
  if (form) return { body: parametersOf(form, fields), type: FORM_TYPE };
  const given = json === undefined ? undefined : filled(json, fields);
  const body = graphql ? `{"query":${JSON.stringify(graphql)},"variables":${given ?? '{}'}}` : given;
  return body === undefined ? {} : { body, type: 'application/json' };
}

function parametersOf(templates: ApiCall['query'] = {}, fields: Fields): string {
  const parameters = new URLSearchParams();
  for (const [name, template] of Object.entries(templates)) {
    const value = parseJson(filled(template, fields) ?? 'null') ?? undefined;
    for (const one of listOf(value)) parameters.append(name, String(one));
  }
  return parameters.toString();
}
