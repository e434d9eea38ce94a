import { literal, type Table } from './sql';

/** What shows, in the user's database, that one run's writes have committed. */
export interface CommitMark {
  readonly idempotencyKey: string;
  /** An ISO time. */
  readonly receivedAt: string;
  /** A mark that was received more than this earlier is another event's. Absent under `once`, whose keys last. */
  readonly retentionMs?: number;
}

export const MARKS: Table = {
  name: 'webhook_inbox_marks',
  columns: ['key uuid PRIMARY KEY', 'received_at timestamptz NOT NULL'],
  purpose: "A row for each event that a handler has committed. It keeps the handler's writes from being made twice.",
};

/** Counts one row if the writes are yet to be made, and none if they were. It waits for a rival's transaction to end. */
export function insertMark({ idempotencyKey, receivedAt, retentionMs }: CommitMark): string {
  const insert = `INSERT INTO ${MARKS.name} AS mark (key, received_at) VALUES (${literal(idempotencyKey)}, ${literal(receivedAt)}) ON CONFLICT (key)`;
  if (retentionMs === undefined) return `${insert} DO NOTHING`;
  const oldest = new Date(Date.parse(receivedAt) - retentionMs).toISOString();
  return `${insert} DO UPDATE SET received_at = excluded.received_at WHERE mark.received_at < ${literal(oldest)}`;
}
