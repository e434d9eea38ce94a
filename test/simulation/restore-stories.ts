import { MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { World } from '../../virtual-aws/world';
import { Move } from './move';
import { LONG_RETENTION } from './single-event';
import { deliverApart, poisoned, type Story, story } from './story';
import type { Fact } from './truth';

export const RESTORE_STORIES: Record<string, Story> = {
  'restore-of-work-since-done': story(LONG_RETENTION, async (stage) => {
    const { world, history, operator } = stage;
    const pausing = operator.pauseFor('ledger', MINUTE);
    await world.sleep(15 * SECOND);
    await deliverApart(stage, [history.bill('in_1', 'invoice.paid')]);
    await operator.backUp('backup');
    await pausing;
    await stage.comeToRest();
    await operator.restore('backup');
    await operator.resumeAll();
  }),

  'restore-of-what-was-erased': story(LONG_RETENTION, async (stage) => {
    const { history, operator } = stage;
    const [ofObject, alone] = [history.bill('in_1', 'invoice.updated'), history.use('usage.added')];
    await deliverApart(stage, [ofObject, alone]);
    await operator.backUp('backup');
    await operator.eraseObject(ofObject);
    await operator.erase(stage.listed(alone));
    await operator.restore('backup');
  }),

  'move-with-work-in-both': (options) =>
    Move.play(new World(0, options), async (move) => {
      const { history } = move;
      const [older, done, newer] = [1, 2, 3].map(() => history.bill('in_1', 'invoice.paid'));
      const [dead, alsoDead] = [1, 2].map(() => poisoned(history.use('usage.added'), 'gives up'));
      await deliverApart(move, [done, newer, dead, alsoDead], 8 * SECOND);
      move.target = () => move.new;
      // The namesake takes the id under which the old inbox has tried another event.
      await deliverApart(move, [older, done, history.namesakeOf(dead, 'distinct') as Fact]);
      await move.handOver();
    }),

  // The new inbox's event differs from the first in the same way as the second does.
  'move-with-three-under-one-id': (options) =>
    Move.play(new World(0, options), async (move) => {
      const first = move.history.use('usage.added');
      const [second, third] = [1, 2].map(() => move.history.namesakeOf(first, 'type') as Fact);
      await deliverApart(move, [first, second], 5 * SECOND);
      move.target = () => move.new;
      await deliverApart(move, [third]);
      await move.handOver();
    }),
};
