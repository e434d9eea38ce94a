import { existsSync, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { UserError } from '../../model/errors';

export interface Version {
  readonly id: string;
  readonly value: string;
  readonly createdAtMs: number;
}

/** One secret's versions by label. A version without a label is gone. */
export type Labelled = ReadonlyMap<string, Version>;

const version = z.object({ id: z.string().min(1), value: z.string(), createdAtMs: z.number() });
const entries = z.array(z.tuple([z.string(), z.record(z.string(), version)]));

/** The parsers' own errors quote what they read, so none of them is passed on, even as a cause. */
export function readSecretsFile(file: string): Map<string, Labelled> {
  if (!existsSync(file)) return new Map();
  const parsed = entries.safeParse(readJson(file));
  if (parsed.success) return new Map(parsed.data.map(([name, labels]) => [name, new Map(Object.entries(labels))]));
  const [index] = parsed.error.issues[0]?.path ?? [];
  const form = '[name, { label: { "id", "value", "createdAtMs" } }]';
  throw damaged(file, typeof index === 'number' ? `entry ${index + 1} is not ${form}` : `it is not a list of ${form}`);
}

export function writeSecretsFile(file: string, secrets: ReadonlyMap<string, Labelled>): void {
  const stored = [...secrets].map(([name, labels]) => [name, Object.fromEntries(labels)]);
  writeFileAtomic.sync(file, JSON.stringify(stored), { mode: 0o600 });
}

function readJson(file: string): unknown {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new UserError(
      `${file} cannot be read (${(error as NodeJS.ErrnoException).code}); make it a file that you own`,
    );
  }
  // Windows' editors and shells save with a byte order mark, which the decoder drops, and some in UTF-16.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  try {
    return JSON.parse(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch {
    throw damaged(file, bytes.length === 0 ? 'it is empty' : 'it is cut short, or is not JSON in UTF-8');
  }
}

function damaged(file: string, cause: string): UserError {
  return new UserError(
    `${file} is damaged: ${cause}. Nothing was changed. Mend it, restore it from a copy, or move it away and set the secrets again`,
  );
}
