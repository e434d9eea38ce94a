import type { LoggedError } from '../model/logged-error';
import type { EarlyCount } from './early-count';

/** What the reconciler is invoked with. Each task has an invocation of its own. */
export type ReconcilerTask =
  | { readonly task: 'sweep' }
  /** Each minute: polls the sources whose turn has come, and refetches objects in doubt. */
  | { readonly task: 'polls' }
  /** One source, now. */
  | {
      readonly task: 'poll';
      readonly source: string;
      readonly sinceMs?: number;
      readonly dryRun?: boolean;
      /** With `sinceMs`: the missing events that happened before this are counted as `early`. */
      readonly earlyBeforeMs?: number;
      /** The caller has counted nothing yet, so a dry run must not go on from an earlier caller's place. */
      readonly isFirstCall?: boolean;
    }
  | BackfillTask;

/** Goes on with the source's unfinished backfill of these kinds and this time, or begins one. */
export interface BackfillTask {
  readonly task: 'backfill';
  readonly source: string;
  readonly kinds: readonly string[];
  readonly sinceMs?: number;
  /** Begin one in any case. */
  readonly restart?: boolean;
  /** Begin none: the caller follows one that has begun, which another run may have ended since. */
  readonly follows?: boolean;
  /** When the caller began. Failures on objects that were stored before then do not stop it. */
  readonly askedAtMs?: number;
}

export interface PollReport {
  readonly source: string;
  /** `unfinished` ran out of time and resumes on the next call; `busy` met another run. */
  readonly status: 'complete' | 'unfinished' | 'busy' | 'failed';
  readonly listed: number;
  /** Events that the inbox lacked. A dry run counts them and stores nothing. */
  readonly recovered: number;
  /** Only where the task has `earlyBeforeMs`, and never from the reconciler of 0.1.0. */
  readonly early?: EarlyCount;
  /** A range, in ISO times, that can no longer be listed. */
  readonly lost?: { readonly from: string; readonly until: string };
  readonly error?: string;
  /** For a backfill that the provider has asked to wait: until when. */
  readonly notBeforeMs?: number;
}

/** A report before it leaves the reconciler, with what the log may hold of its error. */
export type PollOutcome = PollReport & { readonly logged?: LoggedError };

export interface ReconcilerResult {
  /** Empty for a sweep. */
  readonly polls: readonly PollReport[];
}
