/** Ends a mock's call from any depth, with the provider's answer. */
export class Refusal extends Error {
  constructor(readonly response: Response) {
    super(`refused with ${response.status}`);
  }
}

export function refuse(response: Response): never {
  throw new Refusal(response);
}

export async function answerOrRefusal(answer: () => Response | Promise<Response>): Promise<Response> {
  try {
    return await answer();
  } catch (error) {
    if (error instanceof Refusal) return error.response;
    throw error;
  }
}

export type Rule = (value: any) => boolean;
export type Rules = Record<string, Rule>;
export type Fields = Record<string, any>;

export interface Problem {
  readonly name: string;
  readonly is: 'unknown' | 'invalid' | 'missing';
}

export function problemOf(given: Fields, rules: Rules, required: readonly string[] = []): Problem | undefined {
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(rules, name)) return { name, is: 'unknown' };
    if (!rules[name]?.(value)) return { name, is: 'invalid' };
  }
  const name = required.find((one) => given[one] === undefined);
  return name === undefined ? undefined : { name, is: 'missing' };
}

export function matching(pattern: RegExp): Rule {
  return (value) => typeof value === 'string' && pattern.test(value);
}

export function oneOf(...values: unknown[]): Rule {
  return (value) => values.includes(value);
}

export function listOf(rule: Rule, min = 1, max = Infinity): Rule {
  return (value) => Array.isArray(value) && value.length >= min && value.length <= max && value.every(rule);
}

export function shaped(rules: Rules, required?: readonly string[]): Rule {
  return (value) => isRecord(value) && problemOf(value, rules, required) === undefined;
}

/** A whole number in a query, from 1. */
export function upTo(max: number): Rule {
  return (value) => /^[1-9]\d*$/.test(value) && Number(value) <= max;
}

/** For parameters that the vendor's client knows and that select nothing in a mock. */
export function ignored(names: string): Rules {
  return Object.fromEntries(names.match(/\S+/g)?.map((name) => [name, () => true]) ?? []);
}

export const isText: Rule = (value) => typeof value === 'string';
export const isBoolean = oneOf(true, false);
export const isBooleanText = oneOf('true', 'false');
export const isRecord: Rule = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
export const isWebUrl = matching(/^https?:\/\/\S+$/);
export const isRfc3339: Rule = (value) =>
  /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(value) && !Number.isNaN(Date.parse(value));

/** Undefined unless the text is a JSON object, or empty. */
export function jsonFields(text: string): Fields | undefined {
  try {
    const value = JSON.parse(text || '{}');
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the value meets each of the bounds that is given. */
export function isWithin(value: number, bounds: Fields, read: (text: string) => number = Date.parse): boolean {
  const { gt, gte, lt, lte } = bounds;
  return (
    (gt === undefined || value > read(gt)) &&
    (gte === undefined || value >= read(gte)) &&
    (lt === undefined || value < read(lt)) &&
    (lte === undefined || value <= read(lte))
  );
}
