/** The type of the event that has mirrors read an object again. No pattern in `on` matches it. */
export const MIRROR_SYNC_TYPE = 'inbox.mirror.sync';

/** Lambda's longest invocation. So long after versions start again, a worker may still write what it had read before. */
export const MAX_TURN_MS = 15 * 60_000;

/** An object as a mirror holds it, under the names of its columns. */
export interface MirrorRow {
  readonly source: string;
  readonly tenant: string;
  readonly kind: string;
  readonly id: string;
  readonly version: string;
  readonly order_key: string;
  readonly deleted: boolean;
  /** Undefined where the inbox has none. */
  readonly state: unknown;
  /** An ISO time, no earlier than the end of the read that the row comes from. */
  readonly updated_at: string;
}

/** A row replaces one with a lower `order_key`. Where keys do not tell which is newer, `updated_at` does. */
export interface MirrorWrite {
  readonly row: MirrorRow;
  /** When the read of the object began. Of keys whose first digits differ, one written by then is the older. */
  readonly readFrom: string;
  /** After a reset or an erasure, whatever was written by this time gives way. */
  readonly overrulesUntil?: string;
  /** It empties the row, under the key that the row may have already. */
  readonly isErasure: boolean;
  /** Otherwise it changes only a row that is there. */
  readonly mayAdd: boolean;
}
