// The types of the dynalite internals that the front uses. They are no public API, hence the exact pin.
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import type { Compactable } from './compaction';
import type { Traffic } from './traffic';

export type Wire = Record<string, unknown>;
export type WireItem = Record<string, Wire>;
export type Callback<T = void> = (error?: unknown, value?: T) => void;
type Answer<T> = (error: unknown, value: T) => void;

export type Write = ({ type: 'put'; key: string; value: unknown } | { type: 'del'; key: string }) & {
  /** It deletes an item, or takes bytes from one. */
  removesContent?: boolean;
};

export interface TableDescription {
  readonly TableName: string;
  readonly TableStatus: string;
  readonly AttributeDefinitions: readonly Wire[];
  readonly GlobalSecondaryIndexes?: readonly Wire[];
}

export interface DynaliteStore {
  readonly db: Compactable & {
    open(): Promise<void>;
    get<T>(key: string): Promise<T | undefined>;
    batch(writes: Write[]): Promise<void>;
    clear(range: { gte: string; lt: string }): Promise<void>;
    close(callback: Callback): void;
    values(options: object): AsyncIterable<unknown>;
    createValueStream(options: object): Readable;
  };
  readonly tableDb: { put(name: string, table: TableDescription, callback: Callback): void };
  getTable(name: string, mustBeActive: boolean, callback: Answer<TableDescription>): void;
}

interface Helpers {
  create(options: object): DynaliteStore;
  createKey(item: WireItem, table: TableDescription): string;
  itemSize(item: WireItem): number;
  validateItem(item: WireItem, table: TableDescription): Error | undefined;
  validateKey(key: WireItem, table: TableDescription): Error | undefined;
  traverseIndexes(
    table: TableDescription,
    visit: (attribute: string, type: string) => Error | undefined,
  ): Error | undefined;
}

export const helpers: Helpers = require('dynalite/db');
const validations = require('dynalite/validations');

export async function openStore(path: string | undefined, traffic: Traffic): Promise<DynaliteStore> {
  const store = helpers.create({ path, createTableMs: 0, deleteTableMs: 0 });
  // dynalite's own stream never closes its iterator.
  store.db.createValueStream = (options) => {
    const values = Readable.from(store.db.values(options));
    // It may outlast the call that opened it.
    void traffic.reading(once(values, 'close'));
    return values;
  };
  await store.db.open();
  return store;
}

export const describeTable: (store: DynaliteStore, name: string) => Promise<TableDescription> = promisify(
  (store: DynaliteStore, name: string, done: Answer<TableDescription>) => store.getTable(name, true, done),
);

/** Validates a call as DynamoDB would, and parses its expressions. */
export function parseCall(store: DynaliteStore, operation: string, input: Wire): Wire {
  const { types, custom } = require(`dynalite/validations/${validations.toLowerFirst(operation)}`);
  const call = validations.checkTypes(JSON.parse(JSON.stringify(input)), types);
  validations.checkValidations(call, types, custom, store);
  return call;
}

export const runAction: (store: DynaliteStore, operation: string, call: Wire) => Promise<Wire> = promisify(
  (store: DynaliteStore, operation: string, call: Wire, done: Answer<Wire>) =>
    require(`dynalite/actions/${validations.toLowerFirst(operation)}`)(store, call, done),
);
