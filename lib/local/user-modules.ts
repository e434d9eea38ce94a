import { createHash } from 'node:crypto';
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildResult, context } from 'esbuild';
import { describeBuildFailure } from '../config/load';
import { packageAliases } from '../config/modules';

/** The bundle of each of the user's modules, by the path that config gives it. */
export type BuiltFiles = Readonly<Record<string, string>>;

export interface BuildOptions {
  readonly outDir: string;
  /** With it, the modules and their imports are watched. */
  onRebuild?(module: string): void;
  onProblem?(problem: string): void;
}

/** Bundles each module alone, as a deploy would. One that does not build throws when loaded, and so fails alone. */
export async function buildModules(
  modules: readonly string[],
  { outDir, onRebuild, onProblem }: BuildOptions,
): Promise<{ files(): BuiltFiles; close(): Promise<void> }> {
  mkdirSync(outDir, { recursive: true, mode: 0o700 });
  const files: Record<string, string> = {};

  function keep(module: string, result: BuildResult): void {
    const problem = describeBuildFailure(result);
    const code = problem ? `throw new Error(${JSON.stringify(problem)});` : (result.outputFiles?.[0]?.text ?? '');
    // Named by content, so that no cache of loaded modules needs clearing.
    const file = path.join(
      outDir,
      `${path.parse(module).name}-${createHash('sha256')
        .update(module + code)
        .digest('hex')
        .slice(0, 12)}.cjs`,
    );
    const earlier = files[module];
    if (file === earlier) return;
    writeFileSync(file, code);
    files[module] = file;
    if (problem) onProblem?.(problem);
    if (earlier) onRebuild?.(module);
  }

  const builders = await Promise.all(
    [...new Set(modules)].map(async (module) => {
      const builder = await context({
        entryPoints: [module],
        bundle: true,
        write: false,
        // The source map's paths start from here.
        outdir: realpathSync(outDir),
        sourcemap: 'inline',
        sourcesContent: false,
        platform: 'node',
        target: 'node20',
        format: 'cjs',
        mainFields: ['module', 'main'],
        alias: packageAliases,
        define: { 'import.meta.url': JSON.stringify(pathToFileURL(module).href) },
        logLevel: 'silent',
        plugins: [{ name: 'keep', setup: (build) => build.onEnd((result) => keep(module, result)) }],
      });
      // A failure has been kept above.
      await builder.rebuild().catch(() => undefined);
      await (onRebuild ? builder.watch() : builder.dispose());
      return builder;
    }),
  );
  return {
    files: () => ({ ...files }),
    close: async () => void (await Promise.all(builders.map((builder) => builder.dispose()))),
  };
}
