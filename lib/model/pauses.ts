import { isOwnRun, type Runs } from './run';

// A paused source stands among the paused destinations, under a name that none of them can have.
const SOURCE_PREFIX = 'source:';

export function pauseNameOf(source: string): string {
  return `${SOURCE_PREFIX}${source}`;
}

export function sourcesAmong(paused: readonly string[]): string[] {
  return paused.filter((name) => name.startsWith(SOURCE_PREFIX)).map((name) => name.slice(SOURCE_PREFIX.length));
}

/** The destinations that this event must not run. Its object is updated all the same. */
export function pausedFor(paused: readonly string[], { source, runs }: { source: string; runs: Runs }): string[] {
  const held = paused.includes(pauseNameOf(source)) ? Object.keys(runs).filter((name) => !isOwnRun(name)) : [];
  return [...paused, ...held];
}
