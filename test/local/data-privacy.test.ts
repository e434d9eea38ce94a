import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { protectDataDirectory } from '../../lib/local/engines/data-privacy';
import { billing } from '../support/billing';
import { BIN, cli, makeProject, ROOT, start, until } from '../support/cli';

/** The files that `git add .` would take. */
function seenByGit(dir) {
  const git = (...args) => execFileSync('git', ['-c', 'core.excludesFile=', ...args], { cwd: dir, stdio: 'pipe' });
  git('init');
  return String(git('ls-files', '--others', '--exclude-standard'))
    .split('\n')
    .filter(Boolean);
}
const modeOf = (...parts) => statSync(path.join(...parts)).mode & 0o777;

test("dev in the project's own folder hides its files from git and other users, and leaves the user's alone", async () => {
  const files = {
    '.gitignore': 'node_modules',
    'build/app.js': 'mine',
    'h.js': 'export default () => {};',
    'secrets.json.example': '{}',
    'src/tables/users.sql': '',
    'webhooks.config.json': { sources: { billing }, destinations: { h: { handler: './h.js' } } },
  };
  const { dir, lines } = makeProject(files);
  const dev = start([BIN, 'dev', '--port', '0', '--data-dir', '.'], dir);
  await until(() => dev.output.includes('listening'));
  await cli(['send', 'billing', '--data-dir', '.'], { cwd: dir });

  const own = readdirSync(dir).filter((name) => !Object.keys(files).some((file) => file.split('/')[0] === name));
  expect(own).toEqual(expect.arrayContaining(['secrets.json', 'tables', 'bodies']));
  expect(own.filter((name) => modeOf(dir, name) & 0o077)).toEqual([]);
  expect(seenByGit(dir)).toEqual(Object.keys(files));
  expect(lines('.gitignore')[0]).toBe('node_modules');
  await dev.stop();
});

test("the release's directory is protected even by a start that fails", async () => {
  const { dir, write } = makeProject();
  cpSync(path.join(ROOT, 'test/compatibility/local-1'), path.join(dir, 'data'), { recursive: true });
  write('data/build/sync-0123456789ab.cjs', '');

  expect((await cli(['dev', '--data-dir', 'data'], { cwd: dir })).stderr).toContain('there is no webhooks.config');

  expect(seenByGit(dir)).toEqual([]);
  expect(['tables', 'bodies', 'secrets.json'].map((name) => modeOf(dir, 'data', name))).toEqual([0o700, 0o700, 0o600]);
});

test('a new directory ignores all of itself before anything is in it', () => {
  const { dir, write } = makeProject();
  protectDataDirectory(path.join(dir, 'deep/data'));
  write('deep/data/secrets.json', '[]');

  expect(seenByGit(dir)).toEqual([]);
  expect(modeOf(dir, 'deep/data')).toBe(0o700);
});

test.each([
  ['no .gitignore', {}],
  ['a .gitignore with CRLF', { '.gitignore': 'dist\r\n!secrets.json\r\n' }],
])("a folder with the user's files and %s gets lines for the inbox's files, once", (_, files) => {
  const { dir, write } = makeProject({ ...files, 'notes.md': '' });
  const read = () => readFileSync(path.join(dir, '.gitignore'), 'utf8');
  protectDataDirectory(dir);
  const first = read();
  for (const name of ['secrets.json', 'secrets.json.123456', 'tables/CURRENT']) write(name, '');
  protectDataDirectory(dir);

  expect(seenByGit(dir)).toEqual(['.gitignore', 'notes.md']);
  expect(read()).toBe(first);
  expect(first.startsWith(files['.gitignore'] ?? '')).toBe(true);
});

test.each(['tables/users.sql', 'bodies', 'running.json'])("the user's own %s is neither used nor hidden", (name) => {
  const { dir } = makeProject({ [name]: 'mine' });

  expect(() => protectDataDirectory(dir)).toThrow(/is not the inbox's.*--data-dir/);
  expect(existsSync(path.join(dir, '.gitignore'))).toBe(false);
});
