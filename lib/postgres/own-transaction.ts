import { AlreadyCommitted } from '../handler/already-committed';
import { PermanentError } from '../handler/permanent-error';
import type { HandlerContext } from '../handler/types';
import { UserError } from '../model/errors';
import { loggable } from '../model/logged-error';
import { CODES, explainTableFault, hasCode } from './errors';
import { type CommitMark, insertMark, MARKS } from './mark';

type Run = Parameters<HandlerContext['mark']>[0];

/** `context.mark`, for one call of a handler that has its own connection and transaction. */
export class OwnTransaction {
  state: 'unmarked' | 'marked' | 'already' = 'unmarked';
  /** Why the attempt must fail, even if the handler returns. A later mark that succeeds lifts it. */
  fault?: unknown;

  constructor(private readonly wanted: CommitMark) {}

  async mark(run: Run): Promise<void> {
    this.fault = new UserError('the handler returned before context.mark had; await it');
    try {
      this.state = await this.insert(run);
      this.fault = undefined;
    } catch (error) {
      this.fault = error;
      throw error;
    }
    if (this.state === 'already') throw new AlreadyCommitted();
  }

  private async insert(run: Run): Promise<'marked' | 'already'> {
    let count: unknown;
    try {
      // It fails outside a transaction, where the mark would commit alone and the writes could be lost.
      await run('SAVEPOINT webhook_inbox_mark');
      count = await run(insertMark(this.wanted));
    } catch (cause) {
      if (!hasCode(cause, CODES.noTransaction)) throw explainTableFault(cause, MARKS);
      const fix = 'run its SQL on the client of your transaction, after BEGIN, and not on a pool';
      throw new UserError(`context.mark was not in a transaction; ${fix}`, { cause });
    }
    if (count === 1 || count === 1n) return 'marked';
    if (count !== 0 && count !== 0n)
      throw new UserError(
        "the function that context.mark is given must return the row count, such as a result's rowCount",
      );
    if (this.state !== 'marked') return 'already';
    // The mark in the way is this call's own. Taking that for a success would drop the writes that follow.
    throw loggable(
      new PermanentError('context.mark was called twice; make all writes in one transaction, and mark it once'),
    );
  }
}
