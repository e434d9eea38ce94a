import type { Destination } from '../config/resolved';
import { SKIPPED } from '../destinations/call';
import { PermanentError } from '../handler/permanent-error';
import type { InboxEvent } from '../handler/types';
import type { Postponement } from '../lanes/gate';
import { bounded, UserError } from '../model/errors';
import { isOwnEvent } from '../model/event';
import { MAX_NESTING } from '../model/limits';
import { type LoggedError, loggable, logged } from '../model/logged-error';
import { MIRROR_SYNC_TYPE } from '../model/mirror';
import { withRun } from '../model/progress';
import type { Attempt, Run } from '../model/run';
import { givingUpKey, isOnLastAttempt, STATE_RUN, skip, succeed, UNPARSED_RUN } from '../model/run';
import type { StoredEvent } from '../store/event-item';
import { groupOf, onceKey } from '../store/keys';
import type { Change, Commit } from '../store/progress';
import { type AttemptResult, attempt, businessKeyOf, idempotencyKeyOf, type LateFault } from './attempt';
import { discreet, maskFor } from './discretion';
import type { Prepared } from './event-view';
import { toInboxEvent } from './event-view';
import { holdBack, isStaleAt } from './lining-up';
import { noteFailure, noteSuccess } from './moves';
import { awaitStart, pushBack } from './pacing';
import { failIfProbeAsks } from './probe-faults';
import { type Edit, type Worker, type WorkerTurn, waitAskedBy } from './worker';

const UNPARSED = `the body is not valid JSON or a form in UTF-8, or nests over ${MAX_NESTING} levels; read it with --raw, then discard the event`;

/** Makes one attempt at the destination that the claim names, and records it. Undefined if the claim was lost. */
export async function runDestination(worker: Worker, begun: WorkerTurn, name: string): Promise<WorkerTurn | undefined> {
  const { store, resources, runtime, lateFaults } = worker.setup;
  let atMs = runtime.clock.now();
  let turn = begun;
  const mask = maskFor(worker, begun);
  const timed = (): Attempt => ({ atMs, durationMs: runtime.clock.now() - atMs });
  const result = (change: (run: Run) => Run): Change =>
    worker.changeTo(turn, ({ event }) => withRun(event.runs, name, (run) => discreet(change(run), mask)));
  const failure = (error: unknown, made = timed()): Change =>
    result((run) => worker.failedWith(name, run, made, error));

  let answer: AttemptResult = { writes: [] };
  let isRecorded = false;
  // A redrive would repeat committed writes. An error long after may come from a client that this attempt only opened.
  const isFatal = ({ isWrite, hasWrites }: LateFault): boolean => !hasWrites && (isWrite || !isRecorded);
  try {
    if (name === UNPARSED_RUN) throw loggable(new PermanentError(UNPARSED));
    failIfProbeAsks(turn.event, turn.event.runs[name]);
    if (name !== STATE_RUN) {
      const destination = worker.destination(name);
      if (!destination) {
        throw new UserError(
          `this deployment has no destination named ${name}; if it has a new name, give that one "renamedFrom": "${name}"`,
        );
      }
      const instead = passOver(destination, begun.event) ?? (await holdBack(worker, turn, destination));
      if (instead) return await worker.save(turn, result(instead));
      const prepared = turn.prepared as Prepared;
      const copyEvent = (): InboxEvent => toInboxEvent(begun.event, prepared);
      const event = copyEvent();
      const keyName = store.destinationNames.forKeys(name);
      const businessKey = businessKeyOf(destination, event);
      if (businessKey !== undefined) {
        const keyUnder = (one: string): string => onceKey(one, event.source, event.tenant, businessKey);
        const laterKeys = store.destinationNames.laterNames(name).map(keyUnder);
        const taken = await takeKey(worker, turn, name, keyUnder(keyName), laterKeys);
        if (!taken) return undefined;
        if ('ownerId' in taken)
          return await worker.save(
            turn,
            result((run) => skip(run, taken.ownerId)),
          );
        turn = taken;
      }

      const postponement = await awaitStart(worker, turn, destination);
      if (postponement) return postpone(worker, turn, name, postponement);
      atMs = runtime.clock.now();
      const run = turn.event.runs[name] as Run;
      const {
        objectId,
        packedBody: { location },
      } = turn.event;
      const bodyLocation = location === undefined ? undefined : { bucket: resources.bucketName, key: location };
      const culprit = { event: turn.event, destination: name, attempt: run.attempts + 1 };
      answer = await attempt(
        worker.setup,
        {
          ...{ destination, event, copyEvent, objectId, bodyLocation },
          stored: { ...turn.event, ...prepared.content },
          group: groupOf(turn.event),
          isStale: isStaleAt(worker, turn, name),
          isOnce: businessKey !== undefined,
          isRestated: turn.event.object?.restates,
          latest: prepared.object && { ...prepared.object, readFromMs: turn.preparedFromMs as number },
        },
        {
          idempotencyKey: idempotencyKeyOf(keyName, turn.event, businessKey, run),
          attempt: culprit.attempt,
          isLastAttempt: isOnLastAttempt(run, destination.retryMs),
        },
        {
          onLate: (fault) => lateFaults.report({ ...culprit, mask, isFatal: isFatal(fault) }, fault),
          onOverrun: (ended) => worker.overrun.watch(ended),
        },
      );
    }
  } catch (error) {
    const made = timed();
    await Promise.all([pushBack(worker, turn, name, waitAskedBy(error)), worker.overrun.allowGrace(runtime.clock)]);
    const saved = worker.save(turn, failure(error, made), logged(error));
    return saved.finally(() => noteFailure(worker, name, made.durationMs));
  }

  const { reply, writes, isMarked = false } = answer;
  if (reply === SKIPPED) {
    const skipped = result((run) => givingUpKey(skip(run, undefined, 'transform')));
    return worker.adopt(turn, await store.progress.saveAndFreeKeys(turn.event, skipped));
  }
  const made = { ...timed(), reply: reply && bounded(reply, 200) };
  const change = result((run) => succeed(run, made, writes.length > 0 || isMarked));
  const saved = await (writes.length > 0
    ? commit(worker, turn, { change, writes, orElse: failure })
    : worker.save(turn, change).finally(() => {
        isRecorded = true;
      }));
  await noteSuccess(worker, name);
  return saved;
}

/** How the run ends without an attempt, if the destination has no use for such an event. */
function passOver({ isMirror, signsAsProvider }: Destination, event: StoredEvent): ((run: Run) => Run) | undefined {
  if (isMirror && !event.object && event.type !== MIRROR_SYNC_TYPE) return skip;
  return signsAsProvider && isOwnEvent(event) ? (run) => skip(run, undefined, 'own-event') : undefined;
}

async function commit(
  worker: Worker,
  turn: WorkerTurn,
  { orElse, ...success }: Commit,
): Promise<WorkerTurn | undefined> {
  let refusal: LoggedError | undefined;
  const noting = (cause: Error): Change => {
    refusal = logged(cause);
    return orElse(cause);
  };
  const saved = await worker.setup.store.progress.commit(turn.event, { ...success, orElse: noting });
  return worker.adopt(turn, saved, refusal);
}

/** Ends the claim without an attempt. The nudge comes back when the destination's limits allow. */
function postpone(
  worker: Worker,
  turn: WorkerTurn,
  name: string,
  { slot, returnAtMs }: Postponement,
): Promise<WorkerTurn | undefined> {
  const waiting = { ...turn, returnAtMs };
  return worker.save(
    waiting,
    worker.changeTo(waiting, ({ event }) => withRun(event.runs, name, (run) => ({ ...run, slot }))),
  );
}

/** The turn with a `once` key in hand, the event that owns the key instead, or undefined if the claim was lost. */
async function takeKey(
  worker: Worker,
  turn: WorkerTurn,
  name: string,
  key: string,
  laterKeys: readonly string[],
): Promise<WorkerTurn | { readonly ownerId: string } | undefined> {
  if ([key, ...laterKeys].includes(turn.event.runs[name]?.onceKey ?? '')) return turn;
  const ownerId = await worker.setup.store.progress.otherOwner(turn.event, laterKeys);
  if (ownerId !== undefined) return { ownerId };
  const owned: Edit = ({ event }) => withRun(event.runs, name, (run) => ({ ...run, onceKey: key }));
  const change = worker.changeTo(turn, owned, { running: name });
  const result = await worker.setup.store.progress.saveWithKey(turn.event, change, key);
  return typeof result === 'object' && 'ownerId' in result ? result : worker.adopt(turn, result);
}
