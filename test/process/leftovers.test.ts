import { spawnSync } from 'node:child_process';
import { billing, invoice } from '../support/billing';
import { ROOT } from '../support/cli';
import { startWithFiles } from '../support/test-inbox';

// A careless handler leaves work that goes on while the handler of the next event is running, in the same process.
const HANDLER = `
  const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
  const faults = {
    transact: async ({ transact }) => transact({ Put: { TableName: 'ledger', Item: { id: 'late' } } }),
    reject: async () => { throw new Error('rejected'); },
    quote: async (_context, token) => { throw new Error('401 for ' + token); },
    throw: async () => void setImmediate(() => { throw new Error('thrown'); }),
  };
  let release;
  export default async ({ payload: { leaves, has, returns, token } }, context) => {
    if (leaves) return void new Promise((resolve) => { release = resolve; }).then(() => faults[leaves](context, token));
    if (has) void faults[has](context);
    else release();
    if (!returns) await pause();
  };`;

let inbox;
beforeAll(async () => {
  const destinations = { h: { handler: './h.js', retry: [] } };
  const sources = { billing: { ...billing, credentialFields: ['body.token'] } };
  ({ inbox } = await startWithFiles({ 'h.js': HANDLER }, destinations, { config: { sources, destinations } }));
});

/** All are of one object, so that one worker takes them in turn. */
async function runOf(id, fields) {
  if (fields) await inbox.send('billing', { body: invoice(id, { invoice_id: 'one', ...fields }) });
  await inbox.drain();
  return (await inbox.event('billing', id)).destinations.h;
}

test.each([
  ['reject', 'succeeded', /after the handler had returned.*: rejected$/],
  ['throw', 'succeeded', /after the handler had returned.*: thrown$/],
  ['quote', 'succeeded', /after the handler had returned.*: 401 for \[masked\]$/],
  // Last, since a dead event's letter starts a second worker.
  ['transact', 'dead', /^transact was called after the handler had returned/],
])('a late %s is recorded on its own event, and the next spends no attempt', async (leaves, status, error) => {
  await runOf(`careless-${leaves}`, { leaves, token: 'tok-0123456789' });

  expect(await runOf(`next-${leaves}`, {})).toMatchObject({ status: 'succeeded', attempts: [{ error: null }] });
  expect(await runOf(`careless-${leaves}`)).toMatchObject({
    status,
    attempts: [{ error: expect.stringMatching(error) }],
  });
});

test.each([
  ['reject', /did not await.*: rejected$/],
  ['throw', /did not await.*: thrown$/],
])('a stray %s while its handler runs fails that attempt, with its cause', async (has, error) => {
  expect(await runOf(`own-${has}`, { has })).toMatchObject({
    status: 'dead',
    attempts: [{ error: expect.stringMatching(error) }],
  });
});

test('a rejection while the success is being recorded kills its event', async () => {
  expect(await runOf('at-once', { has: 'reject', returns: true })).toMatchObject({
    status: 'dead',
    attempts: [{ error: expect.stringMatching(/: rejected$/) }],
  });
});

test("listeners that end the process, as Lambda's do, hear only of errors that are no handler's", () => {
  const script = `
    const { owning, routeStrayErrors } = require('./dist/lib/process/strays');
    const end = ({ message }) => { console.log('runtime:', message); process.exit(128); };
    process.on('uncaughtException', end);
    routeStrayErrors();
    process.on('unhandledRejection', end);
    owning(({ message }) => console.log('owner:', message), () => {
      Promise.reject(new Error('rejected'));
      setTimeout(() => { throw new Error('thrown'); });
    });
    setTimeout(() => Promise.reject(new Error('of nobody')), 20);`;

  const { stdout, status } = spawnSync(process.execPath, ['-e', script], { cwd: ROOT, encoding: 'utf8' });

  expect([stdout, status]).toEqual(['owner: rejected\nowner: thrown\nruntime: of nobody\n', 128]);
});
