// JSON.parse tells neither where a value lies nor how a number was spelt. Unless a function says otherwise,
// its text has already passed JSON.parse.

import { keysOfPath } from './fields';

/** A value's place in the text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** For text that is yet to be parsed: parsing the millions of levels that a body can hold takes hundreds of megabytes. */
export function isDeeperThan(levels: number, text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  for (let at = 0, depth = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at) - 1;
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > levels) return true;
  }
  return false;
}

/** Puts quotes around each integer that a number cannot hold. Text that is no JSON stays none, so it may be unparsed. */
export function quoteBigIntegers(text: string): string {
  let quoted = '';
  let copied = 0;
  scanUntil(text, 0, (start, end) => {
    const token = text.slice(start, end);
    if (!/^-?[1-9]\d{15}\d*$/.test(token) || Number.isSafeInteger(Number(token))) return false;
    // In quotes, it would pass for a key.
    if (/^\s*:/.test(text.slice(end))) return false;
    quoted += `${text.slice(copied, start)}"${token}"`;
    copied = end;
    return false;
  });
  return quoted + text.slice(copied);
}

/** As `JSON.stringify` would lay it out, but with every number spelt as it is, and every key kept in its place. */
export function layOut(text: string, indent: string): string {
  const pieces: string[] = [];
  const lineAt = (depth: number): string => indent && `\n${indent.repeat(depth)}`;
  let before = '';
  scanUntil(text, 0, (start, end, depth) => {
    const token = text.slice(start, end);
    const [opens, closes] = [token === '{' || token === '[', token === '}' || token === ']'];
    const isFirst = before === '{' || before === '[';
    if (closes ? !isFirst : isFirst || before === ',') pieces.push(lineAt(opens ? depth - 1 : depth));
    if (before === ':' && indent) pieces.push(' ');
    pieces.push(token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token);
    before = token;
    return false;
  });
  return pieces.join('');
}

/** The members of the object or array at `from`, by key or index. Of a repeated key the last counts. Read the text as latin1. */
export function membersOf(text: string, from: number): Map<string, Span> {
  const members = new Map<string, Span>();
  let key: string | undefined;
  let member: { start: number; end: number } | undefined;
  scanUntil(text, from, (start, end, depth) => {
    const isOwn = depth === 0 || (depth === 1 && ',:'.includes(text.charAt(start)));
    if (!isOwn) {
      if (member) member.end = end;
      else if (start !== from) member = { start, end };
    } else if (member) {
      if (text[start] === ':') key = JSON.parse(Buffer.from(text.slice(member.start, member.end), 'latin1').toString());
      else members.set(key ?? String(members.size), member);
      member = undefined;
    }
    return depth === 0;
  });
  return members;
}

/** The text of a member, or `null`. Writing its value out again would put quotes round 64-bit numbers. */
export function jsonAt(text: string, path: string): string {
  if (keysOfPath(path).length === 0) return text.trim();
  const bytes = Buffer.from(text);
  const span = spanAt(bytes.toString('latin1'), path);
  return span ? bytes.toString('utf8', span.start, span.end) : 'null';
}

/** Where a member lies in an object or a list. As for `membersOf`, the text has one character for each byte. */
export function spanAt(text: string, path: string): Span | undefined {
  let span: Span | undefined = { start: text.search(/[[{]/), end: text.length };
  for (const name of keysOfPath(path))
    span = span && '[{'.includes(text.charAt(span.start)) ? membersOf(text, span.start).get(name) : undefined;
  return span;
}

/** Where the string whose quote is at `start` ends. The text may be yet to be parsed. */
export function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/**
 * Goes through the tokens until one passes. `depth` counts the brackets that are open after it.
 * A library's scanner builds each token's value, which for millions of escapes or spaces takes a hundred megabytes.
 */
function scanUntil(text: string, from: number, passes: (start: number, end: number, depth: number) => boolean): void {
  const tokens = /[\w.+-]+|\S/g;
  tokens.lastIndex = from;
  let depth = 0;
  for (let found = tokens.exec(text); found; found = tokens.exec(text)) {
    const [token] = found;
    if (token === '"') tokens.lastIndex = endOfString(text, found.index);
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (passes(found.index, tokens.lastIndex, depth)) return;
  }
}
