import type { ChangeOptions } from './provider-mock';

export const DAY_MS = 86_400_000;

/** An object as one change left it. */
export interface State {
  readonly kind: string;
  readonly id: string;
  /** Orders objects that have the same time. */
  readonly serial: number;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly listedAt: number;
  readonly version: number;
  readonly note?: string;
  readonly isRemoved?: boolean;
}

export interface LoggedEvent {
  readonly id: string;
  readonly serial: number;
  readonly type: string;
  readonly state: State;
  readonly body: Record<string, any>;
}

/** The objects and events of one account, before a provider gives them its shapes. */
export class AccountLedger {
  readonly events: LoggedEvent[] = [];
  private readonly histories = new Map<string, State[]>();
  private serial = 0;

  /** `prefixes` has the start of the ids of each kind, the usual kind first. */
  constructor(
    private readonly now: () => number,
    private readonly prefixes: Record<string, string>,
  ) {}

  newId(prefix: string): string {
    return prefix + String(++this.serial).padStart(12, '0');
  }

  change({ id, kind, note, lagMs = 0 }: ChangeOptions): State {
    const last = id === undefined ? undefined : this.histories.get(id)?.at(-1);
    if (id !== undefined && !last) throw new Error(`The mock has no object ${id}.`);
    kind = last?.kind ?? kind ?? Object.keys(this.prefixes)[0] ?? '';
    const prefix = this.prefixes[kind];
    if (!prefix) throw new Error(`The mock has no kind ${kind}.`);
    const now = this.now();
    const state = {
      kind,
      id: id ?? this.newId(prefix),
      serial: last?.serial ?? this.serial,
      createdAt: last?.createdAt ?? now,
      updatedAt: now,
      listedAt: now + lagMs,
      version: (last?.version ?? 0) + 1,
      note,
    };
    this.histories.set(state.id, [...(this.histories.get(state.id) ?? []), state]);
    return state;
  }

  remove(id: string): void {
    if (!this.last(id)) return;
    const state = this.change({ id });
    this.histories.set(id, [{ ...state, isRemoved: true }]);
  }

  log(id: string, type: string, state: State, body: Record<string, any>): void {
    this.events.push({ id, serial: ++this.serial, type, state, body });
  }

  /** Also of a removed object, whose id may still be somebody's cursor. */
  last(id: string): State | undefined {
    return this.histories.get(id)?.at(-1);
  }

  /** A fetch never lags. */
  find(kind: string | undefined, id: string): State | undefined {
    const state = this.last(id);
    return state && state.kind === kind && !state.isRemoved ? state : undefined;
  }

  /** While a change lags, a list has the state before it. */
  listObjects(kind: string, includesRemoved = false): State[] {
    return [...this.histories.values()]
      .flatMap((history) => history.findLast((state) => state.listedAt <= this.now()) ?? [])
      .filter((state) => state.kind === kind && (includesRemoved || !state.isRemoved));
  }

  listEvents(reachMs = Infinity): LoggedEvent[] {
    const now = this.now();
    return this.events.filter(({ state }) => state.listedAt <= now && state.updatedAt >= now - reachMs);
  }
}

/** A place in a list. Unlike an offset, it holds when items come and go. */
export type Position = readonly [time: number, serial: number];

export const byEventTime = (event: LoggedEvent): Position => [event.state.updatedAt, event.serial];
export const byCreation = (state: State): Position => [state.createdAt, state.serial];
export const byUpdate = (state: State): Position => [state.updatedAt, state.serial];

export function pageOf<T>(
  all: T[],
  positionOf: (item: T) => Position,
  { isAscending, after, size }: { isAscending: boolean; after?: Position; size: number },
): { items: T[]; hasMore: boolean; end?: Position } {
  const compare = (a: Position, b: Position) => (a[0] - b[0] || a[1] - b[1]) * (isAscending ? 1 : -1);
  const rest = all
    .filter((item) => !after || compare(positionOf(item), after) > 0)
    .sort((a, b) => compare(positionOf(a), positionOf(b)));
  const items = rest.slice(0, size);
  const last = items.at(-1);
  return { items, hasMore: rest.length > size, end: last && positionOf(last) };
}

/** A request that the provider would refuse as malformed. Each mock answers it in its provider's form. */
export class BadRequest extends Error {}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new BadRequest(message);
}

/** A real filter that a mock does not apply is refused too, so that no test passes by its being ignored. */
export function only(fields: unknown, known: string): Record<string, any> {
  if (fields === undefined) return {};
  demand(fields && typeof fields === 'object' && !Array.isArray(fields), 'Expected an object.');
  const values = fields instanceof URLSearchParams ? Object.fromEntries(fields) : fields;
  for (const name of Object.keys(values)) demand(known.split(' ').includes(name), `Unknown field: ${name}`);
  return values;
}

export function parseJson(text: string): any {
  try {
    return JSON.parse(text);
  } catch {
    throw new BadRequest('Expected JSON.');
  }
}

export function jsonBody({ headers, body }: { headers: Headers; body: string }): any {
  if (!body) return {};
  demand(headers.get('content-type')?.startsWith('application/json'), 'Expected application/json.');
  return parseJson(body);
}

export function oneOf<T extends string>(value: unknown, fallback: T, ...others: T[]): T {
  demand(value === undefined || [fallback, ...others].includes(value as T), `Invalid value: ${value}`);
  return (value as T) ?? fallback;
}

export function pageSize(value: unknown, fallback: number, most: number): number {
  if (value === undefined) return fallback;
  demand(/^[1-9]\d*$/.test(String(value)) && Number(value) <= most, `The page size must be from 1 to ${most}.`);
  return Number(value);
}

export function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

/** Reads an RFC 3339 time. */
export function timeOf(value: unknown, fallback: number): number {
  if (value === undefined) return fallback;
  const time = Date.parse(String(value));
  const isWellFormed = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(String(value));
  demand(isWellFormed && !Number.isNaN(time), `Invalid time: ${value}`);
  return time;
}

export const iso = (time: number) => new Date(time).toISOString();

/** An opaque cursor, which is good only for the `query` that it was made for. */
export function toCursor(position: Position, query = ''): string {
  return Buffer.from(JSON.stringify([position, query])).toString('base64url');
}

export function fromCursor(cursor: unknown, query = ''): Position | undefined {
  if (cursor === undefined) return undefined;
  const parts = parseJson(Buffer.from(String(cursor), 'base64url').toString());
  demand(Array.isArray(parts) && parts[1] === query, 'The cursor is not of this query.');
  return parts[0];
}

/** The user of basic authentication, where that is an API key without a password. */
export function hasBasicKey(headers: Headers, key: string): boolean {
  return headers.get('authorization') === `Basic ${Buffer.from(`${key}:`).toString('base64')}`;
}
