import type { SQSRecord } from 'aws-lambda';
import { dueIn, dueInTurn } from '../model/next-step';
import type { Message } from '../store/queue';
import { MAX_LANE_RECEIVE_COUNT, MAX_RECEIVE_COUNT } from '../store/schema';
import type { Worker, WorkerTurn } from './worker';

/** What becomes of a message. `return` waits for its visibility timeout. Until it is deleted, it holds up its group. */
export type Disposal = 'delete' | 'return' | { readonly afterSeconds: number };

export const SOON: Disposal = { afterSeconds: 1 };

/** A longer wait is made in parts, so that a change of the limit takes effect. */
const MAX_HIDING_SECONDS = 900;

/** A nudge is kept while its lane has work left in the event, so that the object's next event does not overtake that. */
export function disposalAfter(worker: Worker, turn: WorkerTurn, record: SQSRecord): Disposal {
  const now = worker.now(turn);
  if (turn.returnAtMs !== undefined) return after(turn.returnAtMs - now.nowMs);
  if (dueInTurn(turn, now).length > 0) return SOON;
  // The main lane does not wait for a run that another lane has taken.
  const isTaken = worker.position.assignment && dueIn('here', turn, now).length > 0;
  return isTaken
    ? whileBusy(record, Math.max(...turn.event.claims.map(({ untilMs }) => untilMs)) - now.nowMs)
    : 'delete';
}

/** For a nudge whose event another worker holds. That one usually ends soon, and there are few receives to spend. */
export function whileBusy(record: SQSRecord, claimLeftMs: number): Disposal {
  return after(Math.min(claimLeftMs + 1_000, 500 * 4 ** receivesOf(record)));
}

/** Whether SQS would move this nudge to the DLQ if it came back. The sweep sends another instead. */
export function isOutOfReceives({ errand }: Message, record: SQSRecord): boolean {
  return receivesOf(record) >= (errand?.lane === 'own' ? MAX_LANE_RECEIVE_COUNT : MAX_RECEIVE_COUNT);
}

function after(waitMs: number): Disposal {
  return { afterSeconds: Math.min(Math.max(1, Math.floor(waitMs / 1000)), MAX_HIDING_SECONDS) };
}

function receivesOf({ attributes }: SQSRecord): number {
  return Number(attributes.ApproximateReceiveCount);
}
