import type { Cursor, DoubtPass, FirstWebhookSearch, Walk } from '../model/cursor';
import type { Codec } from './bookmark';
import type { Whole } from './format';

interface StoredCursor {
  startMs: number;
  throughMs: number;
  walk?: StoredWalk;
  notBeforeMs?: number;
  interruptedAtMs?: number;
  ranAtMs?: number;
  completedAtMs?: number;
  error?: { atMs: number; message: string };
  lost?: { fromMs: number; untilMs: number; noticedAtMs: number };
}

interface StoredWalk {
  sinceMs: number;
  untilMs: number;
  scope: string;
  position?: string;
  trail?: { steps: number; marks: readonly string[] };
  holdAtMs?: number;
  problem?: string;
}

interface StoredDoubtPass {
  previousAtMs: number;
  unfinished?: { atMs: number; reachedMs: number };
}

interface StoredSearch {
  throughMs: number;
  isFound: boolean;
  isLate: boolean;
}

// These are stored under the model's own names, so one function copies them both ways. Its type ties the two together.

export const cursorCodec: Codec<Cursor, StoredCursor> = { encode: copyCursor, decode: copyCursor };

export const doubtPassCodec: Codec<DoubtPass, StoredDoubtPass> = { encode: copyDoubtPass, decode: copyDoubtPass };

export const searchCodec: Codec<FirstWebhookSearch, StoredSearch> = { encode: copySearch, decode: copySearch };

function copyCursor(cursor: Cursor | StoredCursor): Whole<Cursor & StoredCursor> {
  const { startMs, throughMs, walk, notBeforeMs, interruptedAtMs, ranAtMs, completedAtMs, error, lost } = cursor;
  return {
    ...{ startMs, throughMs, notBeforeMs, interruptedAtMs, ranAtMs, completedAtMs },
    walk: walk && copyWalk(walk),
    error: error && { atMs: error.atMs, message: error.message },
    lost: lost && { fromMs: lost.fromMs, untilMs: lost.untilMs, noticedAtMs: lost.noticedAtMs },
  };
}

function copyWalk(walk: Walk | StoredWalk): Whole<Walk & StoredWalk> {
  const { sinceMs, untilMs, scope, position, trail, holdAtMs, problem } = walk;
  return {
    ...{ sinceMs, untilMs, scope, position, holdAtMs, problem },
    trail: trail && { steps: trail.steps, marks: trail.marks },
  };
}

function copyDoubtPass({ previousAtMs, unfinished }: DoubtPass | StoredDoubtPass): Whole<DoubtPass & StoredDoubtPass> {
  return { previousAtMs, unfinished: unfinished && { atMs: unfinished.atMs, reachedMs: unfinished.reachedMs } };
}

function copySearch(search: FirstWebhookSearch | StoredSearch): Whole<FirstWebhookSearch & StoredSearch> {
  return { throughMs: search.throughMs, isFound: search.isFound, isLate: search.isLate };
}
