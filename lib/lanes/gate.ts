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
  if (!rate) {
    const returnAtMs = await gates.heldUntilMs(key);
    return returnAtMs > clock.now() ? { returnAtMs } : undefined;
  }

  const { spacingMs, toleranceMs } = paceOf(rate);
  const gate = `${key.slice(-GATE_ID_LENGTH)} ${spacingMs}`;
  let atMs = waiter.slot?.gate === gate ? waiter.slot.atMs : undefined;
  // A nudge that came back too late once would do so again, so its worker waits in place.
  const isLate = atMs !== undefined && clock.now() >= atMs + toleranceMs;
  for (let heldUntilMs = 0, leadMs = LEAD_MS; ; atMs = undefined) {
    if (atMs === undefined || clock.now() >= atMs + toleranceMs)
      atMs = await gates.reserve(key, Math.max(clock.now() + leadMs, heldUntilMs), spacingMs);
    const returnAtMs = atMs - Math.max(0, WAKING_MS - toleranceMs);
    const isFar = returnAtMs - clock.now() >= LEAST_HIDING_MS && (!isLate || heldUntilMs > clock.now());
    if (isFar || atMs > waiter.latestStartMs) return { slot: { atMs, gate }, returnAtMs };

    await (clock.idleUntil?.(atMs - leadMs) ?? sleepUntil(clock, atMs - leadMs));
    heldUntilMs = await gates.heldUntilMs(key);
    if (heldUntilMs > atMs) continue;
    await sleepUntil(clock, atMs);
    // Starts that came late would bunch up.
    if (clock.now() < atMs + toleranceMs) return undefined;
    leadMs *= 2;
  }
}

async function sleepUntil(clock: Clock, atMs: number): Promise<void> {
  // A timer may fire a little early.
  while (clock.now() < atMs) await clock.sleep(Math.ceil(atMs - clock.now()));
}
