import { join, resolve } from 'node:path';
import { type BuildOptions, buildSync, type Metafile } from 'esbuild';
import { buildOptionsOf } from '../config/build-options';
import type { FunctionName } from '../config/function-configs';
import { PACKAGE_ROOT } from '../config/modules';
import { POSTGRES_DRIVER, TENANT_KEYRING } from '../model/modules';
import type { JsonTemplate } from '../runtime/json-template';
import type { BundlingOptions } from './props';

export interface Bundle {
  readonly kind: FunctionName;
  /** For a config without tokens, `[JSON.stringify(config)]`. */
  readonly config: JsonTemplate;
  /** The user's modules as config names them: absolute, or relative to `baseDir`. */
  readonly modules: readonly string[];
  /** Those that are providers. Only they bring the schema library into a bundle. */
  readonly providerModules: readonly string[];
  readonly hasPostgres?: boolean;
  /** It verifies with tenants' own secrets. */
  readonly hasTenants?: boolean;
  /** What no source needs, and so stays out unless the user's own code may ask for it. */
  readonly unneeded?: readonly string[];
  /** The same for the SDK's clients that no destination needs. */
  readonly unusedClients?: readonly string[];
  readonly baseDir: string;
  readonly options?: BundlingOptions;
}

/** Senders wait only a few seconds for ingest. */
const CALL_TIMEOUT_MS: Record<FunctionName, number> = { ingest: 3_000, processor: 10_000, reconciler: 10_000 };

/** The links of the SDK's credential chain after the first, the environment, which always answers on Lambda. */
export const UNREACHED_CREDENTIALS: readonly string[] = [
  '@aws-sdk/credential-provider-http',
  '@aws-sdk/credential-provider-ini',
  '@aws-sdk/credential-provider-process',
  '@aws-sdk/credential-provider-sso',
  '@aws-sdk/credential-provider-web-identity',
  '@smithy/credential-provider-imds',
];

const S3_SDK = './s3-sdk';

export const PROVIDER_CHECK: string = join(PACKAGE_ROOT, 'lib', 'config', 'provider-module.ts');

/** Writes `index.js`, whose `handler` finds its resources in the variables of lib/runtime/deployed.ts. */
export function writeBundle(bundle: Bundle, outputDir: string): void {
  const { baseDir, options = {} } = bundle;
  const stdin = { contents: entryOf(bundle), resolveDir: baseDir, sourcefile: `${bundle.kind}-entry.js` };
  const outfile = join(outputDir, 'index.js');
  const common = buildOptions(bundle);
  // Node scans all that it loads, so whatever no code can reach stays out, and S3's client waits in a file of its own.
  const wanted = importsOfModules(bundle, common);
  const unreached = [...UNREACHED_CREDENTIALS, S3_SDK, ...(bundle.unusedClients ?? [])].filter(
    (name) => !wanted.has(name),
  );
  const external = [...(common.external ?? []), ...unreached];
  const { metafile } = buildSync({
    ...common,
    stdin,
    outfile,
    external: [...external, ...(bundle.unneeded ?? [])],
    metafile: true,
  });
  if (knowsPresets(metafile)) buildSync({ ...common, stdin, outfile, external });
  if (external.includes(S3_SDK)) {
    const entryPoints = [join(PACKAGE_ROOT, 'lib', 'runtime', `${S3_SDK}.ts`)];
    buildSync({
      ...common,
      entryPoints,
      outdir: outputDir,
      external: [...(common.external ?? []), ...UNREACHED_CREDENTIALS],
    });
  }
  options.afterBundling?.(outputDir);
}

/** As they are spelt, in the user's modules and in all that those import. */
function importsOfModules({ modules, baseDir }: Bundle, common: BuildOptions): Set<string> {
  if (modules.length === 0) return new Set();
  const contents = modules.map((path) => `import(${JSON.stringify(resolve(baseDir, path))});`).join('');
  const { metafile } = buildSync({
    ...common,
    stdin: { contents, resolveDir: baseDir },
    sourcemap: false,
    write: false,
    outdir: baseDir,
    metafile: true,
  });
  return new Set(
    Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path, original = path }) => original)),
  );
}

/** Then the user's code has `verify`, `sign` or the client, and may name any provider. */
function knowsPresets({ outputs }: Metafile): boolean {
  return Object.values(outputs).some(({ inputs }) =>
    Object.entries(inputs).some(
      ([file, { bytesInOutput }]) => bytesInOutput > 0 && /providers\/presets\/index\.[jt]s$/.test(file),
    ),
  );
}

function buildOptions({ baseDir, options = {} }: Bundle): BuildOptions {
  return {
    ...buildOptionsOf(options, {
      importMeta: { url: '__importMetaUrl', dirname: '__dirname', filename: '__filename' },
      preamble: 'var __importMetaUrl=require("node:url").pathToFileURL(__filename).href;',
    }),
    absWorkingDir: baseDir,
    minify: options.minify ?? true,
    keepNames: options.keepNames,
    sourcemap: options.sourceMap,
    tsconfig: options.tsconfig && resolve(baseDir, options.tsconfig),
  };
}

function entryOf({ kind, config, modules, providerModules, hasPostgres, hasTenants, baseDir }: Bundle): string {
  const quote = JSON.stringify;
  const checker = `(await import(${quote(PROVIDER_CHECK)}))`;
  const loaders = modules.map((path) => {
    const load = `() => import(${quote(resolve(baseDir, path))})`;
    const checked = `async () => ${checker}.loadChecked(${quote(path)}, ${load})`;
    return `${quote(path)}: ${providerModules.includes(path) ? checked : load}`;
  });
  const own = (name: string, file: string): string =>
    `${quote(name)}: () => import(${quote(join(PACKAGE_ROOT, 'lib', file))})`;
  if (hasPostgres) loaders.push(own(POSTGRES_DRIVER, 'postgres/driver.ts'));
  if (hasTenants) loaders.push(own(TENANT_KEYRING, 'ingest/tenant-keyring.ts'));
  return `
    import { createHandler } from ${quote(join(PACKAGE_ROOT, 'lambdas', `${kind}.ts`))};
    import { deployedSetup } from ${quote(join(PACKAGE_ROOT, 'lib', 'runtime', 'deployed.ts'))};
    export const handler = createHandler(deployedSetup(${quote(config)}, { ${loaders.join()} }, ${CALL_TIMEOUT_MS[kind]}));
  `;
}
