import { PermanentError } from '../../lib/handler/permanent-error';
import type { Handler } from '../../lib/handler/types';
import type { Modules } from '../../lib/model/modules';
import { Cloud } from '../../virtual-aws/cloud';
import { DynamoDb } from '../../virtual-aws/dynamodb';
import { drawRates } from '../../virtual-aws/faults';
import type { Process, Surroundings } from '../../virtual-aws/process';
import { HOUR, MINUTE, SECOND } from '../../virtual-aws/scheduler';
import type { World } from '../../virtual-aws/world';
import { type Account, Accounts } from './checker/accounts';
import { hasRun, TableView } from './checker/table';
import { type Settings, SOURCES } from './config';
import { Deployment } from './deployment';
import { increment } from './handlers';
import { History } from './history';
import { Operator } from './operator';
import { type Outcome, outcomeOf } from './outcome';
import { Providers } from './providers';
import { LONG_RETENTION } from './single-event';
import { describeCall } from './trace';
import { burst, echo, type Market } from './traffic';
import { Truth } from './truth';

interface Site extends Account {
  readonly deployment: Deployment;
  readonly operator: Operator;
}

/** Two inboxes, each in an account of its own, and the providers that move from one to the other. */
export class Move implements Market {
  readonly truth = new Truth();
  readonly settings: Settings = LONG_RETENTION;
  readonly providers: Providers;
  readonly history: History;
  readonly checker: Accounts;
  readonly old: Site;
  readonly new: Site;
  /** Which inbox the next webhook goes to. */
  target: () => Site = () => this.old;

  private constructor(
    readonly world: World,
    tables: readonly DynamoDb[],
  ) {
    this.providers = new Providers(world, this.truth, (request) => this.target().deployment.post(request));
    this.history = new History(world, this.truth, this.providers.stripe);
    this.checker = new Accounts(world, this.truth);
    [this.old, this.new] = (['old', 'new'] as const).map((name, index) => this.site(name, tables[index]));
  }

  /** Deploys both with the new one paused, plays the story, and has the new one finish all that is left. */
  static async play(world: World, story: (move: Move) => Promise<void>): Promise<Outcome> {
    const tables = [await DynamoDb.open(world), await DynamoDb.open(world, 'other')];
    const move = new Move(world, tables);
    const outcome = await outcomeOf(world, async () => {
      await move.deploy();
      await story(move);
      await move.finish();
    });
    for (const table of tables) await table.close();
    return outcome;
  }

  /** The runbook's steps, from the pause of the old inbox to the resume of the new one. */
  async handOver(): Promise<void> {
    for (const source of SOURCES) await this.old.operator.pauseSource(source);
    await this.bringOver();
    for (const source of SOURCES) await this.new.operator.resumeSource(source);
    this.world.count('moves to another inbox');
  }

  async bringOver(): Promise<void> {
    await this.old.operator.backUp('move');
    await this.new.operator.restore('move');
  }

  private async deploy(): Promise<void> {
    for (const source of SOURCES) {
      const value = `whsec_${source}`;
      this.truth.keys[source].push({ value, generation: '', setAtMs: 0, adoptedAtMs: 0, isTypo: false });
      for (const { operator } of [this.old, this.new]) await operator.setSecret(source, '', value);
      await this.new.operator.pauseSource(source);
    }
    for (const { deployment } of [this.old, this.new]) deployment.startSchedule();
  }

  private async finish(): Promise<void> {
    const { world, providers, truth } = this;
    world.rates = {};
    do await world.sleep(31 * SECOND);
    while (providers.outstanding > 0);
    this.old.deployment.isScheduled = false;
    await this.bringOver();
    truth.areHandlersMended = true;
    await this.untilIdle();
    await this.new.operator.redrive();
    await this.untilIdle();
    this.checker.requireMoved(this.new);
  }

  /** What is still open after an hour is for the checker to report. */
  private async untilIdle(): Promise<void> {
    const { world } = this;
    const isBusy = (): boolean =>
      [...this.new.table.events.values()].some((event) => hasRun(event, 'pending', 'retrying'));
    const giveUpAtMs = world.nowMs + HOUR;
    do await world.sleep(91 * SECOND);
    while (isBusy() && world.nowMs < giveUpAtMs);
  }

  private site(name: Account['name'], dynamodb: DynamoDb): Site {
    const { world, truth, checker } = this;
    const cloud = new Cloud(world, dynamodb);
    const table = new TableView(world, cloud.s3);
    const around: Surroundings = {
      ...{ world, cloud, fetch: this.providers.stripe.fetch },
      onLog: (entry) => checker.logged(entry),
      describe: (call) => `${name}: ${describeCall(call, table)}`,
    };
    dynamodb.onChange = (change) => checker.changed({ name, table }, change);
    const watcher = { answered: checker.answered.bind(checker), nameOf: (key: string) => table.nameOf(key) };
    const deployment = new Deployment(around, this.settings, watcher, (process) => this.handlersIn(name, process));
    return { name, table, deployment, operator: new Operator(around, truth, deployment) };
  }

  private handlersIn(account: Account['name'], process: Process): Modules {
    const { world, truth, checker } = this;
    const handlerOf =
      (name: string): Handler =>
      async (event, context) => {
        const fact = truth.factOf(event);
        if (!fact) return;
        world.note(process.name, `${account}: runs ${name} for ${fact.id}, attempt ${context.attempt}`);
        checker.called(account, name, fact, context.idempotencyKey);
        await process.runtime.clock.sleep(fact.takesMs ?? world.random.between(1, 2 * SECOND));
        const poison = fact.poisons?.destination === name && !truth.areHandlersMended ? fact.poisons.how : undefined;
        if (poison === 'gives up') throw new PermanentError('the handler gave up');
        if (poison || world.strikes('handler throws')) throw new Error('the handler failed');
        if (name === 'ledger') context.transact(increment(`ledger ${fact.occurrence ?? fact.id}`));
        if (name === 'receipt') context.transact(increment(`receipt ${fact.object?.id}`));
      };
    const names = ['ledger', 'mailer', 'receipt'];
    return Object.fromEntries(
      names.map((name) => [`/handlers/${name}.ts`, async () => ({ default: handlerOf(name) })]),
    );
  }
}

/** A move under faults. Retries go on reaching the old inbox, and are merged into the new one while that runs. */
export function playMove(world: World): Promise<Outcome> {
  const { random } = world;
  return Move.play(world, async (move) => {
    const { truth, providers } = move;
    world.rates = drawRates(random);
    const during = async (durationMs: number, ...commands: (() => Promise<void>)[]): Promise<void> => {
      const again = (): void => {
        const fact = random.pick([...truth.facts.values()]);
        if (fact && random.chance(0.5)) providers.deliver([fact]);
        else if (fact) echo(move, fact);
      };
      const acts = [() => burst(move), () => burst(move), again, again, again, ...commands];
      await Promise.all(acts.map((act) => world.sleep(random.between(0, durationMs)).then(act)));
    };
    await during(MINUTE);
    move.target = () => (random.chance(0.6) ? move.new : move.old);
    await during(40 * SECOND, () => move.handOver());
    await during(MINUTE, () => move.bringOver());
  });
}
