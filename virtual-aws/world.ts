import type { CallFault, Fault, Rates } from './faults';
import { Random } from './random';
import { Scheduler, START_MS } from './scheduler';

/** A condition that does not hold; `program` is a TypeError or the like, which says nothing about any promise. */
export class Violation extends Error {
  constructor(
    readonly condition: string,
    message: string,
  ) {
    super(message);
  }
}

export interface WorldOptions {
  /** A broken condition does not end the run, so that it hides no other. */
  readonly goesOn?: boolean;
}

/** What every part of a run shares: time, chance, the faults in force, and the record. */
export class World extends Scheduler {
  readonly random: Random;
  readonly trace: string[] = [];
  /** How often each fault struck, and each thing of note happened. */
  readonly counts: Record<string, number> = {};
  /** By condition, how it was first broken. */
  readonly broken: Record<string, string> = {};
  rates: Rates = {};
  /** A run that makes more calls to AWS is taken to have no end. */
  maxCalls = Infinity;
  /** For measuring: queues give their oldest message first, pages are full, and there is no trace. */
  isMeasured = false;
  /** Takes the place of chance in deciding what befalls a call. */
  script?: (call: {
    readonly operation: string;
    readonly caller: string;
    readonly key?: string;
  }) => CallFault | undefined;

  constructor(
    seed: number,
    private readonly options: WorldOptions = {},
  ) {
    super();
    this.random = new Random(seed);
  }

  strikes(fault: Fault): boolean {
    const strikes = this.random.chance(this.rates[fault] ?? 0);
    if (strikes) this.count(fault);
    return strikes;
  }

  count(what: string, times = 1): number {
    this.counts[what] = (this.counts[what] ?? 0) + times;
    return this.counts[what];
  }

  note(actor: string, text: string): void {
    if (this.isMeasured) return;
    this.trace.push(`${((this.nowMs - START_MS) / 1000).toFixed(3).padStart(11)} s  ${actor.padEnd(14)} ${text}`);
  }

  /** Does not throw, since the code under test might catch it. */
  require(holds: unknown, condition: string, otherwise: string): void {
    if (holds || this.failure !== undefined || condition in this.broken) return;
    this.broken[condition] = otherwise;
    this.note('checker', `${condition} broken: ${otherwise}`);
    if (!this.options.goesOn || condition === 'program') this.fail(new Violation(condition, otherwise));
  }
}
