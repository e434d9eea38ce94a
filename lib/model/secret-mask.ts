import { describeError, errorName, orElse } from './errors';

const MASK = '[secret]';
/** A shorter line could be any word of a message. */
const MIN_LINE_LENGTH = 8;
const MAX_DEPTH = 4;
/** `JSON.parse` quotes the text around what it did not expect. */
const QUOTED_JSON = /Unexpected token .*is not valid JSON|".*" is not valid JSON/s;

/** Masks only whole secrets and whole lines of them: masking parts would let a sender find a secret piece by piece. */
export function maskSecrets(text: string, secrets: readonly string[]): string {
  const forms = secrets.flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    ...secret.split(/[\r\n]+/).filter(({ length }) => length >= MIN_LINE_LENGTH),
  ]);
  return forms
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, form) => masked.replaceAll(form, MASK), text.replace(QUOTED_JSON, 'the text is not valid JSON'));
}

/** What to report for an error from code that was handed secrets. One that shows none stays as it is. */
export function maskedError(error: unknown, secrets: readonly string[]): unknown {
  const masked = orElse(() => maskedCopy(error, secrets, MAX_DEPTH), maskSecrets(describeError(error), secrets));
  return describeError(masked) === describeError(error) ? error : masked;
}

// Each message is masked before any cut, which could leave the start of a secret.
function maskedCopy(error: unknown, secrets: readonly string[], depth: number): Error | string {
  const name = errorName(error);
  if (name === undefined) return maskSecrets(typeof error === 'string' ? error : describeError(error), secrets);
  const { message, cause, errors } = error as AggregateError;
  const inner = (one: unknown): unknown => (one === undefined ? one : maskedCopy(one, secrets, depth - 1));
  const within = depth > 1 && { cause: inner(cause), errors: Array.isArray(errors) ? errors.map(inner) : undefined };
  return Object.assign(new Error(maskSecrets(message, secrets)), { name }, within);
}
