import type { DeadLetter } from './progress';
import { dueAtMs, isOpen, type Runs } from './run';
import { HOUR_MS } from './time-units';

/** Where an event stands with the sweep. */
export type Schedule =
  | { readonly kind: 'finished'; readonly expiresAtMs: number }
  | {
      readonly kind: 'unfinished' | 'dead';
      /** When the sweep should look at it; never, for a dead event whose letter is on its way. */
      readonly sweepAtMs: number | undefined;
      /** Whether it waits for a paused destination. */
      readonly held: boolean;
      /** A nudge waits in a lane's queue, so the sweep goes on doubling its wait. */
      readonly isQueued?: true;
    };

export interface ScheduleInput {
  readonly nowMs: number;
  readonly retentionMs: number;
  readonly paused?: readonly string[];
  readonly letter?: DeadLetter;
  /** How long to wait for a message that is being sent for whatever is due. */
  readonly waitMs?: number;
  /** Runs that are due and have their nudges, and when the sweep was going to look at them. */
  readonly queued?: { readonly names: readonly string[]; readonly sweepAtMs: number };
}

/** A resume wakes held events. This is for one that it missed. */
const HELD_RECHECK_MS = HOUR_MS;
const MAX_RESEND_WAIT_MS = 1_800_000;

export function scheduleOf(
  runs: Runs,
  { nowMs, retentionMs, paused = [], letter, waitMs = 0, queued }: ScheduleInput,
): Schedule {
  const open = Object.entries(runs).filter(([, run]) => isOpen(run));
  const dead = hasDeadRun(runs);
  if (open.length === 0 && !dead) return { kind: 'finished', expiresAtMs: nowMs + retentionMs };

  const times = open.map(([name, run]) => {
    if (paused.includes(name)) return nowMs + HELD_RECHECK_MS;
    if (queued?.names.includes(name)) return queued.sweepAtMs;
    return dueAtMs(run) > nowMs ? dueAtMs(run) : nowMs + waitMs;
  });
  if (needsLetter(runs, letter)) times.push(nowMs + waitMs);
  return {
    kind: dead ? 'dead' : 'unfinished',
    sweepAtMs: times.length > 0 ? Math.min(...times) : undefined,
    held: open.some(([name]) => paused.includes(name)),
    ...(queued?.names.length && { isQueued: true }),
  };
}

export function hasDeadRun(runs: Runs): boolean {
  return Object.values(runs).some((run) => run.status === 'dead');
}

/** A letter counts as sent only once the processor has seen it. */
export function needsLetter(runs: Runs, letter: DeadLetter | undefined): boolean {
  return hasDeadRun(runs) && letter?.messageId === undefined;
}

/** Doubles with each nudge that brought no progress, so that a backlog is not fed with copies. */
export function resendWaitMs(firstWaitMs: number, resends: number): number {
  return Math.min(firstWaitMs * 2 ** resends, MAX_RESEND_WAIT_MS);
}
