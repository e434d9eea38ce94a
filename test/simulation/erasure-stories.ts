import { MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { eraseOwnerOf } from './episodes';
import { LONG_RETENTION } from './single-event';
import { deliverApart, poisoned, type Story, story, strikeOnce } from './story';
import type { Fact } from './truth';

export const ERASURE_STORIES: Record<string, Story> = {
  'late-after-erasure': story(LONG_RETENTION, async (stage) => {
    const { world, history, providers, operator, checker } = stage;
    const [older, latest, newer] = [9_000, 0, 0].map((filler) =>
      history.bill('in_1', 'invoice.updated', filler),
    ) as Fact[];
    providers.deliver([latest]);
    await world.sleep(5 * SECOND);
    await operator.eraseObject(latest);
    // The processor has erased it, and dies before it can delete the body.
    strikeOnce(world, { 'processor DeleteObject': 'crash before the call' });
    providers.deliver([older]);
    await stage.comeToRest();
    world.require(
      checker.table.eventsOf(older)[0]?.erased,
      'late-event-is-erased',
      `${older.id} brought back what was erased`,
    );
    providers.deliver([newer]);
    await stage.comeToRest();
    await stage.expireAll();
  }),

  'late-after-one-erased': story(LONG_RETENTION, async (stage) => {
    const { world, history, providers, operator } = stage;
    const [older, latest] = [0, 0].map(() => history.bill('in_1', 'invoice.updated')) as Fact[];
    providers.deliver([latest]);
    await world.sleep(5 * SECOND);
    await operator.erase(stage.listed(latest));
    providers.deliver([older]);
  }),

  'subject-erased': story({ ...LONG_RETENTION, subjects: true, mirror: true }, async (stage) => {
    const bill = (invoice: string, customer?: string): Fact =>
      stage.history.bill(invoice, 'invoice.updated', 9_000, { customer });
    const [late, nameless, latest] = [bill('in_1', 'ada'), bill('in_1'), bill('in_1', 'ada')];
    // The second invoice passes from Eve to Ada, and the third from Ada to Eve.
    const others = [bill('in_2', 'eve'), bill('in_2', 'ada'), bill('in_5', 'ada'), bill('in_5', 'eve')];
    await deliverApart(stage, [nameless, latest, ...others]);
    await stage.world.sleep(2 * MINUTE);
    await eraseOwnerOf(stage, latest);
    await deliverApart(stage, [late]);
    await stage.comeToRest();
    stage.world.require(
      stage.checker.table.eventsOf(late)[0]?.erased,
      'late-event-is-erased',
      `${late.id} keeps its body`,
    );
    await deliverApart(stage, [bill('in_1', 'ada')]);
  }),

  'erased-before-it-ran': story({ ...LONG_RETENTION, reorders: true }, async (stage) => {
    const [first, second] = [1, 2].map(() => stage.history.bill('in_1', 'invoice.updated'));
    await deliverApart(stage, [first], 10 * SECOND);
    await deliverApart(stage, [second], SECOND);
    await stage.operator.erase(stage.listed(second));
  }),

  'refetched-after-one-erased': story({ ...LONG_RETENTION, refetch: 'always', mirror: true }, async (stage) => {
    const [older, latest] = [1, 2].map(() => stage.history.changeCustomer('cus_1'));
    await deliverApart(stage, [latest], 5 * SECOND);
    await stage.operator.erase(stage.listed(latest));
    await deliverApart(stage, [older], 5 * SECOND);
  }),

  'once-owner-erased': story(LONG_RETENTION, async (stage) => {
    const [owner, heir] = [1, 2].map(() => stage.history.bill('in_1', 'invoice.paid'));
    await deliverApart(stage, [poisoned(owner, 'gives up', 'receipt')]);
    await stage.operator.erase(stage.listed(owner));
    await deliverApart(stage, [heir]);
    stage.checker.requireAllDone();
  }),
};
