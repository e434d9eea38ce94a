import type { ApiList } from './api-definition';

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

/** A GraphQL connection, whose query asks for `nodes` and `PAGE_INFO`, and takes `{page}` as `after`. */
export function connection(path: string, field: string): Pick<ApiList, 'path' | 'items' | 'paging'> {
  const info = `reply.data.${field}.pageInfo`;
  const paging = { by: 'token', next: `{${info}.endCursor}`, more: { [`${info}.hasNextPage`]: 'true' } } as const;
  return { path, items: `reply.data.${field}.nodes`, paging };
}
