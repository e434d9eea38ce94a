import type { Cursor, LostRange } from '../model/cursor';
import type { EarlyCount } from './early-count';
import type { PollReport } from './task';
import { spanning } from './window';

/** Why a poll went no further. */
export type Halt =
  /** Another poll has saved first, and carries on. */
  | { readonly kind: 'overtaken' }
  /** `isOurs`: the fault lies on the inbox's side, and so not in the walk's position. */
  | { readonly kind: 'out-of-time' | 'failed'; readonly error: unknown; readonly isOurs?: boolean };

export interface Counts {
  readonly listed: number;
  readonly recovered: number;
  readonly early?: EarlyCount;
}

/** How far one invocation has come with a source's cursor. */
export interface PollState extends Counts {
  readonly cursor: Cursor;
  /** The counts when the walk's position was last saved. The next invocation lists again what came after it. */
  readonly atPosition: Counts;
  /** Counts the steps that a later poll need not repeat. */
  readonly gains: number;
  readonly lost?: LostRange;
  readonly halt?: Halt;
}

export const OUT_OF_TIME: Halt = { kind: 'out-of-time', error: 'the time ran out before a page was stored' };

export function withCursor(state: PollState, change: Partial<Cursor>): PollState {
  return { ...state, cursor: { ...state.cursor, ...change } };
}

export function withLoss(state: PollState, range: LostRange, nowMs: number): PollState {
  const lost = spanning(state.lost, range);
  const known = state.cursor.lost;
  const adjoins = known !== undefined && lost.fromMs <= known.untilMs;
  return withCursor(
    { ...state, lost },
    { lost: { ...spanning(adjoins ? known : undefined, lost), noticedAtMs: nowMs } },
  );
}

export function reportOf(
  source: string,
  status: PollReport['status'],
  { listed, recovered, early, lost }: Counts & Pick<PollState, 'lost'> = { listed: 0, recovered: 0 },
): PollReport {
  return { source, status, listed, recovered, ...(early && { early }), ...(lost && { lost: isoRange(lost) }) };
}

export function isoRange({ fromMs, untilMs }: LostRange): { from: string; until: string } {
  return { from: new Date(fromMs).toISOString(), until: new Date(untilMs).toISOString() };
}
