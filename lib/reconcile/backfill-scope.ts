/** A backfill's walk is scoped by its kinds, in plain text, so that `status` can say how to go on with it. */
export function backfillScope(kinds: readonly string[]): string {
  return JSON.stringify(kinds.toSorted());
}

export function kindsInScope(scope: string): string[] {
  return JSON.parse(scope);
}
