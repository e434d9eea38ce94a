import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Edit } from './mutation';

export const ROOT = path.resolve(__dirname, '../..');

/** The text of each file that the edits change, by its path from the root. It writes nothing. */
export function editedFiles(edits: readonly Edit[]): Map<string, string> {
  const files = new Map<string, string>();
  for (const { file, replace, by } of edits) {
    const pieces = (files.get(file) ?? readFileSync(path.join(ROOT, file), 'utf8')).split(replace);
    if (pieces.length !== 2) {
      const count = `${file} holds \`${replace}\` ${pieces.length - 1} times, not once`;
      throw new Error(`it no longer applies: ${count}; mend it in test/mutations/lists`);
    }
    files.set(file, pieces.join(by));
  }
  return files;
}
