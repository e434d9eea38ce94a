import type { Claim } from '../model/progress';
import type { Attempt, Run, Runs } from '../model/run';
import type { Whole } from './format';

/** A run as it lies in an event's item. */
export interface StoredRun {
  status: 'pending' | 'retrying' | 'succeeded' | 'skipped' | 'dead' | 'discarded';
  attempts: number;
  failures?: number;
  nextAtMs?: number;
  history?: StoredAttempt[];
  reruns?: number;
  reachedBy?: readonly string[];
  committed?: boolean;
  onceKey?: string;
  keyName?: string;
  skippedFor?: string;
  asTest?: 'skipped' | 'allowed';
}

interface StoredAttempt {
  atMs: number;
  durationMs?: number;
  error?: string;
  reply?: string;
}

export interface StoredClaim {
  token: string;
  atMs: number;
  running?: string;
  paused?: readonly string[];
}

/** Across all destinations, so that the item stays far below 400 KB. */
const MAX_ATTEMPTS_KEPT = 100;

export function encodeRuns(runs: Runs): Record<string, StoredRun> {
  const kept = Math.max(1, Math.floor(MAX_ATTEMPTS_KEPT / Object.keys(runs).length));
  return Object.fromEntries(Object.entries(runs).map(([name, run]) => [name, encodeRun(run, kept)]));
}

export function decodeRuns(stored: Record<string, StoredRun>): Runs {
  return Object.fromEntries(Object.entries(stored).map(([name, run]) => [name, decodeRun(run)]));
}

export function encodeClaim({ token, atMs, running, paused }: Claim): Whole<StoredClaim> {
  return { token, atMs, running, paused };
}

export function decodeClaim({ token, atMs, running, paused }: StoredClaim): Whole<Claim> {
  return { token, atMs, running, paused };
}

function encodeRun(run: Run, attemptsKept: number): Whole<StoredRun> {
  const history = run.history?.slice(-attemptsKept).map(encodeAttempt);
  return { ...sharedFields(run), history };
}

function decodeRun(stored: StoredRun): Whole<Run> {
  const history = stored.history?.map(decodeAttempt);
  return { ...sharedFields(stored), history };
}

/** These are stored under the model's own names. */
function sharedFields(run: Run | StoredRun): Whole<Omit<Run & StoredRun, 'history'>> {
  const { status, attempts, failures, nextAtMs, reruns, reachedBy, committed, onceKey, keyName, skippedFor, asTest } =
    run;
  return { status, attempts, failures, nextAtMs, reruns, reachedBy, committed, onceKey, keyName, skippedFor, asTest };
}

function encodeAttempt({ atMs, durationMs, error, reply }: Attempt): Whole<StoredAttempt> {
  return { atMs, durationMs, error, reply };
}

function decodeAttempt({ atMs, durationMs, error, reply }: StoredAttempt): Whole<Attempt> {
  return { atMs, durationMs, error, reply };
}
