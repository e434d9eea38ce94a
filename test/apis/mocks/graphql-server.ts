import { type ExecutionResult, type GraphQLSchema, getOperationAST, graphqlSync, parse } from 'graphql';
import type { MockCall } from '../../support/mock-api';

interface GraphqlRequest {
  readonly query: string;
  readonly variables?: Record<string, unknown>;
  readonly operationName?: string;
}

/** Undefined unless the call is JSON with a query and no field that GraphQL lacks. */
export function requestOf(call: MockCall): GraphqlRequest | undefined {
  if (!call.headers.get('content-type')?.startsWith('application/json')) return undefined;
  try {
    const { query, variables, operationName, ...unknown } = JSON.parse(call.body);
    return typeof query === 'string' && !Object.keys(unknown).length ? { query, variables, operationName } : undefined;
  } catch {
    return undefined;
  }
}

export function run(schema: GraphQLSchema, rootValue: object, request: GraphqlRequest): ExecutionResult {
  const { query: source, variables: variableValues, operationName } = request;
  return graphqlSync({ schema, rootValue, source, variableValues, operationName });
}

/** Whether the call is a query or a mutation, and the fields at its top. */
export function operationOf(call: MockCall): { type?: string; fields: string[] } {
  try {
    const { query, operationName } = JSON.parse(call.body);
    const { operation, selectionSet } = getOperationAST(parse(query), operationName);
    return {
      type: operation,
      fields: selectionSet.selections.flatMap((s) => (s.kind === 'Field' ? s.name.value : [])),
    };
  } catch {
    return { fields: [] };
  }
}

/** An item's place in a list: what the list is sorted by, then a number that breaks ties. */
type Place = [number, number];

/** A cursor holds its item's place and not an offset, so an item that moves shifts no other. */
export function connection<T>(
  items: T[],
  page: { size: number; after?: string; isDescending?: boolean; placeOf(item: T): Place; show(item: T): object },
) {
  const compare = (a: Place, b: Place) => (a[0] - b[0] || a[1] - b[1]) * (page.isDescending ? -1 : 1);
  const after = page.after == null ? undefined : placeIn(page.after);
  const rest = items
    .map((item) => ({ item, place: page.placeOf(item) }))
    .filter(({ place }) => !after || compare(place, after) > 0)
    .sort((a, b) => compare(a.place, b.place));
  const edges = rest
    .slice(0, page.size)
    .map(({ item, place }) => ({ cursor: btoa(place.join()), node: page.show(item) }));
  return {
    edges,
    nodes: edges.map(({ node }) => node),
    pageInfo: {
      hasNextPage: rest.length > edges.length,
      hasPreviousPage: after !== undefined,
      startCursor: edges[0]?.cursor,
      // It is set on the last page too.
      endCursor: edges.at(-1)?.cursor,
    },
  };
}

function placeIn(cursor: string): Place {
  const match = /^(\d+),(\d+)$/.exec(Buffer.from(cursor, 'base64').toString());
  if (!match) throw new Error('Invalid cursor');
  return [Number(match[1]), Number(match[2])];
}

export function connectionTypes(...names: string[]): string {
  const types = names.map(
    (name) => `
      type ${name}Edge { cursor: String!, node: ${name}! }
      type ${name}Connection { edges: [${name}Edge!]!, nodes: [${name}!]!, pageInfo: PageInfo! }`,
  );
  return `${types.join('')}
    type PageInfo { hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String, endCursor: String }`;
}
