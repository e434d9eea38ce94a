// `backup`, `restore`, `objects list` and `objects replay` at their edges, through the built CLI.
import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, cpSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import pMap from 'p-map';
import { connectLocal } from '../../lib/local/connect-local';
import { BACKUP_FORMAT, readBackup } from '../../lib/operations/backup/file';
import { exportEvents } from '../../lib/operations/events';
import { openInbox } from '../../lib/operations/inbox';
import { listObjects } from '../../lib/operations/objects';
import { inboxStatus } from '../../lib/operations/status';
import { scanPages } from '../../lib/store/scan';
import { FORMAT_VERSION } from '../../lib/store/schema';
import { take } from '../../lib/store/streams';
import { kindOf } from '../../lib/store/transfer/parcel';
import { payloads } from '../compatibility/scenario';
import { billing, invoice } from '../support/billing';
import { BIN, cli, makeProject, ROOT, run, start, startDev, until } from '../support/cli';
import { atTerminal } from '../support/deployed-cli';

jest.setTimeout(600_000);

const EVENTS = 210;
const HOSTILE = '\x1b[2J\x1b]0;owned\x07\u009b31m\u202e\u2028\r\nfake';
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for
const UNPRINTABLE = /[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u2028]/;
const CLEAR = '\r\x1b[K';
const REDO = 'copy it again, or make a new backup';

const files = makeProject({
  // Its clock skips ahead at each look, so that progress is shown however fast the work is.
  'screen.js': `process.stderr.isTTY = true;
    const { now } = Date;
    let skippedMs = 0;
    Date.now = () => now() + (new Error().stack.includes('progress.js') ? (skippedMs += 1000) : 0);`,
  'stdout-screen.js': 'process.stdout.isTTY = true;',
});
const at = (name) => path.join(files.dir, name);
const preloading = (name) => ({ NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} -r ${at(name)}` });
const refusal = (message) => ({ code: 1, stdout: '', stderr: `error: ${message}\n` });

async function startInbox(data?) {
  const { dir, lines } = makeProject({
    'webhooks.config.json': {
      sources: { billing },
      destinations: { sync: { handler: './sync.js', on: 'billing:invoice.paid' } },
    },
    'sync.js': `module.exports = ({ type, object, rawBody }) =>
      require('node:fs').appendFileSync('ran.log', JSON.stringify({ type, state: object.state, body: String(rawBody) }) + '\\n');`,
  });
  const dataDir = path.join(dir, '.webhook-inbox');
  if (data) cpSync(data, dataDir, { recursive: true });
  const dev = await startDev(dir);
  const inbox = openInbox(await connectLocal(dataDir));
  const argsOf = (line) => [...line.split(' '), '--data-dir', dataDir];
  const byId = (a, b) => (a.id < b.id ? -1 : 1);
  return {
    ...{ dev, inbox, argsOf, store: inbox.store },
    run: (line, options?) => cli(argsOf(line), { cwd: files.dir, ...options }),
    ran: () => lines('ran.log').map((line) => JSON.parse(line)),
    /** Every item that a restore could write. */
    async items() {
      const pages = await take(scanPages(inbox.runtime, inbox.resources.tableName));
      return pages.flat().flatMap((item) => (kindOf(item.pk.S) ? [unmarshall(item)] : []));
    },
    /** As its users see it. */
    contents: async () => ({
      events: (await take(exportEvents(inbox, {}))).sort(byId),
      objects: (await take(listObjects(inbox, {}))).sort(byId),
    }),
  };
}

async function fill(place, events) {
  await place.run('secrets set billing', { input: 's3cret' });
  await pMap(events, async (event) => expect(await place.dev.deliver(event)).toBe(200), { concurrency: 8 });
  await until(async () => (await inboxStatus(place.inbox)).unfinished === 0, 400_000);
}

/** The same lines, with an end that fits them. */
function sealed([header, ...items]) {
  const end = { items: items.length, sha256: createHash('sha256').update(items.join('')).digest('hex') };
  return `${[header, ...items, JSON.stringify({ end })].join('\n')}\n`;
}

// `full` has many events, `single` has one, and `empty` stays so. The files are their backups.
let [full, single, empty] = [];
const FULL = `${EVENTS} events and ${EVENTS} objects`;
const packed = (name) => readFileSync(at(`${name}.gz`));
const unpacked = (name) => gunzipSync(packed(name)).toString();
const linesOf = (name) => unpacked(name).trimEnd().split('\n');

beforeAll(async () => {
  [full, single, empty] = await Promise.all([startInbox(), startInbox(), startInbox()]);
  const many = Array.from({ length: EVENTS - 1 }, (_, number) => invoice(`e${number}`, { type: 'invoice.sent' }));
  await Promise.all([
    fill(full, [invoice('large', { scan: randomBytes(600_000).toString('base64') }), ...many]),
    fill(single, [invoice('one', { invoice_id: `inv${HOSTILE}é😊`, note: HOSTILE })]),
  ]);
  expect(await full.run('backup full.gz')).toMatchObject({ code: 0, stdout: `Wrote ${FULL}.\n`, stderr: '' });
  expect(await single.run('backup single.gz')).toMatchObject({ code: 0, stdout: 'Wrote 1 event and 1 object.\n' });
});

describe('backup', () => {
  test('to standard output it writes the backup alone, also under --json', async () => {
    const { code, bytes, stderr } = await full.run('backup - --json');

    expect({ code, stderr }).toEqual({ code: 0, stderr: `Wrote ${FULL}.\n` });
    expect(gunzipSync(bytes).toString().trimEnd().split('\n').slice(1)).toEqual(linesOf('full').slice(1));
  });

  test('it fails if its reader leaves, and writes nothing to a terminal', async () => {
    const child = spawn(process.execPath, [BIN, ...full.argsOf('backup -')]);
    child.stdout.destroy();
    const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);

    expect(code).toBe(1);
    expect(stderr).toMatch(/^error: standard output did not take the whole backup: .*EPIPE.*; check what reads it\n$/);
    expect(await full.run('backup -', { env: preloading('stdout-screen.js') })).toMatchObject(
      refusal('a backup is no text; name a file, or pipe it'),
    );
  });

  test('only its owner may read the file, also where it replaces one through a link', async () => {
    const { dir } = makeProject({ 'earlier.gz': 'earlier' });
    chmodSync(path.join(dir, 'earlier.gz'), 0o644);
    symlinkSync('earlier.gz', path.join(dir, 'latest.gz'));

    const { stdout } = await single.run('backup latest.gz --json', { cwd: dir });

    expect(JSON.parse(stdout)).toEqual({ file: 'latest.gz', events: 1, objects: 1, running: 0 });
    expect(lstatSync(path.join(dir, 'latest.gz')).isSymbolicLink()).toBe(true);
    for (const file of [at('full.gz'), path.join(dir, 'earlier.gz')]) expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readdirSync(dir).sort()).toEqual(['earlier.gz', 'latest.gz']);
  });

  test.each([
    ['missing/a.gz', 'could not write missing/a.gz: there is no folder missing; make it, or name another place'],
    ['folder', 'folder is no plain file; name a file, or - for standard output'],
    ['pipe', 'pipe is no plain file; name a file, or - for standard output'],
  ])('it refuses to write %s', async (file, message) => {
    const { dir } = makeProject({ 'folder/kept': '' });
    await run('mkfifo', ['pipe'], { cwd: dir });

    expect(await single.run(`backup ${file}`, { cwd: dir })).toMatchObject(refusal(message));
    expect(readdirSync(dir).sort()).toEqual(['folder', 'pipe']);
  });

  describe('an earlier backup stays, with no partial file beside it,', () => {
    let dir;
    beforeEach(() => {
      ({ dir } = makeProject({ 'a.gz': 'earlier' }));
    });
    const left = () => readdirSync(dir).map((name) => [name, readFileSync(path.join(dir, name), 'utf8')]);

    /** Changes the one event for a while. With a claim, a backup waits for it. */
    async function withItem(changes, work) {
      const event = (await single.items()).find(({ pk }) => pk.startsWith('e-'));
      await single.store.table.put({ ...event, ...changes });
      await work().finally(() => single.store.table.put(event));
    }

    test.each([
      ['SIGINT', 130],
      ['SIGTERM', 143],
      ['SIGHUP', 129],
    ])('after %s', (signal, code) =>
      withItem({ clm: 'worker', til: Date.now() + 600_000 }, async () => {
        const backup = start([BIN, ...single.argsOf('backup a.gz')], dir);
        const partial = await until(() => readdirSync(dir).find((name) => name.endsWith('.partial')));
        expect(statSync(path.join(dir, partial)).mode & 0o777).toBe(0o600);
        await backup.stop(signal);

        expect(left()).toEqual([['a.gz', 'earlier']]);
        expect(backup.child.exitCode).toBe(code);
      }),
    );

    test('after an item that it cannot read', () =>
      withItem({ v: FORMAT_VERSION + 1 }, async () => {
        const { code, stderr } = await single.run('backup a.gz', { cwd: dir });

        expect([code, stderr]).toEqual([1, expect.stringMatching(/has format version .*; upgrade webhook-inbox\n$/)]);
        expect(left()).toEqual([['a.gz', 'earlier']]);
      }));

    test('when there is no room', async () => {
      const limited = ['-c', 'ulimit -f 64 && exec "$@"', 'sh', process.execPath, BIN, ...full.argsOf('backup a.gz')];

      expect(await run('sh', limited, { cwd: dir })).toMatchObject(
        refusal('could not write a.gz: there is no room for it (EFBIG); make some, or name another place'),
      );
      expect(left()).toEqual([['a.gz', 'earlier']]);
    });
  });
});

describe('restore writes nothing', () => {
  let before;
  beforeAll(async () => {
    before = await empty.items();
  });
  afterEach(async () => expect(await empty.items()).toEqual(before));

  const CUT = new RegExp(`^bad is cut short; ${REDO}$`);
  const OTHER = /^bad is no backup; give a file that "webhook-inbox backup" wrote$/;
  const CHANGED = new RegExp(`^bad is damaged: its items are not those that were written; ${REDO}$`);
  const edited = (edit) => `${edit(linesOf('full')).join('\n')}\n`;
  const newerItem = (line) => line.replace(/"v":\{"N":"\d+"/, `"v":{"N":"${FORMAT_VERSION + 1}"`);

  test.each([
    ['cut in half', () => packed('full').subarray(0, packed('full').length >> 1), CUT],
    ['cut by its last byte', () => packed('full').subarray(0, -1), CUT],
    ['unpacked, and cut in a line', () => unpacked('full').slice(0, -500), CUT],
    ['unpacked, and cut before its end', () => edited((lines) => lines.slice(0, -1)), CUT],
    ['that is empty', () => '', new RegExp(`^bad is empty; ${REDO}$`)],
    ['of other JSON', () => gzipSync('{"id":"evt_1"}\n'), OTHER],
    ['of another kind', () => readFileSync(path.join(ROOT, 'docs/console.png')), OTHER],
    ['without its header', () => edited((lines) => lines.with(0, '')), OTHER],
    ['with a changed line', () => unpacked('full').replace('invoice.sent', 'invoice.paid'), CHANGED],
    ['with a line less', () => edited((lines) => lines.toSpliced(100, 1)), CHANGED],
    ['with a broken line', () => edited((lines) => lines.with(99, '{"it')), /at line 100: that is no JSON; copy/],
    ['with a strange line', () => edited((lines) => lines.with(99, '{"item":{}}')), /100: that is no item; copy/],
    ['with a wrong checksum', () => packed('full').fill(0, packed('full').length - 8), /^bad is damaged: .*; copy/],
    ['twice over', () => Buffer.concat([packed('full'), packed('full')]), /it goes on after its end; copy/],
    [
      'of a newer format',
      () => unpacked('full').replace(`"format":${BACKUP_FORMAT}`, `"format":${BACKUP_FORMAT + 1}`),
      /^bad has the backup format \d+, and this release reads up to \d+; upgrade webhook-inbox$/,
    ],
    [
      'whose last item is of a newer format',
      () => sealed([...linesOf('full').slice(0, -2), newerItem(linesOf('full').at(-2))]),
      /^the item \S+ has format version \d+, and this release reads up to \d+; upgrade webhook-inbox$/,
    ],
  ])('from a file %s', async (_, content, message) => {
    files.write('bad', content());

    const { code, stdout, stderr } = await empty.run('restore bad --yes');

    expect([code, stdout, /^error: (.*)\n$/.exec(stderr)?.[1]]).toEqual([1, '', expect.stringMatching(message)]);
  });

  // Without a process for each, since they are so many.
  test.each([
    ['gzipped', () => packed('single')],
    ['unpacked', () => Buffer.from(unpacked('single').trimEnd())],
  ])('from a file that is %s, wherever it is cut', async (_, content) => {
    const [bytes, messages] = [content(), new Set()];
    for (let length = 1; length < bytes.length; length++) {
      files.write('bad', bytes.subarray(0, length));
      messages.add(await take(readBackup(at('bad'))).catch(({ message }) => message));
    }

    expect([...messages]).toEqual([`${at('bad')} is cut short; ${REDO}`]);
  });

  test.each([
    ['missing.gz', /^error: could not read missing.gz: .*ENOENT.*; check its path and its permissions\n$/],
    ['.', /^error: \. is no plain file, .*; name a file on disk\n$/],
    ['-', /^error: restore checks a backup whole .*, so name a file\n$/],
  ])('from %s', async (file, message) => {
    expect(await empty.run(`restore ${file} --yes`)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  });

  test('under --dry-run, which says what the file holds', async () => {
    const { at: time } = JSON.parse(linesOf('full')[0]);

    expect(await empty.run('restore full.gz --dry-run')).toMatchObject({
      code: 0,
      stdout: `The backup of local from ${time} has ${EVENTS} events, 0 of them unfinished or dead, and ${EVENTS} objects.\n`,
    });
    expect(JSON.parse((await empty.run('restore full.gz --dry-run --yes --json')).stdout)).toEqual({
      ...{ dryRun: true, from: { inbox: 'local', at: time }, events: EVENTS, unfinished: 0, objects: EVENTS },
      unknown: { sources: [], destinations: [] },
    });
  });

  test('without consent', async () => {
    expect(await empty.run('restore full.gz', { input: 'y\n' })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/no terminal to ask on, so nothing was done; pass --yes, or --dry-run\n$/),
    });
    expect(await atTerminal(empty.argsOf(`restore ${at('full.gz')}`), [['Merge it into local?', 'n']])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/error: nothing was done\n$/),
    });
  });

  test('and what a file says of itself stays text', async () => {
    const [header, ...items] = linesOf('single').slice(0, -1);
    const renamed = items.map((line) => line.replace('"billing"', JSON.stringify(HOSTILE)));
    files.write('odd', sealed([JSON.stringify({ ...JSON.parse(header), inbox: HOSTILE }), ...renamed]));

    const { stdout } = await empty.run('restore odd --dry-run');

    expect(stdout).toMatch(/^The backup of \\u001b.*\nThis inbox has no source named \\u001b.*\n$/);
    expect(stdout).not.toMatch(UNPRINTABLE);
  });
});

describe('restore', () => {
  test('a file that was unpacked, or saved on Windows, gives the same items', async () => {
    const target = await startInbox();
    const text = unpacked('single');
    const forms = [text, text.trimEnd(), text.replaceAll('\n', '\r\n'), `\ufeff${text}`];
    const parcels = await take(readBackup(at('single.gz')));
    for (const form of forms) {
      files.write('plain', form);
      expect(await take(readBackup(at('plain')))).toEqual(parcels);
    }

    files.write('plain', `\ufeff${text.replaceAll('\n', '\r\n')}`);
    const { stdout } = await target.run('restore plain --yes --json');

    const one = { added: 1, merged: 0, kept: 0, busy: 0 };
    expect(JSON.parse(stdout)).toMatchObject({ dryRun: false, result: { events: one, objects: one, paused: [] } });
    expect(await target.contents()).toEqual(await single.contents());
    await target.dev.stop();
  });

  test('on a terminal it asks, and it and backup show progress and clear it', async () => {
    const target = await startInbox();
    const env = preloading('screen.js');

    const restore = await atTerminal(target.argsOf(`restore ${at('full.gz')}`), [['Merge it', 'y']], { env });
    const backup = await target.run('backup again.gz', { env });

    const items = linesOf('full').length - 2;
    expect(restore.stderr).toContain(`${CLEAR}${items} checked${CLEAR}The backup of local`);
    expect(restore.stderr.split(CLEAR).slice(-2)).toEqual([`${items} of ${items}`, '']);
    const all = `${EVENTS} added, 0 merged, 0 needed nothing.`;
    expect(restore.stdout).toBe(`Events: ${all}\nObjects: ${all}\n`);
    expect(backup.stderr.split(CLEAR).slice(-2)).toEqual([FULL, '']);
    expect(await target.contents()).toEqual(await full.contents());
    await target.dev.stop();
  });

  test('killed part-way and run again, it ends as one that was not', async () => {
    const target = await startInbox();
    const count = async (prefix) => (await target.items()).filter(({ pk }) => pk.startsWith(prefix)).length;
    // It stands still at a point of its progress, with writes under way, so that the kill cannot come too late.
    async function killAt(done) {
      files.write(
        'stall.js',
        `require('./screen.js');
        process.stderr.write = (text) => {
          if (!text.includes('K${done} of')) return true;
          require('node:fs').writeSync(2, 'stalled');
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120000);
        };`,
      );
      const restore = start([BIN, ...target.argsOf('restore full.gz --yes')], files.dir, preloading('stall.js'));
      await until(() => restore.output.includes('stalled'), 120_000);
      await restore.stop('SIGKILL');
      return { objects: await count('o-'), events: await count('e-') };
    }

    expect(await killAt(EVENTS / 2)).toEqual({ objects: expect.any(Number), events: 0 });
    const { events } = await killAt(1.5 * EVENTS);
    expect([events > 0, events < EVENTS]).toEqual([true, true]);
    const { result } = JSON.parse((await target.run('restore full.gz --yes --json')).stdout);

    expect(result.objects).toEqual({ added: 0, merged: 0, kept: EVENTS, busy: 0 });
    expect(result.events).toMatchObject({ added: EVENTS - result.events.kept, merged: 0, busy: 0 });
    expect(await target.contents()).toEqual(await full.contents());
    expect(target.ran()).toEqual([]);
    await target.dev.stop();
  });
});

describe('objects', () => {
  test('list and replay, of none', async () => {
    expect(await empty.run('objects list')).toMatchObject({ code: 0, stdout: '', stderr: 'No objects match.\n' });
    expect(await empty.run('objects list --json')).toMatchObject({ code: 0, stdout: '[]\n', stderr: '' });
    expect(await empty.run('objects replay --destination sync')).toMatchObject({
      code: 0,
      stdout: 'No objects match.\n',
    });
  });

  test('list, of one whose payload stays text', async () => {
    const [table, json] = [await single.run('objects list'), await single.run('objects list --json')];

    expect(table.stdout).toMatch(/^SOURCE +OBJECT +VERSION\nbilling +inv\S+fakeé😊 +1\n$/);
    expect(JSON.parse(json.stdout)).toMatchObject([{ source: 'billing', version: '1', state: { note: HOSTILE } }]);
    expect(table.stdout + json.stdout).not.toMatch(UNPRINTABLE);
  });

  test('list, of more than it prints at once', async () => {
    const { objects } = await full.contents();

    const [head, ...rows] = (await full.run('objects list')).stdout.split('\n');
    const listed = JSON.parse((await full.run('objects list --json')).stdout);

    expect(head).toMatch(/^SOURCE +OBJECT +VERSION$/);
    expect(rows.pop()).toBe('');
    expect(rows.map((row) => row.replace(/ +/g, ' ')).sort()).toEqual(objects.map(({ id }) => `billing ${id} 1`));
    expect(listed.sort((a, b) => (a.id < b.id ? -1 : 1))).toEqual(objects);
  });

  test('replay counts, asks, and then gives each state once', async () => {
    const replay = 'objects replay --destination sync';
    const { objects } = await full.contents();
    const replayed = () => full.ran().filter(({ type }) => type === 'inbox.object.refreshed');

    expect(await full.run(`${replay} --dry-run`)).toMatchObject({
      code: 0,
      stdout: `sync will run once for each of ${EVENTS} objects:\n  billing: ${EVENTS}\n`,
    });
    expect(await full.run(replay)).toMatchObject({ code: 1, stderr: expect.stringContaining('pass --yes') });
    expect((await full.contents()).events).toHaveLength(EVENTS);
    const { stdout } = await full.run(`${replay} --yes --json`);

    expect(JSON.parse(stdout)).toMatchObject({ dryRun: false, count: EVENTS, replayed: EVENTS });
    const states = replayed().map(({ state }) => state);
    expect(states.sort((a, b) => (a.invoice_id < b.invoice_id ? -1 : 1))).toEqual(objects.map(({ state }) => state));
    expect((await full.contents()).objects).toEqual(objects);
  });
});

describe("the first release's local data", () => {
  const DATA = path.join(ROOT, 'test/compatibility/local-1');

  test('has its objects listed, after one migration', async () => {
    const released = await startInbox(DATA);

    const first = await released.run('objects list', { env: preloading('screen.js') });
    const second = await released.run('objects list');

    expect(first.stdout).toMatch(/^SOURCE .*\nbilling +inv-queued +1\n$/);
    expect(first.stderr).toMatch(/^This inbox has no list of its objects yet/);
    expect(first.stderr.split(CLEAR).slice(-2)).toEqual(['1 object found', '']);
    expect(second).toMatchObject({ stdout: first.stdout, stderr: '' });
    await released.dev.stop();
  });

  test('is restored whole into a new inbox, which finishes its work', async () => {
    const [released, target] = await Promise.all([startInbox(DATA), startInbox()]);

    expect(await released.run('backup released.gz')).toMatchObject({ code: 0, stderr: '' });
    const { stdout } = await target.run('restore released.gz --yes');

    expect(stdout).toMatch(/^Events: 1 added.*\nObjects: 1 added.*\nPauses came with it.*\n.*resume sync --data-dir /);
    expect(await target.contents()).toEqual(await released.contents());
    expect(target.ran()).toEqual([]);
    await target.run('resume sync');
    await until(() => target.ran().length);
    expect(target.ran()).toMatchObject([{ body: JSON.stringify(payloads.queued), state: payloads.queued }]);
  });
});
