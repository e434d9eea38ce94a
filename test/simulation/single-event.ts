import type { CallFault } from '../../virtual-aws/faults';
import { DAY } from '../../virtual-aws/scheduler';
import { World } from '../../virtual-aws/world';
import type { Settings } from './config';
import type { Outcome } from './outcome';
import { Stage } from './stage';

export const LONG_RETENTION: Settings = { retentionMs: 35 * DAY };

const JOURNEYS = {
  'a paid invoice with three destinations': async ({ history, providers }) =>
    providers.deliver([history.bill('in_1', 'invoice.paid')]),
  'a paid invoice in three lanes': async ({ history, providers }) =>
    providers.deliver([history.bill('in_1', 'invoice.paid')]),
  'a paid invoice through context.db': async ({ history, providers }) =>
    providers.deliver([history.bill('in_1', 'invoice.paid')]),
  'a paid invoice through context.mark': async ({ history, providers }) =>
    providers.deliver([history.bill('in_1', 'invoice.paid')]),
  'two updates for a route that refuses the first': async ({ world, history, providers, route }) => {
    route.script = ['503'];
    for (const fact of [1, 2].map(() => history.bill('in_1', 'invoice.updated'))) {
      providers.deliver([fact]);
      await world.sleep(2_000);
    }
  },
  'a body and a snapshot in S3': async ({ history, providers }) =>
    providers.deliver([history.bill('in_1', 'invoice.updated', 18_000)]),
  'an event that only a poll finds': async ({ history }) => void history.changeCustomer('cus_1'),
  'a death and a redrive': async (stage) => {
    const { history, providers, truth, operator } = stage;
    providers.deliver([
      Object.assign(history.use('usage.added'), { poisons: { destination: 'ledger', how: 'gives up' } }),
    ]);
    await stage.comeToRest();
    truth.areHandlersMended = true;
    operator.redriveInAwsConsole();
  },
} satisfies Record<string, (stage: Stage) => Promise<void>>;

export type Journey = keyof typeof JOURNEYS;
export const JOURNEY_NAMES = Object.keys(JOURNEYS) as Journey[];

export interface CrashPoint {
  readonly name: string;
  readonly outcome: Outcome;
}

/** Takes one event from its provider to its end, once for each call and each side of it, with a crash there. */
export async function* crashAtEveryCall(journey: Journey): AsyncGenerator<CrashPoint> {
  const { calls, outcome } = await travel(journey);
  yield { name: `${journey}, without a crash`, outcome };
  for (const [index, call] of calls.entries()) {
    for (const fault of ['crash before the call', 'crash after the call'] as const) {
      yield {
        name: `${journey}, ${fault}: ${call} (${index + 1} of ${calls.length})`,
        outcome: (await travel(journey, { index, fault })).outcome,
      };
    }
  }
}

async function travel(journey: Journey, crash?: { index: number; fault: CallFault }) {
  const world = new World(0);
  const calls: string[] = [];
  const limits = journey.includes('lanes') ? [{ ledger: { everyMs: 200 }, mailer: { concurrency: 1 } }] : undefined;
  const outcome = await Stage.play(
    world,
    {
      ...LONG_RETENTION,
      polls: journey.includes('poll'),
      limits,
      route: journey.includes('route'),
      postgres: /context\.\w+/.exec(journey)?.[0],
    },
    async (stage) => {
      world.script = ({ operation, caller }) => {
        // A query changes nothing, so a crash there is a crash before the next call. Each sweep makes sixteen.
        if (operation === 'Query') return undefined;
        return calls.push(`${caller} ${operation}`) - 1 === crash?.index ? crash.fault : undefined;
      };
      await JOURNEYS[journey](stage);
      await stage.comeToRest();
      stage.checker.requireAllDone();
      stage.route.requireNewest();
      world.require(
        stage.checker.effects.commits.get(`ledger ${[...stage.truth.facts.keys()][0]}`) === 1,
        'has-its-effect',
        'the event had no effect',
      );
      world.require(calls.length > (crash?.index ?? 0), 'program', 'the run ended before its crash');
    },
  );
  return { calls, outcome };
}
