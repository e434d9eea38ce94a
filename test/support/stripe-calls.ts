import { type Fields, ignored, isText, jsonFields, problemOf, type Rules, refuse, upTo } from './call-rules';
import { json, type MockCall } from './mock-api';

export const V1_PAGING: Rules = {
  limit: upTo(100),
  starting_after: isText,
  ending_before: isText,
  ...ignored('expand'),
};
export const V2_PAGING: Rules = { limit: upTo(100), page: isText };

export function stripeError(status: number, message: string, code?: string): Response {
  return json({ error: { type: 'invalid_request_error', message, code } }, status);
}

export function unrecognized({ method, url }: MockCall): Response {
  return stripeError(404, `Unrecognized request URL (${method}: ${url.pathname}).`);
}

export function isV2({ url }: MockCall): boolean {
  return url.pathname.startsWith('/v2/');
}

/** The call's query and body, which is a form in v1 and JSON in v2. */
export function paramsOf(call: MockCall, rules: Rules, required?: string[]): Fields {
  const params = { ...nested(call.url.searchParams), ...bodyOf(call) };
  const problem = problemOf(params, rules, required);
  if (!problem) return params;
  const code = isV2(call) ? 'invalid_fields' : `parameter_${problem.is}`;
  return refuse(stripeError(400, `Received ${problem.is} parameter: ${problem.name}`, code));
}

function bodyOf(call: MockCall): Fields {
  if (call.body === '') return {};
  const type = isV2(call) ? 'application/json' : 'application/x-www-form-urlencoded';
  const fields = isV2(call) ? jsonFields(call.body) : nested(new URLSearchParams(call.body));
  if (fields && call.headers.get('content-type')?.startsWith(type)) return fields;
  return refuse(stripeError(400, `The body must be ${type}`));
}

/** Reads `a[]` and `a[0]` as a list, and `a[b]` as a record. */
function nested(search: URLSearchParams): Fields {
  const fields: Fields = {};
  for (const [key, value] of search) {
    const [, name = key, part] = /^(\w+)\[(\w*)]/.exec(key) ?? [];
    if (part === undefined) fields[name] = value;
    else if (/^\d*$/.test(part)) fields[name] = [...(fields[name] ?? []), value];
    else fields[name] = { ...fields[name], [part]: value };
  }
  return fields;
}

export interface PageLimits {
  readonly maxPageSize: number;
  readonly linkOrigin?: string;
}

/** One page of `items`, which are newest first. The cursor may name an item that the filter leaves out. */
export function stripePage<T extends { id: string }>(
  call: MockCall,
  { limit = 10, page, starting_after: after = page, ending_before: before }: Fields,
  { maxPageSize, linkOrigin = '' }: PageLimits,
  items: T[],
  isWanted: (item: T) => boolean = () => true,
): Response {
  if (after !== undefined && before !== undefined) return stripeError(400, 'Send only one of the two cursors');
  const cursor = after ?? before;
  const index = items.findIndex(({ id }) => id === cursor);
  if (cursor !== undefined && index < 0) return stripeError(400, `No such object: '${cursor}'`, 'resource_missing');

  const size = Math.min(Number(limit), maxPageSize);
  const rest = (before === undefined ? items.slice(index + 1) : items.slice(0, index)).filter(isWanted);
  const data = before === undefined ? rest.slice(0, size) : rest.slice(-size);
  const hasMore = rest.length > data.length;
  const { pathname, searchParams } = call.url;
  if (!isV2(call)) return json({ object: 'list', data, has_more: hasMore, url: pathname });

  const next = new URLSearchParams(searchParams);
  next.set('page', data.at(-1)?.id ?? '');
  return json({ data, next_page_url: hasMore ? `${linkOrigin}${pathname}?${next}` : null, previous_page_url: null });
}
