import type { BuildFailure } from 'esbuild';

/** Undefined for an error that is not esbuild's. */
export function describeBuildFailure(error: unknown): string | undefined {
  const [first] = (error as Partial<BuildFailure> | undefined)?.errors ?? [];
  if (!first?.text) return undefined;
  return first.location
    ? `${first.location.file}:${first.location.line}:${first.location.column + 1}: ${first.text}`
    : first.text;
}
