import { fork } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { type CreateTableCommandInput, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import { narrowed } from '../client/narrowing';
import type { EventListQuery, EventQuery, ReplayOptions, ReplayResult } from '../client/queries';
import type { InboxConfigInput } from '../config/input';
import { PACKAGE_ROOT } from '../config/modules';
import { LOCAL_CREDENTIALS, LOCAL_REGION } from '../local/local-runtime';
import type { EventDetail, EventSummary } from '../operations/events';
import { databaseAmong, type QueryRows, queryDatabase } from '../operations/query-database';
import type { CapturedCall } from './captured';
import type { Host } from './host';
import type { KillOptions } from './kill-options';

export interface StartInboxOptions {
  /** A config file, or the config itself. */
  readonly config: string | InboxConfigInput;
  /**
   * What the paths in a config object are relative to.
   *
   * @default - the working directory
   */
  readonly baseDir?: string;
  /** Variables for your handlers. Their AWS clients are already pointed at the local engines. */
  readonly environment?: Readonly<Record<string, string>>;
  /** Your own tables, as `CreateTable` takes them. */
  readonly tables?: readonly CreateTableCommandInput[];
  /**
   * By the name of a source, an HTTP destination, or one of config's `secrets`.
   *
   * @default - a throwaway secret for a source or destination, and an embedded database for `postgres`
   */
  readonly secrets?: Readonly<Record<string, string>>;
  /**
   * More of config's `secrets` that should hold the URL of an embedded database, as for `context.mark`.
   *
   * @default - only those that `postgres` names
   */
  readonly databases?: readonly string[];
  /** By source, for `refetch`, `reconcile` and `backfill`. */
  readonly apiKeys?: Readonly<Record<string, string>>;
  /**
   * Hosts beyond loopback that are really called, on any port, such as a database's container.
   *
   * @default - none; calls to any other are captured or refused
   */
  readonly allowHosts?: readonly string[];
}

export interface SendOptions {
  /** Who sends, for a source with `tenantSecrets`. One that was never added gets a throwaway secret. */
  readonly tenant?: string;
  /** The type of the sample event. With `body`, it sets only what the provider puts in headers. */
  readonly type?: string;
  /**
   * Bytes and text are sent as they are; anything else as JSON.
   *
   * @default - a sample event with fresh ids
   */
  readonly body?: Uint8Array | string | object;
  /** The sample's headers fill in for those that are not given. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface SendResult {
  readonly status: number;
  /** The events that the request held. */
  readonly events: readonly { readonly id: string; readonly type: string }[];
}

export interface TestDatabase {
  /** For your ORM or migration tool. */
  readonly url: string;
  /** Runs SQL on a connection of its own. Without `values`, that may be several statements. */
  query<Row = Record<string, unknown>>(sql: string, values?: readonly unknown[]): Promise<QueryRows<Row>>;
}

export interface TestInbox {
  /** What precedes `/webhooks/{source}`. */
  readonly url: string;
  /** For `connect({ dataDir })` of `webhook-inbox/client`, and for the CLI's `--data-dir`. */
  readonly dataDir: string;
  /** A document client for your tables. */
  readonly dynamodb: DynamoDBDocument;
  /** A database, by the name of its secret. Where there is only one, the name can be left out. */
  postgres(name?: string): TestDatabase;
  /** Signs an event as the source's provider would, and posts it. */
  send(source: string, options?: SendOptions): Promise<SendResult>;
  /** Resolves when nothing is running or due. An event that waits for a `rateLimit` is not due yet. */
  drain(): Promise<void>;
  /** Lets this much time pass, as `'2h'` or in milliseconds, and runs each retry and expiry that falls within it. */
  advance(duration: string | number): Promise<void>;
  /** An event's record, as `events show --json` gives it. */
  event(source: string, id: string): Promise<EventDetail>;
  /** The events that match, newest first, as `events list --json` gives them. */
  events(filter?: EventListQuery): Promise<EventSummary[]>;
  /** Revives the matching runs that have not succeeded, as `events replay` does. `drain` then waits for them. */
  replay(filter: EventQuery, options?: ReplayOptions): Promise<ReplayResult>;
  /** Polls the source's API now, as `reconcile` does. It throws if the poll fails. */
  reconcile(source: string): Promise<{ readonly listed: number; readonly recovered: number }>;
  /** Brings in the provider's objects, of these kinds or all, as `backfill` does. It throws if that fails. */
  backfill(source: string, options?: { readonly kinds?: readonly string[] }): Promise<{ readonly listed: number }>;
  /** Has the process of one attempt at a destination's handler die, as it might on Lambda. */
  kill(destination: string, options?: KillOptions): Promise<void>;
  /** Drains, and gives the calls that would have left the machine, oldest first: all, or one destination's. */
  captured(destination?: string): Promise<CapturedCall[]>;
  stop(): Promise<void>;
}

const PROXY_VARIABLE = /(^|_)(https?|all|grpc)_proxy$|^npm_config_proxy$/i;

/** Starts a whole inbox in memory. It runs in processes of its own, so fake timers and mocks do not reach it. */
export async function startInbox(options: StartInboxOptions): Promise<TestInbox> {
  const host = fork(path.join(PACKAGE_ROOT, 'dist/lib/testing/host-main.js'), {
    // A proxy on loopback would pass calls on to the real service.
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !PROXY_VARIABLE.test(name))),
    execArgv: [],
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const exited = once(host, 'exit');
  const pending = new Map<number, (reply: { result?: unknown; error?: string }) => void>();
  let lastId = 0;
  // As text, so that results are objects of the test's own realm.
  host.on('message', (text: string) => {
    const { id, ...reply } = JSON.parse(text);
    pending.get(id)?.(reply);
    pending.delete(id);
  });
  host.on('exit', () => {
    for (const settle of pending.values()) settle({ error: 'the inbox has stopped' });
  });

  function call<Name extends keyof Host>(
    name: Name,
    ...args: Parameters<Host[Name]>
  ): Promise<Awaited<ReturnType<Host[Name]>>> {
    return new Promise((resolve, reject) => {
      if (!host.connected) throw new Error('the inbox has stopped');
      pending.set(++lastId, ({ result, error }) =>
        error === undefined ? resolve(result as Awaited<ReturnType<Host[Name]>>) : reject(new Error(error)),
      );
      host.send(JSON.stringify({ id: lastId, name, args }));
    });
  }
  async function stopHost(): Promise<void> {
    if (host.connected) host.disconnect();
    await exited;
  }

  const { url, dataDir, endpoint, databases } = await call('start', options).catch(async (error: unknown) => {
    await stopHost();
    throw error;
  });
  const client = new DynamoDBClient({ endpoint, region: LOCAL_REGION, credentials: LOCAL_CREDENTIALS });
  return {
    url,
    dataDir,
    dynamodb: DynamoDBDocument.from(client),
    postgres(name) {
      const url = databases[databaseAmong(Object.keys(databases), name)] as string;
      return { url, query: (sql, values) => queryDatabase(url, sql, values) as Promise<QueryRows<never>> };
    },
    async send(source, { tenant, type, body, headers, ...others } = {}) {
      const [stray] = Object.keys(others);
      if (stray) throw new Error(`send has no option "${stray}"; give the payload as send(source, { body })`);
      const bytes =
        body === undefined || ArrayBuffer.isView(body) || typeof body === 'string'
          ? (body as string | undefined)
          : JSON.stringify(body);
      return call(
        'send',
        { source, tenant, type, headers },
        bytes === undefined ? undefined : Buffer.from(bytes).toString('base64'),
      );
    },
    drain: () => call('drain'),
    advance: (duration) => call('advance', duration),
    event: (source, id) => call('event', source, id),
    // On the way to the host, JSON drops a key that is undefined.
    events: async (filter = {}) => call('events', narrowed("events' filter", filter)),
    replay: async (filter, options = {}) => call('replay', narrowed("replay's filter", filter), options),
    reconcile: (source) => call('reconcile', source),
    backfill: (source, { kinds = [] } = {}) => call('backfill', source, kinds),
    kill: (destination, options = {}) => call('kill', destination, options),
    captured: (destination) => call('captured', destination),
    stop() {
      client.destroy();
      return stopHost();
    },
  };
}
