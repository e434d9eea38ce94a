import { INDEXES, type IndexSchema, PARTITION_KEY } from '../lib/store/schema';
import { SECOND } from './scheduler';
import type { Wire } from './wire';
import type { World } from './world';

export const MAX_INDEX_LAG_MS = 90 * SECOND;

const CLAUSE = /attribute_exists\((#\w+)\)|(#\w+) (=|<=|BETWEEN) (:\w+)(?: AND (:\w+))?/g;

/** The table as its indexes see it. Each item's changes reach them late, but in order. */
export class LaggingIndexes {
  private readonly visible = new Map<string, Wire>();
  private readonly coming = new Map<string, { atMs: number; item: Wire | undefined }[]>();

  constructor(private readonly world: World) {}

  follow(key: string, item: Wire | undefined): void {
    const { world } = this;
    const lagMs = world.random.between(1, world.strikes('index lags') ? MAX_INDEX_LAG_MS : 200);
    this.coming.set(key, [...(this.coming.get(key) ?? []), { atMs: world.nowMs + lagMs, item }]);
  }

  query(input: Wire): Wire {
    this.catchUp();
    const { partitionKey, sortKey, include } = INDEXES.find(({ name }) => name === input.IndexName) as IndexSchema;
    const direction = input.ScanIndexForward === false ? -1 : 1;
    const order = (a: Wire, b: Wire): number =>
      direction * (compare(a[sortKey], b[sortKey]) || compare(a[PARTITION_KEY], b[PARTITION_KEY]));
    const inRange = predicateOf(input.KeyConditionExpression, input);
    const start = input.ExclusiveStartKey;

    const rows = [...this.visible.values()]
      .filter((item) => item[partitionKey] && item[sortKey] && inRange(item) && (!start || order(item, start) > 0))
      .sort(order);
    // A page may end anywhere, so callers meet paging although the table is small.
    const size = Math.min(input.Limit ?? Infinity, this.world.isMeasured ? Infinity : this.world.random.between(1, 8));
    const projected = [PARTITION_KEY, partitionKey, sortKey, ...include];
    const page = rows
      .slice(0, size)
      .map((item) => Object.fromEntries(projected.filter((name) => item[name]).map((name) => [name, item[name]])));
    return {
      Items: page.filter(predicateOf(input.FilterExpression ?? '', input)),
      LastEvaluatedKey: page.length === size ? page.at(-1) : undefined,
    };
  }

  private catchUp(): void {
    for (const [key, changes] of this.coming) {
      while (changes[0] && changes[0].atMs <= this.world.nowMs) {
        const item = changes.shift()?.item;
        if (item) this.visible.set(key, item);
        else this.visible.delete(key);
      }
      if (changes.length === 0) this.coming.delete(key);
    }
  }
}

function predicateOf(expression: string, input: Wire): (item: Wire) => boolean {
  const rest = expression.replace(CLAUSE, '').replaceAll(' AND ', '');
  if (rest) throw new Error(`the simulation has no model of the expression ${expression}`);
  const { ExpressionAttributeNames: names, ExpressionAttributeValues: values } = input;
  const clauses = [...expression.matchAll(CLAUSE)];
  return (item) =>
    clauses.every(([, present, name, operator, first = '', second = '']) => {
      const value = item[names[present ?? name ?? '']];
      if (present || !value) return Boolean(value);
      const standing = compare(value, values[first]);
      if (operator === 'BETWEEN') return standing >= 0 && compare(value, values[second]) <= 0;
      return operator === '=' ? standing === 0 : standing <= 0;
    });
}

function compare(a: Wire, b: Wire): number {
  return a.N === undefined ? Number(a.S > b.S) - Number(a.S < b.S) : Number(a.N) - Number(b.N);
}
