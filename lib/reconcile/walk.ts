import type { Walk } from '../model/cursor';
import { loggable } from '../model/logged-error';
import { trailAfter } from '../model/trail';
import { retryWaitMs } from '../providers/api/client';
import type { PollStep } from '../providers/api/poller';
import type { Admit } from './admit';
import { addEarly } from './early-count';
import { countEarly } from './early-events';
import { listSteps } from './listing';
import type { PollJob } from './poll-job';
import { noteLoss, save } from './poll-job';
import type { Halt, PollState } from './poll-state';
import { withCursor } from './poll-state';
import { throughAfter } from './window';

/** Failures in a row, with nothing gained between them. */
const MAX_FAILURES = 6;

/** Takes the cursor's walk to its end, waiting out the failures that pass. */
export async function finishWalk(job: PollJob, admit: Admit, start: PollState): Promise<PollState> {
  const { clock, random } = job.setup.runtime;
  let state = start;
  let cause: unknown;
  for (let failures = 0; !state.halt; ) {
    const { notBeforeMs = 0 } = state.cursor;
    if (notBeforeMs >= job.stopAtMs) return { ...state, halt: heldBack(notBeforeMs, cause) };
    if (notBeforeMs > clock.now()) await clock.sleep(notBeforeMs - clock.now());

    const read = await readPages(job, admit, state);
    if (!read.halt) return pastWalk(read);
    if (read.halt.kind !== 'failed') return read;

    cause = read.halt.error;
    failures = read.gains > state.gains ? 1 : failures + 1;
    const waitMs = retryWaitMs(cause, failures, random());
    if (waitMs === undefined || failures === MAX_FAILURES) return read;
    state = await save(job, withCursor(read, { notBeforeMs: clock.now() + waitMs }));
  }
  return state;
}

function heldBack(notBeforeMs: number, cause: unknown): Halt {
  const message = `the provider's API takes no calls until ${new Date(notBeforeMs).toISOString()}`;
  return { kind: 'out-of-time', error: loggable(new Error(message, { cause })) };
}

function inCircle({ source: { name, reconcile } }: PollJob): Halt {
  const fix = reconcile?.module
    ? `check that ${reconcile.module} asks for the page after its cursor, and ends after the last`
    : `if it lasts, check what answers at sources.${name}.reconcile.baseUrl, or tell the provider`;
  return { kind: 'failed', error: `the pages go round in a circle: a position that was passed has come again; ${fix}` };
}

function pastWalk(state: PollState): PollState {
  const walk = state.cursor.walk as Walk;
  const past = withCursor(state, { throughMs: throughAfter(state.cursor, walk), walk: undefined });
  return walk.problem === undefined
    ? { ...past, gains: past.gains + 1 }
    : { ...past, halt: { kind: 'failed', error: walk.problem } };
}

async function readPages(job: PollJob, admit: Admit, start: PollState): Promise<PollState> {
  let state = start;
  for await (const step of listSteps(job, start.cursor.walk as Walk)) {
    state = 'kind' in step ? { ...state, halt: step } : await storeStep(job, admit, state, step);
    if (state.halt) break;
  }
  return state;
}

/** Stores a step's events, and only then the place after them. */
async function storeStep(job: PollJob, admit: Admit, start: PollState, step: PollStep): Promise<PollState> {
  const { listed = 0, wereCounted } = step;
  const isDryRun = job.track === 'dry-run';
  const noted = step.lost ? noteLoss(job, start, step.lost) : start;
  const { added, requested, halt } = await admit(step);
  const found = wereCounted ? [] : added;
  const counted: PollState = {
    ...noted,
    listed: noted.listed + listed,
    recovered: noted.recovered + requested.length + found.length,
    early: noted.early && addEarly(noted.early, await countEarly(job, found, requested)),
    gains: noted.gains + (isDryRun ? 0 : added.length),
    halt,
  };
  if (halt) return counted;

  const before = counted.cursor.walk as Walk;
  const trail = step.position === undefined ? before.trail : trailAfter(before.trail, step.position);
  if (trail === 'circle') return { ...counted, halt: inCircle(job) };
  const { position = before.position, problem = before.problem } = step;
  const holdAtMs = step.holdAtMs === undefined ? before.holdAtMs : Math.min(step.holdAtMs, before.holdAtMs ?? Infinity);
  const walk = { ...before, position, listed: (before.listed ?? 0) + listed, trail, problem, holdAtMs };
  const saved = await save(job, withCursor(counted, { walk, notBeforeMs: undefined }));
  const hasMoved = position !== before.position || (requested.length > 0 && !isDryRun);
  if (!hasMoved || saved.halt) return saved;
  const atPosition = { listed: saved.listed, recovered: saved.recovered, early: saved.early };
  return { ...saved, atPosition, gains: saved.gains + 1 };
}
