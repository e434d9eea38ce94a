import { DAY_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import { hash } from './keys';
import { FIRST_FORMAT } from './schema';
import type { Table } from './table';

/** One carrying out of a bulk command, however many calls that takes. Calls that overlap get the same one. */
export interface Round {
  readonly command: string;
  readonly number: number;
  /** For marking what it has reached. */
  readonly id: string;
  /** When it began, if that was under format 1, which left no marks. */
  readonly unmarkedSinceMs?: number;
}

const ROUND_ID_LENGTH = 10;
const COMMAND_MEMORY_MS = DAY_MS;

/** Lets a rerun or a replay of objects go on where it was interrupted. */
export class BulkRounds {
  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  /** The round of this command that is under way or was interrupted within the last day, or else its next. */
  async of(command: string): Promise<Round> {
    const item = await this.table.get(commandKey(command));
    const { round = 0, began } = (item ?? {}) as { round?: number; began?: number };
    const isOpen = began !== undefined && this.runtime.clock.now() < began + COMMAND_MEMORY_MS;
    const number = isOpen ? round : round + 1;
    const id = hash(`${number} ${command}`).slice(0, ROUND_ID_LENGTH);
    return { command, number, id, unmarkedSinceMs: number === 0 ? began : undefined };
  }

  /** Does nothing if another caller has begun this round, or has even ended it. */
  async begin({ command, number }: Round): Promise<void> {
    if (number === 0) return;
    await this.table.update(commandKey(command), {
      set: { v: FIRST_FORMAT, round: number, began: this.runtime.clock.now(), ttl: undefined },
      condition: 'attribute_not_exists(#round) OR #round < :number',
      values: { number },
    });
  }

  /** The item stays, so that no later round has the id of an earlier one. */
  async end({ command, number }: Round): Promise<void> {
    await this.table.update(commandKey(command), {
      set: { v: FIRST_FORMAT, round: number, began: undefined, ttl: undefined },
      condition: 'attribute_not_exists(#round) OR #round = :number',
      values: { number },
    });
  }
}

function commandKey(command: string): string {
  return `b-${hash(command)}`;
}
