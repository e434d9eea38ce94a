import { type Limits, paceOf, type Slot } from '../model/flow';
import type { Clock } from '../runtime/runtime';
import type { Gates } from '../store/gates';

/** One limited destination's key. */
export interface Gate {
  readonly key: string;
  readonly limits: Limits;
}

export interface Waiter {
  /** What an earlier worker reserved for this run. */
  readonly slot?: Slot;
  /** After this, the worker has too little time left for the attempt. */
  readonly latestStartMs: number;
}

/** A wait that is left to the queue, which hides the nudge and with it the rest of its group. */
export interface Postponement {
  readonly slot?: Slot;
  readonly returnAtMs: number;
}

/** For the calls between choosing a time and starting at it. */
const LEAD_MS = 60;
/** For a nudge to reach a worker, and for that to claim and read the event. */
const WAKING_MS = 1_000;
/** SQS hides a message for whole seconds. */
const LEAST_HIDING_MS = 1_000;
const GATE_ID_LENGTH = 8;

/** Resolves to nothing at the moment when an attempt may start, which it then must. */
export async function passGate(
  gates: Gates,
  clock: Clock,
  { key, limits: { rate } }: Gate,
  waiter: Waiter,
): Promise<Postponement | undefined> {
  // No slot is reserved under a hold, so one that is lifted leaves nothing behind.
  const held = async (): Promise<Postponement | undefined> => {
    const returnAtMs = await gates.heldUntilMs(key);
    return returnAtMs > clock.now() ? { returnAtMs } : undefined;
  };
  const hold = await held();
  if (hold || !rate) return hold;

  const { spacingMs, toleranceMs } = paceOf(rate);
  const gate = `${key.slice(-GATE_ID_LENGTH)} ${spacingMs}`;
  let atMs = waiter.slot?.gate === gate ? waiter.slot.atMs : undefined;
  // A nudge that came back too late once would do so again, so its worker waits in place.
  const isLate = atMs !== undefined && clock.now() >= atMs + toleranceMs;
  for (let leadMs = LEAD_MS; ; leadMs *= 2) {
    if (atMs === undefined || clock.now() >= atMs + toleranceMs)
      atMs = await gates.reserve(key, clock.now() + leadMs, spacingMs);
    const returnAtMs = atMs - Math.max(0, WAKING_MS - toleranceMs);
    const isFar = !isLate && returnAtMs - clock.now() >= LEAST_HIDING_MS;
    if (isFar || atMs > waiter.latestStartMs) return { slot: { atMs, gate }, returnAtMs };

    if (atMs - leadMs > clock.now()) {
      await (clock.idleUntil?.(atMs - leadMs) ?? sleepUntil(clock, atMs - leadMs));
      const newHold = await held();
      if (newHold) return newHold;
    }
    await sleepUntil(clock, atMs);
    // Starts that came late would bunch up.
    if (clock.now() < atMs + toleranceMs) return undefined;
  }
}

async function sleepUntil(clock: Clock, atMs: number): Promise<void> {
  // A timer may fire a little early.
  while (clock.now() < atMs) await clock.sleep(Math.ceil(atMs - clock.now()));
}
