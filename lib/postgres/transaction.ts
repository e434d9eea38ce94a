import type { PoolClient } from 'pg';
import { UserError } from '../model/errors';
import type { Database, Visit } from './database';
import { CODES, explainHandlerFault, hasCode } from './errors';
import { LentClient } from './lent-client';
import { type CommitMark, insertMark, MARKS } from './mark';

/** `unused`: the handler made no query, so there was nothing to commit. */
export type Commit = 'committed' | 'already' | 'unused';

export interface Transaction extends Pick<Visit, 'timeoutMs' | 'signal'> {
  readonly mark: CommitMark;
  work(db: PoolClient): Promise<unknown>;
  /** A query has come after the handler's return, and was refused. */
  onLate(hasCommitted: boolean): void;
}

/** Commits the work together with its mark, unless the mark is there already. */
export function commitOnce(database: Database, transaction: Transaction): Promise<Commit> {
  const { mark, timeoutMs, signal } = transaction;
  const visit = { statement: insertMark(mark), table: MARKS, begins: true, timeoutMs, signal };
  return database.visit(visit, async (session): Promise<Commit> => {
    const { client } = session;
    if (session.rowCount === 0) {
      await client.query('ROLLBACK').catch(session.retire);
      return 'already';
    }

    const lent = new LentClient(session);
    try {
      await transaction.work(lent.db);
      if (lent.fault) throw lent.fault;
    } catch (error) {
      lent.takeBack();
      throw explainHandlerFault(hasCode(error, CODES.transactionAborted) ? swallowed(lent) : error);
    }
    lent.takeBack(() => transaction.onLate(lent.isUsed));
    // A mark without writes would keep a redrive from making those that a forgotten await has lost.
    if (!lent.isUsed) {
      await client.query('ROLLBACK').catch(session.retire);
      return 'unused';
    }
    const { command } = await client.query('COMMIT');
    if (command !== 'COMMIT') throw swallowed(lent);
    return 'committed';
  });
}

function swallowed({ sqlError: cause }: LentClient): Error {
  return new UserError(
    'the handler went on after an error of SQL, which had ended its transaction; let the error pass, or use a savepoint',
    { cause },
  );
}
