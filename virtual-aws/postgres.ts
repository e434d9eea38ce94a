import type { Link } from '../lib/postgres/driver';
import type { Process } from './process';
import type { World } from './world';

interface Result {
  readonly command: string;
  readonly rowCount: number;
}

interface Transaction {
  /** By key, the times of receipt of the marks that it has written or locked. */
  readonly marks: Map<string, string | undefined>;
  readonly counters: string[];
}

interface Backend {
  readonly process: Process;
  transaction?: Transaction;
  isEnded?: boolean;
  idleLimitMs?: number;
  cancelIdleLimit?(): void;
}

const MARK =
  /^INSERT INTO webhook_inbox_marks .*VALUES \(E'(.+?)', E'(.+?)'\) ON CONFLICT \(key\) DO (?:NOTHING|UPDATE .* < E'(.+)')$/;
const LOOK_AGAIN_MS = 50;

/**
 * The little of PostgreSQL that exactly-once rests on: transactions, and a unique key on which a rival waits. A handler
 * writes with `ADD name`. `npm run test:postgres` holds the same statements against the real server.
 */
export class Postgres {
  onCommit: (counter: string, total: number) => void = () => undefined;
  private readonly marks = new Map<string, string>();
  private readonly counters = new Map<string, number>();
  private readonly backends = new Set<Backend>();

  constructor(private readonly world: World) {}

  connect(process: Process): Link {
    const { world } = this;
    const backend: Backend = { process };
    this.backends.add(backend);
    const latency = (): Promise<void> => world.sleep(world.random.between(1, 10));
    const cutter = new AbortController();
    const cut = (): void => {
      cutter.abort(new Error('Connection terminated unexpectedly'));
      // The server may hear of it only through its own limit.
      if (!backend.idleLimitMs || world.random.chance(0.5)) void latency().then(() => this.end(backend));
    };

    const travel = async (text: string): Promise<Result[]> => {
      cutter.signal.throwIfAborted();
      const fault = world.script?.({ operation: `SQL ${text.split(/\W/)[0]}`, caller: process.name });
      if (fault === 'crash before the call') process.crash();
      else if (world.strikes('database cut before a statement')) cut();
      if (!process.isAlive || cutter.signal.aborted) throw cutter.signal.reason;
      await latency();
      const results = await this.run(backend, text).finally(latency);
      if (fault === 'crash after the call') process.crash();
      else if (fault || world.strikes('database cut after a statement')) cut();
      return results;
    };
    const query = (given: string | { text: string }): Promise<unknown> =>
      new Promise((resolve, reject) => {
        const fail = (error: unknown): void => void (process.isAlive && reject(error));
        const onCut = (): void => fail(cutter.signal.reason);
        cutter.signal.addEventListener('abort', onCut);
        travel(typeof given === 'string' ? given : given.text)
          .then((results) => process.isAlive && resolve(results.length > 1 ? results : results[0]), fail)
          .finally(() => cutter.signal.removeEventListener('abort', onCut));
      });
    return { client: { query, ref() {}, unref() {} } as unknown as Link['client'], cut };
  }

  private async run(backend: Backend, text: string): Promise<Result[]> {
    backend.cancelIdleLimit?.();
    const results: Result[] = [];
    try {
      for (const statement of text.split(';\n')) results.push(await this.execute(backend, statement));
    } finally {
      if (backend.idleLimitMs) backend.cancelIdleLimit = this.world.after(backend.idleLimitMs, () => this.end(backend));
    }
    return results;
  }

  private async execute(backend: Backend, statement: string): Promise<Result> {
    const { world } = this;
    const { transaction } = backend;
    const [command = '', argument = ''] = statement.split(/ (.*)/s);
    if (backend.isEnded) throw new Error('Connection terminated unexpectedly');
    if (command === 'BEGIN') backend.transaction = { marks: new Map(), counters: [] };
    else if (command === 'ROLLBACK') this.rollBack(backend);
    else if (!transaction) world.require(false, 'sql-in-transaction', `${command} ran outside a transaction`);
    else if (command === 'INSERT') return { command, rowCount: await this.mark(backend, transaction, statement) };
    else if (command === 'SELECT') backend.idleLimitMs = Number(/(\d+) ms/.exec(statement)?.[1]);
    else if (command === 'COMMIT') this.commit(backend, transaction);
    else if (command === 'ADD') this.add(transaction, argument);
    else world.require(command === 'SAVEPOINT', 'program', `the model of PostgreSQL has no ${statement}`);
    return { command, rowCount: 0 };
  }

  private add({ counters }: Transaction, counter: string): void {
    if (this.world.strikes('database deadlock'))
      throw Object.assign(new Error('deadlock detected'), { code: '40P01', severity: 'ERROR' });
    counters.push(counter);
  }

  private async mark(backend: Backend, transaction: Transaction, statement: string): Promise<number> {
    const { world } = this;
    const [, key = '', receivedAt = '', oldest = ''] = MARK.exec(statement) ?? [];
    world.require(key, 'program', `the model of PostgreSQL has no ${statement}`);
    const rival = (): Backend | undefined =>
      [...this.backends].find((other) => other !== backend && other.transaction?.marks.has(key));
    if (rival()) world.count('marks that waited for a rival');
    for (let holder = rival(); holder && !backend.isEnded; holder = rival()) {
      await world.sleep(LOOK_AGAIN_MS);
      if (!holder.process.isAlive && !holder.idleLimitMs) this.end(holder);
    }
    const held = this.marks.get(key);
    const isNew = held === undefined || held < oldest;
    if (held !== undefined) world.count(isNew ? 'marks replaced after retention' : 'marks found');
    transaction.marks.set(key, isNew ? receivedAt : undefined);
    return Number(isNew);
  }

  private commit(backend: Backend, { marks, counters }: Transaction): void {
    for (const [key, receivedAt] of marks) if (receivedAt) this.marks.set(key, receivedAt);
    for (const counter of counters) {
      const total = (this.counters.get(counter) ?? 0) + 1;
      this.counters.set(counter, total);
      this.world.count('commits in PostgreSQL');
      this.onCommit(counter, total);
    }
    this.rollBack(backend);
  }

  private rollBack(backend: Backend): void {
    backend.transaction = undefined;
    backend.idleLimitMs = undefined;
  }

  private end(backend: Backend): void {
    backend.isEnded = true;
    this.backends.delete(backend);
  }
}
