import { DAY, MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { OVERLAP_MS, RETRY_MS, type Settings } from './config';
import { ERASURE_STORIES } from './erasure-stories';
import { LANE_STORIES } from './lane-stories';
import { LIFE_STORIES } from './life-stories';
import { OBJECT_STORIES } from './object-stories';
import { POSTGRES_STORIES } from './postgres-stories';
import { RESTORE_STORIES } from './restore-stories';
import { ROUTE_STORIES } from './route-stories';
import { LONG_RETENTION } from './single-event';
import type { Stage } from './stage';
import { poisoned, type Story, story, strikeOnce } from './story';
import { TENANT_STORIES } from './tenant-stories';
import { DIFFERENCES, type Fact, TYPO_PREFIX } from './truth';

const SHORT_RETENTION: Settings = { retentionMs: 10 * MINUTE };

/** Runs whose faults are placed by hand. Unlike a seed, each keeps its meaning when the code makes other calls. */
export const STORIES: Record<string, Story> = {
  'crash-after-commit': story(LONG_RETENTION, async ({ world, history, providers }) => {
    strikeOnce(world, { 'processor TransactWriteItems': 'crash after the call' });
    providers.deliver([history.use('usage.added')]);
  }),

  'crash-after-outside-effect': story(LONG_RETENTION, async ({ world, history, providers, checker }) => {
    const fact = history.changeCustomer('cus_1');
    let hasStruck = false;
    world.script = () => {
      if (hasStruck || checker.effects.tally(fact, 'mailer').effects === 0) return undefined;
      hasStruck = true;
      return 'crash before the call';
    };
    providers.deliver([fact]);
  }),

  'commit-without-reply': story(LONG_RETENTION, async ({ world, history, providers }) => {
    strikeOnce(world, { 'processor TransactWriteItems': 'every reply lost' });
    providers.deliver([history.use('usage.added')]);
  }),

  'punctual-retry': story(LONG_RETENTION, async ({ world, history, providers, checker }) => {
    const fact = poisoned(history.use('usage.added'), 'throws');
    providers.deliver([fact]);
    await world.sleep(Number(RETRY_MS[0]) + MINUTE + 5 * SECOND);
    const { lastAttempt } = checker.effects.tally(fact, 'ledger');
    world.require(
      lastAttempt === 2,
      'retry-is-punctual',
      `the retry of ${fact.id} did not come with the first sweep after its wait`,
    );
  }),

  'typo-then-secret': story(LONG_RETENTION, async ({ world, history, providers, operator, truth }) => {
    await operator.setSecret('feed', TYPO_PREFIX);
    await world.sleep(MINUTE);
    strikeOnce(world, { 'operator UpdateSecretVersionStage': 'crash after the call' });
    await operator.setSecret('feed');
    providers.deliver([history.use('usage.added')]);
    await world.sleep(10 * SECOND);
    world.require(
      world.counts['events under a secret before the previous'] === 1,
      'rotation-loses-nothing',
      'the first secret was lost',
    );
    // The first secret has now ended, though the typo has not.
    await world.sleep(Number(truth.keys.feed[1]?.setAtMs) + OVERLAP_MS - world.nowMs);
    await providers.useExpiredKeys('feed');
  }),

  'listed-late': story({ ...LONG_RETENTION, polls: true }, async ({ history }) => {
    history.changeCustomer('cus_1', { listedAfterMs: 5 * MINUTE });
  }),

  'namesakes-at-once': story(LONG_RETENTION, async (stage) => {
    const { history, providers } = stage;
    const first = history.bill('in_1', 'invoice.paid', 9_000);
    const facts = [first, ...DIFFERENCES.map((by) => history.namesakeOf(first, by) as Fact)];
    for (const fact of [...facts, ...facts]) providers.deliver([fact]);
    await stage.comeToRest();
    await stage.expireAll();
  }),

  // The same states meet in both orders, so whichever should win, it comes second in one of them.
  'namesakes-tie': tie((facts) => facts),
  'namesakes-tie-reversed': tie((facts) => facts.toReversed()),

  'namesake-only-listed': story({ ...LONG_RETENTION, polls: true }, async ({ world, history, providers }) => {
    const first = history.changeCustomer('cus_2');
    providers.deliver([first]);
    await world.sleep(SECOND);
    history.namesakeOf(first, 'tenant');
  }),

  'namesake-outlives-first': story(SHORT_RETENTION, async (stage) => {
    const first = stage.history.use('usage.added');
    stage.providers.deliver([first]);
    await stage.skip(5 * MINUTE);
    await outlive(stage, first, stage.history.namesakeOf(first, 'distinct') as Fact);
  }),

  'namesake-meets-worker': story(SHORT_RETENTION, async (stage) => {
    const { world, history, providers, checker } = stage;
    const first = history.use('usage.added');
    const second = history.namesakeOf(first, 'distinct') as Fact;
    // The worker has read the first event before the second comes, and records its success afterwards.
    strikeOnce(world, { 'processor TransactWriteItems': 'late copy' });
    providers.deliver([first]);
    while (checker.effects.tally(first, 'ledger').lastAttempt === 0) await world.sleep(10);
    providers.deliver([poisoned(second, 'gives up')]);
    await stage.comeToRest();
    await outlive(stage, first, second);
  }),

  'copies-at-once': story(LONG_RETENTION, async ({ history, providers }) => {
    const first = history.bill('in_1', 'invoice.paid', 0, { occurrence: 'payment' });
    for (const fact of [first, history.copyOf(first), history.copyOf(first)]) providers.deliver([fact]);
  }),

  'copy-after-retention': story(SHORT_RETENTION, async (stage) => {
    const { world, history, providers, operator, checker } = stage;
    const first = history.bill('in_1', 'invoice.updated', 0, { occurrence: 'update' });
    const copy = history.copyOf(first);
    providers.deliver([first]);
    await world.sleep(SECOND);
    await stage.skip(11 * MINUTE);
    for (const fact of [first, copy]) providers.deliver([fact]);
    await world.sleep(5 * SECOND);
    await operator.replay({});
    await world.sleep(5 * SECOND);
    await operator.replay(stage.listed(copy));
    await world.sleep(5 * SECOND);
    world.require(
      checker.effects.commits.has(`ledger ${copy.id}`),
      'has-its-effect',
      `a replay by id did not run ${copy.id}`,
    );
  }),

  'unparseable-at-filter': story({ ...LONG_RETENTION, filters: true }, async (stage) => {
    for (const source of ['billing', 'feed'] as const) stage.providers.deliver([stage.history.garble(source)]);
    await stage.comeToRest();
    stage.checker.requireAllDone();
  }),

  'renamed-twice': story({ ...LONG_RETENTION, renames: true }, async (stage) => {
    const { history, providers, operator, truth } = stage;
    providers.deliver([history.bill('in_1', 'invoice.paid')]);
    providers.deliver([poisoned(history.use('usage.added'), 'gives up')]);
    for (const release of [2, 3]) {
      await stage.comeToRest();
      await operator.deploy(5 * SECOND);
      truth.areHandlersMended = release === 3;
      providers.deliver([history.bill('in_1', 'invoice.paid')]);
      await operator.replay({ destination: 'ledger' });
    }
    await stage.comeToRest();
    stage.checker.requireAllDone();
  }),

  'stray-body-retried': story(LONG_RETENTION, async (stage) => {
    const { world, history, providers, deployment, cloud } = stage;
    strikeOnce(world, { 'ingest PutItem': 'crash before the call' });
    providers.deliver([history.bill('in_1', 'invoice.updated', 9_000)]);
    // The sweep finds the body between the crash and the provider's retry.
    while (cloud.s3.objects.size === 0) await world.sleep(10);
    await deployment.reconcile({ task: 'sweep' });
    await stage.comeToRest();
    await stage.skip(3 * DAY);
    await deployment.reconcile({ task: 'sweep' });
  }),

  ...ERASURE_STORIES,
  ...LIFE_STORIES,
  ...OBJECT_STORIES,
  ...RESTORE_STORIES,
  ...TENANT_STORIES,
  ...LANE_STORIES,
  ...POSTGRES_STORIES,
  ...ROUTE_STORIES,

  // The rest are faults that the simulation has found.
  'replay-after-crash': story(LONG_RETENTION, async ({ world, history, providers, operator, truth }) => {
    const fact = poisoned(history.use('usage.added'), 'kills its process');
    providers.deliver([fact]);
    await world.sleep(SECOND);
    truth.areHandlersMended = true;
    await operator.replay({ id: fact.id });
  }),

  'crash-after-lost-history': story({ ...SHORT_RETENTION, polls: true }, async (stage) => {
    stage.history.changeCustomer('cus_1');
    await stage.skip(20 * MINUTE);
    strikeOnce(stage.world, { 'reconciler PutItem': 'crash after the call' }, 'c-live-');
    await stage.deployment.reconcile({ task: 'polls' });
  }),

  'duplicate-during-expiry': story(SHORT_RETENTION, async (stage) => {
    const { world, history, providers } = stage;
    const fact = history.bill('in_1', 'invoice.updated', 9_000);
    providers.deliver([fact]);
    await stage.comeToRest();
    await stage.skip(11 * MINUTE);
    // The sweep's first try at deleting the body arrives after the event has been stored anew.
    strikeOnce(world, { 'reconciler DeleteObject': 'late copy' });
    await stage.deployment.reconcile({ task: 'sweep' });
    providers.deliver([fact]);
  }),

  'copy-with-dead-run': story(LONG_RETENTION, async (stage) => {
    const { world, history, providers, operator, checker } = stage;
    const first = history.bill('in_1', 'invoice.paid', 0, { occurrence: 'payment' });
    providers.deliver([first]);
    await world.sleep(5 * SECOND);
    // Two destinations die before the inbox can tell that this is a copy, and the third is paused meanwhile.
    const pausing = operator.pauseFor('mailer', 5 * MINUTE);
    await world.sleep(15 * SECOND);
    world.script = ({ caller, operation }) =>
      caller.startsWith('processor') && operation === 'PutItem' && checker.dead().length === 0
        ? 'throttled'
        : undefined;
    providers.deliver([history.copyOf(first)]);
    await pausing;
    world.script = undefined;
    world.require(checker.dead().length > 0, 'program', 'no destination died');
    await stage.comeToRest();
    await operator.redrive();
  }),

  'namesakes-tie-after-retention': story(SHORT_RETENTION, async (stage) => {
    const { world, history, providers } = stage;
    const first = history.bill('in_1', 'invoice.updated');
    providers.deliver([first]);
    await world.sleep(SECOND);
    await stage.skip(11 * MINUTE);
    providers.deliver([history.namesakeOf(first, 'distinct', true) as Fact]);
  }),
};

function tie(inOrder: (facts: Fact[]) => Fact[]): Story {
  return story(LONG_RETENTION, async ({ world, history, providers }) => {
    const first = history.bill('in_1', 'invoice.updated');
    for (const fact of inOrder([first, history.namesakeOf(first, 'distinct', true) as Fact])) {
      providers.deliver([fact]);
      await world.sleep(SECOND);
    }
  });
}

/** Sends `second` while `first` holds their id, and again once `first` has expired. */
async function outlive(stage: Stage, first: Fact, second: Fact): Promise<void> {
  const { world, providers, checker } = stage;
  providers.deliver([second]);
  while (checker.table.eventsOf(first).length > 0) await world.sleep(MINUTE);
  world.require(checker.table.eventsOf(second).length > 0, 'program', `${second.id} expired too soon`);
  providers.deliver([second]);
}
