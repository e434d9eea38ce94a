// Whatever the store can write must be in a fixture. Its source is read, so that a feature which no scenario uses counts.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { TRACKS } from '../../lib/model/cursor';
import { unpack } from '../../lib/store/bodies';
import { FORMAT_VERSION, PARTITION_KEY } from '../../lib/store/schema';
import { FOLDER } from './recorded';

const STORE = path.join(__dirname, '../../lib/store');

const OUTSIDE_THE_TABLE = ['manifest.ts', 'secret-labels.ts', 'secrets.ts'];
/** Where each file's stored types lie: in the items with this prefix, or in messages. */
const HOMES = {
  'bookmark.ts': 'c-',
  'claim-item.ts': 'e-',
  'cursor-item.ts': 'c-',
  'event-item.ts': 'e-',
  'format.ts': 'o-',
  'last-events.ts': 'last-events',
  'lines.ts': 'w-',
  'object-item.ts': 'o-',
  'queue.ts': 'message',
  'run-item.ts': 'e-',
  'tenant-item.ts': 'a-',
  'worker-limits.ts': 'workers',
};
/** Attributes that no scenario leaves behind. Naming them still makes a rename fail. */
const NOT_RECORDED = {
  'cursor-item.ts':
    'lost fromMs noticedAtMs holdAtMs problem unfinished reachedMs detail url attempt wasSilent listEnabledFor sampleTenant',
  'event-item.ts': 'adr rst g',
  'lines.ts': 'qui',
  'object-item.ts': 'adr',
  'run-item.ts': 'plannedAtMs keyName keyEventId',
};

const sources = readdirSync(STORE, { recursive: true })
  .map(String)
  .filter((file) => file.endsWith('.ts') && !OUTSIDE_THE_TABLE.includes(file))
  .map((file) => ({ file, code: readFileSync(path.join(STORE, file), 'utf8').replace(/\/\*.*?\*\//gs, '') }));
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

function recorded() {
  const files = [path.join(__dirname, 'format-1.json'), ...readdirSync(FOLDER).map((name) => path.join(FOLDER, name))];
  const snapshots = files.map((file) => JSON.parse(readFileSync(file, 'utf8'))).map((one) => one.snapshot ?? one);
  const stored = snapshots.filter(({ takenAtMs }) => takenAtMs);
  return [
    ...stored.flatMap(({ items }) => items.map((item) => inflated(unmarshall(item)))),
    ...stored.flatMap(({ messages = [] }) => messages.map(({ body }) => ({ pk: 'message', ...JSON.parse(body) }))),
  ];
}

function inflated(item) {
  const open = (value) =>
    typeof value === 'string' ? JSON.parse(String(unpack(Buffer.from(value, 'base64')))) : value;
  return { ...item, runs: open(item.runs), ctx: open(item.ctx) };
}

function namesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, part]) => (part === undefined ? [] : [name, ...namesIn(part)]));
}

const items = recorded();
const under = (prefix) => items.filter(({ pk }) => pk.startsWith(prefix));

test("a fixture has today's format", () => {
  expect(Math.max(...items.map(({ v }) => v))).toBe(FORMAT_VERSION);
});

test('a fixture has each kind of key', () => {
  const kinds = sources.flatMap(({ code }) => [
    ...matches(code, /['`]([a-z]+-(?:[a-z]+-)*)(?:'|\$\{)/g),
    ...matches(code, /const (?:\w+_)?KEY = '([^']+)'/g),
    ...matches(code, /(?:pk: |\.(?:get|update)\()'([^']+)'/g),
  ]);
  const keys = [...new Set([...kinds, ...TRACKS.map((track) => `c-${track}-`)])].filter(
    (kind) => kind !== PARTITION_KEY,
  );

  expect(keys).toEqual(expect.arrayContaining(['e-', 'a-', 'c-endpoint-', 'pauses', 'workers']));
  expect(keys.filter((kind) => under(kind).length === 0)).toEqual([]);
});

test('a fixture has each attribute of the stored types', () => {
  const missing = {};
  const read = [];
  for (const { file, code } of sources) {
    // The exported types with such names are the model's, but for these two.
    const types =
      /^(?:interface (?:Stored\w+|\w+Item)|export (?:interface StoredVersion|type StoredReport))\b[^{]*\{(.*?)^\}/gms;
    const attributes = matches(code, types).flatMap((body) => matches(body, /(\w+)\??:/g));
    if (attributes.length === 0) continue;
    read.push(file);
    const held = new Set(under(HOMES[file]).flatMap(namesIn));
    const lacking = [...new Set(attributes)].filter((name) => !held.has(name));
    if (lacking.length > 0) missing[file] = lacking.join(' ');
  }

  expect(read.sort()).toEqual(Object.keys(HOMES));
  expect(missing).toEqual(NOT_RECORDED);
});
