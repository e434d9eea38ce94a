import type { InboxEvent } from '../../lib/handler/types';
import { REFRESHED_TYPE } from '../../lib/model/event';
import type { Shop, Signer, SourceName } from './config';

/** Something that happened at a provider, known from the provider's side. */
export interface Fact {
  readonly source: SourceName;
  /** Unique across sources, and in the body as `ref`, which the inbox does not read. */
  readonly id: string;
  /** The tenant that signs it, whatever its body says. */
  readonly shop?: Shop;
  /** The `id` in the body, after its shop if it has one. Different events that share one are namesakes. */
  readonly providerId: string;
  readonly type: string;
  readonly account?: string;
  readonly subject?: string;
  /** What the provider's `distinct` reads. */
  readonly line?: number;
  /** What the provider's `fact` reads, after its shop. Events that share one are copies. */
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
  /** How long each handler works on it, in place of chance. */
  readonly takesMs?: number;
  /** Its first attempts throw `RetryAfter`. */
  readonly asksToWaitMs?: number;
  /** A destination that fails on it every time, until the handlers are mended. */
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
  readonly signer: Signer;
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
export const OTHER_TENANTS_KEY = "another tenant's secret";
export const TYPO_PREFIX = 'whsec_typo.';
/** The invoice whose versions start again. */
export const RENUMBERED = 'in_4';

/** One run of the CLI. */
export interface Command {
  readonly command: string;
  readonly startedAtMs: number;
  /** It has ended, and has told of nothing that is left to do. */
  isDone?: boolean;
}

/** All of a tenant's data, or of one of its subjects. */
export interface Erasure {
  readonly source: SourceName;
  readonly tenant: string;
  readonly subject?: string;
}

export function tenantOf({ shop, account }: Fact): string | undefined {
  return shop ?? account;
}

export function signerOf({ shop, source }: Fact): Signer {
  return shop ?? (source as Signer);
}

export function isNamedBy({ source, tenant, subject }: Erasure, fact: Fact): boolean {
  return fact.source === source && tenantOf(fact) === tenant && fact.subject === (subject ?? fact.subject);
}

/** What a fact calls the object with this `objectId`. Only the shops use the same ids as others. */
export function objectNameOf(objectId: string): string {
  return objectId.startsWith('shop-') ? objectId : (objectId.split(':').at(-1) as string);
}

export function objectNameIn({ tenant, object }: InboxEvent): string {
  return objectNameOf(`${tenant}::${object?.id}`);
}

/** How many changes an invoice or a customer had had, when it had this state. */
export function ageOf(state: unknown): number {
  const { version, balance } = state as { version?: number; balance?: number };
  return Number(version ?? balance);
}

/** What the providers and the operator know. Nothing in it comes from the inbox. */
export class Truth {
  readonly facts = new Map<string, Fact>();
  /** Oldest first. */
  readonly keys: Record<Signer, SigningKey[]> = {
    billing: [],
    feed: [],
    stripe: [],
    'shop-a': [],
    'shop-b': [],
    'shop-c': [],
  };
  /** Infinity while the removal is under way. */
  readonly removedAtMs = new Map<Signer, number>();
  /** The ids that the operator has named in a discard or an erase. Like the next three, they are the inbox's ids. */
  readonly givenUp = new Set<string>();
  readonly erased = new Set<string>();
  readonly replayedById = new Set<string>();
  /** By the provider's id. */
  readonly erasedObjects = new Set<string>();
  readonly erasures: Erasure[] = [];
  /** How often the operator has asked to run an event again. */
  readonly reruns = new Map<string, number>();
  readonly pausedSinceMs = new Map<string, number>();
  areHandlersMended = false;
  hasBackfilled = false;

  /** Whether the operator has asked for an erasure that may cover the object. */
  isErased(objectName: string | undefined): boolean {
    const isNamed = (fact: Fact): boolean =>
      fact.object?.id === objectName && this.erasures.some((erasure) => isNamedBy(erasure, fact));
    return objectName !== undefined && (this.erasedObjects.has(objectName) || [...this.facts.values()].some(isNamed));
  }

  /** Undefined for an event that the inbox has made, though its body may be a fact's. */
  factOf({ type, rawBody }: InboxEvent): Fact | undefined {
    return type === REFRESHED_TYPE ? undefined : this.factIn(rawBody);
  }

  factIn(body: Buffer | string): Fact | undefined {
    return this.facts.get(/"ref": ?"([^"]+)"/.exec(body.toString())?.[1] ?? '');
  }
}
