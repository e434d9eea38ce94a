import type { Level } from 'level';
import type { Traffic } from './traffic';

/** What `level` has on Node, and its types leave out. */
export interface Compactable extends Pick<Level, 'getMany' | 'batch'> {
  compactRange(start: Buffer, end: Buffer, options: typeof BYTES): Promise<void>;
  getProperty(name: 'leveldb.sstables'): string;
}

const BYTES = { keyEncoding: 'buffer', valueEncoding: 'buffer' } as const;
/** Keys are UTF-8, which has no such byte. */
const AFTER_ALL = Buffer.from([0xff]);
const BEFORE_ALL = Buffer.alloc(0);

/**
 * Has LevelDB write all its files anew, without the values that were overwritten or deleted before this call.
 * Reads and writes go on meanwhile, and a kill at any point loses nothing.
 */
export async function compactFully(db: Compactable, traffic: Traffic): Promise<void> {
  // A range without keys still turns the log into a table, and deletes the files that nobody reads any more.
  const flush = (): Promise<void> => db.compactRange(AFTER_ALL, AFTER_ALL, BYTES);

  // A compaction keeps whatever an open read could still see.
  await traffic.ended();
  await flush();
  // A table at the lowest level is rewritten only when one of its keys comes down from above.
  await traffic.inTurn(() => writeAgain(db, firstKeysOfTables(db)));
  // Twice, since a pass ends at the level that was the lowest when it began, and LevelDB may have added one.
  await db.compactRange(BEFORE_ALL, AFTER_ALL, BYTES);
  await db.compactRange(BEFORE_ALL, AFTER_ALL, BYTES);
  // A file is not deleted while a read has it open.
  await traffic.ended();
  await flush();
}

/** From lines such as ` 12:3456['first' @ 7 : 1 .. 'last' @ 9 : 1]`. */
function firstKeysOfTables(db: Compactable): Buffer[] {
  const byteOf = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));
  return [...db.getProperty('leveldb.sstables').matchAll(/^ \d+:\d+\['(.*?)' @ \d+ : \d \.\. /gm)].map(([, key = '']) =>
    Buffer.from(key.replace(/\\x([0-9a-f]{2})/g, byteOf), 'latin1'),
  );
}

async function writeAgain(db: Compactable, keys: Buffer[]): Promise<void> {
  const values = await db.getMany<Buffer, Buffer | undefined>(keys, BYTES);
  const writes = keys.map((key, index) => {
    const value = values[index];
    return value ? { type: 'put' as const, key, value, ...BYTES } : { type: 'del' as const, key, ...BYTES };
  });
  // Each write names its encoding, since dynalite's wrapper passes on no options of a batch.
  await db.batch<Buffer, Buffer>(writes, {});
}
