import type { CallFault, Fault, Rates } from './faults';
import { Random } from './random';
import { Scheduler, START_MS } from './scheduler';

export type Contract = 'P1' | 'P2' | 'P3' | 'P4' | 'P5' | 'P6' | 'P7' | 'program';

/** A broken promise; `program` is a TypeError or the like, which says nothing about any promise. */
export class Violation extends Error {
  constructor(
    readonly contract: Contract,
    message: string,
  ) {
    super(message);
  }
}

/** What every part of a run shares: time, chance, the faults in force, and the record. */
export class World extends Scheduler {
  readonly random: Random;
  readonly trace: string[] = [];
  /** How often each fault struck, and each thing of note happened. */
  readonly counts: Record<string, number> = {};
  rates: Rates = {};
  /** For measuring: queues give their oldest message first, pages are full, and there is no trace. */
  isMeasured = false;
  /** Takes the place of chance in deciding what befalls a call. */
  script?: (call: {
    readonly operation: string;
    readonly caller: string;
    readonly key?: string;
  }) => CallFault | undefined;

  constructor(seed: number) {
    super();
    this.random = new Random(seed);
  }

  strikes(fault: Fault): boolean {
    const strikes = this.random.chance(this.rates[fault] ?? 0);
    if (strikes) this.count(fault);
    return strikes;
  }

  count(what: string): number {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
    return this.counts[what];
  }

  note(actor: string, text: string): void {
    if (this.isMeasured) return;
    this.trace.push(`${((this.nowMs - START_MS) / 1000).toFixed(3).padStart(11)} s  ${actor.padEnd(14)} ${text}`);
  }

  /** Does not throw, since the code under test might catch it. */
  require(holds: unknown, contract: Contract, otherwise: string): void {
    if (holds || this.failure !== undefined) return;
    this.note('checker', `${contract} broken: ${otherwise}`);
    this.fail(new Violation(contract, otherwise));
  }
}
