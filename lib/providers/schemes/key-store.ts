import { sha256Hex } from '../../model/sha256';
import { MINUTE_MS } from '../../model/time-units';
import type { KeyAccess } from '../definition/provider-module';

export interface Answer {
  readonly status: number;
  readonly body: Buffer;
}

export interface KeyQuery {
  readonly url: string;
  /** JSON to post. */
  readonly post?: string;
  /** Whose credentials that holds. Each has an allowance of its own. */
  readonly caller?: string;
  /** What is remembered will do only if it is younger than this. */
  readonly maxAgeMs?: number;
  /** Throws for an answer that says nothing about the key, so that it is not remembered. */
  check?(answer: Answer): void;
}

/** All that verifying fetches. It follows no redirect, and throws for an outage or when its calls are used up. */
export interface KeyStore extends KeyAccess {
  find(query: KeyQuery): Promise<string | undefined>;
  /** A GET whose answer is not remembered. */
  get(url: string, maxBytes: number, headers?: Record<string, string>): Promise<Answer>;
}

const FETCH_TIMEOUT_MS = 3_000;
const KEEP_MS = { usual: 60 * MINUTE_MS, least: MINUTE_MS, miss: 30_000 };
export const MAX_KEY_BYTES = 64 * 1024;
/** A stranger may choose among the URLs, and must not fill the memory. */
const MAX_KEPT = 100;

/** What each host may be asked in a minute: 600 lookups, 120 keys that are there, or 20 that are not. */
const ALLOWANCE = 600;
const COST = { lookup: 1, found: 5, fruitless: 30 };

export function createKeyStore(fetch: typeof globalThis.fetch, now: () => number): KeyStore {
  const found = new Map<string, { readonly text: string; readonly atMs: number; readonly untilMs: number }>();
  const missedUntilMs = new Map<string, number>();
  const underWay = new Map<string, Promise<string | undefined>>();
  const accounts = new Map<string, { spent: number; readonly untilMs: number }>();

  function spend(name: string, url: string, cost: number): { spent: number } {
    const known = accounts.get(name);
    const account = known && now() < known.untilMs ? known : { spent: 0, untilMs: now() + MINUTE_MS };
    keep(accounts, name, account);
    if (account.spent + cost > ALLOWANCE) throw new Error(`${originOf(url)} has been asked too often this minute`);
    account.spent += cost;
    return account;
  }

  async function call(url: string, init: RequestInit, maxBytes: number): Promise<Answer & { headers: Headers }> {
    const response = await fetch(url, { ...init, redirect: 'manual', signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    const { status, headers } = response;
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(`${originOf(url)} answered with more than ${maxBytes} bytes`);
      chunks.push(chunk);
    }
    if (status >= 500 || status === 429) throw unexpected(url, status);
    return { status, headers, body: Buffer.concat(chunks) };
  }

  async function download(id: string, { url, post, caller = '', check }: KeyQuery): Promise<string | undefined> {
    // A key that is in use has an account of its own, which made-up ones cannot empty.
    const account = spend(found.has(id) ? id : `${originOf(url)} ${sha256Hex(caller)}`, url, COST.fruitless);
    const init = post ? { method: 'POST', headers: { 'content-type': 'application/json' }, body: post } : {};
    const answer = await call(url, init, MAX_KEY_BYTES);
    check?.(answer);
    if (answer.status !== 200) {
      found.delete(id);
      keep(missedUntilMs, id, now() + KEEP_MS.miss);
      return undefined;
    }
    account.spent -= COST.fruitless - COST.found;
    const text = answer.body.toString();
    keep(found, id, { text, atMs: now(), untilMs: now() + keepMsOf(answer.headers) });
    return text;
  }

  async function find(query: KeyQuery): Promise<string | undefined> {
    const { url, post, maxAgeMs = Infinity } = query;
    const id = post ? `${url} ${sha256Hex(post)}` : url;
    const known = found.get(id);
    if (known && now() < Math.min(known.untilMs, known.atMs + maxAgeMs)) return keep(found, id, known).text;
    if (now() < (missedUntilMs.get(id) ?? -Infinity)) return undefined;
    const answer = underWay.get(id) ?? download(id, query).finally(() => underWay.delete(id));
    underWay.set(id, answer);
    return answer;
  }

  return {
    fetch,
    find,
    fetchKey: (url) => find({ url }),
    async get(url, maxBytes, headers) {
      spend(`GET ${originOf(url)}`, url, COST.lookup);
      return call(url, { headers }, maxBytes);
    },
  };
}

/** Only the origin is named, since a path or a query may hold a token. */
export function unexpected(url: string, status: number): Error {
  return new Error(`${originOf(url)} answered ${status}`);
}

function originOf(url: string): string {
  return new URL(url).origin;
}

function keepMsOf(headers: Headers): number {
  const [, seconds] = /\bmax-age=(\d+)/.exec(headers.get('cache-control') ?? '') ?? [];
  return seconds === undefined
    ? KEEP_MS.usual
    : Math.min(Math.max(Number(seconds) * 1000, KEEP_MS.least), 24 * KEEP_MS.usual);
}

/** The one that was used longest ago makes room. */
function keep<Value>(map: Map<string, Value>, key: string, value: Value): Value {
  map.delete(key);
  map.set(key, value);
  if (map.size > MAX_KEPT) map.delete(map.keys().next().value as string);
  return value;
}
