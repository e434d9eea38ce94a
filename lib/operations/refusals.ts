import { isTenantName } from '../model/tenant';
import { type Inbox, sourceNamed } from './inbox';
import { refusalFix } from './refusal-fix';

/** A request that was not accepted, as ingest logged it. Its body was never kept. */
export interface Refusal {
  readonly at: string;
  /** Null for a path that names no source. */
  readonly source: string | null;
  /** The one that the path names, where the source has `tenantSecrets`. */
  readonly tenant: string | null;
  readonly status: number;
  readonly reason: string;
  readonly detail: string;
  /** What to do if it was the provider's. Null where `detail` says that. */
  readonly fix: string | null;
  readonly ip: string;
}

/** Newest first. */
export async function listRefusals(
  inbox: Inbox,
  query: { source?: string; tenant?: string; sinceMs: number; limit: number },
): Promise<Refusal[]> {
  const { source, tenant, sinceMs, limit } = query;
  if (source !== undefined) sourceNamed(inbox, source);
  if (tenant !== undefined && !isTenantName(tenant)) return [];
  const entries = await inbox.readIngestLog({ messages: ['refused', 'unavailable'], source, tenant, sinceMs, limit });
  return entries.map((entry) => ({
    at: new Date(entry.atMs).toISOString(),
    source: entry.source ?? null,
    tenant: entry.tenant ?? null,
    status: Number(entry.status),
    reason: entry.reason ?? '',
    detail: entry.detail ?? '',
    fix: refusalFix(inbox, entry),
    ip: String(entry.ip ?? ''),
  }));
}
