import { createHmac } from 'node:crypto';
import type { DestinationInput } from '../../lib/config/input';
import { resolveConfig } from '../../lib/config/resolve';
import { processorTimeoutMs } from '../../lib/config/timeouts';
import type { Handler } from '../../lib/handler/types';
import { toGatewayEvent } from '../../lib/local/gateway';
import { DEFAULT_WORKERS } from '../../lib/model/flow';
import type { LogEntry } from '../../lib/runtime/log';
import { INDEXES, PARTITION_KEY } from '../../lib/store/schema';
import { SecretAdmin } from '../../lib/store/secret-admin';
import { createStore, type Store } from '../../lib/store/store';
import { Cloud, RESOURCES } from '../../virtual-aws/cloud';
import { DynamoDb } from '../../virtual-aws/dynamodb';
import { Lambda } from '../../virtual-aws/lambda';
import { Process } from '../../virtual-aws/process';
import { World } from '../../virtual-aws/world';
import { type EventOptions, SECRET, signedHeaders, stripeEvent } from './requests';
import { indexWriteUnits, tableWriteUnits, type WireItem } from './units';

export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;

/** A handler takes `takesMs` and then throws what `fails` gives, if anything. An HTTP destination never answers. */
export type Played = Partial<DestinationInput> & {
  readonly on: string[];
  readonly takesMs?: number | ((nth: number) => number);
  readonly fails?: (attempt: number) => string;
};

export interface Start {
  readonly destination: string;
  readonly id: string;
  readonly objectId?: string;
  readonly tenant?: string;
  readonly attempt: number;
  readonly sentAtMs: number;
  readonly atMs: number;
  endedAtMs?: number;
}

const SOURCES = ['a', 'b', 'c'];
const TABLE = { keys: [PARTITION_KEY], indexes: INDEXES };
/** Events, objects and gates. The rest is written by the clock, not by the event. */
const BILLED_KEY = /^[eog]-/;
const COLD_START_MS = 400;

/** The three real handlers in virtual time, on the simulation's models of AWS, with AWS's default limits and no faults. */
export class VirtualInbox {
  readonly world = new World(1);
  readonly starts: Start[] = [];
  readonly logs: LogEntry[] = [];
  writeUnits = 0;
  cloud!: Cloud;
  store!: Store;
  private lambda!: Lambda;
  private readonly sentAtMs = new Map<string, number>();

  static async play<Result>(
    destinations: Readonly<Record<string, Played>>,
    story: (inbox: VirtualInbox) => Promise<Result>,
  ): Promise<Result> {
    const inbox = new VirtualInbox();
    inbox.world.isMeasured = true;
    const dynamodb = await DynamoDb.open(inbox.world);
    let result!: Result;
    await inbox.world.play(async () => {
      await inbox.deploy(dynamodb, destinations);
      result = await story(inbox);
    });
    await dynamodb.close();
    process.stderr.write('.');
    return result;
  }

  /** Sends 2 KB Stripe events at a steady pace, and resolves once the last is on its way. */
  async send(
    source: string,
    count: number,
    perSecond: number,
    optionsOf: (index: number) => EventOptions & { tenant?: string } = () => ({}),
  ): Promise<void> {
    const { world } = this;
    for (let index = 0; index < count; index++) {
      const { tenant, ...options } = optionsOf(index);
      const payload = { ...JSON.parse(stripeEvent(options)), account: tenant };
      this.sentAtMs.set(payload.id, world.nowMs);
      world.spawn(0, () => this.post(source, JSON.stringify(payload, undefined, 2)));
      await world.sleep(SECOND / perSecond);
    }
  }

  async until(isOver: () => boolean): Promise<void> {
    const giveUpAtMs = this.world.nowMs + 48 * 60 * MINUTE;
    while (!isOver()) {
      if (this.world.nowMs > giveUpAtMs) throw new Error('the work did not end within two days');
      await this.world.sleep(SECOND);
    }
  }

  count(message: string, destination: string): number {
    return this.logs.filter((entry) => entry.message === message && entry.destination === destination).length;
  }

  startsOf(destination: string): Start[] {
    return this.starts.filter((start) => start.destination === destination);
  }

  private async post(source: string, body: string): Promise<void> {
    const time = Math.floor(this.world.nowMs / SECOND);
    const signature = createHmac('sha256', SECRET).update(`${time}.${body}`).digest('hex');
    const headers = { ...signedHeaders(body), 'stripe-signature': `t=${time},v1=${signature}` };
    const request = { method: 'POST', target: `/webhooks/${source}`, headers, sourceIp: '192.0.2.17' };
    const event = toGatewayEvent({ ...request, body: Buffer.from(body) });
    const reply = await this.lambda.invoke('ingest', undefined, (ingest) => ingest(event));
    if (reply?.statusCode !== 200) throw new Error(`ingest answered ${reply?.statusCode}`);
  }

  private async deploy(dynamodb: DynamoDb, played: Readonly<Record<string, Played>>): Promise<void> {
    const { world } = this;
    const entries = Object.entries(played).map(([name, { takesMs, fails, ...settings }]) => [
      name,
      'http' in settings ? settings : { ...settings, handler: `/${name}.ts` },
    ]);
    const sources = Object.fromEntries(SOURCES.map((name) => [name, { provider: 'stripe' }]));
    const config = resolveConfig({ sources, destinations: Object.fromEntries(entries) }, '/', { exists: () => true });
    const resources = { ...RESOURCES, workers: DEFAULT_WORKERS };
    this.cloud = new Cloud(world, this.billed(dynamodb));
    const around = {
      world,
      cloud: this.cloud,
      fetch: () => new Promise<Response>(() => undefined),
      onLog: (entry: LogEntry) => void (entry.destination !== undefined && this.logs.push(entry)),
      describe: () => '',
    };
    const modulesOf = (process: Process) =>
      Object.fromEntries(
        Object.entries(played).map(([name, part]) => [`/${name}.ts`, async () => this.handlerOf(name, part, process)]),
      );
    this.lambda = new Lambda(around, {
      ...{ resources, modulesOf, processorTimeoutMs: processorTimeoutMs(config), tasks: ['sweep'] },
      ...{ configOf: () => config, nameOf: (key) => key },
    });
    this.lambda.coldStartMs = COLD_START_MS;

    const { runtime } = new Process(around, 'operator', 1);
    this.store = createStore({ runtime, resources, config });
    const { secrets } = this.store;
    const admin = new SecretAdmin(runtime.aws, secrets);
    for (const source of Object.values(config.sources)) await admin.set(secrets.signingRef(source), SECRET);
    for (const destination of Object.values(config.destinations))
      if (destination.target.kind === 'http')
        await admin.set(secrets.destinationRef(destination), `whsec_${'A'.repeat(32)}`);
    this.lambda.startSchedule();
  }

  private handlerOf(destination: string, { takesMs = 50, fails }: Played, process: Process): Handler {
    return async ({ id, tenant, object }, { attempt, signal }) => {
      const { world } = this;
      const sentAtMs = this.sentAtMs.get(id) as number;
      const start: Start = { destination, id, tenant, objectId: object?.id, attempt, sentAtMs, atMs: world.nowMs };
      const durationMs = typeof takesMs === 'number' ? takesMs : takesMs(this.startsOf(destination).length);
      this.starts.push(start);
      await process.runtime.clock
        .sleep(durationMs, signal)
        .finally(() => Object.assign(start, { endedAtMs: world.nowMs }));
      if (fails) throw new Error(fails(attempt));
    };
  }

  /** A write is billed whether or not its condition holds. */
  private billed(dynamodb: DynamoDb): DynamoDb {
    const handle = dynamodb.handle.bind(dynamodb);
    dynamodb.handle = async (call) => {
      const key = /^(Put|Update|Delete)Item$/.test(call.operation) ? (call.input.Key ?? call.input.Item).pk.S : '';
      if (!BILLED_KEY.test(key)) return handle(call);
      const before: WireItem | undefined = dynamodb.peek(key);
      return handle(call).finally(() => {
        const after = dynamodb.peek(key);
        this.writeUnits += tableWriteUnits(before, after) + indexWriteUnits(TABLE, before, after);
      });
    };
    return dynamodb;
  }
}
