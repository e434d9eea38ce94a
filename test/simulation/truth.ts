import type { SourceName } from './config';

/** Something that happened at a provider, known from the provider's side. */
export interface Fact {
  readonly source: SourceName;
  /** Unique across sources, and in the body as `ref`, which the inbox does not read. */
  readonly id: string;
  /** The `id` in the body. Different events that share one are namesakes. */
  readonly providerId: string;
  readonly type: string;
  readonly account?: string;
  /** What the provider's `distinct` reads. */
  readonly line?: number;
  /** What the provider's `fact` reads. Events that share one are copies. */
  readonly occurrence?: string;
  /** False if a source's filter should leave it out. */
  readonly wanted?: boolean;
  /** The filters of `mailer` and `audit` should leave it out. */
  readonly quiet?: boolean;
  /** Its body is authentic, and no JSON. */
  readonly isGarbled?: boolean;
  readonly body: string;
  readonly atMs: number;
  readonly object?: { readonly id: string; readonly version: number; readonly rank: number; readonly state: unknown };
  /** A destination that fails on it every time, until the handlers are mended. */
  /** How long each handler works on it, in place of chance. */
  readonly takesMs?: number;
  /** Its first attempts throw `RetryAfter`. */
  readonly asksToWaitMs?: number;
  readonly poisons?: {
    readonly destination: string;
    readonly how: 'throws' | 'gives up' | 'hangs' | 'kills its process';
  };
}

export const DIFFERENCES = ['tenant', 'type', 'distinct'] as const;
export type Difference = (typeof DIFFERENCES)[number];
type Marked = Pick<Fact, 'account' | 'type' | 'line'>;

/** The first thing that tells two namesakes apart. */
export function differenceOf(a: Marked, b: Marked): Difference | undefined {
  return a.account !== b.account ? 'tenant' : a.type !== b.type ? 'type' : a.line !== b.line ? 'distinct' : undefined;
}

export interface SigningKey {
  readonly value: string;
  readonly generation: string;
  readonly setAtMs: number;
  /** From when the provider signs with no older key. */
  readonly adoptedAtMs: number;
  /** The provider never signs with it. */
  readonly isTypo: boolean;
}

export interface Request {
  readonly source: SourceName;
  readonly headers: Record<string, string>;
  readonly body: string;
  readonly facts: readonly Fact[];
  readonly key?: SigningKey;
  /** Faults can keep an operator from mending a typo until the overlap of the key in use has ended. */
  readonly keyEndsAtMs?: number;
  /** What is wrong with it, if it must be refused. */
  readonly forgery?: string;
}

export const EXPIRED_KEY = 'a secret whose overlap has ended';
export const TYPO_PREFIX = 'whsec_typo.';

/** What the providers and the operator know. Nothing in it comes from the inbox. */
export class Truth {
  readonly facts = new Map<string, Fact>();
  /** Oldest first. */
  readonly keys: Record<SourceName, SigningKey[]> = { billing: [], feed: [], stripe: [] };
  /** The ids that the operator has named in a discard or an erase. Like the next three, they are the inbox's ids. */
  readonly givenUp = new Set<string>();
  readonly erased = new Set<string>();
  readonly replayedById = new Set<string>();
  /** By the provider's id. */
  readonly erasedObjects = new Set<string>();
  /** How often the operator has asked to run an event again. */
  readonly reruns = new Map<string, number>();
  readonly pausedSinceMs = new Map<string, number>();
  areHandlersMended = false;

  factIn(body: Buffer | string): Fact | undefined {
    return this.facts.get(/"ref": ?"([^"]+)"/.exec(body.toString())?.[1] ?? '');
  }
}
