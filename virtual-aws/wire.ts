/** A request, a reply or an item, as AWS's JSON protocol carries it. */
// biome-ignore lint/suspicious/noExplicitAny: the models read whichever fields an operation has
export type Wire = Record<string, any>;

export interface Call {
  readonly service: 'dynamodb' | 'sqs' | 's3' | 'secrets' | 'kms' | 'lambda';
  /** As `PutItem`. */
  readonly operation: string;
  readonly input: Wire;
  readonly caller: Caller;
}

/** A process, as it was when it made a call. */
export interface Caller {
  readonly name: string;
  /** Which deployment's config it runs. */
  readonly release: number;
  /** What it was invoked with. */
  readonly job?: unknown;
  /** None of its calls fails. */
  readonly isSpared?: boolean;
}

export function awsError(name: string, message: string, details: object = {}): Error {
  return Object.assign(new Error(message), details, { name });
}

/** The SDK sends binary values as base64. */
export function encode(value: unknown): Wire {
  return mapDeep(value, (_name, leaf) =>
    ArrayBuffer.isView(leaf) ? Buffer.from(leaf as Uint8Array).toString('base64') : leaf,
  );
}

export function decode(value: unknown): Wire {
  return mapDeep(value, (name, leaf) => (name === 'B' ? Buffer.from(leaf as string, 'base64') : leaf));
}

function mapDeep(value: unknown, change: (name: string, leaf: unknown) => unknown, name = ''): Wire {
  if (Array.isArray(value)) return value.map((member) => mapDeep(member, change));
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return change(name, value) as Wire;
  const copy: Wire = {};
  for (const key in value)
    if ((value as Wire)[key] !== undefined) copy[key] = mapDeep((value as Wire)[key], change, key);
  return copy;
}
