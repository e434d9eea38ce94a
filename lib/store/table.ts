import {
  type AttributeValue,
  BatchGetItemCommand,
  type CancellationReason,
  DeleteItemCommand,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  type TransactWriteItem,
  TransactWriteItemsCommand,
  UpdateItemCommand,
} from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { describeError, errorName, UserError } from '../model/errors';
import type { Runtime } from '../runtime/runtime';
import { type Condition, type Item, toWire, type Update, updateInput, withNames } from './expressions';
import { PARTITION_KEY } from './schema';

/** After a failed condition, `item` is what stood in the way. */
export interface WriteResult {
  readonly applied: boolean;
  readonly item?: Item;
}

export interface Query {
  readonly index: string;
  readonly keys: string;
  readonly filter?: string;
  readonly values: Item;
  readonly descending?: boolean;
  readonly pageSize?: number;
}

/** Why a transaction did not apply: the first member that stood in its way. */
export interface Cancellation {
  readonly index: number;
  readonly code: string;
  readonly message?: string;
  readonly item?: Item;
}

export type WireItem = Record<string, AttributeValue>;

const MAX_TRIES = 5;
const BATCH_GET_LIMIT = 100;
const PASSING_CANCELLATIONS = new Set(['TransactionConflict', 'ThrottlingError', 'ProvisionedThroughputExceeded']);

/** The table's calls, with the retries that the SDK leaves to its caller. Reads of items are consistent. */
export class Table {
  constructor(
    private readonly runtime: Runtime,
    readonly name: string,
  ) {}

  async get(key: string): Promise<Item | undefined> {
    const input = { ...this.address(key), ConsistentRead: true };
    return fromWire((await this.runtime.aws.dynamodb.send(new GetItemCommand(input))).Item);
  }

  /** The items that exist, in the order of their keys. */
  async getMany(keys: readonly string[]): Promise<Item[]> {
    const found = new Map<unknown, Item>();
    const wanted = [...new Set(keys)].map((key): WireItem => this.address(key).Key);
    for (let tries = 0; wanted.length > 0; ) {
      const RequestItems = { [this.name]: { Keys: wanted.splice(0, BATCH_GET_LIMIT), ConsistentRead: true } };
      const reply = await this.runtime.aws.dynamodb.send(new BatchGetItemCommand({ RequestItems }));
      for (const item of reply.Responses?.[this.name] ?? []) found.set(item[PARTITION_KEY]?.S, unmarshall(item));
      const unprocessed = reply.UnprocessedKeys?.[this.name]?.Keys ?? [];
      wanted.push(...unprocessed);
      if (unprocessed.length > 0) await this.backOff(Math.min(++tries, MAX_TRIES));
    }
    return keys.map((key) => found.get(key)).filter((item) => item !== undefined);
  }

  put(item: Item, condition?: Condition): Promise<WriteResult> {
    const input = { TableName: this.name, Item: toWire(item), ...conditionInput(condition) };
    return this.write(() => this.runtime.aws.dynamodb.send(new PutItemCommand(input)));
  }

  update(key: string, update: Update, returns?: 'ALL_OLD' | 'ALL_NEW'): Promise<WriteResult> {
    const input = { ...this.updateMember(key, update).Update, ReturnValues: returns };
    return this.write(() => this.runtime.aws.dynamodb.send(new UpdateItemCommand(input)));
  }

  delete(key: string, condition?: Condition): Promise<WriteResult> {
    const input = this.deleteMember(key, condition).Delete;
    return this.write(() => this.runtime.aws.dynamodb.send(new DeleteItemCommand(input)));
  }

  updateMember(key: string, update: Update) {
    return { Update: { ...this.address(key), ...updateInput(update) } } satisfies TransactWriteItem;
  }

  deleteMember(key: string, condition?: Condition) {
    return { Delete: { ...this.address(key), ...conditionInput(condition) } } satisfies TransactWriteItem;
  }

  /** Resolves to nothing when it applied. After a throw, it may have applied or not. */
  async transact(members: TransactWriteItem[]): Promise<Cancellation | undefined> {
    for (let tries = 1; ; tries++) {
      try {
        const input = { TransactItems: members, ClientRequestToken: this.runtime.token() };
        await this.runtime.aws.dynamodb.send(new TransactWriteItemsCommand(input));
        return undefined;
      } catch (error) {
        const reasons = (error as { CancellationReasons?: CancellationReason[] }).CancellationReasons ?? [];
        const causes = reasons
          .map(({ Code = 'None', Message, Item }, index) => ({
            index,
            code: Code,
            message: Message,
            item: fromWire(Item),
          }))
          .filter(({ code }) => code !== 'None');
        if (causes.length === 0) throw error;
        const lasting = causes.find(({ code }) => !PASSING_CANCELLATIONS.has(code));
        if (lasting || tries === MAX_TRIES) return lasting ?? causes[0];
        await this.backOff(tries);
      }
    }
  }

  async *query({ index, keys, filter, values, descending, pageSize }: Query): AsyncGenerator<Item> {
    let ExclusiveStartKey: WireItem | undefined;
    do {
      const command = new QueryCommand({
        TableName: this.name,
        IndexName: index,
        ...withNames({ KeyConditionExpression: keys, FilterExpression: filter }, values),
        ScanIndexForward: !descending,
        Limit: pageSize,
        ExclusiveStartKey,
      });
      const page = await this.runtime.aws.dynamodb.send(command).catch(explainingBackfill(index));
      for (const item of page.Items ?? []) yield unmarshall(item);
      ExclusiveStartKey = page.LastEvaluatedKey;
    } while (ExclusiveStartKey);
  }

  private address(key: string): { TableName: string; Key: WireItem } {
    return { TableName: this.name, Key: marshall({ [PARTITION_KEY]: key }) };
  }

  private async write(send: () => Promise<{ Attributes?: WireItem }>): Promise<WriteResult> {
    for (let tries = 1; ; tries++) {
      try {
        return { applied: true, item: fromWire((await send()).Attributes) };
      } catch (error) {
        if (errorName(error) === 'ConditionalCheckFailedException') {
          return { applied: false, item: fromWire((error as { Item?: WireItem }).Item) };
        }
        if (errorName(error) !== 'TransactionConflictException' || tries === MAX_TRIES) throw error;
        await this.backOff(tries);
      }
    }
  }

  private backOff(tries: number): Promise<void> {
    return this.runtime.clock.sleep(Math.ceil(20 * 2 ** tries * this.runtime.random()));
  }
}

/** CloudFormation does not wait for an index that it has added. */
function explainingBackfill(index: string): (error: unknown) => never {
  return (error) => {
    if (!/backfilling/.test(describeError(error))) throw error;
    const message = `DynamoDB is still building the table's index "${index}" after a deploy; try again once it is active`;
    throw new UserError(message, { code: 'unavailable' });
  };
}

function conditionInput(condition: Condition | undefined) {
  return (
    condition && {
      ReturnValuesOnConditionCheckFailure: 'ALL_OLD' as const,
      ...withNames({ ConditionExpression: condition.condition }, condition.values),
    }
  );
}

function fromWire(item: WireItem | undefined): Item | undefined {
  // Some emulators answer with an empty map where there was no item.
  return item?.[PARTITION_KEY] && unmarshall(item);
}
