import type { InboxConfig } from '../config/resolved';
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
  readonly endpoints?: { readonly dynamodb: string };
  /** Runs the reconciler and waits for its result. */
  invokeReconciler(task: ReconcilerTask): Promise<ReconcilerResult>;
  /** Ingest's log entries with one of these messages, newest first. */
  readIngestLog(query: LogQuery): Promise<(LogEntry & { readonly atMs: number })[]>;
  /** Resolves when no file holds what has been removed. Only a local inbox has files. */
  purgeRemoved?(): Promise<void>;
  /** Its functions are of an earlier release, and could not read all that this one writes. */
  readonly isOutdated?: boolean;
  /** Only a deployed inbox has one. */
  readonly alarmTopic?: AlarmTopic;
}

export interface AlarmTopic {
  readonly arn: string;
  countSubscriptions(): Promise<{ readonly confirmed: number; readonly pending: number }>;
}

export interface LogQuery {
  readonly messages: readonly string[];
  readonly sinceMs: number;
  readonly limit: number;
}
