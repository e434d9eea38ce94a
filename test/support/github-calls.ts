import { type Fields, jsonFields, problemOf, type Rules, refuse, upTo } from './call-rules';
import { json, type MockCall } from './mock-api';

export const GITHUB_ORIGIN = 'https://api.github.com';
export const NUMBERED_PAGING: Rules = { per_page: upTo(100), page: upTo(Infinity) };

export interface PageLimits {
  readonly maxPageSize: number;
  readonly linkOrigin?: string;
}

export function githubError(status: number, message: string, headers?: Record<string, string>): Response {
  return json({ message, status: String(status) }, status, headers);
}

export function notFound(): Response {
  return githubError(404, 'Not Found');
}

export function githubTime(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+/, '');
}

export function queryOf({ url }: MockCall, rules: Rules): Fields {
  return checked(Object.fromEntries(url.searchParams), rules, [], 400);
}

export function bodyOf({ body }: MockCall, rules: Rules, required: string[] = []): Fields {
  return checked(jsonFields(body) ?? refuse(githubError(400, 'Problems parsing JSON')), rules, required, 422);
}

function checked(fields: Fields, rules: Rules, required: string[], status: number): Fields {
  const problem = problemOf(fields, rules, required);
  if (!problem) return fields;
  return refuse(githubError(problem.is === 'unknown' ? 400 : status, `${problem.name} is ${problem.is}`));
}

export function linkTo({ url }: MockCall, { linkOrigin }: PageLimits, changes: Fields, rel: string): string {
  const search = new URLSearchParams({ ...Object.fromEntries(url.searchParams), ...changes });
  return `<${linkOrigin ?? url.origin}${url.pathname}?${search}>; rel="${rel}"`;
}

/** The last page has a Link header too, which leads only back. */
export function numberedPage(call: MockCall, query: Fields, limits: PageLimits, items: unknown[]): Response {
  const size = Math.min(Number(query.per_page ?? 30), limits.maxPageSize);
  const page = Number(query.page ?? 1);
  const last = Math.ceil(items.length / size);
  const pages = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const link = Object.entries(pages)
    .map(([rel, number]) => linkTo(call, limits, { page: number }, rel))
    .join(', ');
  return json(items.slice((page - 1) * size, page * size), 200, link ? { link } : {});
}
