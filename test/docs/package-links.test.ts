// The docs as they lie in a user's node_modules.
import { cpSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { makeProject, ROOT, run } from '../support/cli';

const LEFTOVERS = [
  'examples/orms/node_modules/kysely/index.js',
  'examples/orms/generated/client.ts',
  'examples/ledger/cdk.out/manifest.json',
  'examples/shop/.webhook-inbox/secrets.json',
  'examples/shop/.env',
];

let packed: string[];

// In a copy without scripts, since npm 10 runs `prepare` despite the flag, and would rebuild dist/ under other tests.
beforeAll(async () => {
  const { dir, write } = makeProject(Object.fromEntries(LEFTOVERS.map((file) => [file, ''])));
  const { stdout: listed } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of listed.split('\0').filter((file) => file && existsSync(path.join(ROOT, file))))
    cpSync(path.join(ROOT, file), path.join(dir, file));
  write('package.json', { ...require('../../package.json'), scripts: {} });
  const { stdout } = await run('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], { cwd: dir });
  packed = JSON.parse(stdout)[0].files.map((file) => file.path);
});

test('every relative link in a packed page leads to something in the package', () => {
  const links = packed
    .filter((file) => file.endsWith('.md'))
    .flatMap((page) =>
      [...readFileSync(path.join(ROOT, page), 'utf8').matchAll(/\]\((?![a-z]+:)([^)#]+)/g)].map(([, link]) => ({
        page,
        target: path.posix.join(path.posix.dirname(page), link).replace(/\/$/, ''),
      })),
    );

  expect(links).toContainEqual({ page: 'README.md', target: 'examples/shop' });
  expect(links.filter(({ target }) => !packed.some((file) => `${file}/`.startsWith(`${target}/`)))).toEqual([]);
});

test('the package holds none of its own tests, and nothing that running an example leaves behind', () => {
  expect(packed.filter((file) => LEFTOVERS.includes(file) || /fixtures|^test\//.test(file))).toEqual([]);
});
