import { inspect } from 'node:util';

/** Why a call failed, for a program to act on. */
export type InboxErrorCode =
  'invalid' | 'not-found' | 'unfinished' | 'busy' | 'limit' | 'denied' | 'outdated' | 'unavailable';

/** A fault that the user can mend. Its message names cause and fix, so the CLI prints it without a stack. */
export class UserError extends Error {
  override readonly name = 'UserError';
  readonly code: InboxErrorCode;

  constructor(message: string, options: ErrorOptions & { readonly code?: InboxErrorCode } = {}) {
    super(message, options);
    this.code = options.code ?? 'invalid';
  }
}

const MAX_ERROR_LENGTH = 500;
const MAX_FRAMES = 10;
const MAX_DEPTH = 4;
const MAX_AGGREGATED = 5;
/** What a long message leaves for its causes, if they need it. */
const CAUSES_LENGTH = 250;
const UNREADABLE = '(unreadable)';

/** One bounded line about anything that was thrown, with its causes. It never throws. */
export function describeError(error: unknown): string {
  return bounded(describe(error, []));
}

/** The frames of an error's stack, without its message. It never throws. */
export function framesOf(error: unknown): string[] {
  const stack = (textAt(error, 'stack') ?? '').replace(textAt(error, 'message') ?? '', '');
  return [...stack.matchAll(/^ +at (.+)$/gm)].slice(0, MAX_FRAMES).map(([, frame = '']) => bounded(frame));
}

export function bounded(text: string, maxLength: number = MAX_ERROR_LENGTH): string {
  const cut = text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
  // Cutting can split a surrogate pair, which AWS services refuse.
  return Buffer.from(cut).toString();
}

export function errorName(error: unknown): string | undefined {
  return textAt(error, 'message') === undefined ? undefined : textAt(error, 'name');
}

/** A thrown value and its causes, outermost first. It never throws. */
export function chainOf(error: unknown): unknown[] {
  const chain = [error];
  while (chain.length < MAX_DEPTH) {
    const cause = orElse(() => (chain.at(-1) as Error | undefined)?.cause, undefined);
    if (cause === undefined) break;
    chain.push(cause);
  }
  return chain;
}

/** For a parser that throws at what it is given, or a look at a thrown value, whose getters may throw in turn. */
export function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function describe(value: unknown, within: readonly unknown[]): string {
  if (typeof value === 'string' && value) return value;
  if (within.includes(value)) return '(circular)';
  // Errors cross bundles and realms, where instanceof fails, so whatever has a message is one.
  const message = orElse(() => (value as Error | undefined)?.message, '(unreadable message)');
  if (typeof message !== 'string') return orElse(() => inspect(value, { depth: 1, breakLength: Infinity }), UNREADABLE);

  const name = textAt(value, 'name');
  const isPlain = message && (name === 'Error' || name === 'UserError');
  const own = [isPlain ? '' : name, message].filter(Boolean).join(': ');
  const causes = within.length + 1 < MAX_DEPTH ? causesOf(value as AggregateError, [...within, value]) : '';
  if (!causes) return own;
  return `${bounded(own, MAX_ERROR_LENGTH - Math.min(causes.length + 2, CAUSES_LENGTH))}: ${causes}`;
}

function causesOf(error: AggregateError, within: readonly unknown[]): string {
  const aggregated = (): string => {
    const { errors } = error;
    if (!Array.isArray(errors) || errors.length === 0) return '';
    const shown = errors.slice(0, MAX_AGGREGATED);
    const texts = shown.map((one) => bounded(describe(one, within), Math.floor(MAX_ERROR_LENGTH / shown.length)));
    const more = errors.length - shown.length;
    return `[${texts.join('; ')}${more > 0 ? `; and ${more} more` : ''}]`;
  };
  const cause = (): string => (error.cause === undefined ? '' : describe(error.cause, within));
  return [orElse(aggregated, ''), orElse(cause, UNREADABLE)].filter(Boolean).join(': ');
}

function textAt(value: unknown, field: keyof Error): string | undefined {
  const found = orElse(() => (value as Error | undefined)?.[field], undefined);
  return typeof found === 'string' ? found : undefined;
}
