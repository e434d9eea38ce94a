import type { EventStatus } from '../model/progress';

/** Payloads hold many ids as numbers. One stands for its digits. */
export type Id = string | number;

/** The CLI's filters, under the names of its flags. All that is given must hold. */
export interface EventQuery {
  readonly source?: string;
  /** With it, `status` and `error` are those of this destination. */
  readonly destination?: string;
  /** Without the source. `*` stands for any characters. */
  readonly type?: string;
  readonly status?: EventStatus;
  readonly tenant?: Id;
  /** A customer, as the source's `subject` names them. */
  readonly subject?: Id;
  /** An `objectId`, with or without its tenant, or the provider's own id. */
  readonly object?: Id;
  readonly id?: Id;
  /** A part of the latest attempt's error. */
  readonly error?: string;
  /** The id of one of the groups that `status` shows. */
  readonly group?: string;
  /** Received since then: a duration back from the inbox's clock, as `'2h'`, or an ISO time with its zone. */
  readonly since?: string | Date;
  readonly until?: string | Date;
}

export interface EventListQuery extends EventQuery {
  /** @default - all that match */
  readonly limit?: number;
}

export interface ReplayOptions {
  /** Runs the filter's `destination` again after a success, under a new idempotency key. */
  readonly rerun?: boolean;
  /** Runs the filter's `destination` even where it has committed writes. */
  readonly repeatWrites?: boolean;
}

export interface ReplayResult {
  /** The events that had something to replay. */
  readonly matched: number;
  /** Those of them that were revived. */
  readonly changed: number;
  /** Those that a handler held throughout. */
  readonly busy: number;
  /** The runs to replay, by destination. */
  readonly destinations: Readonly<Record<string, number>>;
  /** Runs that match and will not run now. */
  readonly notRunning: readonly {
    readonly destination: string;
    readonly count: number;
    readonly reason: string;
    readonly detail: string;
  }[];
}

/** All that is given must hold. */
export interface ObjectQuery {
  readonly source?: string;
  readonly tenant?: Id;
  readonly subject?: Id;
  readonly kind?: string;
}

/** One event, object, subject or tenant. Beside one of the first three, `tenant` says whose it is. */
export interface EraseRequest {
  /** Only a subject can do without. */
  readonly source?: string;
  readonly id?: Id;
  readonly object?: Id;
  readonly subject?: Id;
  readonly tenant?: Id;
  /** Also erases events that have work left, which is given up. */
  readonly discard?: boolean;
  /**
   * The event that has asked for this, and waits for it. If it is covered, it is erased once it has finished.
   *
   * @default - in a handler, its own event
   */
  readonly during?: { readonly source: string; readonly id: string };
}

export interface EraseResult {
  /** Those that were erased before count again. */
  readonly events: number;
  readonly objects: number;
  /** The events that go once they have finished: the one that asked, and any other of its type that is under way. */
  readonly deferred: number;
  /** The runs that were given up, by destination. */
  readonly discarded: Readonly<Record<string, number>>;
}
