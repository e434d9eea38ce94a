/** Whether any pattern matches the whole text. `*` stands for any characters. */
export function matchesAny(patterns: readonly string[], text: string): boolean {
  return patterns.some((pattern) => matches(pattern, text));
}

// A regular expression would backtrack over a sender's text. The first place of each part leaves the most for the rest.
function matches(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;

  let position = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

/** Whether some text matches both patterns. */
export function overlap(a: string, b: string): boolean {
  if (!a.includes('*') || !b.includes('*')) return matches(a, b) || matches(b, a);
  const [[startA = '', ...restA], [startB = '', ...restB]] = [a.split('*'), b.split('*')];
  const [endA = '', endB = ''] = [restA.at(-1), restB.at(-1)];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}
