import { MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { LONG_RETENTION } from './single-event';
import { deliverApart, poisoned, type Story, story } from './story';

/** What becomes of ordinary events, from their arrival to their expiry. */
export const LIFE_STORIES: Record<string, Story> = {
  'forged-requests': story(LONG_RETENTION, async ({ providers }) => {
    for (let count = 0; count < 30; count++) await providers.forge();
  }),

  'filtered-and-expired': story({ ...LONG_RETENTION, filters: true }, async (stage) => {
    const traits = [{}, { quiet: true }, { wanted: false }, {}];
    await deliverApart(
      stage,
      traits.map((one) => stage.history.bill('in_1', 'invoice.paid', 9_000, one)),
    );
    await stage.comeToRest();
    await stage.expireAll();
  }),

  'dead-and-revived': story(LONG_RETENTION, async (stage) => {
    const { history, operator, checker, truth } = stage;
    const redriven = history.bill('in_1', 'invoice.paid', 0, { occurrence: 'payment' });
    const discarded = history.use('usage.added');
    await deliverApart(
      stage,
      [redriven, discarded].map((fact) => poisoned(fact, 'throws')),
    );
    await stage.comeToRest();
    truth.areHandlersMended = true;
    await operator.discard(stage.listed(discarded));
    await operator.redrive();
    await stage.comeToRest();
    checker.requireRevived();
    await operator.replay({ status: 'discarded' });
    await stage.comeToRest();
    checker.requireAllDone();
  }),

  'paused-and-resumed': story(LONG_RETENTION, async (stage) => {
    const pausing = stage.operator.pauseFor('ledger', MINUTE);
    await stage.world.sleep(15 * SECOND);
    await deliverApart(stage, [stage.history.use('usage.added')]);
    await pausing;
  }),

  'polled-after-expiry': story({ retentionMs: 2 * MINUTE, polls: true }, async (stage) => {
    await deliverApart(stage, [stage.history.changeCustomer('cus_1')], 7 * MINUTE);
  }),

  'transform-skips-the-first': story({ ...LONG_RETENTION, transform: true }, async (stage) => {
    await deliverApart(
      stage,
      [true, false].map((quiet) => stage.history.bill('in_1', 'invoice.paid', 0, { quiet })),
      5 * SECOND,
    );
    stage.checker.requireAllDone();
  }),
};
