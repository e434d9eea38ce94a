import type { ReceivedEvent } from './event';
import type { Outcome } from './object';
import { type Attempt, attempted, dueAtMs, isOpen, isUnsettled, type Run, type Runs } from './run';

export const EVENT_STATUSES = ['pending', 'retrying', 'done', 'dead', 'discarded'] as const;
export type EventStatus = (typeof EVENT_STATUSES)[number];

/** What changes about a stored event. */
export interface Progress {
  readonly runs: Runs;
  /** As of the latest attempt; absent until the object's state has seen the event. */
  readonly outcome?: Outcome;
  /** Only ids remain. */
  readonly erased?: boolean;
  /** The id of the event that owns this one's fact. Once set, it stays. */
  readonly copyOf?: string;
}

/** A worker's hold on an event. A later worker that finds one still there knows that it was abandoned. */
export interface Claim {
  /** An event has at most one claim for each. The side lane and an own lane count as one for each destination. */
  readonly lane: string;
  readonly token: string;
  readonly atMs: number;
  readonly untilMs: number;
  /** The destination that was about to run. Until the worker has written one, it is the first that was due. */
  readonly running?: string;
  /** What was paused, or belonged to other lanes. */
  readonly passedOver?: readonly string[];
  /** Outside the main lane, the one destination that the worker came for. */
  readonly only?: string;
}

export const MAIN_LANE = 'main';

export interface DeadLetter {
  readonly token: string;
  /** The message that is on its way to the DLQ, once the processor has seen it. */
  readonly messageId?: string;
}

export interface EventRecord extends ReceivedEvent, Progress {
  readonly claims: readonly Claim[];
  /** The lanes, as claims name them, of the destinations for which it was sent to the side lane. It stays there. */
  readonly aside?: readonly string[];
  readonly letter?: DeadLetter;
  /** Set once the event is done or discarded. */
  readonly expiresAtMs?: number;
}

export function statusOf({ runs }: Progress): EventStatus {
  const statuses = new Set(Object.values(runs).map((run) => run.status));
  return (['dead', 'retrying', 'pending', 'discarded'] as const).find((status) => statuses.has(status)) ?? 'done';
}

export function isClaimed({ claims }: EventRecord, nowMs: number): boolean {
  return claims.some(({ untilMs }) => untilMs > nowMs);
}

/** Whether any lane may take it. Until its object has seen it, it belongs to the main lane. */
export function hasReachedObject({ object, outcome }: Pick<EventRecord, 'object' | 'outcome'>): boolean {
  return object === undefined || outcome !== undefined;
}

/** What may run now, least tried first, so that a destination which kills its worker holds up no other. */
export function dueRuns(runs: Runs, nowMs: number, paused: readonly string[]): [string, Run][] {
  return Object.entries(runs)
    .filter(([name, run]) => isOpen(run) && dueAtMs(run) <= nowMs && !paused.includes(name))
    .sort(([nameA, a], [nameB, b]) => (a.failures ?? 0) - (b.failures ?? 0) || (nameA < nameB ? -1 : 1));
}

/** The destination that a claim names. */
export function runningUnder({ running, atMs, passedOver = [], only }: Claim, runs: Runs): string | undefined {
  return running ?? dueRuns(runs, atMs, passedOver).find(([name]) => name === (only ?? name))?.[0];
}

/** The attempt that the holder of an abandoned claim never recorded, and whose it was. */
export function abandonedAttempt(claim: Claim, runs: Runs): { destination?: string; attempt: Attempt } {
  return {
    destination: runningUnder(claim, runs),
    attempt: { atMs: claim.atMs, error: 'the processor died or timed out while this destination was running' },
  };
}

/** For an operator's change, which clears abandoned claims and with them the only trace of their attempts. */
export function keepingAbandonedAttempts({ claims, runs }: EventRecord, changed: Progress): Progress {
  const kept = claims
    .map((claim) => abandonedAttempt(claim, runs))
    .reduce(
      (all, { destination, attempt }) => withRun(all, destination, (run) => attempted(run, attempt)),
      changed.runs,
    );
  return { ...changed, runs: kept };
}

export function withRun(runs: Runs, destination: string | undefined, change: (run: Run, name: string) => Run): Runs {
  return mapRuns(runs, (run, name) => (name === destination ? change(run, name) : run));
}

export function mapRuns(runs: Runs, change: (run: Run, name: string) => Run): Runs {
  return Object.fromEntries(Object.entries(runs).map(([name, run]) => [name, change(run, name)]));
}

/** Only ids and times remain. `end` says what becomes of a run that is unsettled. */
export function erasedProgress({ outcome, runs }: Progress, end: (run: Run) => Run): Progress {
  return {
    outcome,
    erased: true,
    runs: mapRuns(runs, (run) => ({
      ...(isUnsettled(run) ? end(run) : run),
      history: run.history?.map(({ atMs, durationMs, error }) => ({ atMs, durationMs, error: error && '(erased)' })),
    })),
  };
}
