import pMap from 'p-map';
import type { ReconcilerConfig } from '../config/function-configs';
import { correctionOf } from '../intake/corrections';
import type { Intake } from '../intake/intake';
import { describeError } from '../model/errors';
import { logged } from '../model/logged-error';
import { isInDoubt, versionToReach } from '../model/object';
import { REFETCH_TIMEOUT_MS } from '../model/time-budget';
import type { LambdaSetup } from '../runtime/runtime';
import type { StoredObject } from '../store/object-item';
import type { Store } from '../store/store';
import { inBatches } from '../store/streams';
import { parsePayload } from '../template/payload';
import { createRefetch } from './refetch';

const BATCH_SIZE = 4;
const FIRST_WAIT_MS = 2_000;
/** The wait between two refetches of one object doubles this many times, to about an hour. */
const MAX_DOUBLINGS = 11;
/** After so many failures in a row, a source's API is taken to be down until the next pass. */
const MAX_FAILURES = 8;

const CLAIM_MS = 2 * REFETCH_TIMEOUT_MS;

/** Asks the provider about objects that stay in doubt. What it says goes through the queue, as an event. */
export interface DoubtSettler {
  /** Those whose turn has come. */
  settleDue(stopAtMs: number): Promise<void>;
  /** All of one source's. Resolves to why some were left, if any were. */
  settleSource(source: string, stopAtMs: number): Promise<string | undefined>;
}

export function createDoubtSettler(setup: LambdaSetup<ReconcilerConfig>, store: Store, intake: Intake): DoubtSettler {
  const { config, runtime } = setup;
  const { clock, log } = runtime;
  const refetch = createRefetch(setup, store);

  async function topPayload({ source, top }: StoredObject): Promise<unknown> {
    const event = await store.events.get(source, top.eventId);
    const body = event && (await store.bodies.read(event.packedBody));
    return body && parsePayload(body, event.format);
  }

  async function settle({ source: name, objectId }: StoredObject): Promise<void> {
    const source = config.sources[name];
    const known = source?.refetch && (await store.objects.read(name, objectId));
    if (!source || !known || !isInDoubt(known.object)) return;

    const fetched = await refetch(source, known, await topPayload(known.object));
    // An API that lags behind its own webhooks settles nothing.
    if (fetched === 'unsupported' || fetched.version.value < (versionToReach(known.object)?.value ?? 0n)) return;
    const destinations = Object.values(config.destinations);
    const { event, takers } = await correctionOf(store, source, destinations, known, fetched, clock.now());
    await intake.acceptCorrection(source, event, takers);
  }

  /** Resolves to the failure, if there is one. `failures` counts those in a row, by source. */
  async function trySettle(
    object: StoredObject | undefined,
    failures: Map<string, number>,
  ): Promise<string | undefined> {
    if (!object || (failures.get(object.source) ?? 0) >= MAX_FAILURES) return undefined;
    const { source, objectId } = object;
    try {
      await settle(object);
      failures.delete(source);
      return undefined;
    } catch (error) {
      failures.set(source, (failures.get(source) ?? 0) + 1);
      const detail = describeError(error);
      log({ level: 'warn', message: 'refetch-failed', source, objectId, ...logged(error), privateDetail: detail });
      return `could not refetch ${objectId}: ${detail}`;
    }
  }

  // One object that cannot be read, as after a rollback, must not end the pass for the others.
  function passOver(error: unknown): undefined {
    log({ level: 'warn', message: 'refetch-failed', detail: describeError(error) });
  }

  const isTimeUp = (stopAtMs: number): boolean => clock.now() + REFETCH_TIMEOUT_MS >= stopAtMs;

  return {
    async settleDue(stopAtMs) {
      if (!Object.values(config.sources).some(({ refetch }) => refetch)) return;
      const bookmark = await store.cursors.openDoubtPass();
      const { previousAtMs = 0, unfinished } = bookmark.value ?? {};
      const { atMs, reachedMs } = unfinished ?? { atMs: clock.now(), reachedMs: 0 };
      const failures = new Map<string, number>();

      // A doubt's age tells when it is next due, so one that cannot be settled costs no write and few calls.
      async function* due(): AsyncGenerator<{ key: string; sinceMs: number }> {
        for await (const entry of store.objectIndex.doubtEntries()) {
          const { sinceMs } = entry;
          if (sinceMs >= reachedMs && turnsAt(atMs - sinceMs) > turnsAt(previousAtMs - sinceMs)) yield entry;
        }
      }

      let hasBegun = false;
      for await (const batch of inBatches(due(), BATCH_SIZE)) {
        if (!hasBegun && !(await bookmark.claim(clock.now() + CLAIM_MS))) return;
        hasBegun = true;
        await pMap(batch, async ({ key }) => trySettle(await store.objects.getByKey(key).catch(passOver), failures));
        const isLast = isTimeUp(stopAtMs);
        const pass = { previousAtMs, unfinished: { atMs, reachedMs: batch.at(-1)?.sinceMs ?? reachedMs } };
        if (!(await bookmark.save(pass, isLast ? undefined : clock.now() + CLAIM_MS)) || isLast) return;
      }
      if (hasBegun || unfinished) await bookmark.save({ previousAtMs: atMs });
    },

    async settleSource(source, stopAtMs) {
      const failures = new Map<string, number>();
      let failure: string | undefined;
      for await (const object of store.objectIndex.inDoubt()) {
        if (isTimeUp(stopAtMs)) return 'the time ran out before every object in doubt was refetched';
        if (object.source === source) failure = (await trySettle(object, failures)) ?? failure;
      }
      return failure;
    },
  };
}

/** How many refetches a doubt of this age has been due. */
function turnsAt(ageMs: number): number {
  const age = ageMs / FIRST_WAIT_MS;
  if (age < 1) return 0;
  const longest = 2 ** MAX_DOUBLINGS;
  return age < longest ? 1 + Math.floor(Math.log2(age)) : MAX_DOUBLINGS + Math.floor(age / longest);
}
