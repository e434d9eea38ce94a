import { type DynamoDbEngine, openDynamoDb } from '../lib/local/engines/dynamodb';
import { inboxTable } from '../lib/local/provision';
import { PARTITION_KEY, TTL_ATTRIBUTE } from '../lib/store/schema';
import { LaggingIndexes } from './indexes';
import { MINUTE, SECOND } from './scheduler';
import type { Call, Wire } from './wire';
import type { World } from './world';

export const INBOX_TABLE = 'inbox';
export const LEDGER_TABLE = 'ledger';
export const MIRROR_TABLE = 'mirror';
const TABLES = [INBOX_TABLE, LEDGER_TABLE, MIRROR_TABLE];

export interface ItemChange {
  readonly table: string;
  readonly key: string;
  readonly before?: Wire;
  readonly after?: Wire;
  /** Absent for a deletion by TTL. */
  readonly call?: Call;
}

// Making tables takes real time, so runs share an engine for each account, and each empties it when it ends.
const shared: Record<string, Promise<DynamoDbEngine>> = {};
let current: World;
let runs = 0;

async function openEngine(): Promise<DynamoDbEngine> {
  const engine = await openDynamoDb(undefined, () => current.nowMs);
  for (const name of TABLES) {
    const { GlobalSecondaryIndexes, AttributeDefinitions, ...table } = inboxTable(name);
    await engine.handle('CreateTable', { ...table, AttributeDefinitions: AttributeDefinitions?.slice(0, 1) });
  }
  return engine;
}

/** Local mode's engine judges every write. Around it are TTL and indexes that lag, which it lacks. */
export class DynamoDb {
  onChange: (change: ItemChange) => void = () => undefined;
  private readonly items = Object.fromEntries(TABLES.map((name) => [name, new Map<string, Wire>()]));
  private readonly indexes: LaggingIndexes;
  private readonly tokenPrefix = `${runs++}-`;

  private constructor(
    private readonly world: World,
    private readonly engine: DynamoDbEngine,
  ) {
    this.indexes = new LaggingIndexes(world);
  }

  static async open(world: World, account = 'main'): Promise<DynamoDb> {
    current = world;
    shared[account] ??= openEngine();
    return new DynamoDb(world, await shared[account]);
  }

  async close(): Promise<void> {
    for (const [TableName, items] of Object.entries(this.items)) {
      for (const key of items.keys()) await this.engine.handle('DeleteItem', { TableName, Key: keyOf(key) });
    }
  }

  async handle(call: Call): Promise<Wire> {
    const { operation, input } = call;
    if (operation === 'Query') return this.indexes.query(input);
    if (operation === 'GetItem') return { Item: this.read(input.TableName, input.Key, input.ConsistentRead) };
    // Short pages, so that the table changes between them.
    if (operation === 'Scan')
      return (await this.engine.handle(operation, { ...input, Limit: this.world.random.between(3, 20) })) as Wire;
    if (operation === 'BatchGetItem') return this.readMany(input.RequestItems[INBOX_TABLE]);

    const members: Wire[] = input.TransactItems?.flatMap(Object.values) ?? [input];
    const ClientRequestToken = input.ClientRequestToken && this.tokenPrefix + input.ClientRequestToken;
    const reply = (await this.engine.handle(operation, { ...input, ClientRequestToken })) as Wire;
    // The inbox's own member comes first, and the checker should know of an effect before its record.
    for (const { TableName, Key, Item } of members.toReversed()) {
      const key = (Key ?? Item)[PARTITION_KEY].S;
      const stored = (await this.engine.handle('GetItem', { TableName, Key: keyOf(key) })) as Wire;
      this.changed(TableName, key, stored.Item, call);
    }
    return reply;
  }

  /** An item of the inbox's table, without a call. */
  peek(key: string): Wire | undefined {
    return this.items[INBOX_TABLE]?.get(key);
  }

  private read(table: string, key: Wire, isConsistent: boolean): Wire | undefined {
    if (!isConsistent) throw new Error('the simulation has no model of an eventually consistent read');
    return this.items[table]?.get(key[PARTITION_KEY].S);
  }

  private readMany({ Keys, ConsistentRead }: Wire): Wire {
    const served = this.world.strikes('unprocessed keys') ? Math.ceil(Keys.length / 2) : Keys.length;
    const found = Keys.slice(0, served).flatMap((key: Wire) => this.read(INBOX_TABLE, key, ConsistentRead) ?? []);
    return {
      Responses: { [INBOX_TABLE]: found.reverse() },
      UnprocessedKeys: served < Keys.length ? { [INBOX_TABLE]: { Keys: Keys.slice(served) } } : {},
    };
  }

  private changed(table: string, key: string, after: Wire | undefined, call?: Call): void {
    const items = this.items[table] as Map<string, Wire>;
    const before = items.get(key);
    if (JSON.stringify(before) === JSON.stringify(after)) return;
    if (after) items.set(key, after);
    else items.delete(key);
    if (table === INBOX_TABLE) this.indexes.follow(key, after);
    const ttl = after?.[TTL_ATTRIBUTE]?.N;
    if (ttl !== undefined && ttl !== before?.[TTL_ATTRIBUTE]?.N) this.expireAt(table, key, ttl);
    this.onChange({ table, key, before, after, call });
  }

  private expireAt(table: string, key: string, ttl: string): void {
    const { world } = this;
    const lateMs = world.strikes('TTL deletion late') ? world.random.between(SECOND, 10 * MINUTE) : 0;
    world.after(Number(ttl) * SECOND + lateMs - world.nowMs, async () => {
      if (this.items[table]?.get(key)?.[TTL_ATTRIBUTE]?.N !== ttl) return;
      await this.engine.handle('DeleteItem', { TableName: table, Key: keyOf(key) });
      world.count('TTL deletion');
      this.changed(table, key, undefined);
    });
  }
}

function keyOf(key: string): Wire {
  return { [PARTITION_KEY]: { S: key } };
}
