import { UserError } from '../model/errors';
import { logged } from '../model/logged-error';
import type { Step } from '../model/next-step';
import { dueInTurn, nextStep } from '../model/next-step';
import { mapRuns, withRun } from '../model/progress';
import { isOpen, isUnsettled, skip } from '../model/run';
import { scheduleOf } from '../model/schedule';
import type { StoredEvent } from '../store/event-item';
import { NewerFormatError } from '../store/format';
import { eraseOnArrival, repeatsErased } from './erase-on-arrival';
import { carryOutVerdict, judgeTest } from './judge-test';
import { runDestination } from './run-destination';
import type { Worker, WorkerTurn } from './worker';

/** Takes a claimed event as far as it can go now. `nextStep` decides, and this acts. */
export async function takeTurn(worker: Worker, event: StoredEvent): Promise<void> {
  let turn: WorkerTurn | undefined = { event, stage: 'claimed', tried: [] };
  while (turn) turn = await perform(worker, turn, nextStep(turn, worker.now()));
}

/** Undefined when the turn is over. */
async function perform(worker: Worker, turn: WorkerTurn, step: Step): Promise<WorkerTurn | undefined> {
  const { runs } = turn.event;
  switch (step.kind) {
    case 'spend-abandoned': {
      const { destination, attempt } = step;
      const spent = withRun(runs, destination, (run, name) =>
        isOpen(run) ? worker.failed(name, run, { attempt, kind: 'abandoned' }) : run,
      );
      // The time left is judged once the event is prepared.
      return worker.save(turn, worker.changeTo(turn, spent, { ...worker.now(), fits: () => true }), {
        detail: attempt.error ?? '',
      });
    }
    case 'judge-test':
      return judgeTest(worker, turn.event).then(
        (verdict) => carryOutVerdict(worker, turn, verdict),
        (error: unknown) => failAllDue(worker, turn, error),
      );
    case 'take-fact':
      return findOwner(worker, turn.event).then(
        (owner) => {
          if (!owner) return { ...turn, stage: 'original' };
          return (owner.isErased ? eraseOnArrival : endAsCopy)(worker, turn, owner.id);
        },
        (error: unknown) => failAllDue(worker, turn, error),
      );
    case 'prepare': {
      const preparing = { ...turn, preparedFromMs: worker.now().nowMs };
      return worker.setup.prepare(turn.event, step.isWanted).then(
        (prepared) => {
          const ready: WorkerTurn = { ...preparing, stage: 'prepared', prepared };
          return prepared.isErased ? eraseOnArrival(worker, ready) : ready;
        },
        (error: unknown) =>
          error instanceof NewerFormatError ? awaitUpgrade(worker, turn, error) : failAllDue(worker, preparing, error),
      );
    }
    case 'out-of-time':
      return failAllDue(
        worker,
        turn,
        new UserError("too little of the processor's time was left to start; raise processor.timeout"),
      );
    case 'pass-on':
      return worker.save({ ...turn, stage: 'running' }, worker.changeTo(turn, runs));
    case 'run':
      return runDestination(
        worker,
        { ...turn, stage: 'running', tried: [...turn.tried, step.destination] },
        step.destination,
      );
    case 'stop':
      return undefined;
  }
}

/** Takes the event's fact, unless another event owns it. */
async function findOwner(worker: Worker, event: StoredEvent): Promise<{ id: string; isErased: boolean } | undefined> {
  const id = await worker.setup.store.facts.take(event, event.fact as string);
  return id === undefined ? undefined : { id, isErased: await repeatsErased(worker, event, id) };
}

/** Whatever has yet to run is skipped, even if it is paused, or died before the event was known for a copy. */
function endAsCopy(worker: Worker, turn: WorkerTurn, ownerId: string): Promise<WorkerTurn | undefined> {
  const change = worker.changeTo(
    turn,
    mapRuns(turn.event.runs, (run) => (isUnsettled(run) ? skip(run, ownerId) : run)),
  );
  return worker.save(turn, { ...change, progress: { ...change.progress, copyOf: ownerId } });
}

/** A newer release has stored the event's object. That is no destination's failure, so none spends an attempt. */
function awaitUpgrade(worker: Worker, turn: WorkerTurn, { message: detail }: Error): Promise<WorkerTurn | undefined> {
  const { source, id: eventId, runs, outcome, letter } = turn.event;
  const { log, lifetimes } = worker.setup.runtime;
  log({ level: 'warn', message: 'newer-object', source, eventId, detail, metrics: { NewerEvents: 1 } });
  const schedule = scheduleOf(runs, { ...worker.now(), letter, waitMs: lifetimes.resendAfterMs });
  return worker.save(turn, { progress: { runs, outcome }, schedule });
}

/** Each destination that is due spends an attempt on the failure to prepare, and the claim ends. */
function failAllDue(worker: Worker, turn: WorkerTurn, error: unknown): Promise<WorkerTurn | undefined> {
  const now = worker.now();
  const due = dueInTurn(turn, now);
  const atMs = turn.preparedFromMs ?? now.nowMs;
  const attempt = { atMs, durationMs: now.nowMs - atMs };
  const runs = mapRuns(turn.event.runs, (run, name) =>
    due.includes(name) ? worker.failedWith(name, run, attempt, error) : run,
  );
  return worker.save(turn, worker.changeTo(turn, runs, { ...now, fits: () => false }), logged(error));
}
