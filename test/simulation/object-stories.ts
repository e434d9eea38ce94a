import { MINUTE } from '../../virtual-aws/scheduler';
import type { Settings } from './config';
import { backfill, renumber, replayObjects } from './episodes';
import { LONG_RETENTION } from './single-event';
import { deliverApart, poisoned, type Story, story, strikeOnce } from './story';
import { RENUMBERED } from './truth';

const WITH_MIRROR: Settings = { ...LONG_RETENTION, mirror: true };

/** Objects' states, and the ways in which they reach mirrors and handlers. */
export const OBJECT_STORIES: Record<string, Story> = {
  'versions-out-of-order': story(LONG_RETENTION, async (stage) => {
    const [first, , , fourth] = [0, 0, 0, 18_000].map((filler) =>
      stage.history.bill('in_1', 'invoice.updated', filler),
    );
    await deliverApart(stage, [fourth, first, stage.history.bill('in_2', 'note.added')]);
  }),

  'changes-in-one-second': story({ ...LONG_RETENTION, refetch: 'on-doubt' }, async (stage) => {
    const customers = ['cus_1', 'cus_2', 'cus_3'];
    await deliverApart(
      stage,
      [1, 2, 3, 4].flatMap(() => customers.map((id) => stage.history.changeCustomer(id))),
      500,
    );
  }),

  'mirror-write-comes-late': story(WITH_MIRROR, async (stage) => {
    strikeOnce(stage.world, { 'processor UpdateItem': 'late copy' }, 'billing:');
    await deliverApart(
      stage,
      [1, 2].map(() => stage.history.bill('in_1', 'note.added')),
      100,
    );
  }),

  'versions-start-again': story(WITH_MIRROR, renumber),

  'mirror-write-comes-after-a-reset': story(WITH_MIRROR, async (stage) => {
    const { world, history, operator } = stage;
    strikeOnce(world, { 'processor UpdateItem': 'late copy' }, 'billing:');
    history.renumber(RENUMBERED, 1_000);
    await deliverApart(stage, [history.bill(RENUMBERED, 'note.added')]);
    await operator.reset('billing', `north::${RENUMBERED}`);
    history.renumber(RENUMBERED, 0);
    await deliverApart(stage, [history.bill(RENUMBERED, 'note.added')]);
  }),

  'lower-version-retried-after-a-reset': story(LONG_RETENTION, async (stage) => {
    const { history, operator } = stage;
    history.renumber(RENUMBERED, 1_000);
    const [lower, higher] = [1, 2].map(() => history.bill(RENUMBERED, 'invoice.updated'));
    await deliverApart(stage, [higher, poisoned(lower, 'throws')]);
    await operator.reset('billing', `north::${RENUMBERED}`);
    history.renumber(RENUMBERED, 0);
    await deliverApart(stage, [history.bill(RENUMBERED, 'invoice.updated')]);
  }),

  'backfill-meets-a-webhook': story({ ...WITH_MIRROR, polls: true, route: true }, async (stage) => {
    const { world, history, providers } = stage;
    await deliverApart(stage, [history.changeCustomer('cus_2')]);
    // The customer changes just after it was listed, and that webhook is handled before the listed state is stored.
    world.script = ({ caller }) => (caller.startsWith('reconciler') ? 'slow call' : undefined);
    providers.stripe.intercept = ({ url, headers }) => {
      if (url.pathname === '/v1/customers' && headers.get('stripe-account') === 'acct_north')
        world.after(1, () => providers.deliver([history.changeCustomer('cus_2')]));
      return undefined;
    };
    await backfill(stage);
    world.script = undefined;
  }),

  'objects-replayed': story(WITH_MIRROR, async (stage) => {
    await deliverApart(
      stage,
      ['in_1', 'in_2'].map((invoice) => stage.history.bill(invoice, 'invoice.updated')),
    );
    await stage.world.sleep(2 * MINUTE);
    await replayObjects(stage, 'mailer');
  }),
};
