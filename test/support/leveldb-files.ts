// Reads LevelDB's files without LevelDB, which shows only the latest value of each key.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';

const LOG_BLOCK = 32_768;
const FOOTER = 48;

/** The files under a folder that hold any of these, as they are or in base64, once logs and tables are decoded. */
export function filesHolding(dir: string, wanted: (string | Uint8Array)[]): string[] {
  const needles = wanted.flatMap((one) => [Buffer.from(one), Buffer.from(Buffer.from(one).toString('base64'))]);
  return (readdirSync(dir, { recursive: true }) as string[]).filter((name) => {
    const file = path.join(dir, name);
    if (!statSync(file).isFile()) return false;
    const bytes = readFileSync(file);
    const decoded = name.endsWith('.ldb') ? blocksOf(bytes) : /\.log$|MANIFEST/.test(name) ? [recordsOf(bytes)] : [];
    return [bytes, ...decoded].some((part) => needles.some((needle) => part.includes(needle)));
  });
}

function recordsOf(log: Buffer): Buffer {
  const parts = [];
  for (let at = 0; at + 7 <= log.length; ) {
    const room = LOG_BLOCK - (at % LOG_BLOCK);
    const end = room < 7 ? at + room : at + 7 + log.readUInt16LE(at + 4);
    parts.push(log.subarray(at + 7, end));
    at = end;
  }
  return Buffer.concat(parts);
}

function reader(bytes: Buffer) {
  const cursor = {
    at: 0,
    take(length: number): Buffer {
      cursor.at += length;
      return bytes.subarray(cursor.at - length, cursor.at);
    },
    varint(): number {
      const byte = bytes[cursor.at++];
      return byte < 128 ? byte : byte - 128 + 128 * cursor.varint();
    },
  };
  return cursor;
}

function blocksOf(table: Buffer): Buffer[] {
  const blockAt = (handle): Buffer => {
    const [offset, size] = [handle.varint(), handle.varint()];
    const stored = table.subarray(offset, offset + size);
    return table[offset + size] === 1 ? unsnappy(stored) : stored;
  };
  const footer = reader(table.subarray(-FOOTER));
  const [, index] = [blockAt(footer), blockAt(footer)];
  const entriesEnd = index.length - 4 * (1 + index.readUInt32LE(index.length - 4));
  const blocks = [];
  for (const entries = reader(index); entries.at < entriesEnd; ) {
    const [, keyLength, valueLength] = [entries.varint(), entries.varint(), entries.varint()];
    entries.take(keyLength);
    blocks.push(blockAt(reader(entries.take(valueLength))));
  }
  return blocks;
}

function unsnappy(bytes: Buffer): Buffer {
  const input = reader(bytes);
  const output = Buffer.alloc(input.varint());
  const number = (length: number): number => input.take(length).readUIntLE(0, length);
  for (let at = 0; at < output.length; ) {
    const tag = number(1);
    const [kind, rest] = [tag & 3, tag >> 2];
    if (kind === 0) {
      at += input.take(1 + (rest < 60 ? rest : number(rest - 59))).copy(output, at);
      continue;
    }
    const distance = kind === 1 ? (rest >> 3) * 256 + number(1) : number(kind === 2 ? 2 : 4);
    for (const end = at + (kind === 1 ? 4 + (rest & 7) : rest + 1); at < end; at++) output[at] = output[at - distance];
  }
  return output;
}
