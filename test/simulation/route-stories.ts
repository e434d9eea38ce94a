import { DAY, MINUTE, SECOND } from '../../virtual-aws/scheduler';
import type { Settings } from './config';
import { LONG_RETENTION } from './single-event';
import type { Stage } from './stage';
import { deliverApart, poisoned, type Story, story } from './story';
import type { Fact } from './truth';

const WITH_ROUTE: Settings = { ...LONG_RETENTION, route: true };

const update = ({ history }: Stage, invoice = 'in_1'): Fact => history.bill(invoice, 'invoice.updated');

function requireTaken({ world, route }: Stage, facts: readonly Fact[], when: string): void {
  const [taken, wanted] = [route.taken.map(({ fact }) => fact), facts].map((list) => list.map(({ id }) => id).join());
  world.require(taken === wanted, 'line-moves-on', `${when}, the route has taken [${taken}], and not [${wanted}]`);
}

export const ROUTE_STORIES: Record<string, Story> = {
  'route-refuses-once': story(WITH_ROUTE, async (stage) => {
    const facts = [stage.history.bill('in_1', 'invoice.paid'), update(stage)];
    stage.route.script = ['503'];
    await deliverApart(stage, facts, 3 * SECOND);
    await stage.world.sleep(2 * SECOND);
    requireTaken(stage, facts, 'before the planned retry');
  }),

  'route-gets-a-late-update': story(WITH_ROUTE, async (stage) => {
    const [paid, older, newer] = [stage.history.bill('in_1', 'invoice.paid'), update(stage), update(stage)];
    await deliverApart(stage, [newer, older, paid], 5 * SECOND);
    requireTaken(stage, [newer, paid], 'after late events');
  }),

  'route-works-on-after-a-timeout': story(WITH_ROUTE, async (stage) => {
    stage.route.script = ['late'];
    await deliverApart(stage, [update(stage), update(stage)]);
    await stage.comeToRest();
    stage.route.requireNewest();
  }),

  'route-fails-for-one-object': story(WITH_ROUTE, async (stage) => {
    const [stuck, behind, other] = [poisoned(update(stage), 'throws', 'route'), update(stage), update(stage, 'in_2')];
    await deliverApart(stage, [stuck, behind, other], 3 * SECOND);
    requireTaken(stage, [other], 'while one object waits');
    stage.world.require(
      stage.checker.effects.commits.has(`ledger ${behind.id}`),
      'others-go-on',
      'the ledger waited for the route',
    );
    await stage.comeToRest();
    stage.truth.areHandlersMended = true;
    await stage.operator.redrive();
    await stage.comeToRest();
    requireTaken(stage, [other, behind], 'after a death and a redrive');
  }),

  'route-with-a-long-line': story(WITH_ROUTE, async (stage) => {
    const facts = Array.from({ length: 30 }, () => stage.history.bill('in_1', 'note.added'));
    poisoned(facts[0] as Fact, 'throws', 'route');
    await deliverApart(stage, facts, SECOND);
    await stage.world.sleep(20 * SECOND);
    const isAlive = stage.checker.dead().length === 0;
    stage.world.require(isAlive, 'arrivals-spend-nothing', 'arrivals used up the retries of the event ahead');
    stage.truth.areHandlersMended = true;
    await stage.world.sleep(2.5 * MINUTE);
    requireTaken(stage, facts, 'soon after the retry');
  }),

  'route-after-a-pause': story(WITH_ROUTE, async (stage) => {
    const facts = Array.from({ length: 8 }, () => stage.history.bill('in_1', 'note.added'));
    const pause = stage.operator.pauseFor('route', MINUTE);
    await stage.world.sleep(15 * SECOND);
    await deliverApart(stage, facts);
    await pause;
    await stage.comeToRest();
    requireTaken(stage, facts, 'after the resume');
  }),

  'route-after-an-unseen-success': story(WITH_ROUTE, async (stage) => {
    const { world, route, providers, truth, operator } = stage;
    const [older, newer] = [poisoned(update(stage), 'throws', 'route'), update(stage)];
    providers.deliver([older]);
    await stage.comeToRest();
    world.script = ({ operation, key }) =>
      operation === 'PutItem' && key?.startsWith('w-') && route.taken.length > 0 ? 'crash before the call' : undefined;
    providers.deliver([newer]);
    await stage.comeToRest();
    world.script = undefined;
    await stage.skip(40 * DAY);
    truth.areHandlersMended = true;
    await operator.redrive();
  }),
};
