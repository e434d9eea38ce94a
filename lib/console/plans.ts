import { randomUUID } from 'node:crypto';
import { UserError } from '../model/errors';
import { type BulkResult, Ledger } from '../operations/bulk';
import { explainStop } from '../operations/explain-error';
import type { Plan } from '../operations/plan';
import type { Preview } from '../operations/preview';

export interface Result extends BulkResult {
  /** Why it changed less than its preview counted, apart from those that were busy. */
  readonly shortfall?: string;
}

/** How far a confirmed plan has come. It is under way while it has neither `result` nor `error`. */
export interface Progress {
  readonly done: number;
  readonly result?: Result;
  readonly error?: string;
}

interface Previewed {
  readonly plan: Plan;
  readonly ledger: Ledger;
  applying?: Promise<Result>;
  end?: Omit<Progress, 'done'>;
}

const MAX_KEPT = 20;

/** Holds each plan from preview to confirmation, so that only the runs that were counted can change. */
export class Plans {
  private readonly previewed = new Map<string, Previewed>();

  keep(plan: Plan): Preview & { id: string } {
    const id = randomUUID();
    this.previewed.set(id, { plan, ledger: new Ledger() });
    const idle = [...this.previewed].filter(([, { applying, end }]) => !applying || end);
    for (const [old] of idle.slice(0, -MAX_KEPT)) this.previewed.delete(old);
    const { count, destinations, notRunning } = plan;
    return { id, count, destinations, notRunning };
  }

  /** A second confirmation gets the first one's result. After a failure, it goes on where that one stopped. */
  apply(id: string): Promise<Result> {
    const entry = this.previewed.get(id);
    if (!entry) throw new UserError('this preview has expired, so nothing was changed; make a new one');
    entry.applying ??= carryOut(entry);
    return entry.applying;
  }

  /** Null for a plan that this process has not been told to apply. */
  progress(id: string): Progress | null {
    const { ledger, applying, end } = this.previewed.get(id) ?? {};
    return ledger && (applying || end) ? { done: ledger.done, ...end } : null;
  }
}

async function carryOut(entry: Previewed): Promise<Result> {
  const { plan, ledger } = entry;
  entry.end = undefined;
  try {
    const result = { ...(await plan.apply({ ledger })), shortfall: ledger.shortfall };
    entry.end = { result };
    return result;
  } catch (cause) {
    const error = explainStop(cause, ledger.done, plan.count);
    entry.applying = undefined;
    entry.end = { error };
    throw new UserError(error, { cause, code: 'unavailable' });
  }
}
