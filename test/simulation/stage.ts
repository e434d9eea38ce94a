import { Cloud } from '../../virtual-aws/cloud';
import { DynamoDb } from '../../virtual-aws/dynamodb';
import { Postgres } from '../../virtual-aws/postgres';
import type { Surroundings } from '../../virtual-aws/process';
import { DAY, HOUR, MINUTE, SECOND } from '../../virtual-aws/scheduler';
import type { Call } from '../../virtual-aws/wire';
import type { World } from '../../virtual-aws/world';
import { Checker } from './checker/checker';
import { Route } from './checker/route';
import {
  CHAT_SECRET,
  CHAT_URL,
  OVERLAP_MS,
  ROUTE_SECRET,
  ROUTE_URL,
  type Settings,
  SHOPS,
  type Signer,
  SOURCES,
} from './config';
import { Deployment } from './deployment';
import { handlersFor } from './handlers';
import { History } from './history';
import { type Listed, Operator } from './operator';
import { type Outcome, outcomeOf } from './outcome';
import { Providers } from './providers';
import { describeCall } from './trace';
import { type Fact, Truth, TYPO_PREFIX } from './truth';

/** Longer than the default retries, which the update of an object that nobody subscribes to may use up. */
const PATIENCE_MS = 4 * HOUR;

/** An inbox with everything around it. */
export class Stage {
  readonly truth = new Truth();
  readonly cloud: Cloud;
  readonly postgres: Postgres;
  readonly checker: Checker;
  readonly deployment: Deployment;
  readonly history: History;
  readonly providers: Providers;
  readonly operator: Operator;
  readonly route: Route;
  /** Called when a Lambda has written an event. */
  onWrite: (fact: Fact) => void = () => undefined;

  private constructor(
    readonly world: World,
    readonly settings: Settings,
    dynamodb: DynamoDb,
  ) {
    const { truth } = this;
    const cloud = new Cloud(world, dynamodb);
    const checker = new Checker(world, cloud, truth, settings);
    this.providers = new Providers(world, truth, (request) => this.deployment.post(request));
    this.history = new History(world, truth, this.providers.stripe);
    const around: Surroundings = {
      world,
      cloud,
      fetch: (url, init) => {
        const endpoint = { [ROUTE_URL]: this.route, [CHAT_URL]: checker.chat }[String(url)];
        return endpoint ? endpoint.fetch(init as RequestInit) : this.providers.stripe.fetch(url, init);
      },
      onLog: (entry) => checker.logged(entry),
      describe: (call) => describeCall(call, checker.table),
    };
    this.cloud = cloud;
    this.checker = checker;
    this.deployment = new Deployment(around, settings, checker, (process) => handlersFor(process, this));
    this.route = new Route(world, truth, checker);
    checker.onRecorded = (fact, before, after) => this.route.recorded(fact, before, after);
    this.postgres = new Postgres(world);
    this.postgres.onCommit = (counter, total) => checker.effects.committed(counter, total);
    this.operator = new Operator(around, truth, this.deployment);
    cloud.onApplied = (call) => {
      checker.applied(call);
      this.noteSecret(call);
      const fact = call.operation === 'UpdateItem' && checker.table.facts.get(call.input.Key.pk.S);
      if (fact && !call.caller.name.startsWith('operator')) this.onWrite(fact);
    };
  }

  /** Deploys an inbox without faults, and then plays the story. Only one may run at a time. */
  static async play(world: World, settings: Settings, story: (stage: Stage) => Promise<void>): Promise<Outcome> {
    const dynamodb = await DynamoDb.open(world);
    const stage = new Stage(world, settings, dynamodb);
    const outcome = await outcomeOf(world, async () => {
      await stage.deploy();
      await story(stage);
    });
    await dynamodb.close();
    return outcome;
  }

  /** Those that have a secret from the start. */
  get signers(): Signer[] {
    return [...SOURCES, ...(this.settings.tenants ? SHOPS : [])];
  }

  /** Waits until nothing is left to do, which without faults must come. */
  async comeToRest(): Promise<void> {
    const { world, checker } = this;
    const giveUpAtMs = world.nowMs + PATIENCE_MS;
    // Twice in a row, with time between for a late call to land.
    for (let quietLooks = 0; quietLooks < 2; ) {
      await world.sleep(31 * SECOND);
      const { isAtRest } = checker;
      quietLooks = isAtRest && this.providers.outstanding + this.operator.running === 0 ? quietLooks + 1 : 0;
      if (isAtRest || world.nowMs < giveUpAtMs) continue;
      checker.requireAtRest();
      throw new Error('the inbox never came to rest');
    }
    world.note('story', 'the inbox is at rest');
    checker.order.requireSettled();
    checker.mirror.requireCurrent();
  }

  /** What the operator would call an event: by the inbox's id if it has one, and else by the provider's. */
  listed(fact: Fact): Listed {
    return { source: fact.source, id: this.checker.table.stayOf(fact)?.id ?? fact.providerId };
  }

  /** Lets time pass without the schedule, which would find nothing to do. */
  async skip(ms: number): Promise<void> {
    this.deployment.isScheduled = false;
    await this.world.sleep(Math.max(ms, 2 * MINUTE));
    this.deployment.startSchedule();
  }

  /** For an inbox at rest, with no dead event. Retention passes, and no event or body may be left. */
  async expireAll(): Promise<void> {
    const { world, checker, deployment, settings } = this;
    await this.skip(settings.retentionMs + 11 * MINUTE);
    await deployment.reconcile({ task: 'sweep' });
    const [left] = checker.table.events.values();
    world.require(!left, 'events-expire', `${left?.id} outlived its retention`);
    // One sweep finds what a fault has left, and a later one deletes it.
    for (const waitMs of checker.bucket.leftovers().length > 0 ? [7 * DAY, 2 * DAY] : []) {
      await this.skip(waitMs + MINUTE);
      await deployment.reconcile({ task: 'sweep' });
    }
    const [stray] = checker.bucket.leftovers();
    world.require(!stray, 'bodies-expire', `${stray} stays in S3 for good`);
  }

  private async deploy(): Promise<void> {
    for (const signer of this.signers) await this.operator.setSecret(signer);
    await this.operator.setApiKey(this.providers.stripe.apiKey);
    if (this.settings.postgres) await this.operator.setDatabase();
    if (this.settings.route) await this.operator.setEndpointSecret('route', ROUTE_SECRET);
    if (this.settings.transform) await this.operator.setEndpointSecret('chat', CHAT_SECRET);
    // The first poll starts from now.
    if (this.settings.polls) await this.deployment.reconcile({ task: 'polls' });
    await this.world.sleep(SECOND);
    this.deployment.startSchedule();
  }

  private noteSecret({ operation, input }: Call): void {
    const source =
      operation === 'PutSecretValue' && SOURCES.find((name) => input.SecretId.endsWith(`simulated/${name}`));
    if (source) this.secretWasSet(source, input.SecretString, input.ClientRequestToken);
    const current = input.Item?.ver?.L?.[0].M;
    if (current)
      this.secretWasSet(input.Item.ten.S, this.cloud.kms.peek(Buffer.from(current.box.S, 'base64')), current.gen.S);
  }

  private secretWasSet(signer: Signer, value: string, generation: string): void {
    const { nowMs, random } = this.world;
    const keys = this.truth.keys[signer];
    if (keys.at(-1)?.value === value) return;
    // The overlap of the key in use began with the first typo after it.
    const replacedAtMs = keys[keys.findLastIndex(({ isTypo }) => !isTypo) + 1]?.setAtMs ?? nowMs;
    const latestMs = replacedAtMs + OVERLAP_MS - 30 * SECOND;
    const adoptedAtMs = nowMs + random.between(15 * SECOND, Math.max(15 * SECOND, latestMs - nowMs));
    const isTypo = value.startsWith(TYPO_PREFIX);
    keys.push({ value, generation, setAtMs: nowMs, adoptedAtMs, isTypo });
  }
}
