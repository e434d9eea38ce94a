import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import * as find from 'empathic/find';
import { buildSync } from 'esbuild';
import { describeError, UserError } from '../model/errors';
import { parse, printParseErrorCode, visit } from '../template/jsonc';
import { describeBuildFailure } from './build-failure';
import { packageAliases } from './modules';
import { type ResolveOptions, resolveConfig } from './resolve';
import type { InboxConfig } from './resolved';

const DEFAULT_FILES = ['webhooks.config.ts', 'webhooks.config.json'];

/** The absolute path of the default config file in a folder, or in the nearest above it that has one. */
export function nearestConfigFile(dir = '.'): string | undefined {
  return find.any(DEFAULT_FILES, { cwd: dir });
}

/** The default config file, as a path from the working directory. */
export function findConfigFile(): string {
  const found = nearestConfigFile();
  if (found) return path.relative('.', found);
  throw new UserError(
    `there is no ${DEFAULT_FILES.join(' or ')} here or in a folder above; pass --config FILE, or run: webhook-inbox init`,
  );
}

export function loadConfigSync(file: string, options: ResolveOptions = {}): InboxConfig {
  const absolute = path.resolve(file);
  if (!existsSync(absolute)) throw new UserError(`there is no config file at ${absolute}`);
  const isJson = /\.jsonc?$/i.test(file);
  if (!isJson && !/\.[cm]?[jt]s$/.test(file)) throw new UserError(`${file}: a config is a .ts, .js or .json file`);
  const text = new TextDecoder().decode(readFileSync(absolute));
  if (text.includes('\0') || text.includes('\ufffd'))
    throw new UserError(`${file} is not UTF-8 text; save it as UTF-8`);
  const input = isJson ? readJson(text, file) : readModule(absolute, file);
  return resolveConfig(input, path.dirname(absolute), { origin: file, ...options });
}

/** Comments and trailing commas are allowed. */
function readJson(text: string, name: string): unknown {
  const seen = new Set<string>();
  const refuse = (line: number, column: number, message: string): never => {
    throw new UserError(`${name}:${line + 1}:${column + 1}: ${message}`);
  };
  visit(
    text,
    {
      onError: (code, offset, length, line, column) =>
        refuse(
          line,
          column,
          `invalid JSON (${printParseErrorCode(code)}) at ${JSON.stringify(text.slice(offset, offset + Math.min(length, 20)))}`,
        ),
      // JSON would keep the last one, and a source or destination would vanish.
      onObjectProperty: (key, _offset, _length, line, column, parents) => {
        const place = JSON.stringify([...parents(), key]);
        if (seen.has(place)) refuse(line, column, `"${key}" is given twice; keep one`);
        seen.add(place);
      },
    },
    { allowTrailingComma: true },
  );
  return parse(text, [], { allowTrailingComma: true });
}

function readModule(absolute: string, name: string): unknown {
  const module: { exports: { default?: unknown; __esModule?: true } } = { exports: {} };
  try {
    const { outputFiles } = buildSync({
      entryPoints: [absolute],
      bundle: true,
      write: false,
      platform: 'node',
      format: 'cjs',
      alias: packageAliases,
      external: ['aws-cdk-lib', 'constructs'],
      define: {
        'import.meta.url': JSON.stringify(pathToFileURL(absolute).href),
        'import.meta.dirname': '__dirname',
        'import.meta.filename': '__filename',
      },
      logLevel: 'silent',
      logOverride: { 'duplicate-object-key': 'error' },
    });
    const scope = {
      module,
      exports: module.exports,
      require: createRequire(absolute),
      __dirname: path.dirname(absolute),
      __filename: absolute,
    };
    compileFunction(outputFiles[0]?.text ?? '', Object.keys(scope), { filename: absolute })(...Object.values(scope));
  } catch (error) {
    throw new UserError(describeBuildFailure(error) ?? `${name} threw ${describeError(error)}`);
  }
  if (module.exports.__esModule && !module.exports.default) {
    throw new UserError(`${name} has no default export; write: export default defineConfig({ … })`);
  }
  return module.exports.default ?? module.exports;
}
