import { GetItemCommand } from '@aws-sdk/client-dynamodb';
import { createHandler as createIngest } from '../../lambdas/ingest';
import { createHandler as createProcessor } from '../../lambdas/processor';
import { createHandler as createReconciler } from '../../lambdas/reconciler';
import { FUNCTION_CONFIGS } from '../../lib/config/function-configs';
import { resolveConfig } from '../../lib/config/resolve';
import { secretUses } from '../../lib/infra/secrets';
import { listEvents, showEvent } from '../../lib/operations/events';
import { openInbox } from '../../lib/operations/inbox';
import { pause, resume } from '../../lib/operations/pause';
import { planReplay } from '../../lib/operations/replay';
import { billing, invoice, MINUTE, signBilling, startBilling, tableOf } from '../support/billing';

const configOf = (destinations) => {
  const entries = Object.entries(destinations).map(([name, more]) => [name, { handler: '/h.ts', ...more }]);
  return resolveConfig({ sources: { billing }, destinations: Object.fromEntries(entries) }, '/', {
    exists: () => true,
  });
};

/** One table, and any number of deployments on it. An event with `fails` fails so many attempts. */
async function startLedger() {
  const rig = await startBilling({}, { tables: [tableOf('ledger', 'id')] });
  const calls = [];
  const handler = ({ id, payload }, { attempt, idempotencyKey, transact }) => {
    calls.push({ id, idempotencyKey });
    if (attempt <= payload.fails) throw new Error('not yet');
    const add = { UpdateExpression: 'ADD n :one', ExpressionAttributeValues: { ':one': 1 } };
    transact({ Update: { TableName: 'ledger', Key: { id: 'commits' }, ...add } });
  };
  const deploy = (destinations) => {
    const config = configOf(destinations);
    const modules = { '/h.ts': async () => ({ default: handler }) };
    const setupOf = (name) => ({ ...rig.setup, modules, config: FUNCTION_CONFIGS[name](config) });
    const [ingest, processor] = [createIngest(setupOf('ingest')), createProcessor(setupOf('processor'))];
    const inbox = openInbox({ ...rig.connection, config });
    return {
      inbox,
      runsOf: async (id) => (await showEvent(inbox, 'billing', id)).destinations,
      replay: async (filter, options?) => (await planReplay(inbox, filter, options)).apply(),
      deliver(id, fields = {}) {
        const request = signBilling(rig.signingKeys.billing, invoice(id, { payment: id, ...fields }));
        return ingest(rig.gatewayEvent({ ...request, url: `${rig.url}/webhooks/billing` }), rig.invocation());
      },
      async drain(afterMs = 0) {
        rig.advance(afterMs);
        await createReconciler(setupOf('reconciler'))({ task: 'sweep' }, rig.invocation());
        for (const url of rig.queueUrls)
          for (let message = await rig.receive(url); message; message = await rig.receive(url)) {
            await processor(message.batch, rig.invocation());
            await message.delete();
          }
      },
    };
  };
  const commits = async () => {
    const read = new GetItemCommand({ TableName: 'ledger', Key: { id: { S: 'commits' } } });
    return Number((await rig.aws.dynamodb.send(read)).Item?.n.N ?? 0);
  };
  return { rig, deploy, calls, commits };
}

const once = '{body.payment}';
const renamed = { credit: { once, renamedFrom: 'ledger' } };

test.each([
  ['one rename', [renamed]],
  ['a second that names the first name', [renamed, { books: { once, renamedFrom: 'ledger' } }]],
  ['a second that names the one before', [renamed, { books: { once, renamedFrom: 'credit' } }]],
  ['a rename back', [renamed, { ledger: { once, renamedFrom: 'credit' } }]],
  ['a rename whose renamedFrom is later left out', [renamed, { credit: { once } }]],
])('runs, successes, keys and the pause carry on through %s', async (_, configs) => {
  const { deploy, calls, commits } = await startLedger();
  let now = deploy({ ledger: { once } });
  await now.deliver('done');
  await now.deliver('failing', { fails: 1 });
  await now.drain();
  await pause(now.inbox, 'ledger');
  const { sinceMs } = await now.inbox.store.control.pauses();

  for (const config of configs) {
    now = deploy(config);
    await now.drain(2 * MINUTE);
  }
  const [name] = Object.keys(configs.at(-1));
  await now.deliver('same-payment', { payment: 'done' });
  await now.drain();
  expect(await now.inbox.store.control.pauses()).toMatchObject({ paused: [name], sinceMs: { [name]: sinceMs.ledger } });
  expect(calls).toHaveLength(2);
  await resume(now.inbox, name);
  await now.drain();

  expect(await now.replay({ destination: name, id: 'done' })).toEqual({ changed: 0, busy: 0 });
  expect(await commits()).toBe(2);
  expect(calls.slice(2)).toEqual([calls[1]]);
  expect(await now.runsOf('same-payment')).toEqual({ [name]: expect.objectContaining({ skippedFor: 'done' }) });
  expect(await listEvents(now.inbox, { destination: name, status: 'done' }, 10)).toHaveLength(3);
});

test('functions from before and after a rename work side by side', async () => {
  const { deploy, calls, commits } = await startLedger();
  const [before, after] = [deploy({ ledger: { once } }), deploy(renamed)];

  await after.deliver('a', { fails: 2 });
  await before.drain();
  await after.drain(2 * MINUTE);
  await pause(after.inbox, 'credit');
  await before.drain(6 * MINUTE);
  expect(calls).toHaveLength(2);
  await resume(after.inbox, 'credit');
  await before.drain();

  expect([calls, await commits()]).toEqual([[calls[0], calls[0], calls[0]], 1]);
  expect(await after.runsOf('a')).toEqual({ credit: expect.objectContaining({ attemptCount: 3 }) });
  await expect(pause(after.inbox, 'ledger')).rejects.toThrow('ledger was renamed; use credit');
});

test('a worker that died before a rename costs the attempt to the destination that it was running', async () => {
  const { rig, deploy } = await startLedger();
  const before = deploy({ ledger: {}, mail: {} });
  await before.deliver('a');
  await before.inbox.store.progress.claim((await rig.store.events.get('billing', 'a')).key, 0, []);

  const after = deploy({ tally: { renamedFrom: 'ledger' }, mail: {} });
  await after.drain();

  expect(await after.runsOf('a')).toMatchObject({ tally: { attemptCount: 2 }, mail: { attemptCount: 1 } });
});

test('without renamedFrom, a replay refuses to commit again unless it is told to', async () => {
  const { deploy, commits } = await startLedger();
  const before = deploy({ ledger: {} });
  await before.deliver('a');
  await before.drain();
  const after = deploy({ credit: {} });

  await expect(after.replay({ destination: 'credit' })).rejects.toThrow(/"renamedFrom": "ledger".*--repeat-writes/);
  expect(await after.replay({ destination: 'credit' }, { repeatWrites: true })).toEqual({ changed: 1, busy: 0 });

  const mended = deploy({ credit: { renamedFrom: 'ledger' } });
  await mended.drain();
  expect([await commits(), Object.keys(await mended.runsOf('a'))]).toEqual([1, ['credit']]);
});

test.each([
  ['is set', [renamed]],
  [
    'is set, and two more renames follow',
    [renamed, { books: { once, renamedFrom: 'credit' } }, { tally: { once, renamedFrom: 'books' } }],
  ],
])('what ran under the new name keeps its keys when renamedFrom %s', async (_, configs) => {
  const { deploy, calls, commits } = await startLedger();
  let now = deploy({ credit: { once } });
  await now.deliver('done');
  await now.deliver('failing', { fails: 2 });
  await now.drain();
  const failing = calls.find(({ id }) => id === 'failing');

  for (const config of configs) {
    now = deploy(config);
    await now.drain(2 * MINUTE);
  }
  for (const payment of ['done', 'failing']) await now.deliver(`again-${payment}`, { payment });
  await now.drain(6 * MINUTE);

  expect([calls.slice(2), await commits()]).toEqual([[failing, failing], 2]);
});

test('an HTTP destination keeps its secret', async () => {
  const http = 'https://example.com/hook';
  const rig = await startBilling({ app: { http } });
  await rig.setDestinationSecret('app', 'whsec_a2VwdA==');
  const config = resolveConfig({ sources: { billing }, destinations: { shop: { http, renamedFrom: 'app' } } }, '/');

  expect(await rig.store.secrets.destination(config.destinations.shop)).toEqual(['whsec_a2VwdA==']);
  expect(secretUses(config)).toContainEqual(expect.objectContaining({ kind: 'destination', owner: 'app' }));
});

test('a new destination under a name that config has forgotten fails, rather than share keys', async () => {
  const { deploy, calls } = await startLedger();
  await deploy(renamed).drain();
  const now = deploy({ books: { once, renamedFrom: 'credit' }, ledger: { once } });

  await now.deliver('a');
  await now.drain();

  expect(calls).toEqual([]);
  expect((await now.runsOf('a')).ledger.attempts[0].error).toContain('a name that was never used');
});

test.each([
  [{ a: { renamedFrom: 'b' }, b: {} }, '"b" is still a destination'],
  [{ a: { renamedFrom: 'c' }, b: { renamedFrom: 'c' } }, '"c" is also the earlier name of a'],
  [{ a: { renamedFrom: 'a' } }, 'is the name that it has now'],
  [{ a: { renamedFrom: '(state)' } }, 'cannot have been a name'],
])('config refuses %j', (destinations, problem) => {
  expect(() => configOf(destinations)).toThrow(problem);
});
