import { MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { QUEUE_URL } from '../../virtual-aws/sqs';
import type { Call } from '../../virtual-aws/wire';
import { HANDLER_TIMEOUT_MS, type Settings } from './config';
import { LONG_RETENTION } from './single-event';
import type { Stage } from './stage';
import { poisoned, type Story, story, strikeOnce } from './story';
import type { Fact } from './truth';

const limited = (...limits: NonNullable<Settings['limits']>): Settings => ({ ...LONG_RETENTION, limits });

const TWO_LANES_UNDER_A_QUOTA: Settings = {
  ...limited({ ledger: { concurrency: 4 }, mailer: { concurrency: 4 } }),
  quota: 10,
};

/** `feed` events go to `ledger` alone. Stripe's go to `mailer` too, and a paid invoice also to `receipt`. */
export const LANE_STORIES: Record<string, Story> = {
  'hang-fills-the-pool': story(LONG_RETENTION, async (stage) => {
    const { world, history } = stage;
    await send(stage, 24, () => poisoned(history.use('usage.added'), 'hangs'));
    const [other] = await send(stage, 1, () => history.changeCustomer('cus_1'));
    await world.sleep(HANDLER_TIMEOUT_MS + 5 * SECOND);
    requireStarted(stage, 'mailer', other, 'while ledger hung');
    stage.truth.areHandlersMended = true;
  }),

  'two-in-the-side-lane': story(LONG_RETENTION, async (stage) => {
    const { world, history } = stage;
    await send(stage, 60, () => poisoned(history.use('usage.added'), 'hangs'));
    await send(stage, 1, () => poisoned(history.changeCustomer('cus_1'), 'hangs', 'mailer'));
    await world.sleep(2 * HANDLER_TIMEOUT_MS + 5 * SECOND);
    const [later] = await send(stage, 1, () => history.changeCustomer('cus_2'));
    await world.sleep(2 * SECOND);
    requireStarted(stage, 'mailer', later, 'beside ledger in the side lane');
    world.require(
      world.counts['moves back to the main lane'] === 1,
      'others-go-on',
      'mailer did not come back from the side lane',
    );
    stage.truth.areHandlersMended = true;
  }),

  'lanes-meet-on-one-event': story(
    limited({ ledger: { concurrency: 1 }, mailer: { concurrency: 1 } }),
    async (stage) => {
      const [fact] = await send(stage, 1, () =>
        Object.assign(stage.history.bill('in_1', 'invoice.paid'), { takesMs: SECOND }),
      );
      await stage.comeToRest();
      stage.world.require(
        stage.world.counts['events running in two lanes at once'] === 2,
        'others-go-on',
        `${fact.id} ran in turns`,
      );
      requireOneAttemptEach(stage);
    },
  ),

  'lane-commit-without-reply': story(limited({ ledger: { concurrency: 1 } }), async (stage) => {
    strikeOnce(stage.world, { 'processor TransactWriteItems': 'every reply lost' });
    await send(stage, 1, () => stage.history.changeCustomer('cus_1'));
  }),

  'claim-and-write-come-again': story(limited({ ledger: { concurrency: 1 } }), async (stage) => {
    const { world, cloud, history } = stage;
    const { onApplied } = cloud;
    const writes: Call[] = [];
    cloud.onApplied = (call) => {
      if (call.caller.name.startsWith('processor') && call.input.Key?.pk.S.startsWith('e-')) writes.push(call);
      onApplied(call);
    };
    const pausing = stage.operator.pauseFor('mailer', MINUTE);
    await world.sleep(15 * SECOND);
    await send(stage, 1, () => history.changeCustomer('cus_1'));
    await world.sleep(5 * SECOND);
    // The SDK's first tries of the main lane's claim and write arrive after the other lane has committed.
    for (const call of writes.slice(0, 2))
      await new Promise((resolve) => world.after(0, () => cloud.apply(call).then(resolve, resolve)));
    await pausing;
  }),

  'late-nudges-under-a-rate': story(limited({ ledger: { everyMs: SECOND } }), async (stage) => {
    const { world, cloud, history } = stage;
    cloud.sqs.maxLatenessMs = 4 * SECOND;
    // The read just before a start is what can make it late.
    world.script = ({ operation, key }) =>
      operation === 'GetItem' && key?.startsWith('g-') && world.random.chance(0.4) ? 'slow call' : undefined;
    await send(stage, 80, () => history.use('usage.added'));
    await stage.comeToRest();
    requireOneAttemptEach(stage);
  }),

  'retries-under-a-rate': story(limited({ ledger: { everyMs: 10 * MINUTE } }), async (stage) => {
    await send(stage, 1, () => stage.history.use('usage.added'));
    await send(stage, 1, () => poisoned(stage.history.use('usage.added'), 'throws'));
  }),

  'asked-to-wait': story(limited({ ledger: { everyMs: 400 } }), async (stage) => {
    const { history } = stage;
    await send(stage, 1, () =>
      Object.assign(history.use('usage.added'), { takesMs: SECOND, asksToWaitMs: 30 * SECOND }),
    );
    await send(stage, 12, () => history.use('usage.added'));
  }),

  'concurrency-lowered': story(
    limited({ ledger: { concurrency: 4, isByTenant: true } }, { ledger: { concurrency: 1, isByTenant: true } }),
    async (stage) => {
      await send(stage, 20, () => Object.assign(stage.history.use('usage.added'), { takesMs: 3 * SECOND }));
      await stage.operator.deploy(0);
      await stage.comeToRest();
      requireOneAttemptEach(stage);
    },
  ),

  'lane-removed': story(limited({ ledger: { everyMs: 10 * MINUTE } }, {}), async (stage) => {
    await send(stage, 5, () => stage.history.use('usage.added'));
    await stage.operator.deploy(5 * SECOND);
    await stage.comeToRest();
    requireOneAttemptEach(stage);
  }),

  'lane-added-under-a-worker': story(limited({}, { ledger: { concurrency: 1 } }), async (stage) => {
    const { history, operator, world } = stage;
    const [fact] = await send(stage, 1, () => Object.assign(history.use('usage.added'), { takesMs: 8 * SECOND }));
    await world.sleep(SECOND);
    await operator.deploy(0);
    await operator.nudge(stage.listed(fact), 'ledger');
    await stage.comeToRest();
    requireOneAttemptEach(stage);
  }),

  'releases-disagree': story(
    limited({ ledger: { concurrency: 1 } }, { ledger: { concurrency: 1, isByTenant: true } }),
    async (stage) => {
      const { world, deployment, history } = stage;
      // Each nudge meets a processor for which it is in the wrong group.
      world.script = ({ operation, caller }) => {
        if (operation === 'SendMessage' && !caller.startsWith('reconciler'))
          deployment.release.processor = 3 - deployment.release.processor;
        return undefined;
      };
      await send(stage, 1, () => history.use('usage.added'));
      await world.sleep(30 * SECOND);
      world.script = undefined;
    },
  ),

  'redelivered-under-its-claim': story(LONG_RETENTION, async (stage) => {
    const { world, history, cloud, checker } = stage;
    await send(stage, 2, () => Object.assign(history.bill('in_1', 'invoice.updated'), { takesMs: 5 * SECOND }));
    await world.sleep(SECOND);
    cloud.sqs.showEarly(QUEUE_URL);
    await world.sleep(2 * SECOND);
    world.require(
      checker.flow.starts.length === 1,
      'object-in-one-worker',
      "an object's next event started while its first still ran",
    );
  }),

  'lanes-take-turns': story(TWO_LANES_UNDER_A_QUOTA, async (stage) => {
    await stage.checker.quota.requireFit();
    await send(stage, 2, () => stage.history.changeCustomer('cus_1'));
    await stage.comeToRest();
    stage.cloud.triggers.quota = 1_000;
    await stage.checker.quota.requireAsDeployed();
  }),

  // The second sweep of the minute fails, and has read the triggers' record before the first put a lane to rest.
  'two-sweeps-fit-at-once': story(TWO_LANES_UNDER_A_QUOTA, async ({ world, deployment, cloud, checker }) => {
    strikeOnce(world, { 'reconciler GetAccountSettings': 'every reply lost' });
    await Promise.all([1, 2].map(() => deployment.reconcile({ task: 'sweep' })));
    cloud.triggers.quota = 1_000;
    await checker.quota.requireAsDeployed();
  }),

  // A sweep finds the lane still on, though the call that puts it to rest is on its way.
  'lane-put-to-rest-late': story(TWO_LANES_UNDER_A_QUOTA, async ({ world, deployment, cloud, checker }) => {
    let updates = 0;
    world.script = ({ operation }) =>
      operation === 'UpdateEventSourceMapping' && ++updates === 3 ? 'late call' : undefined;
    const first = deployment.reconcile({ task: 'sweep' });
    while (updates < 3) await world.sleep(10);
    cloud.triggers.quota = 1_000;
    await Promise.all([first, deployment.reconcile({ task: 'sweep' })]);
    await world.sleep(30 * SECOND);
    await checker.quota.requireAsDeployed();
  }),

  'resumed-beside-a-lane': story(limited({ ledger: { everyMs: 25 * MINUTE } }), async (stage) => {
    const { world, history, operator } = stage;
    const pausing = operator.pauseFor('mailer', 25 * MINUTE + 8 * SECOND);
    await world.sleep(15 * SECOND);
    await send(stage, 1, () => history.use('usage.added'));
    // Its ledger waits for the rate, and writes between the resume and the next sweep.
    const [fact] = await send(stage, 1, () => history.changeCustomer('cus_1'));
    await pausing;
    await world.sleep(2 * MINUTE);
    requireStarted(stage, 'mailer', fact, 'after its resume');
  }),
};

async function send({ world, providers }: Stage, count: number, make: () => Fact): Promise<Fact[]> {
  const facts = Array.from({ length: count }, make);
  for (const fact of facts) {
    providers.deliver([fact]);
    await world.sleep(100);
  }
  return facts;
}

function requireStarted({ world, checker }: Stage, destination: string, { id }: Fact, when: string): void {
  const hasStarted = checker.flow.starts.some(({ name, event }) => name === destination && event.id === id);
  world.require(hasStarted, 'others-go-on', `${destination} for ${id} did not start ${when}`);
}

function requireOneAttemptEach({ world, checker }: Stage): void {
  for (const { id, runs } of checker.table.events.values())
    for (const [name, { attempts }] of Object.entries(runs))
      world.require(attempts === 1, 'waiting-is-free', `${name} for ${id} spent ${attempts} attempts, and none failed`);
}
