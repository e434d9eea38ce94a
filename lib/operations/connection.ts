import type { InboxConfig } from '../config/resolved';
import type { TableCheck } from '../destinations/check-tables';
import type { ReconcilerResult, ReconcilerTask } from '../reconcile/task';
import type { LogEntry } from '../runtime/log';
import type { Resources, Runtime } from '../runtime/runtime';

/** An inbox as an operator reaches it, deployed or local, with no config file. */
export interface Connection {
  readonly config: InboxConfig;
  readonly resources: Resources;
  readonly runtime: Runtime;
  /** What precedes `/webhooks/{source}`. */
  readonly baseUrl: string;
  /** Only a local inbox has these. */
  readonly endpoints?: LocalEndpoints;
  /** Runs the reconciler and waits for its result. */
  invokeReconciler(task: ReconcilerTask): Promise<ReconcilerResult>;
  /** Has the processor try its databases and mirrors. */
  checkTables(): Promise<TableCheck[]>;
  /** Ingest's log entries with one of these messages, newest first. */
  readIngestLog(query: LogQuery): Promise<(LogEntry & { readonly atMs: number })[]>;
  /** Resolves when no file holds what has been removed. Only a local inbox has files. */
  purgeRemoved?(): Promise<void>;
  /** Finds a local inbox again, with the config that `dev` has loaded since. */
  reconnect?(): Promise<Connection>;
  /** Its functions are of an earlier release, and could not read all that this one writes. */
  readonly isOutdated?: boolean;
  /** Its table is meant to go with its stack. */
  readonly isThrowaway?: boolean;
  /** Only a deployed inbox has one. */
  readonly alarmTopic?: AlarmTopic;
  /** For the client of a service that only one command calls. Only a deployed inbox has them. */
  readonly awsSettings?: ClientSettings;
}

export interface ClientSettings {
  readonly region: string;
  readonly requestHandler: Readonly<Record<string, unknown>>;
}

export interface LocalEndpoints {
  readonly dynamodb: string;
  /** The URL of each embedded database, by the name of the secret that it stands for. */
  readonly postgres?: Readonly<Record<string, string>>;
}

export interface AlarmTopic {
  readonly arn: string;
  countSubscriptions(): Promise<{ readonly confirmed: number; readonly pending: number }>;
}

export interface LogQuery {
  readonly messages: readonly string[];
  /** Only the entries about this source, and this tenant. */
  readonly source?: string;
  readonly tenant?: string;
  readonly sinceMs: number;
  readonly limit: number;
}

export function isSought(entry: LogEntry, query: Pick<LogQuery, 'messages' | 'source' | 'tenant'>): boolean {
  const { messages, source = entry.source, tenant = entry.tenant } = query;
  return messages.includes(entry.message) && entry.source === source && entry.tenant === tenant;
}
