import { distance } from 'fastest-levenshtein';

/** In any case. Of names that are equally near, that with the same letters wins: `strpie` is `stripe`, not `strapi`. */
export function nearestName(given: string, known: readonly string[]): string {
  const typed = given.toLowerCase();
  const letters = (text: string): string => [...text].sort().join('');
  const scoreOf = (name: string): number => 2 * distance(typed, name) + Number(letters(name) !== letters(typed));
  const scores = known.map((name) => scoreOf(name.toLowerCase()));
  return known[scores.indexOf(Math.min(...scores))] ?? '';
}

const MAX_TYPO_DISTANCE = 2;

/** The name that was probably meant, if one is spelt nearly the same. */
export function nameBehindTypo(typed: string, names: readonly string[]): string | undefined {
  const nearest = nearestName(typed, names);
  return distance(typed, nearest) <= MAX_TYPO_DISTANCE ? nearest : undefined;
}
