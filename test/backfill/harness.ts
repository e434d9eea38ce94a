import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { createHandler as createReconciler } from '../../lambdas/reconciler';
import { ensureTable } from '../../lib/local/provision';
import { type BackfillRequest, planBackfill } from '../../lib/operations/backfill';
import { openInbox } from '../../lib/operations/inbox';
import { inboxStatus } from '../../lib/operations/status';
import { tableOf } from '../support/billing';
import { startRig } from '../support/rig';
import { StripeApi } from '../support/stripe-api';

const stops = [];
afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

export const storesEvent = ({ name, input }): boolean => name === 'PutItem' && input.Item.pk.S.startsWith('e-');

/**
 * A rig with the Stripe mock. A destination that is no mirror is a handler that records its events.
 * A wait takes no time: the workers run, and then the clock moves to its end.
 */
export async function startBackfilling(destinations: Record<string, object> = { app: {} }, source = {}) {
  const handled = Object.fromEntries(Object.keys(destinations).map((name) => [name, []]));
  const hooks = { onHandle: (_event): unknown => undefined };
  const entries = Object.entries(destinations);
  const handlerOf = (name) => async (event) => {
    await hooks.onHandle(event);
    handled[name].push(event);
  };
  const rig = await startRig(
    {
      sources: { stripe: { provider: 'stripe', reconcile: { baseUrl: 'http://127.0.0.1:9' }, ...source } },
      destinations: Object.fromEntries(
        entries.map(([name, one]) => [name, 'mirror' in one ? one : { handler: `./${name}.ts`, ...one }]),
      ),
    },
    { modules: Object.fromEntries(entries.map(([name]) => [`./${name}.ts`, handlerOf(name)])) },
  );
  stops.push(rig.stop);
  for (const [name, one] of entries) if ('mirror' in one) await ensureTable(rig.aws, tableOf(name, 'pk'));

  const stripe = new StripeApi(rig.now);
  const { runtime } = rig.setup;
  runtime.fetch = stripe.fetch;
  await rig.setApiKey('stripe', stripe.apiKey);

  const { sleep } = runtime.clock;
  // A sleep with a signal is a timeout, which must not fire at once.
  runtime.clock.sleep = async (ms, signal) => (signal ? sleep(ms, signal) : rig.advance(ms));
  let working: Promise<unknown> | undefined;
  async function letWorkersRun(ms: number, signal?: AbortSignal): Promise<void> {
    if (signal) return sleep(ms, signal);
    const endMs = rig.now() + ms;
    working ??= rig.process().finally(() => {
      working = undefined;
    });
    await working;
    rig.advance(Math.max(0, endMs - rig.now()));
  }
  function inboxOver(aws) {
    const own = { ...runtime, aws, clock: { now: rig.now, sleep: letWorkersRun } };
    const reconciler = createReconciler({ ...rig.setup, runtime: own });
    const invokeReconciler = (task) => reconciler(task, rig.invocation());
    return openInbox({ ...rig.connection, runtime: own, invokeReconciler });
  }

  const inbox = inboxOver(runtime.aws);
  const plan = (request: Partial<BackfillRequest> = {}, on = inbox) =>
    planBackfill(on, { source: 'stripe', kinds: ['customer'], ...request });
  return {
    ...{ rig, stripe, inbox, handled, hooks, plan },
    backfill: async (request?: Partial<BackfillRequest>) => (await plan(request)).apply(),
    /** Objects that were there before the inbox. Gives their ids, sorted. */
    existing: (length: number, options = {}): string[] =>
      Array.from({ length }, () => stripe.change({ isSilent: true, ...options }).id).sort(),
    /** The objects that a handler has had, once for each event. */
    objectsOf: (name = 'app'): string[] => handled[name].map(({ object }) => object.id).sort(),
    async deliver({ webhook }): Promise<void> {
      expect((await rig.send('stripe', { body: webhook.body })).status).toBe(200);
      await rig.process();
    },
    async rows(TableName: string) {
      const { Items } = await rig.aws.dynamodb.send(new ScanCommand({ TableName }));
      return Items.map((item) => unmarshall(item)).sort((a, b) => (a.id < b.id ? -1 : 1));
    },
    unfinished: async () => (await inboxStatus(inbox)).sources[0].backfill,
    /** Begins a backfill whose reconciler dies as it is about to store the event after so many. */
    async killedAfter(events: number, request?: Partial<BackfillRequest>): Promise<void> {
      let left = events;
      await new Promise((killed, failed) => {
        const send = (command) => {
          const call = { name: command.constructor.name.replace(/Command$/, ''), input: command.input };
          const isDead = storesEvent(call) && left-- <= 0;
          return isDead ? new Promise(() => killed(undefined)) : runtime.aws.dynamodb.send(command);
        };
        plan(request, inboxOver({ ...runtime.aws, dynamodb: { send } }))
          .then(({ apply }) => apply())
          .then(() => failed(new Error('it ended before the kill')), failed);
      });
    },
  };
}
