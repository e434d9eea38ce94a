import { bounded } from '../model/errors';
import { HOUR_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import { hash } from './keys';
import { FORMAT_VERSION, ttlAt } from './schema';
import type { Table } from './table';

/** IAM lets ingest write under this prefix, and only the operator's policy read there. */
export const OFFER_PREFIX = 't-';
export const OFFER_LIFETIME_MS = HOUR_MS;

/** A token that an unverified handshake brought, to be the source's secret. */
export interface SecretOffer {
  readonly token: string;
  readonly receivedAtMs: number;
  readonly ip: string;
}

/** Anybody can make an offer, so a source has one small item, which holds the latest. */
export class SecretOffers {
  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  async keep(source: string, token: string, ip: string): Promise<void> {
    const nowMs = this.runtime.clock.now();
    const ttl = ttlAt(nowMs + OFFER_LIFETIME_MS);
    await this.table.put({ pk: offerKey(source), v: FORMAT_VERSION, token: bounded(token), ip, cal: nowMs, ttl });
  }

  async latest(source: string): Promise<SecretOffer | undefined> {
    const item = await this.table.get(offerKey(source));
    // DynamoDB deletes an expired item in its own time.
    if (!item || this.runtime.clock.now() >= Number(item.ttl) * 1000) return undefined;
    return { token: String(item.token), receivedAtMs: Number(item.cal), ip: String(item.ip) };
  }

  async forget(source: string): Promise<void> {
    await this.table.delete(offerKey(source));
  }
}

function offerKey(source: string): string {
  return OFFER_PREFIX + hash(source);
}
