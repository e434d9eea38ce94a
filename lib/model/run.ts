import type { Slot } from './flow';
import { DAY_MS } from './time-units';

export type RunStatus = 'pending' | 'retrying' | 'succeeded' | 'skipped' | 'dead' | 'discarded';

/**
 * `overtaken`: it is an update, and the destination has accepted a newer event. `transform`: that returned null.
 * `own-event`: the inbox made it, and the destination signs as the provider.
 */
export type SkipCause = 'overtaken' | 'transform' | 'own-event';

/** One destination's attempts at one event. */
export interface Run {
  readonly status: RunStatus;
  /** Every attempt so far; a redrive does not reset it. */
  readonly attempts: number;
  /** Failures since the last redrive: the place in the list of waits. */
  readonly failures?: number;
  /** When a retry may run, or since when a pending run has waited. */
  readonly nextAtMs?: number;
  /** Since when its attempts have only asked for waits. */
  readonly deferredSinceMs?: number;
  /** The id of the event that was ahead in its line. It waits, and `nextAtMs` is when it looks again. */
  readonly behind?: string;
  /** The time of a retry that a later event has brought forward. */
  readonly plannedAtMs?: number;
  /** The end of the wait that its destination asked for. */
  readonly notBeforeMs?: number;
  /** When its destination's rate lets the next attempt start. */
  readonly slot?: Slot;
  /** The latest attempts, oldest first. */
  readonly history?: readonly Attempt[];
  /** How often it was told to run again after a success. Each time has its own idempotency key. */
  readonly reruns?: number;
  /** The latest `--rerun` commands that reached it, so that none does so twice. */
  readonly reachedBy?: readonly string[];
  /** Whether writes were committed, through `transact` or under a mark in PostgreSQL. */
  readonly committed?: boolean;
  /** The `once` key that this run owns. */
  readonly onceKey?: string;
  /** The name that its idempotency key is made from, if it began before its destination was given `renamedFrom`. */
  readonly keyName?: string;
  /** The event id that its idempotency key is made from, if a restore has had to store it under another. */
  readonly keyEventId?: string;
  /** The id of the event that owns the `once` key or the fact instead, or that has overtaken it. */
  readonly skippedFor?: string;
  readonly skipCause?: SkipCause;
  /** An operator has asked for it by id, although it is overtaken. */
  readonly isForced?: true;
  /** For a test event on a live source: it was skipped for that, or an operator has asked for it by id. */
  readonly asTest?: 'skipped' | 'allowed';
}

export interface Attempt {
  readonly atMs: number;
  /** Unknown when the worker died. */
  readonly durationMs?: number;
  readonly error?: string;
  readonly reply?: string;
}

export type Runs = Readonly<Record<string, Run>>;

/**
 * The run of an event that has an object or a fact, and no subscriber. It calls nothing, but gives the update
 * of the object's state attempts that end. No destination can have this name.
 */
export const STATE_RUN = '(state)';

/** The run of an event whose body had to be read, and could not be parsed. It dies, so that an operator looks at it. */
export const UNPARSED_RUN = '(unparsed)';

export const DEFAULT_RETRY_MS: readonly number[] = [60_000, 300_000, 1_800_000, 7_200_000];

const NO_WAIT = { behind: undefined, plannedAtMs: undefined, notBeforeMs: undefined };
const MAX_HISTORY = 20;
const MAX_JITTER = 0.1;
const MAX_DEFERRAL_MS = DAY_MS;

export function pendingRun(nowMs: number): Run {
  return { status: 'pending', attempts: 0, nextAtMs: nowMs };
}

/** Whether the name is that of a run which calls no destination. */
export function isOwnRun(name: string): boolean {
  return name === STATE_RUN || name === UNPARSED_RUN;
}

export function isOpen(run: Run): boolean {
  return run.status === 'pending' || run.status === 'retrying';
}

/** Open, or dead and waiting for an operator. */
export function isUnsettled(run: Run): boolean {
  return isOpen(run) || run.status === 'dead';
}

/** A pending run that waits for no other event is due whatever the time, since another machine's clock set it. */
export function dueAtMs(run: Run): number {
  return run.status === 'retrying' || run.behind !== undefined ? (run.nextAtMs ?? 0) : 0;
}

export function succeed(run: Run, attempt: Attempt, committed: boolean): Run {
  return { ...ended(attempted(run, attempt), 'succeeded'), committed: committed || run.committed };
}

/** Adds an error to an attempt that had succeeded. If it is fatal and no attempt has followed, the run dies. */
export function faultAfterwards(run: Run, attempt: number, error: string, isFatal: boolean): Run {
  const dies = isFatal && run.status === 'succeeded' && run.attempts === attempt;
  const index = (run.history?.length ?? 0) - 1 - (run.attempts - attempt);
  const entry = run.history?.[index];
  if (!dies && (!entry || entry.error)) return run;
  const history = run.history?.map((one) => (one === entry ? { ...one, error } : one));
  return { ...run, history, status: dies ? 'dead' : run.status };
}

/** Whether an ordinary failure of its next attempt would be its last. */
export function isOnLastAttempt(run: Run, retryMs: readonly number[]): boolean {
  return (run.failures ?? 0) >= retryMs.length;
}

export function skip(run: Run, ownerId?: string, skipCause?: SkipCause): Run {
  return { ...ended(run, 'skipped'), skippedFor: ownerId, skipCause };
}

export function waitBehind(run: Run, eventId: string, untilMs: number): Run {
  return { ...run, behind: eventId, nextAtMs: untilMs };
}

/** For a run that waits behind another event. It is returned as it is if there is nothing to change. */
export function wake(run: Run, atMs: number): Run {
  return run.behind !== undefined && dueAtMs(run) > atMs ? { ...run, nextAtMs: atMs } : run;
}

/** Brings a retry forward as far as its destination allows. It is returned as it is if there is nothing to change. */
export function hurry(run: Run, nowMs: number): Run {
  const atMs = Math.max(nowMs, run.notBeforeMs ?? 0);
  return dueAtMs(run) > atMs ? { ...run, nextAtMs: atMs, plannedAtMs: run.plannedAtMs ?? run.nextAtMs } : run;
}

export interface Failure {
  readonly attempt: Attempt;
  readonly nowMs: number;
  readonly retryMs: readonly number[];
  /** In [0, 1). */
  readonly jitter: number;
  /** `deferred`: the destination threw `RetryAfter`. */
  readonly kind: 'ordinary' | 'permanent' | 'abandoned' | 'deferred';
  readonly retryAfterMs?: number;
}

export function fail(run: Run, { attempt, nowMs, retryMs, jitter, kind, retryAfterMs = 0 }: Failure): Run {
  const deferredSinceMs = kind === 'deferred' ? (run.deferredSinceMs ?? nowMs) : undefined;
  const notBeforeMs = retryAfterMs > 0 ? nowMs + retryAfterMs : undefined;
  const retrying: Run = { ...attempted(run, attempt), status: 'retrying', deferredSinceMs, notBeforeMs };
  if (deferredSinceMs !== undefined && nowMs < deferredSinceMs + MAX_DEFERRAL_MS)
    return { ...retrying, nextAtMs: nowMs + retryAfterMs };
  // It was an extra attempt. Were it counted, a busy object would use up three days of retries in minutes.
  const { plannedAtMs = 0 } = run;
  if (kind !== 'permanent' && plannedAtMs > nowMs)
    return { ...retrying, nextAtMs: Math.max(plannedAtMs, notBeforeMs ?? 0) };

  const failures = run.failures ?? 0;
  const waitMs = retryMs[failures];
  if (kind === 'permanent' || waitMs === undefined) return ended(attempted(run, attempt), 'dead');

  // Events that failed together should not all return together.
  const delayMs = kind === 'abandoned' ? 0 : Math.max(retryAfterMs, waitMs * (1 + jitter * MAX_JITTER));
  return { ...retrying, failures: failures + 1, nextAtMs: Math.ceil(nowMs + delayMs) };
}

/** Makes a run due now. One that had ended starts its list of waits again. */
export function revive(run: Run, nowMs: number): Run {
  if (run.status === 'pending' && run.behind === undefined) return run;
  return {
    ...run,
    ...NO_WAIT,
    skipCause: undefined,
    status: 'pending',
    nextAtMs: nowMs,
    skippedFor: undefined,
    asTest: run.asTest === 'allowed' ? run.asTest : undefined,
    reruns: run.status === 'succeeded' ? (run.reruns ?? 0) + 1 : run.reruns,
  };
}

export function discard(run: Run): Run {
  return givingUpKey(ended(run, 'discarded'));
}

/** An owner that never succeeded gives up its `once` key. */
export function givingUpKey(run: Run): Run {
  return { ...run, onceKey: run.reruns ? run.onceKey : undefined };
}

export function lastError(run: Run): string | undefined {
  return run.history?.at(-1)?.error;
}

export function attempted(run: Run, attempt: Attempt): Run {
  const history = [...(run.history ?? []), attempt].slice(-MAX_HISTORY);
  return { ...run, attempts: run.attempts + 1, history, slot: undefined, ...NO_WAIT };
}

function ended(run: Run, status: RunStatus): Run {
  const timing = { failures: undefined, nextAtMs: undefined, deferredSinceMs: undefined, slot: undefined };
  return { ...run, status, ...timing, ...NO_WAIT, isForced: undefined };
}
