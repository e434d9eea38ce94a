import type { Trail } from './trail';

export interface LostRange {
  readonly fromMs: number;
  readonly untilMs: number;
}

/** One pass over a fixed window of the provider's list. It may take several invocations. */
export interface Walk {
  readonly sinceMs: number;
  readonly untilMs: number;
  /** A hash of the settings that give `position` its meaning. */
  readonly scope: string;
  /** The poll's own note of where to go on. Everything before it is stored. */
  readonly position?: string;
  /** How many items came before the position. */
  readonly listed?: number;
  /** Tells whether a position has come before, in this invocation or an earlier one. */
  readonly trail?: Trail;
  /** The cursor must not pass this, since an event there is still awaited. */
  readonly holdAtMs?: number;
  /** Why a part of the list was passed over. The walk then moves no cursor. */
  readonly problem?: string;
}

export interface Cursor {
  /** No overlap reaches before this. */
  readonly startMs: number;
  /** Everything listed up to here is stored, or named in `lost`. */
  readonly throughMs: number;
  readonly walk?: Walk;
  /** The provider asked for no calls until then. */
  readonly notBeforeMs?: number;
  /** When an operator's poll ran out of time, and so will call again. */
  readonly interruptedAtMs?: number;
  readonly ranAtMs?: number;
  readonly completedAtMs?: number;
  /** What a complete backfill has listed, for a caller that did not see it end. */
  readonly listed?: number;
  readonly error?: { readonly atMs: number; readonly message: string };
  readonly lost?: LostRange & { readonly noticedAtMs: number };
}

/** `reconcile --since`, dry runs and backfills keep their places apart, so that none moves the source's own cursor. */
export const TRACKS = ['live', 'history', 'dry-run', 'backfill'] as const;
export type Track = (typeof TRACKS)[number];

/** How far the refetching of objects in doubt has come. */
export interface DoubtPass {
  /** When the last finished pass began. */
  readonly previousAtMs: number;
  /** A pass that ran out of time, and the age of the last doubt that it reached. */
  readonly unfinished?: { readonly atMs: number; readonly reachedMs: number };
}

export interface Redeliveries {
  readonly count: number;
  readonly askedAtMs: number;
}

/** How far the search for a source's first webhook has come. It is stored, since events expire and a large inbox takes several looks. */
export interface FirstWebhookSearch {
  /** No stored webhook of the source was received before this. */
  readonly throughMs: number;
  /** One was received at `throughMs`. */
  readonly isFound: boolean;
  /** The search began only when the source's earliest events could have expired. */
  readonly isLate: boolean;
}
