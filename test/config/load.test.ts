import path from 'node:path';
import { loadConfigSync } from '../../lib/config/load';
import { makeProject } from '../support/cli';

const JSON_CONFIG = '{\n"sources": { "gh": { "provider": "github" } }\n}\n';

function load(name, content) {
  return loadConfigSync(
    path.join(makeProject({ [name]: content, 'names.ts': 'export const provider = "github";' }).dir, name),
  );
}

test.each([
  ['a BOM and CRLF', 'c.json', `\ufeff${JSON_CONFIG.replaceAll('\n', '\r\n')}`],
  [
    'comments and trailing commas',
    'c.json',
    '// hooks\n{ "sources": { "gh": { "provider": "github", }, /* more */ }, }',
  ],
  [
    'TypeScript outside any package',
    'c.ts',
    "import { defineConfig } from 'webhook-inbox/config'; import { provider } from './names'; export default defineConfig({ sources: { gh: { provider } } });",
  ],
  [
    'import.meta',
    'c.mjs',
    "import path from 'node:path'; export default path.join(import.meta.dirname, 'c.mjs') === import.meta.filename && { sources: { gh: { provider: 'github' } } };",
  ],
  ['CommonJS', 'c.cjs', "module.exports = { sources: { gh: { provider: 'github' } } };"],
])('a config with %s loads as the plain one does', (_, name, content) => {
  expect(load(name, content)).toEqual(load('c.json', JSON_CONFIG));
});

test.each([
  ['c.json', '{\n"sources": { "gh" { } }\n}', /c\.json:2:19: invalid JSON \(ColonExpected\)/],
  ['c.json', '{ "sources": { "gh": {},\n"gh": {} } }', /c\.json:2:1: "gh" is given twice/],
  ['c.json', Buffer.from(`\ufeff${JSON_CONFIG}`, 'utf16le'), /save it as UTF-8/],
  ['c.ts', Buffer.from('\ufeffexport default {}', 'utf16le'), /save it as UTF-8/],
  ['c.ts', 'export default {\n  sources: { a b }\n}', /c\.ts:2:16: Expected/],
  ['c.ts', 'export default { sources: { a: {}, a: {} } }', /Duplicate key "a"/],
  ['c.ts', 'export const config = {}', /has no default export/],
  ['c.ts', 'throw new Error("no stage")', /threw no stage/],
  ['c.yaml', 'sources:', /a config is a \.ts, \.js or \.json file/],
])('a broken %s is refused with the place', (name, content, message) => {
  expect(() => load(name, content)).toThrow(message);
});
