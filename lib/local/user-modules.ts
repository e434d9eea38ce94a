import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type BuildResult, context } from 'esbuild';
import { describeBuildFailure } from '../config/build-failure';
import { localBuildOptionsOf } from '../config/build-options';
import type { Bundling } from '../config/resolved';

/** The bundle of each of the user's modules, by the path that config gives it. */
export type BuiltFiles = Readonly<Record<string, string>>;

export interface BuildOptions {
  readonly outDir: string;
  readonly bundling?: Bundling;
  /** With it, the modules and their imports are watched. */
  onRebuild?(module: string): void;
  onProblem?(problem: string): void;
}

/** Bundles each module alone, as a deploy would. One that does not build throws when loaded, and so fails alone. */
export async function buildModules(
  modules: readonly string[],
  { outDir, bundling = {}, onRebuild, onProblem }: BuildOptions,
): Promise<{ files(): BuiltFiles; close(): Promise<void> }> {
  mkdirSync(outDir, { recursive: true, mode: 0o700 });
  const files: Record<string, string> = {};
  // Never written. The source map's paths start from its folder.
  const outfile = path.join(realpathSync(outDir), 'module.cjs');

  function keep(module: string, result: BuildResult): void {
    const problem = describeBuildFailure(result);
    const outputs = result.outputFiles ?? [];
    const bundle = outputs.find((output) => output.path === outfile);
    const code = problem ? `throw new Error(${JSON.stringify(problem)});` : (bundle?.text ?? '');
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
    // What the loaders `copy` and `file` put beside it.
    for (const asset of outputs)
      if (asset !== bundle && !existsSync(asset.path)) writeFileSync(asset.path, asset.contents);
    writeFileSync(file, code);
    files[module] = file;
    if (problem) onProblem?.(problem);
    if (earlier) onRebuild?.(module);
  }

  const builders = await Promise.all(
    [...new Set(modules)].map(async (module) => {
      const builder = await context({
        ...localBuildOptionsOf(bundling, module),
        entryPoints: [module],
        write: false,
        outfile,
        sourcemap: 'inline',
        sourcesContent: false,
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
