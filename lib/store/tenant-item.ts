import { DAY_MS } from '../model/time-units';
import type { Item } from './expressions';
import { storedAs, type Whole } from './format';
import { tenantKey, tenantsPartition } from './keys';
import { FORMAT_VERSION, ttlAt } from './schema';

/** A tenant's secrets as they lie in the table. A removed tenant has only the first three fields, and `ttl`. */
interface TenantItem {
  pk: string;
  v: number;
  tok: string;
  ten?: string;
  tp?: string;
  at?: number;
  slt?: string;
  ver?: { gen: string; box: string; fpr: string; at: number; end?: number }[];
  len?: { gen: string; box: string; til: number };
  ttl?: number;
}

export interface TenantName {
  readonly source: string;
  readonly tenant: string;
}

export interface Sealed {
  readonly generation: string;
  /** KMS's ciphertext, in base64. */
  readonly box: string;
  /** When it stops counting. */
  readonly untilMs: number;
}

export interface TenantSecret extends Omit<Sealed, 'untilMs'> {
  /** Tells whoever may only encrypt that a value is set already. */
  readonly fingerprint: string;
  readonly createdAtMs: number;
  readonly replacedAtMs?: number;
}

export interface TenantRecord {
  readonly addedAtMs: number;
  readonly salt: string;
  /** The current one first. None once the tenant is removed. */
  readonly secrets: readonly TenantSecret[];
  /** A key that counts for a moment beside them. */
  readonly loan?: Sealed;
}

/** Its provider may go on sending for weeks, and ingest should not take that for a stranger's guesses. */
const REMOVED_KEPT_MS = 90 * DAY_MS;

export function encodeTenant(name: TenantName, record: TenantRecord, token: string, nowMs: number): Item {
  const { source, tenant } = name;
  const { addedAtMs, salt, secrets, loan } = record;
  const head = { pk: tenantKey(source, tenant), v: FORMAT_VERSION, tok: token };
  if (secrets.length === 0) return { ...head, ttl: ttlAt(nowMs + REMOVED_KEPT_MS) } satisfies TenantItem;
  return {
    ...head,
    ten: tenant,
    tp: tenantsPartition(source),
    at: addedAtMs,
    slt: salt,
    ver: secrets.map((one) => ({
      gen: one.generation,
      box: one.box,
      fpr: one.fingerprint,
      at: one.createdAtMs,
      end: one.replacedAtMs,
    })),
    len: loan && { gen: loan.generation, box: loan.box, til: loan.untilMs },
  } satisfies TenantItem;
}

export function decodeTenant(stored: Item): Whole<TenantRecord> {
  const { at = 0, slt = '', ver = [], len } = storedAs<TenantItem>(stored, 'tenant');
  return {
    addedAtMs: at,
    salt: slt,
    secrets: ver.map((one) => ({
      generation: one.gen,
      box: one.box,
      fingerprint: one.fpr,
      createdAtMs: one.at,
      replacedAtMs: one.end,
    })),
    loan: len && { generation: len.gen, box: len.box, untilMs: len.til },
  };
}

/** When a secret stops counting. The current one has no such time. */
export function endOf({ replacedAtMs = Infinity }: TenantSecret, overlapMs: number): number {
  return replacedAtMs + overlapMs;
}

/** Each key of a tenant with the time until which it verifies, the current one first. */
export function keysOf({ secrets, loan }: TenantRecord, overlapMs: number): Sealed[] {
  const timed = secrets.map((one) => ({ generation: one.generation, box: one.box, untilMs: endOf(one, overlapMs) }));
  return loan ? [...timed, loan] : timed;
}
