import type { EventRecord } from './progress';
import { abandonedAttempt, dueRuns, runningUnder } from './progress';
import type { Attempt } from './run';
import { STATE_RUN } from './run';
import type { Schedule } from './schedule';
import { scheduleOf } from './schedule';

/** How far a worker has come with an event that it has claimed. */
export interface Turn {
  /** As last read or written. */
  readonly event: Pick<EventRecord, 'runs' | 'claim' | 'letter' | 'fact' | 'copyOf' | 'test'> & {
    readonly token: string;
  };
  /**
   * `admitted`: it is a test event that may run. `original`: it owns its fact. `prepared`: its object is up to date.
   * `running`: the claim has since been checked against the time left.
   */
  readonly stage: 'claimed' | 'admitted' | 'original' | 'prepared' | 'running';
  /** What has been attempted under this claim. */
  readonly tried: readonly string[];
}

export interface Circumstances {
  readonly nowMs: number;
  readonly paused: readonly string[];
  readonly retentionMs: number;
  /** Whether the worker has the time for an attempt at this destination, and for recording it. */
  fits(destination: string): boolean;
}

export type Step =
  /** An earlier worker died, and the destination that it was running spends an attempt. */
  | { readonly kind: 'spend-abandoned'; readonly destination?: string; readonly attempt: Attempt }
  /** Find out whether its source still runs test events. */
  | { readonly kind: 'judge-test' }
  /** Find out whether it is a copy, before it can change an object or run. */
  | { readonly kind: 'take-fact' }
  /** Read the body and update the object. With `isWanted` false, no destination waits for that. */
  | { readonly kind: 'prepare'; readonly isWanted: boolean }
  /** Preparing left no time for anything that is due. Without spending attempts, the event would come back for ever. */
  | { readonly kind: 'out-of-time' }
  /** The claim names nothing that can start, so it must name something else or end. */
  | { readonly kind: 'pass-on' }
  | { readonly kind: 'run'; readonly destination: string }
  | { readonly kind: 'stop' };

/** What a write does with the claim: it names the destination that runs next, or ends it. */
export type ClaimChange = { readonly running: string } | { readonly schedule: Schedule };

/** What a claimed event does next. Only what the stored claim names may run, so that a crash is blamed rightly. */
export function nextStep(turn: Turn, now: Circumstances): Step {
  const { claim, token, runs, fact, copyOf, test } = turn.event;
  if (!claim) return { kind: 'stop' };
  if (claim.token !== token) return { kind: 'spend-abandoned', ...abandonedAttempt(claim, runs) };

  const due = dueInTurn(turn, now);
  if (turn.stage === 'claimed' && test !== undefined) return { kind: 'judge-test' };
  const isFresh = turn.stage === 'claimed' || turn.stage === 'admitted';
  // A known copy has a run that is open only because an operator asked for it.
  if (isFresh && fact !== undefined && copyOf === undefined) return { kind: 'take-fact' };
  if (isFresh || turn.stage === 'original')
    return { kind: 'prepare', isWanted: due.some((name) => name !== STATE_RUN) };

  const destination = runningUnder(claim, runs);
  if (destination === undefined) return { kind: 'pass-on' };
  if (turn.stage === 'prepared' && !due.some(now.fits)) return { kind: 'out-of-time' };
  if (turn.stage === 'prepared' && !now.fits(destination)) return { kind: 'pass-on' };
  return { kind: 'run', destination };
}

/** What to do with the claim in the write that leaves the turn so. */
export function claimAfter(turn: Turn, now: Circumstances): ClaimChange {
  const running = dueInTurn(turn, now).find(now.fits);
  if (running !== undefined) return { running };
  const { nowMs, retentionMs, paused } = now;
  return { schedule: scheduleOf(turn.event.runs, { nowMs, retentionMs, paused, letter: turn.event.letter }) };
}

/** What is due and has not had its attempt under this claim, in the order in which it should run. */
export function dueInTurn({ event, tried }: Turn, { nowMs, paused }: Circumstances): string[] {
  return dueRuns(event.runs, nowMs, paused)
    .map(([name]) => name)
    .filter((name) => !tried.includes(name));
}
