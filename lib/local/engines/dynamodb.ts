import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { addIndex } from './add-index';
import { openStore, parseCall, runAction, type Wire, type Write } from './dynalite';
import { isServiceError, type JsonService, serviceError } from './json-protocol';
import { Purger } from './purger';
import { stage } from './staging';
import { Traffic } from './traffic';
import { stageTransaction, TOKEN_PREFIX } from './transactions';

export interface DynamoDbEngine {
  readonly handle: JsonService;
  purge(): Promise<void>;
  close(): Promise<void>;
}

const WRITES = ['PutItem', 'UpdateItem', 'DeleteItem', 'BatchWriteItem'];
const UNSTAGED = [
  'GetItem',
  'BatchGetItem',
  'Query',
  'Scan',
  'DeleteTable',
  'DescribeTable',
  'DescribeTimeToLive',
  'ListTables',
];

/** AWS takes a table's ARN wherever it takes its name. */
function tableNameIn(nameOrArn: string): string {
  return nameOrArn.replace(/^arn:.*:table\//, '');
}

/**
 * dynalite with transactions. Writes take turns, and each goes to disk with its index rows in one LevelDB batch,
 * which a crash keeps or drops whole. Without a directory it lives in memory.
 */
export async function openDynamoDb(
  directory: string | undefined,
  now: () => number,
  onDiskFailure?: (error: unknown) => void,
): Promise<DynamoDbEngine> {
  const traffic = new Traffic(onDiskFailure);
  const store = await openStore(directory, traffic);
  // No request outlives the process that it was sent to.
  await store.db.clear({ gte: TOKEN_PREFIX, lt: `${TOKEN_PREFIX}\xff` });

  const purger = directory === undefined ? undefined : new Purger(store.db, traffic);

  async function commit(writes: Write[]): Promise<void> {
    await store.db.batch(writes);
    if (writes.some(({ removesContent }) => removesContent)) purger?.purgeSoon();
  }

  const run = (operation: string, input: Wire): Promise<Wire> =>
    runAction(store, operation, parseCall(store, operation, input));

  /** Answers once the table is active, so that nobody has to wait for it. */
  async function createTable(input: Wire): Promise<Wire> {
    await run('CreateTable', input).catch((error: unknown) => {
      // dynalite gives this one no message, which the SDK shows as "UnknownError".
      if (!isServiceError(error, 'ResourceInUseException')) throw error;
      throw serviceError('ResourceInUseException', `Table already exists: ${input.TableName}`);
    });
    for (;;) {
      const { Table } = await run('DescribeTable', { TableName: input.TableName });
      if ((Table as Wire).TableStatus === 'ACTIVE') return { TableDescription: Table };
      await setTimeout(1);
    }
  }

  async function write(operation: string, input: Wire): Promise<Wire> {
    const returnsItem = input.ReturnValuesOnConditionCheckFailure === 'ALL_OLD';
    const { reply, writes } = await stage(store, operation, parseCall(store, operation, input), returnsItem);
    await commit(writes);
    return reply;
  }

  async function readTogether(input: Wire): Promise<Wire> {
    const members = (input.TransactItems ?? []) as { Get: Wire }[];
    return { Responses: await Promise.all(members.map(({ Get }) => run('GetItem', Get))) };
  }

  return {
    async handle(operation, given) {
      const input = typeof given.TableName === 'string' ? { ...given, TableName: tableNameIn(given.TableName) } : given;
      if (UNSTAGED.includes(operation)) return traffic.reading(run(operation, input));
      if (WRITES.includes(operation)) return traffic.inTurn(() => write(operation, input));
      if (operation === 'CreateTable') return traffic.reading(createTable(input));
      if (operation === 'UpdateTable') return traffic.inTurn(() => addIndex(store, input));
      if (operation === 'TransactGetItems') return traffic.inTurn(() => readTogether(input));
      if (operation !== 'TransactWriteItems')
        throw serviceError('UnknownOperationException', `Local mode has no ${operation}`);
      await traffic.inTurn(async () => commit(await stageTransaction(store, input, now())));
      return {};
    },
    purge: async () => purger?.purge(),
    async close() {
      await traffic.ended();
      await purger?.close();
      await promisify(store.db.close)();
    },
  };
}
