import type { Destination } from '../config/resolved';
import { type Gate, type Postponement, passGate } from '../lanes/gate';
import { describeError } from '../model/errors';
import { logged } from '../model/logged-error';
import { DAY_MS } from '../model/time-units';
import { withTimeout } from '../runtime/deadline';
import { owning } from './strays';
import type { Worker, WorkerTurn } from './worker';

const GATE_RETRY_MS = 5_000;
const MAX_HOLD_MS = DAY_MS;

/** Resolves to nothing when the destination's limits let an attempt start. It throws only if that could not load. */
export async function awaitStart(
  worker: Worker,
  turn: WorkerTurn,
  destination: Destination,
): Promise<Postponement | undefined> {
  const { open, store, runtime } = worker.setup;
  const { clock, log } = runtime;
  const { name, timeoutMs } = destination;
  const gate = gateOf(worker, turn, name);
  if (!gate) return undefined;

  // A module that loaded after the wait would start its attempt late.
  const onStray = (error: unknown): void =>
    log({
      level: 'error',
      message: 'late-work',
      destination: name,
      ...logged(error),
      privateDetail: describeError(error),
    });
  if (gate.limits.rate) await owning(onStray, () => withTimeout(clock, timeoutMs, () => open(destination)));

  const waiter = { slot: turn.event.runs[name]?.slot, latestStartMs: worker.latestStartMs(destination) };
  return passGate(store.gates, clock, gate, waiter).catch((error: unknown) => {
    log({
      level: 'warn',
      message: 'limit-unread',
      destination: name,
      detail: `${describeError(error)}; the event waits`,
    });
    return { returnAtMs: clock.now() + GATE_RETRY_MS };
  });
}

/** A destination with limits that asks for a wait gets it for all events of that key. */
export async function pushBack(worker: Worker, turn: WorkerTurn, name: string, waitMs = 0): Promise<void> {
  const { store, runtime } = worker.setup;
  const gate = waitMs > 0 && gateOf(worker, turn, name);
  if (!gate) return;
  // The failure must be recorded all the same, and the next event will ask again.
  await store.gates.hold(gate.key, runtime.clock.now() + Math.min(waitMs, MAX_HOLD_MS)).catch(() => undefined);
}

function gateOf({ setup, position }: Worker, turn: WorkerTurn, name: string): Gate | undefined {
  const limits = setup.lanes.limitsOf(name);
  return (
    limits && {
      limits,
      key: setup.lanes.gateKeyOf(name, position.limitKeyOf(name, turn) ?? ''),
    }
  );
}
