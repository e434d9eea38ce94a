import { appendFileSync, chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../../model/errors';

/** Where the user's modules are bundled to. It is emptied at each start, so no project may have a folder of this name. */
export const BUNDLES = 'webhook-inbox-bundles';

/** Where the embedded databases lie. */
export const POSTGRES = 'webhook-inbox-postgres';

export const REFUSALS = 'webhook-inbox-refusals.jsonl';

const DATABASES = ['tables', 'bodies'];
const FOLDERS = [...DATABASES, BUNDLES, POSTGRES];
/** Each is written under its name and a number, and then renamed. */
const FILES = ['secrets.json', 'running.json', REFUSALS];
const OWN_PATTERNS = [
  ...FOLDERS.map((name) => `/${name}/`),
  ...FILES.flatMap((name) => [`/${name}`, `/${name}.[0-9]*`]),
];
const LEVELDB_FILE = /^(CURRENT|LOCK|LOG|MANIFEST-\d+|\d{6,}\.(log|ldb))$/;

/** Makes a data directory, or takes one that exists, and keeps the inbox's part of it from git and other users. */
export function protectDataDirectory(dataDir: string): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const at = (name: string): string => path.join(dataDir, name);
  const taken = [...DATABASES, 'running.json'].map(at).find((entry) => existsSync(entry) && !isOwn(entry));
  if (taken) throw new UserError(`${taken} is not the inbox's, which needs that name; pass another --data-dir`);

  ignoreInGit(dataDir);
  for (const folder of DATABASES.map(at).filter(existsSync)) chmodSync(folder, 0o700);
  for (const file of FILES.map(at).filter(existsSync)) chmodSync(file, 0o600);
}

function isOwn(entry: string): boolean {
  const isDatabase = DATABASES.includes(path.basename(entry));
  if (statSync(entry).isDirectory() !== isDatabase) return false;
  if (!isDatabase) return /^(\{"pid":|$)/.test(readFileSync(entry, 'utf8'));
  const files = readdirSync(entry);
  return files.length === 0 || files.some((file) => LEVELDB_FILE.test(file));
}

function holdsOnlyOwn(dataDir: string): boolean {
  const entries = readdirSync(dataDir, { withFileTypes: true });
  return entries.every((entry) => {
    if (entry.name !== 'build') return [...FOLDERS, ...FILES].includes(entry.name.replace(/\.\d+$/, ''));
    // Earlier releases bundled to this folder, which may as well be the user's.
    const isBundle = (file: string): boolean => /-[0-9a-f]{12}\.cjs$/.test(file);
    return entry.isDirectory() && readdirSync(path.join(dataDir, entry.name)).every(isBundle);
  });
}

/** Everything in a folder that is the inbox's alone. In any other, lines for its own files follow those that are there. */
function ignoreInGit(dataDir: string): void {
  const file = path.join(dataDir, '.gitignore');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (text.trim() === '*') return;
  const present = text.split(/\r?\n/);
  const missing = holdsOnlyOwn(dataDir) ? ['*'] : OWN_PATTERNS.filter((pattern) => !present.includes(pattern));
  if (missing.length === 0) return;
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  appendFileSync(file, [...(present.at(-1) ? [''] : []), ...missing, ''].join(lineEnd));
}
