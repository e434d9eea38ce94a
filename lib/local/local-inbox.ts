import { rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { createHandler as createIngest } from '../../lambdas/ingest';
import { createHandler as createReconciler } from '../../lambdas/reconciler';
import { allModulePaths } from '../config/modules';
import { inspectProviders } from '../config/provider-module';
import type { InboxConfig } from '../config/resolved';
import { unknownTypeWarnings } from '../config/unknown-types';
import { checkTables } from '../destinations/check-tables';
import { describeError, UserError } from '../model/errors';
import { HOUR_MS } from '../model/time-units';
import type { Connection } from '../operations/connection';
import { requeueUnfinished } from '../process/recovery';
import type { ReconcilerResult, ReconcilerTask } from '../reconcile/task';
import type { Reader } from '../runtime/hints';
import type { Log } from '../runtime/log';
import type { LambdaSetup } from '../runtime/runtime';
import { Turns } from '../runtime/turns';
import { Roster } from '../store/roster';
import { Secrets } from '../store/secrets';
import { createStore, type Store } from '../store/store';
import { startControl } from './control';
import { DATA_DIR_VARIABLE } from './control-address';
import { Dispatcher } from './dispatcher';
import { BUNDLES, REFUSALS } from './engines/data-privacy';
import { type Engines, startEngines } from './engines/engines';
import { EmbeddedDatabases } from './engines/postgres';
import { gateway, type IngestHandler } from './gateway';
import { type LoopbackServer, listen } from './http-server';
import { type Endpoints, localEnvironment, localRuntime } from './local-runtime';
import { consumedQueues, provision, unsetDatabases } from './provision';
import { RefusalLog } from './refusal-log';
import { deleteExpired } from './time-to-live';
import { buildModules } from './user-modules';
import { WorkerPool } from './worker-pool';
import { type Deployment, type KillMoment, setupOf } from './worker-protocol';

export interface LocalOptions {
  readonly config: InboxConfig;
  readonly port: number;
  readonly dataDir: string;
  /** Data lives in memory, modules are not watched, and retries have no jitter. */
  readonly isForTests: boolean;
  /** Added to what the user's modules see. */
  readonly environment?: Readonly<Record<string, string>>;
  /** The secrets that get an embedded database. By default, those that `postgres` names and that are not set. */
  readonly databases?: readonly string[];
  /** With these, the workers reach only them and loopback. */
  readonly allowHosts?: readonly string[];
  readonly log: Log;
  readonly reader: Reader;
  /** Told of the first write that the disk refuses. The inbox then stores nothing more, and has to be stopped. */
  onDiskFailure?(error: UserError): void;
}

interface Handlers {
  readonly setup: LambdaSetup<InboxConfig>;
  readonly ingest: IngestHandler;
  readonly reconciler: ReturnType<typeof createReconciler>;
}

type Reconciler = ReturnType<typeof createReconciler>;

const RECONCILER_TIMEOUT_MS = 30_000;
/** The local queue loses nothing while it runs, and copies of a backlog's nudges would take the engines' one core. */
const FIRST_RESEND_MS = HOUR_MS;

/**
 * The deployed inbox's three handlers on the local engines, with this class in the place of AWS's schedules.
 * It takes over the process's AWS environment, since users' provider and poll modules run in this process.
 */
export class LocalInbox {
  /** How far a test has moved the clock. */
  private offsetMs = 0;
  private isReady = false;
  private readonly sweeps = new Turns();
  private readonly stopping = new AbortController();
  private readonly refusals: RefusalLog;
  private readonly databases: EmbeddedDatabases;
  private engines!: Engines;
  private modules?: Awaited<ReturnType<typeof buildModules>>;
  private handlers!: Handlers;
  private store!: Store;
  private server!: LoopbackServer;
  private control?: Awaited<ReturnType<typeof startControl>>;
  private pool?: WorkerPool;
  private dispatcher?: Dispatcher;

  private constructor(private readonly options: LocalOptions) {
    this.databases = new EmbeddedDatabases(options.dataDir);
    this.refusals = new RefusalLog(options.isForTests ? undefined : path.join(options.dataDir, REFUSALS));
  }

  static async start(options: LocalOptions): Promise<LocalInbox> {
    const inbox = new LocalInbox(options);
    try {
      await inbox.open();
      return inbox;
    } catch (error) {
      await inbox.stop();
      throw error;
    }
  }

  get endpoints(): Endpoints {
    return this.engines.endpoints;
  }

  get setup(): LambdaSetup<InboxConfig> {
    return this.handlers.setup;
  }

  /** By group, the times that queued messages wait for. Undefined while any is being worked on. */
  get waits(): ReadonlyMap<string, number> | undefined {
    return this.dispatcher?.waits;
  }

  moveClock(byMs: number): void {
    this.offsetMs += byMs;
    this.pool?.moveClock(this.offsetMs);
  }

  /** Only a test's workers can be killed. */
  kill(destination: string, when: KillMoment): void {
    this.pool?.kills.arm(destination, when);
  }

  /** Starts the polls, and has `/health` answer 200. For whoever started the inbox, once its own setup is done too. */
  begin(): void {
    this.isReady = true;
    void this.repeat(1_000, 'poll-failed', () => this.reconcile({ task: 'polls' }));
  }

  connection(): Connection {
    const { config, resources, runtime } = this.setup;
    return {
      ...{ config, resources, runtime },
      baseUrl: this.server.url,
      endpoints: { dynamodb: this.endpoints.dynamodb, postgres: runtime.defaultSecrets },
      checkTables: () => checkTables(this.setup, createStore(this.setup)),
      invokeReconciler: (task) => this.reconcile(task),
      readIngestLog: async (query) => this.refusals.read(query),
      purgeRemoved: () => this.engines.purge(),
    };
  }

  /** Takes a config, and builds its modules. Work under way finishes as it began. */
  async deploy(config: InboxConfig): Promise<void> {
    await this.install(config);
    await this.reportProviders();
  }

  private async install(config: InboxConfig): Promise<void> {
    const { dataDir, isForTests, reader, allowHosts } = this.options;
    const runtime = localRuntime(this.endpoints, this.log);
    const resources = await provision(runtime.aws, config, 'local');
    const embedded = this.options.databases ?? (await unsetDatabases(config, new Secrets(runtime, resources.name)));
    const databases = await this.databases.urlsOf(embedded);
    const activate = (): void =>
      this.activate({
        config,
        resources,
        endpoints: this.endpoints,
        files: modules.files(),
        databases,
        isExact: isForTests,
        allowHosts,
        reader,
      });
    const onRebuild = (module: string): void => {
      activate();
      this.log({ level: 'info', message: 'reloaded', detail: path.relative('', module) });
      void this.reportProviders();
    };

    await this.modules?.close();
    const modules = await buildModules(allModulePaths(config), {
      outDir: path.join(dataDir, BUNDLES),
      bundling: config.processor?.bundling,
      onRebuild: isForTests ? undefined : onRebuild,
      onProblem: (detail) => this.log({ level: 'error', message: 'build-failed', detail }),
    });
    this.modules = modules;
    activate();
    for (const detail of unknownTypeWarnings(config)) this.log({ level: 'warn', message: 'unknown-type', detail });
  }

  /** After an edit the inbox goes on, and a source whose module is wrong answers 503 until the next edit mends it. */
  private async reportProviders(): Promise<void> {
    const { problems } = await inspectProviders(this.setup.config.sources, this.setup.modules);
    for (const problem of problems)
      this.log({ level: 'error', message: 'bad-provider', detail: problem.replace(/\n\s*/g, ' ') });
  }

  reconcile(task: ReconcilerTask): Promise<ReconcilerResult> {
    const endMs = Date.now() + RECONCILER_TIMEOUT_MS;
    return this.handlers.reconciler(task, { getRemainingTimeInMillis: () => endMs - Date.now() });
  }

  /** Sweeps take turns, so that none returns while another has half expired an event. */
  sweep(): Promise<unknown> {
    return this.sweeps.take(() => this.reconcile({ task: 'sweep' }));
  }

  deleteExpired(): Promise<void> {
    return deleteExpired(this.setup.runtime, this.store.table);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.control?.close(), this.server?.close(), this.modules?.close(), this.dispatcher?.stop()]);
    this.pool?.stop();
    await this.databases.close();
    await this.engines?.close();
  }

  private async open(): Promise<void> {
    const { config, port, dataDir, isForTests, environment } = this.options;
    this.engines = await startEngines({
      dataDir: isForTests ? undefined : dataDir,
      now: () => Date.now() + this.offsetMs,
      onOutbound: (message) => this.log({ level: 'info', message: 'outbound', ...message }),
      onDiskFailure: this.halt,
    });
    this.refusals.load();
    process.env = { ...localEnvironment(this.endpoints), [DATA_DIR_VARIABLE]: dataDir, ...environment };
    rmSync(path.join(dataDir, BUNDLES), { recursive: true, force: true });
    await this.install(config);
    const { problems } = await inspectProviders(config.sources, this.setup.modules);
    if (problems.length > 0) throw new UserError(problems.join('\n'));

    // Queues live in memory, and no worker or poll has outlived the last run.
    this.store = createStore(this.setup);
    // Writes cost nothing here, so a new inbox lists its objects from the start.
    if ((await this.store.control.lastHeartbeatMs()) === undefined)
      await new Roster(this.store.table, this.setup.runtime).markComplete();
    await this.store.cursors.expireClaims(Object.keys(config.sources));
    const webhooks = gateway((event) => this.handlers.ingest(event), this.log);
    this.server = await listen(async (request, response) => {
      if (request.url !== '/health') return webhooks(request, response);
      response.writeHead(this.isReady ? 200 : 503).end(this.isReady ? 'ok' : 'starting');
    }, port);
    const engines = () => ({ endpoints: this.endpoints, clockOffsetMs: this.offsetMs });
    // Before any handler runs, since one may use the client.
    this.control = await startControl(dataDir, () => this.connection(), engines);
    const dispatcher = new Dispatcher(this.setup.runtime, this.store, async (batch, onIdle) =>
      this.pool?.invoke(batch, this.offsetMs, onIdle),
    );
    await requeueUnfinished(this.store);
    this.dispatcher = dispatcher;
    this.watchQueues();

    void this.repeat(1_000, 'sweep-failed', () => this.sweep());
    void this.repeat(HOUR_MS, 'expiry-failed', () => this.deleteExpired());
  }

  private activate(deployment: Deployment): void {
    const setup = setupOf(deployment, this.log, () => this.offsetMs);
    const lifetimes = { ...setup.runtime.lifetimes, resendAfterMs: FIRST_RESEND_MS };
    const ingest = createIngest({ ...setup, runtime: { ...setup.runtime, lifetimes } });
    let handler: Reconciler | undefined;
    // The first deployment comes before the port is known.
    const reconciler: Reconciler = (task, invocation) => {
      handler ??= createReconciler({ ...setup, resources: { ...setup.resources, gatewayUrl: this.server.url } });
      return handler(task, invocation);
    };
    this.handlers = { setup, ingest, reconciler };
    if (this.pool) this.pool.deploy(deployment);
    else this.pool = new WorkerPool(deployment, process.env, this.log);
    this.watchQueues();
  }

  private watchQueues(): void {
    const { config, resources } = this.setup;
    for (const [url, workers] of consumedQueues(config, resources)) this.dispatcher?.watch(url, workers);
  }

  private async repeat(everyMs: number, failure: string, task: () => Promise<unknown>): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      const pause = setTimeout(everyMs, undefined, { signal }).catch(() => undefined);
      await task().catch((error: unknown) =>
        this.log({ level: 'error', message: failure, detail: describeError(error) }),
      );
      await pause;
    }
  }

  private readonly log: Log = (entry) => {
    // What is cut off by stopping is no news.
    if (this.stopping.signal.aborted && entry.level !== 'info') return;
    this.options.log(entry);
    try {
      this.refusals.note(entry, Date.now() + this.offsetMs);
    } catch (error) {
      this.halt(error);
    }
  };

  private readonly halt = (cause: unknown): void => {
    if (this.stopping.signal.aborted) return;
    this.stopping.abort();
    const { dataDir, onDiskFailure } = this.options;
    const fix = 'Every event that got a 200 is kept; make room on that disk, or mend it, and start again';
    onDiskFailure?.(new UserError(`could not write to ${dataDir} (${describeError(cause)}). ${fix}`, { cause }));
  };
}
