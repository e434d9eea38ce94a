import { statSync } from 'node:fs';
import { z } from 'zod';
import { formatDuration } from '../model/duration';
import { REFRESHED_TYPE } from '../model/event';
import { matchesAny } from '../model/pattern';
import { DAY_MS } from '../model/time-units';
import { destinationReader } from './destination';
import { type ConfigContext, duration } from './fields';
import { checkHttp } from './http';
import { MAX_LIMITED_DESTINATIONS } from './limits';
import { suggestion } from './nearest';
import { Problems } from './problems';
import { processorSchema } from './processor';
import type { Destination, InboxConfig, Source } from './resolved';
import { withRoutedBy } from './routed-by';
import { postgresProblem, secretReader } from './secrets';
import { sourceReader } from './source';
import { sourcePrefixProblem } from './source-prefix';

export interface ResolveOptions extends Partial<Omit<ConfigContext, 'baseDir'>> {
  /** What errors call the config. */
  readonly origin?: string;
}

// A name becomes part of a URL, a secret's name and a metric's dimension.
const NAME = /^[A-Za-z0-9][\w-]{0,63}$/;

const outline = z.strictObject({
  $schema: z.string().optional(),
  secrets: z.record(z.string(), z.unknown()).default({}),
  sources: z.record(z.string(), z.unknown()),
  destinations: z.record(z.string(), z.unknown()).default({}),
  retention: duration(1_000, 3_650 * DAY_MS).default(35 * DAY_MS),
  processor: z.unknown().optional(),
});

/** Checks a config as the user wrote it, and fills in its defaults. The error names every problem and its place. */
export function resolveConfig(input: unknown, baseDir: string, options: ResolveOptions = {}): InboxConfig {
  const { origin = 'config', isToken = () => false, exists = isFile } = options;
  const context = { baseDir, isToken, exists };
  const problems = new Problems();
  const given = problems.parse(outline, input, []) ?? {
    secrets: {},
    sources: {},
    destinations: {},
    retention: 0,
    processor: undefined,
  };
  problems.throwIfAny(origin);

  function readAll<T>(
    section: 'secrets' | 'sources' | 'destinations',
    read: (name: string, input: unknown) => T | undefined,
  ): Record<string, T> {
    const entries = Object.entries(given[section]).flatMap(([name, value]) => {
      if (!isName(name)) {
        problems.add(
          [section, name],
          'cannot be a name; use up to 64 letters, digits, "-" and "_", and begin with a letter or digit',
        );
      }
      const resolved = read(name, value);
      return resolved ? [[name, resolved]] : [];
    });
    return Object.fromEntries(entries);
  }
  const sources = readAll('sources', sourceReader(context, problems));
  const destinations = readAll('destinations', destinationReader(context, problems));

  const sourceNames = Object.keys(given.sources);
  const taken = { source: sourceNames, destination: Object.keys(given.destinations) };
  const secrets = readAll('secrets', secretReader(context, problems, taken));
  const processor = problems.parse(processorSchema(context).optional(), given.processor, ['processor']);
  if (sourceNames.length === 0) problems.add(['sources'], 'is empty; add one, as "stripe": { "provider": "stripe" }');
  for (const { name, provider } of Object.values(sources)) {
    // Below the window, only a fact keeps a late retry from running again.
    const guardedFromMs = provider.fact === false ? undefined : provider.minRetentionMs;
    const leastMs = Math.min(guardedFromMs ?? Infinity, provider.retryWindowMs ?? 0);
    if (given.retention >= leastMs) continue;
    const window = formatDuration(leastMs);
    problems.add(
      ['retention'],
      `must be at least ${window}, for which ${name} retries, or a late retry would run again`,
    );
  }
  for (const source of Object.values(sources)) {
    for (const [index, pattern] of (source.events ?? []).entries()) {
      const problem = sourcePrefixProblem(source, pattern);
      if (problem) problems.add(['sources', source.name, 'events', index], problem);
    }
  }
  for (const { name, on, target } of Object.values(destinations)) {
    if (target.kind === 'http' && sourceNames.includes(name)) {
      problems.add(
        ['destinations', name],
        `has a source's name, so "secrets set ${name}" could mean either; rename one`,
      );
    }
    for (const [index, pattern] of on.entries()) {
      const problem = patternProblem(pattern, sourceNames, sources);
      if (problem) problems.add(['destinations', name, 'on', index], problem);
    }
  }
  for (const destination of Object.values(destinations)) {
    const problem = renameProblem(destination, Object.keys(given.destinations), Object.values(destinations));
    if (problem) problems.add(['destinations', destination.name, 'renamedFrom'], problem);
    const unnamed = postgresProblem(destination, Object.keys(given.secrets));
    if (unnamed) problems.add(['destinations', destination.name, 'postgres'], unnamed);
    checkHttp(destination, { sources }, Object.keys(given.secrets), (keys, problem) =>
      problems.add(['destinations', destination.name, ...keys], problem),
    );
  }
  const limited = Object.values(destinations).filter(({ limits }) => limits).length;
  if (limited > MAX_LIMITED_DESTINATIONS) {
    problems.add(
      ['destinations'],
      `${limited} have a limit, and an inbox takes ${MAX_LIMITED_DESTINATIONS}, since each needs a queue; join some with "limitBy", or use a second inbox`,
    );
  }
  problems.throwIfAny(origin);
  for (const source of Object.values(sources)) sources[source.name] = withRoutedBy(source, Object.values(destinations));
  const config = { retentionMs: given.retention, sources, destinations, processor };
  // Through JSON, so that it is the same here as in a bundle or a manifest.
  return JSON.parse(JSON.stringify(Object.keys(secrets).length > 0 ? { ...config, secrets } : config));
}

function isName(name: string): boolean {
  return NAME.test(name) && !(name in Object.prototype);
}

function renameProblem(
  { name, renamedFrom }: Destination,
  names: readonly string[],
  destinations: readonly Destination[],
): string | undefined {
  if (renamedFrom === undefined) return undefined;
  if (!isName(renamedFrom))
    return `${JSON.stringify(renamedFrom)} cannot have been a name; give the earlier one exactly`;
  if (renamedFrom === name) return 'is the name that it has now; give the earlier one, or leave this out';
  if (names.includes(renamedFrom))
    return `"${renamedFrom}" is still a destination, and the two would share their runs; remove it, or give it a name that was never used`;
  const first = destinations.find((other) => other.renamedFrom === renamedFrom);
  return first && first.name !== name
    ? `"${renamedFrom}" is also the earlier name of ${first.name}, and only one can carry on; leave it out of the other`
    : undefined;
}

function patternProblem(
  pattern: string,
  names: readonly string[],
  sources: Record<string, Source>,
): string | undefined {
  const [, sourcePart, type] = /^([^:]*):(.*)$/s.exec(pattern) ?? [];
  if (sourcePart === undefined || type === undefined) {
    const [start = '', rest] = pattern.split('*');
    if (rest !== undefined && names.some((name) => name.startsWith(start))) return undefined;
    const example = names.includes(pattern) ? `${pattern}:*` : `${names[0]}:${pattern}`;
    return `"${pattern}" matches no source; a pattern is source:type, as "${example}"`;
  }

  const matched = names.filter((name) => matchesAny([sourcePart], name));
  if (matched.length === 0) return `unknown source "${sourcePart}"; ${suggestion(sourcePart, names)}`;
  if (!/^\S/.test(type))
    return `"${pattern}" needs a type straight after the colon, as "${sourcePart}:${type.trim() || '*'}"`;
  const isKept = matched.some((name) => matchesAny(sources[name]?.events ?? ['*'], type));
  return isKept || type.includes('*') || type === REFRESHED_TYPE
    ? undefined
    : `"${type}" is left out by the source's "events"; add it there`;
}

function isFile(file: string): boolean {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
}
