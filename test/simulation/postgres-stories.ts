import { MINUTE } from '../../virtual-aws/scheduler';
import { LONG_RETENTION } from './single-event';
import { type Story, story, strikeOnce } from './story';

const crashAfterCommit = (postgres) =>
  story({ ...LONG_RETENTION, postgres }, async ({ world, history, providers }) => {
    strikeOnce(world, { 'processor SQL COMMIT': 'crash after the call' });
    providers.deliver([history.use('usage.added')]);
  });

export const POSTGRES_STORIES: Record<string, Story> = {
  'crash-after-sql-commit': crashAfterCommit('context.db'),

  'crash-after-own-commit': crashAfterCommit('context.mark'),

  'id-again-after-its-mark': story({ retentionMs: 10 * MINUTE, postgres: 'context.db' }, async (stage) => {
    const fact = stage.history.use('usage.added');
    stage.providers.deliver([fact]);
    await stage.comeToRest();
    await stage.expireAll();
    stage.providers.deliver([fact]);
  }),

  'rerun-after-sql-commit': story({ ...LONG_RETENTION, postgres: 'context.db' }, async (stage) => {
    const fact = stage.history.use('usage.added');
    stage.providers.deliver([fact]);
    await stage.comeToRest();
    await stage.operator.rerun(stage.listed(fact), 'ledger');
  }),
};
