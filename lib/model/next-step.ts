import type { EventRecord } from './progress';
import { abandonedAttempt, dueRuns, hasReachedObject, runningUnder } from './progress';
import type { Attempt } from './run';
import { isOpen, STATE_RUN } from './run';
import type { Schedule } from './schedule';
import { scheduleOf } from './schedule';

type TurnFields = 'runs' | 'claims' | 'letter' | 'fact' | 'copyOf' | 'test' | 'object' | 'outcome';

/** How far a worker has come with an event that it has claimed. */
export interface Turn {
  /** As last read or written. */
  readonly event: Pick<EventRecord, TurnFields> & { readonly sweepAtMs?: number; readonly held?: boolean };
  /** The lane of the worker's claim, and the token of its last write. */
  readonly hold: { readonly lane: string; readonly token: string };
  /**
   * `judged`: it is a test event that may run. `original`: it owns its fact. `prepared`: its object is up to date.
   * `running`: the claim has since been checked against the time left.
   */
  readonly stage: 'claimed' | 'judged' | 'original' | 'prepared' | 'running';
  /** What has been attempted under this claim. */
  readonly tried: readonly string[];
  readonly hasHandedOn?: boolean;
  /** When the nudge should come back, for a run that waits for its destination's limits or to be handed on. */
  readonly returnAtMs?: number;
}

export interface Circumstances {
  readonly nowMs: number;
  readonly paused: readonly string[];
  readonly retentionMs: number;
  /** Whether the worker has the time for an attempt at this destination, and for recording it. */
  fits(destination: string): boolean;
  /** `onward`: it runs in another place, and this worker must send it there. `elsewhere`: it is another's concern. */
  where(destination: string): 'here' | 'onward' | 'elsewhere';
}

export type Step =
  /** An earlier worker died, and the destination that it was running spends an attempt. */
  | {
      readonly kind: 'spend-abandoned';
      readonly lane: string;
      readonly destination?: string;
      readonly attempt: Attempt;
    }
  /** Find out whether its source still runs test events. */
  | { readonly kind: 'judge-test' }
  /** Find out whether it is a copy, before it can change an object or run. */
  | { readonly kind: 'take-fact' }
  /** Read the body and update the object. With `isWanted` false, no destination waits for that. */
  | { readonly kind: 'prepare'; readonly isWanted: boolean }
  /** Nudge the lanes of these destinations. */
  | { readonly kind: 'hand-on'; readonly destinations: readonly string[] }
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
  const { claims, runs, fact, copyOf, test } = turn.event;
  const { lane, token } = turn.hold;
  const claim = claims.find((one) => one.lane === lane);
  const onward = turn.hasHandedOn ? [] : dueIn('onward', turn, now);
  const handOn: Step | undefined = onward.length > 0 ? { kind: 'hand-on', destinations: onward } : undefined;
  if (!claim) return handOn ?? { kind: 'stop' };
  const abandoned = claim.token === token ? claims.find((one) => one !== claim && one.untilMs <= now.nowMs) : claim;
  if (abandoned) return { kind: 'spend-abandoned', lane: abandoned.lane, ...abandonedAttempt(abandoned, runs) };

  const due = dueInTurn(turn, now);
  if (turn.stage === 'claimed' && test !== undefined) return { kind: 'judge-test' };
  const isFresh = turn.stage === 'claimed' || turn.stage === 'judged';
  if (isFresh && fact !== undefined && copyOf === undefined) return { kind: 'take-fact' };
  // A known copy has an open run only if an operator asked for it. Without one, another lane has just ended it.
  if (isFresh && copyOf !== undefined && !Object.values(runs).some(isOpen)) return { kind: 'pass-on' };
  if (isFresh || turn.stage === 'original')
    return { kind: 'prepare', isWanted: due.some((name) => name !== STATE_RUN) };

  const destination = runningUnder(claim, runs);
  const isChecked = turn.stage === 'running';
  if (!isChecked && due.length > 0 && !due.some(now.fits)) return { kind: 'out-of-time' };
  // With nothing to run, the claim ends before another lane can meet it.
  if (destination === undefined || !due.includes(destination)) return { kind: 'pass-on' };
  // Other lanes must find the outcome stored, and must not wait for what runs here.
  if (handOn) return isChecked || hasReachedObject(turn.event) ? handOn : { kind: 'pass-on' };
  return isChecked || now.fits(destination) ? { kind: 'run', destination } : { kind: 'pass-on' };
}

/** What to do with the claim in the write that leaves the turn so. */
export function claimAfter(turn: Turn, now: Circumstances, waitMs?: number): ClaimChange {
  const running = dueInTurn(turn, now).find(now.fits);
  if (running !== undefined) return { running };

  const { runs, letter, sweepAtMs, held } = turn.event;
  const { nowMs, retentionMs, paused } = now;
  const names = dueRuns(runs, nowMs, paused)
    .map(([name]) => name)
    .filter((name) => now.where(name) !== 'here' || isTaken(turn, name) || turn.returnAtMs !== undefined);
  // The time of a held event is no promise of a nudge.
  const queued = sweepAtMs === undefined || held ? undefined : { names, sweepAtMs };
  return { schedule: scheduleOf(runs, { nowMs, retentionMs, paused, letter, queued, waitMs }) };
}

/** What this worker should run and has not attempted under this claim, in the order in which it should run. */
export function dueInTurn(turn: Turn, now: Circumstances): string[] {
  return dueIn('here', turn, now).filter((name) => !isTaken(turn, name));
}

/** As `dueInTurn`, for either place, and with what another lane's worker has taken. */
export function dueIn(place: 'here' | 'onward', { event, tried }: Turn, now: Circumstances): string[] {
  return dueRuns(event.runs, now.nowMs, now.paused)
    .map(([name]) => name)
    .filter((name) => !tried.includes(name) && now.where(name) === place);
}

/** Whether another lane's claim names the destination, as it may while that moves between lanes. */
export function isTaken({ event, hold }: Turn, destination: string): boolean {
  return event.claims.some((claim) => claim.lane !== hold.lane && runningUnder(claim, event.runs) === destination);
}
