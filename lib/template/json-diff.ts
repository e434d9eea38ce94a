import { layOut, membersOf, type Span } from './json-text';

/** Its values are JSON. One that was added has no `from`, and one that was removed no `to`. */
export interface Difference {
  readonly path: readonly string[];
  readonly from?: string;
  readonly to?: string;
}

/** Compares texts, since two numbers may differ only where parsing would round them. */
export function differencesOf(from: string, to: string): Generator<Difference> {
  // `membersOf` reads one character for each byte.
  const bytewise = (text: string): string => Buffer.from(layOut(text, '')).toString('latin1');
  return compare([], bytewise(from), bytewise(to));
}

function* compare(path: readonly string[], from: string | undefined, to: string | undefined): Generator<Difference> {
  if (from === to) return;
  if (from === undefined || to === undefined || from[0] !== to[0] || !/^[[{]/.test(from)) {
    const decoded = (text: string | undefined): string | undefined => text && Buffer.from(text, 'latin1').toString();
    return yield { path, from: decoded(from), to: decoded(to) };
  }
  const [before, after] = [membersOf(from, 0), membersOf(to, 0)];
  const at = (text: string, span: Span | undefined): string | undefined => span && text.slice(span.start, span.end);
  for (const key of new Set([...before.keys(), ...after.keys()]))
    yield* compare([...path, key], at(from, before.get(key)), at(to, after.get(key)));
}
