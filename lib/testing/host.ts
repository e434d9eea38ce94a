import { setTimeout } from 'node:timers/promises';
import { createClient } from '../client/client';
import type { InboxClient } from '../client/inbox-client';
import { toInboxError } from '../client/inbox-error';
import type { EventListQuery, EventQuery, ReplayOptions, ReplayResult } from '../client/queries';
import { databaseNames } from '../config/databases';
import { loadConfigSync } from '../config/load';
import { suggestion } from '../config/nearest';
import { resolveConfig } from '../config/resolve';
import type { InboxConfig } from '../config/resolved';
import { sendersOf } from '../destinations/senders';
import { Lanes } from '../lanes/lanes';
import { confine } from '../local/confine';
import { LocalInbox } from '../local/local-inbox';
import { narrator } from '../local/narrator';
import { ensureTable } from '../local/provision';
import { parseDuration } from '../model/duration';
import { UserError } from '../model/errors';
import { dueAtMs, isOpen } from '../model/run';
import { planBackfill } from '../operations/backfill';
import type { EventDetail, EventSummary } from '../operations/events';
import { workEntries } from '../operations/find-events';
import { destinationNamed, type Inbox, openInbox } from '../operations/inbox';
import { reconcileNow } from '../operations/reconcile';
import { secretNamed, setSecret } from '../operations/secrets';
import { type SendRequest, sendEvent } from '../operations/send';
import { loadProvider } from '../providers/load';
import { generateSecret, generateSharedSecret } from '../providers/tools/sign';
import type { Log, LogEntry } from '../runtime/log';
import { take } from '../store/streams';
import { CallRecorder } from './call-recorder';
import type { CapturedCall } from './captured';
import { type KillOptions, readKill } from './kill-options';
import type { SendResult, StartInboxOptions } from './start-inbox';

interface Started {
  readonly url: string;
  readonly dataDir: string;
  readonly endpoint: string;
  /** By the name of its secret, where each database is. */
  readonly databases: Readonly<Record<string, string>>;
}

const DRAIN_PAUSE_MS = 15;

/** The inbox behind `startInbox`. Each public method is one call from the test's process. */
export class Host {
  private local!: LocalInbox;
  private inbox!: Inbox;
  private readonly client: InboxClient = createClient(async () => this.inbox);
  private readonly signingKeys = new Map<string, string>();
  private readonly recorder = new CallRecorder();

  constructor(private readonly scratchDir: string) {}

  async start(options: StartInboxOptions): Promise<Started> {
    const { baseDir = '.', environment, tables = [], secrets = {}, apiKeys = {}, allowHosts = [] } = options;
    // A test that fails should show why its handler did.
    const narrate = narrator((line) => process.stderr.write(line), false);
    // A source without an API key is one whose polls this test is not about.
    const isNews = ({ level, message, source = '' }: LogEntry): boolean =>
      (level !== 'info' || message === 'handler') && (message !== 'poll-failed' || source in apiKeys);
    const log: Log = (entry) => {
      this.recorder.hear(entry);
      if (isNews(entry)) narrate(entry);
    };
    // Before any of the user's code runs, and a config file is code.
    confine(allowHosts, log);
    const config =
      typeof options.config === 'string' ? loadConfigSync(options.config) : resolveConfig(options.config, baseDir);
    const databases = [...new Set([...databaseNames(config), ...checkedNames(config, options.databases)])];
    this.local = await LocalInbox.start({
      ...{ config, environment, allowHosts, log, port: 0, dataDir: this.scratchDir, isForTests: true },
      databases: databases.filter((name) => !(name in secrets)),
      reader: 'test',
    });
    const inbox = openInbox(this.local.connection());
    this.inbox = inbox;

    for (const table of tables) await ensureTable(inbox.runtime.aws, table);
    for (const [name, key] of Object.entries(apiKeys)) await setSecret(secretNamed(inbox, name, { api: true }), key);
    for (const [name, secret] of Object.entries({ ...(await this.makeSecrets(secrets)), ...secrets })) {
      if (config.sources[name]?.tenantSecrets)
        throw new UserError(`${name} has a secret for each tenant; set those through connect({ dataDir })`);
      await setSecret(secretNamed(inbox, name), secret);
    }
    this.local.begin();
    const urls = databases.map((name) => [name, secrets[name] ?? inbox.endpoints?.postgres?.[name]]);
    const endpoint = this.local.endpoints.dynamodb;
    return { url: inbox.baseUrl, dataDir: this.scratchDir, endpoint, databases: Object.fromEntries(urls) };
  }

  async send(request: SendRequest, bodyBase64: string | undefined): Promise<SendResult> {
    const body = typeof bodyBase64 === 'string' ? Buffer.from(bodyBase64, 'base64') : undefined;
    const privateKey = this.signingKeys.get(request.source);
    const { status, events } = await sendEvent(
      this.inbox,
      { ...request, body, privateKey },
      this.local.setup.modules,
    ).catch((error: unknown) => Promise.reject(toInboxError(error)));
    return { status, events };
  }

  async drain(): Promise<void> {
    await this.comeToRest();
  }

  async advance(duration: string | number): Promise<void> {
    const durationMs = typeof duration === 'number' ? duration : parseDuration(String(duration));
    if (durationMs === undefined || !(durationMs >= 0))
      throw new UserError(`advance takes a duration such as '2h', or milliseconds, not ${JSON.stringify(duration)}`);
    for (let leftMs = durationMs; leftMs > 0; ) {
      const nextMs = await this.comeToRest();
      const stepMs = Math.max(0, Math.min(leftMs, nextMs - this.inbox.runtime.clock.now()));
      this.local.moveClock(stepMs);
      leftMs -= stepMs;
    }
    await this.comeToRest();
    await this.local.sweep();
    await this.comeToRest();
    await this.local.deleteExpired();
  }

  async captured(destination: string | undefined): Promise<CapturedCall[]> {
    const name = destination && destinationNamed(this.inbox, destination).name;
    await this.drain();
    return this.recorder.calls.filter((call) => !name || call.destination === name);
  }

  event(source: string, id: string): Promise<EventDetail> {
    return this.client.events.get(source, id);
  }

  events(query: EventListQuery): Promise<EventSummary[]> {
    return take(this.client.events.list(query));
  }

  replay(query: EventQuery, options: ReplayOptions): Promise<ReplayResult> {
    return this.client.events.replay(query, options);
  }

  async reconcile(source: string): Promise<{ listed: number; recovered: number }> {
    const { status, listed, recovered, error } = await reconcileNow(this.inbox, { source });
    if (status !== 'complete') throw new UserError(error ?? 'the poll could not finish');
    return { listed, recovered };
  }

  async backfill(source: string, kinds: readonly string[]): Promise<{ listed: number }> {
    const { status, listed, error } = await (await planBackfill(this.inbox, { source, kinds })).apply();
    if (status !== 'complete') throw new UserError(error ?? 'the backfill could not finish');
    return { listed };
  }

  async kill(destination: string, options: KillOptions): Promise<void> {
    const { name, target } = destinationNamed(this.inbox, destination);
    if (target.kind !== 'handler')
      throw new UserError(`kill takes a destination with a handler, and ${name} has "${target.kind}"`);
    this.local.kill(name, readKill(options));
  }

  /** Waits until nothing is running or due, and gives the time at which that will change. */
  private async comeToRest(): Promise<number> {
    for (; ; await setTimeout(DRAIN_PAUSE_MS)) {
      if (!this.local.waits) continue;
      const nextMs = await this.nextDueMs();
      if (nextMs > this.inbox.runtime.clock.now()) return nextMs;
      await this.local.sweep();
    }
  }

  private async nextDueMs(): Promise<number> {
    const { store } = this.inbox;
    const entries = await workEntries(this.inbox, ['unfinished', 'dead']);
    const events = await store.events.getMany(entries.map(({ key }) => key));
    const { waits } = this.local;
    if (!waits) return 0;
    const lanes = new Lanes(this.inbox, store);
    // A run that a limit holds back is due when the first nudge of its group is.
    const times = events.flatMap((event) =>
      Object.entries(event.runs)
        .filter(([, run]) => isOpen(run))
        .map(([name, run]) => Math.max(dueAtMs(run), waits.get(lanes.knownPlaceOf(name, event, [])?.group ?? '') ?? 0)),
    );
    return [...times, ...waits.values()].reduce((soonestMs, atMs) => Math.min(soonestMs, atMs), Infinity);
  }

  private async makeSecrets(given: Readonly<Record<string, string>>): Promise<Record<string, string>> {
    const { config, modules } = this.local.setup;
    const made: Record<string, string> = {};
    for (const { name, provider, tenantSecrets } of Object.values(config.sources)) {
      if (name in given || tenantSecrets) continue;
      const { secret, signingKey } = generateSecret(await loadProvider(provider, modules));
      this.signingKeys.set(name, signingKey);
      made[name] = secret;
    }
    for (const destination of Object.values(config.destinations).filter(({ target }) => target.kind === 'http'))
      made[destination.name] = generateSharedSecret(sendersOf(destination, config));
    return made;
  }
}

function checkedNames({ secrets = {} }: InboxConfig, databases: readonly string[] = []): readonly string[] {
  const unknown = databases.find((name) => !Object.hasOwn(secrets, name));
  if (unknown === undefined) return databases;
  throw new UserError(
    `databases takes names from config's "secrets", not "${unknown}"; ${suggestion(unknown, Object.keys(secrets))}`,
  );
}
