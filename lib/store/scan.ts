import { ScanCommand } from '@aws-sdk/client-dynamodb';
import type { Runtime } from '../runtime/runtime';
import { type Item, withNames } from './expressions';
import type { WireItem } from './table';

export interface ScanOptions {
  readonly filter?: string;
  readonly values?: Item;
}

/** Reads the whole table, a page at a time. Only an operator's command does, and no function. */
export async function* scanPages(
  { aws }: Runtime,
  TableName: string,
  { filter, values }: ScanOptions = {},
): AsyncGenerator<WireItem[]> {
  const narrowing = filter === undefined ? {} : withNames({ FilterExpression: filter }, values);
  let ExclusiveStartKey: WireItem | undefined;
  do {
    const page = await aws.dynamodb.send(
      new ScanCommand({ TableName, ConsistentRead: true, ExclusiveStartKey, ...narrowing }),
    );
    yield page.Items ?? [];
    ExclusiveStartKey = page.LastEvaluatedKey;
  } while (ExclusiveStartKey);
}
