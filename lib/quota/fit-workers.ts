import { posix } from 'node:path';
import pMap from 'p-map';
import type { ReconcilerConfig } from '../config/function-configs';
import { laneQueuesOf } from '../lanes/queues';
import { describeError } from '../model/errors';
import { DEFAULT_WORKERS } from '../model/flow';
import type { LambdaSetup } from '../runtime/runtime';
import { laneQueueUrl } from '../store/queue';
import type { Store } from '../store/store';
import type { WorkerLimit } from '../store/worker-limits';
import { LambdaAccount } from './lambda-account';
import { mustTakeTurns, shareOut, type Trigger, workersWithin } from './share-out';

interface Wish extends Pick<Trigger, 'queueName' | 'wanted'> {
  /** Only a lane's. */
  readonly suffix?: string;
}

/** Longer than a sweep lasts. So long after one has set out to change a trigger, its change may yet land. */
const LANDING_MS = 3 * 60_000;

/** False if another sweep has written first, and so is at this work. */
type Save = (limit: WorkerLimit) => Promise<boolean>;

/**
 * Keeps the processor's workers within the account's concurrency quota, so that ingest has room. No deploy could: the
 * quota is not known at synth, and a small one refuses every reservation. Where all fit, it changes nothing.
 */
export function createFitWorkers(setup: LambdaSetup<ReconcilerConfig>, store: Store): () => Promise<void> {
  const { resources, runtime } = setup;
  if (resources.processorName === undefined) return async () => undefined;
  const account = new LambdaAccount(runtime.aws, resources.processorName);

  async function fit(known: WorkerLimit, save: Save): Promise<void> {
    const wishes = wishesOf(setup);
    const quota = await account.quota();
    const allowed = workersWithin(quota);
    const wanted = wishes.reduce((total, wish) => total + wish.wanted, 0);
    if (wanted <= allowed && !known.isLowered) return void (await save({ quota, wanted, resting: [] }));

    const isLanding = runtime.clock.now() < (known.changedAtMs ?? -Infinity) + LANDING_MS;
    const mappings = await account.mappings();
    const pairs = wishes.flatMap((wish) => {
      const mapping = mappings.find(({ queueName }) => queueName === wish.queueName);
      // One that an operator has switched off stays off.
      return mapping ? { wish, mapping, isHeld: mapping.isOff && !known.resting.includes(wish.queueName) } : [];
    });
    const free = pairs.filter(({ isHeld }) => !isHeld);
    const triggers = await pMap(free, async ({ wish: { suffix, ...wish }, mapping }): Promise<Trigger> => {
      if (suffix === undefined) return wish;
      const isInUse = mustTakeTurns(free.length, allowed) && (await store.queue.isInUse(suffix));
      return { ...wish, lane: { isInUse, isResting: mapping.isOff } };
    });
    const { cap, resting } = shareOut(triggers, allowed, runtime.clock.now());
    const changes = pairs
      .map(({ wish, mapping, isHeld }) => ({
        mapping,
        to: { workers: Math.min(wish.wanted, cap), isOff: isHeld || resting.includes(wish.queueName) },
      }))
      .filter(({ mapping, to }) => mapping.workers !== to.workers || mapping.isOff !== to.isOff);

    // First, so that whatever happens next, a later sweep knows what to put back.
    const stillOff = free.filter(({ mapping }) => mapping.isOff).map(({ wish }) => wish.queueName);
    const mayBeOff = new Set([...resting, ...stillOff, ...(isLanding ? known.resting : [])]);
    const isLowered = wanted > allowed || changes.length > 0 || isLanding || undefined;
    const changedAtMs = changes.length > 0 ? runtime.clock.now() : known.changedAtMs;
    if (!(await save({ quota, wanted, isLowered, resting: [...mayBeOff].sort(), changedAtMs }))) return;
    for (const { mapping, to } of changes.filter(({ mapping }) => mapping.isSettled)) {
      await account.change(mapping, to);
      const detail = `${mapping.queueName} has ${to.isOff ? 'no' : to.workers} workers, under a quota of ${quota}`;
      runtime.log({ level: 'info', message: 'workers-fitted', detail });
    }
  }

  return async () => {
    let known = await store.workerLimits.get();
    const save: Save = async (limit) => {
      const saved = await store.workerLimits.replace(known, limit);
      known = saved ?? known;
      return saved !== undefined;
    };
    await fit(known, save).catch((error: unknown) => {
      const problem = describeError(error);
      runtime.log({ level: 'error', message: 'workers-not-fitted', detail: problem });
      return save({ ...known, problem });
    });
  };
}

function wishesOf({ config, resources }: LambdaSetup<ReconcilerConfig>): Wish[] {
  const { queueUrl, delayQueueUrls, workers = DEFAULT_WORKERS, mainWorkers = workers } = resources;
  return [
    ...[queueUrl, ...Object.values(delayQueueUrls)].map((url) => ({
      queueName: posix.basename(url),
      wanted: mainWorkers,
    })),
    ...laneQueuesOf(config.destinations, workers).map(({ suffix, workers: wanted }) => ({
      queueName: posix.basename(laneQueueUrl(resources, suffix)),
      wanted,
      suffix,
    })),
  ];
}
