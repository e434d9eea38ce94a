import { drawRates } from '../../virtual-aws/faults';
import type { Random } from '../../virtual-aws/random';
import { DAY, MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { World, type WorldOptions } from '../../virtual-aws/world';
import { type Limit, type Settings, SOURCES } from './config';
import {
  addAndRemoveTenant,
  backfill,
  eraseAmidEvents,
  eraseOwnerOf,
  renumber,
  replayObjects,
  restoreLater,
  rotate,
} from './episodes';
import { playMove } from './move';
import type { Outcome } from './outcome';
import { Stage } from './stage';
import { burst, echo, FILLER_BYTES } from './traffic';
import { type Fact, RENUMBERED } from './truth';

const MAX_BAD_TIMINGS = 8;
const MAX_RESENDS = 3;
/** One seed in so many moves an inbox to another. */
const MOVE_EVERY = 10;

/** One seed: minutes of traffic, commands and faults; then calm, in which all work must end; then recovery. */
export function runSeed(seed: number, options?: WorldOptions): Promise<Outcome> {
  const world = new World(seed, options);
  if (seed % MOVE_EVERY === 0) return playMove(world);
  const { random } = world;
  const settings = drawSettings(random);
  world.note('story', `seed ${seed}: ${JSON.stringify(settings)}`);

  return Stage.play(world, settings, async (stage) => {
    world.rates = drawRates(random);
    stage.cloud.sqs.extraDepth = random.pick([0, 0, 5_000]);
    stage.checker.onExpiry = resender(stage);
    await storm(stage, random.between(2 * MINUTE, 7 * MINUTE));
    world.rates = {};
    world.note('story', 'the faults stop');
    if (world.counts['command: restore']) await stage.operator.resumeAll();
    if (settings.quota) await raiseQuota(stage);
    await finishCommands(stage);
    await stage.comeToRest();
    await recover(stage);
    stage.checker.onExpiry = () => undefined;
    await stage.expireAll();
  });
}

function drawSettings(random: Random): Settings {
  return {
    retentionMs: random.pick([2 * MINUTE, 10 * MINUTE, 35 * DAY]),
    reorders: random.chance(0.3),
    refetch: random.pick([undefined, undefined, 'on-doubt', 'always'] as const),
    polls: random.chance(0.6),
    filters: random.chance(0.5),
    renames: random.chance(0.4),
    postgres: random.pick([undefined, undefined, 'context.db', 'context.mark'] as const),
    route: random.chance(0.5),
    tenants: random.chance(0.35),
    subjects: random.chance(0.5),
    mirror: random.chance(0.5),
    transform: random.chance(0.25),
    quota: random.chance(0.2) ? random.pick([10, 14, 20]) : undefined,
    limits: random.chance(0.6) ? [1, 2, 3].map(() => drawLimits(random)) : undefined,
  };
}

function drawLimits(random: Random): Record<string, Limit | undefined> {
  const draw = (): Limit | undefined => {
    const concurrency = random.pick([undefined, 1, 2]);
    const everyMs = random.pick([undefined, undefined, 200, 3 * SECOND, 20 * SECOND]);
    return random.chance(0.7) && (concurrency ?? everyMs)
      ? { concurrency, everyMs, isByTenant: random.chance(0.4) }
      : undefined;
  };
  return {
    ledger: draw(),
    mailer: draw(),
    receipt: draw(),
    route: draw(),
    copy: random.chance(0.4) ? draw() : undefined,
  };
}

async function storm(stage: Stage, durationMs: number): Promise<void> {
  const { world, history, providers, operator, settings } = stage;
  const { random } = world;
  const actors: Promise<unknown>[] = [world.sleep(durationMs)];
  const sometime = (times: number, act: () => unknown): void => {
    for (let time = 0; time < times; time++) actors.push(world.sleep(random.between(0, durationMs)).then(act));
  };
  const maybe = (isPossible: unknown = true, chance = 0.4): number =>
    Number(Boolean(isPossible) && random.chance(chance));
  const disturbances: ((fact: Fact) => unknown)[] = [
    ({ source }) => operator.replay({ source }),
    (fact) => operator.replay(stage.listed(fact)),
    () => operator.redrive(),
    () => operator.redriveInAwsConsole(),
    (fact) =>
      operator.rerun(stage.listed(fact), random.pick(['mailer', settings.route ? 'route' : 'mailer', 'ledger'])),
    (fact) => operator.discard(stage.listed(fact)),
    (fact) => operator.erase(stage.listed(fact)),
    (fact) => random.chance(0.5) && operator.eraseObject(fact),
    (fact) => random.chance(0.5) && hasOwner(stage, fact) && eraseOwnerOf(stage, fact),
    (fact) => providers.deliver([fact]),
    (fact) => echo(stage, fact),
  ];
  stage.onWrite = (fact) => {
    if (!isOrdinary(fact) || (world.counts['bad timing'] ?? 0) >= MAX_BAD_TIMINGS || !world.strikes('bad timing'))
      return;
    if (random.chance(0.4)) providers.deliver([fact]);
    else world.spawn(0, async () => random.pick(disturbances)(fact));
  };

  sometime(random.between(3, 6), () => burst(stage));
  sometime(random.between(0, 3), () => withAny(stage, (fact) => echo(stage, fact)));
  sometime(1, () => replayCopy(stage));
  sometime(maybe(true, 0.25), () => eraseAmidEvents(stage));
  sometime(maybe(true, 0.25), () =>
    providers.announce([history.garble(random.pick(['billing', 'feed'] as const), random.pick(FILLER_BYTES))]),
  );
  sometime(random.between(0, 6), () => withAny(stage, random.pick(disturbances)));
  sometime(random.between(1, 4), () => providers.forge());
  sometime(maybe(), () =>
    operator.pauseFor(random.pick(['ledger', settings.route ? 'route' : 'mailer']), random.between(SECOND, 2 * MINUTE)),
  );
  sometime(maybe(), () => operator.pauseSourceFor(random.pick(SOURCES), random.between(SECOND, 2 * MINUTE)));
  sometime(maybe(), () => rotate(stage, random.pick(SOURCES)));
  sometime(maybe(settings.subjects), () =>
    withAny(stage, (fact) => hasOwner(stage, fact) && eraseOwnerOf(stage, fact)),
  );
  sometime(maybe(true, 0.15), () => renumber(stage));
  sometime(maybe(canBackfill(settings), 0.6), () => backfill(stage));
  sometime(maybe(true, 0.25), () => replayObjects(stage, settings.mirror ? random.pick(['copy', 'mailer']) : 'mailer'));
  // An event that has expired is forgotten, so a backup from before then would rightly run it again.
  sometime(maybe(settings.retentionMs > DAY, 0.6), () => restoreLater(stage, random.between(0, 2 * MINUTE)));
  if (settings.tenants) {
    sometime(random.between(1, 2), () => burst(stage, 'shops'));
    sometime(random.between(1, 2), () => providers.impersonate('shop-a', 'shop-b'));
    sometime(1, () => providers.impersonate('shop-b', 'shop-a'));
    sometime(maybe(), () => rotate(stage, 'shop-a'));
    sometime(maybe(), () => addAndRemoveTenant(stage));
  }
  sometime(3, () => {
    if (!world.strikes('Secrets Manager outage')) return;
    world.note('secrets', 'goes down');
    stage.cloud.secretsDownUntilMs = world.nowMs + random.between(SECOND, 2 * MINUTE);
  });
  sometime(settings.renames || settings.limits ? 1 : maybe(), async () => {
    if (settings.renames) world.count('renames');
    await operator.deploy(40 * SECOND);
    await operator.replay({ destination: 'audit' });
    if (settings.renames) await operator.replay({ destination: random.pick(['ledger', 'mailer', 'receipt']) });
  });
  await Promise.all(actors);
}

/** The invoice whose versions start again has no place in an order of versions, so nothing else disturbs it. */
function isOrdinary({ object }: Fact): boolean {
  return object?.id !== RENUMBERED;
}

function withAny({ world, truth }: Stage, act: (fact: Fact) => unknown): unknown {
  const facts = [...truth.facts.values()].filter(isOrdinary);
  return facts.length > 0 && act(world.random.pick(facts));
}

function hasOwner({ settings }: Stage, { shop, subject }: Fact): boolean {
  return Boolean(shop ?? (settings.subjects && subject));
}

/** It needs an API key, and the source's filter asks for a field that only webhooks have. */
function canBackfill({ polls, filters }: Settings): boolean {
  return Boolean(polls && !filters);
}

/** As an event expires, its namesakes and copies may come again. */
function resender({ world, providers, truth }: Stage): (expired: Fact) => void {
  let left = MAX_RESENDS;
  return (expired) => {
    for (const fact of truth.facts.values()) {
      const isNamesake = fact.providerId === expired.providerId && fact !== expired;
      const isCopy = fact.occurrence !== undefined && fact.occurrence === expired.occurrence;
      if (world.random.chance(isNamesake ? 0.7 : isCopy ? 0.2 : 0) && left-- > 0)
        providers.deliver([fact], world.random.pick([0, 0, 5 * SECOND]));
    }
  };
}

async function replayCopy(stage: Stage): Promise<void> {
  const copies = stage.checker.table.stays.filter(({ isCopy, untilMs }) => isCopy && untilMs === undefined);
  if (copies.length > 0) await stage.operator.replay(stage.listed(stage.world.random.pick(copies).fact));
}

async function raiseQuota(stage: Stage): Promise<void> {
  const { world, cloud, checker } = stage;
  await checker.quota.requireFit();
  // Sometimes the lanes must do all their work in turns.
  if (world.random.chance(0.3)) await stage.comeToRest();
  cloud.triggers.quota = 1_000;
  await checker.quota.requireAsDeployed();
}

/** Under faults the long commands seldom get to their ends, and the indexes show too little to judge an erasure by. */
async function finishCommands(stage: Stage): Promise<void> {
  const { world, truth, settings } = stage;
  if (truth.hasBackfilled && !world.counts['backfills completed']) await backfill(stage);
  if (world.counts['command: objects replay']) await replayObjects(stage, settings.mirror ? 'copy' : 'mailer');
  if (world.random.chance(0.3)) await withAny(stage, (fact) => hasOwner(stage, fact) && eraseOwnerOf(stage, fact));
}

/** With the handlers mended, every dead event must come back, by either way, however long it has lain. */
async function recover(stage: Stage): Promise<void> {
  const { world, operator, checker, providers, truth } = stage;
  // Before any time passes, or an event that comes again could die, and have no letter yet for the redrive.
  truth.areHandlersMended = true;
  if (stage.settings.renames && world.random.chance(0.5)) {
    world.count('second renames');
    await operator.deploy(5 * SECOND);
  }
  if (checker.dead().length > 0) {
    if (world.random.chance(0.5)) {
      operator.redriveInAwsConsole();
    } else {
      await stage.skip(world.random.pick([0, 40 * DAY]));
      await operator.redrive();
    }
    await stage.comeToRest();
    checker.requireRevived();
  }
  for (const signer of stage.signers) await providers.useExpiredKeys(signer);
  if (world.random.chance(0.5)) await replayCopy(stage);
  // These bring back what was discarded, and what was skipped in favour of it.
  await operator.replay({ status: 'discarded' });
  await operator.replay({});
  await stage.comeToRest();
  checker.requireAllDone();
  stage.route.requireNewest();
  const unparsed = checker.dead();
  for (const { key } of unparsed) await operator.discard(stage.listed(checker.table.facts.get(key) as Fact));
  if (unparsed.length > 0) await stage.comeToRest();
}
