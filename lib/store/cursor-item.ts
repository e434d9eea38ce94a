import type { Cursor, DoubtPass, FirstWebhookSearch, Walk } from '../model/cursor';
import type { EndpointNote } from '../model/endpoint';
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
  listed?: number;
  error?: { atMs: number; message: string };
  lost?: { fromMs: number; untilMs: number; noticedAtMs: number };
}

interface StoredWalk {
  sinceMs: number;
  untilMs: number;
  scope: string;
  position?: string;
  listed?: number;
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

interface StoredEndpointNote {
  state?: 'working' | 'disabled' | 'missing' | 'elsewhere' | 'unknown';
  detail?: string;
  ids?: readonly string[];
  types?: readonly string[];
  fields?: Readonly<Record<string, string>>;
  url?: string;
  attempt?: string;
  secretGeneration?: string;
  wasSilent?: boolean;
  listEnabledFor?: string;
  sampleTenant?: string;
}

// These are stored under the model's own names, so one function copies them both ways. Its type ties the two together.

export const cursorCodec: Codec<Cursor, StoredCursor> = { encode: copyCursor, decode: copyCursor };

export const doubtPassCodec: Codec<DoubtPass, StoredDoubtPass> = { encode: copyDoubtPass, decode: copyDoubtPass };

export const searchCodec: Codec<FirstWebhookSearch, StoredSearch> = { encode: copySearch, decode: copySearch };

export const endpointCodec: Codec<EndpointNote, StoredEndpointNote> = { encode: copyEndpoint, decode: copyEndpoint };

function copyCursor(cursor: Cursor | StoredCursor): Whole<Cursor & StoredCursor> {
  const { startMs, throughMs, walk, notBeforeMs, interruptedAtMs, ranAtMs, completedAtMs, error, lost } = cursor;
  return {
    ...{ startMs, throughMs, notBeforeMs, interruptedAtMs, ranAtMs, completedAtMs },
    listed: cursor.listed,
    walk: walk && copyWalk(walk),
    error: error && { atMs: error.atMs, message: error.message },
    lost: lost && { fromMs: lost.fromMs, untilMs: lost.untilMs, noticedAtMs: lost.noticedAtMs },
  };
}

function copyWalk(walk: Walk | StoredWalk): Whole<Walk & StoredWalk> {
  const { sinceMs, untilMs, scope, position, listed, trail, holdAtMs, problem } = walk;
  return {
    ...{ sinceMs, untilMs, scope, position, listed, holdAtMs, problem },
    trail: trail && { steps: trail.steps, marks: trail.marks },
  };
}

function copyDoubtPass({ previousAtMs, unfinished }: DoubtPass | StoredDoubtPass): Whole<DoubtPass & StoredDoubtPass> {
  return { previousAtMs, unfinished: unfinished && { atMs: unfinished.atMs, reachedMs: unfinished.reachedMs } };
}

function copySearch(search: FirstWebhookSearch | StoredSearch): Whole<FirstWebhookSearch & StoredSearch> {
  return { throughMs: search.throughMs, isFound: search.isFound, isLate: search.isLate };
}

function copyEndpoint(note: EndpointNote | StoredEndpointNote): Whole<EndpointNote & StoredEndpointNote> {
  const { state, detail, ids, types, fields, url, attempt, secretGeneration, wasSilent, listEnabledFor, sampleTenant } =
    note;
  return { state, detail, ids, types, fields, url, attempt, secretGeneration, wasSilent, listEnabledFor, sampleTenant };
}
