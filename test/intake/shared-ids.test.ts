// Different events under one id.
import { randomBytes } from 'node:crypto';
import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { warnOfNamesakes } from '../../lib/cli/namesakes';
import { deleteExpired } from '../../lib/local/time-to-live';
import { planErase } from '../../lib/operations/erase';
import { listEvents } from '../../lib/operations/events';
import { getObject } from '../../lib/operations/objects';
import { DAY, invoice, MINUTE, signBilling, startBilling, tableOf } from '../support/billing';

const tenanted = { source: { tenant: '{body.account}', distinct: '{body.line}' } };
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

async function expire(rig, ms) {
  await rig.after(ms);
  await deleteExpired(rig.setup.runtime, rig.store.table);
}

describe('both run, and a retry of either is a duplicate, also with other bytes', () => {
  let rig;
  beforeAll(async () => {
    const sources = Object.fromEntries(['whatsapp', 'github'].map((provider) => [provider, { provider }]));
    rig = await startBilling(undefined, { ...tenanted, sources });
  });

  const message = (type, attempt) => ({
    body: {
      entry: [{ id: '1', changes: [{ field: 'messages', value: { messages: [{ id: 'wamid.1', type, attempt }] } }] }],
    },
  });
  const fromApp = (guid, body, headers) => ({
    body,
    headers: { 'x-github-delivery': guid, 'x-github-event': 'ping', ...headers },
  });
  const target = (type, id) => ({
    'x-github-hook-installation-target-type': type,
    'x-github-hook-installation-target-id': id,
  });

  test.each([
    ['two tenants', 'billing', ['a', 'b'], (account, attempt) => ({ body: invoice('1001', { account, attempt }) })],
    ['two types', 'billing', ['paid', 'sent'], (type, attempt) => ({ body: invoice('1002', { type, attempt }) })],
    ['two distinct values', 'billing', [1, 2], (line, attempt) => ({ body: invoice('1003', { line, attempt }) })],
    [
      'Latin-1 ids in a form',
      'billing',
      ['%E9', '%E8'],
      (letter, attempt) => ({ body: `event_id=caf${letter}&n=${attempt}`, headers: FORM }),
    ],
    [
      'Latin-1 ids in JSON',
      'billing',
      'éè',
      (letter, attempt) => ({
        body: Buffer.from(`{"event_id":"th${letter}","n":${attempt}}`, 'latin1'),
        headers: { 'content-type': 'application/octet-stream' },
      }),
    ],
    ["WhatsApp's unsupported message, then its text", 'whatsapp', ['unsupported', 'text'], message],
    [
      "two GitHub apps' installations",
      'github',
      [1, 2],
      (id, attempt) => fromApp('g1', { installation: { id }, attempt }),
    ],
    [
      'two GitHub apps, with no installation',
      'github',
      '12',
      (id, attempt) => fromApp('g2', { attempt }, target('integration', id)),
    ],
  ])('%s', async (_, source, values, requestOf) => {
    rig.runs.length = 0;
    for (const attempt of [1, 2]) for (const value of values) await rig.send(source, requestOf(value, attempt));
    await rig.drain();

    expect(rig.runs).toHaveLength(2);
    expect(new Set(rig.runs.map(({ context }) => context.idempotencyKey)).size).toBe(2);
    expect(rig.logs.filter(({ message }) => message === 'duplicate').slice(-2)).toMatchObject(
      rig
        .ranIds()
        .sort()
        .map((eventId) => ({ eventId, differs: true })),
    );
  });

  test("but one event that a repository's hook and its owner's both bring runs once", async () => {
    rig.runs.length = 0;
    for (const type of ['repository', 'organization']) await rig.send('github', fromApp('g3', {}, target(type, type)));
    await rig.drain();

    expect(rig.ranIds()).toEqual(['g3']);
    expect(rig.logs.findLast(({ message }) => message === 'duplicate').differs).toBeUndefined();
  });

  test('and when twenty come at once, twice over', async () => {
    rig.runs.length = 0;
    const payloads = Array.from({ length: 20 }, (_, n) => invoice('1004', { account: `t${n % 5}`, line: n % 4 }));

    const statuses = await Promise.all([...payloads, ...payloads].map((payload) => rig.deliver(payload)));
    await rig.drain({ concurrency: 4 });

    expect(new Set(statuses)).toEqual(new Set([200]));
    expect(rig.runs.map(({ event }) => JSON.stringify(event.payload)).sort()).toEqual(
      payloads.map((one) => JSON.stringify(one)).sort(),
    );
  });
});

test('a captured request cannot be multiplied through what its signature leaves out', async () => {
  const source = { tenant: '{header.x-account}', type: '{header.x-type}', distinct: '{query.n}' };
  const rig = await startBilling(undefined, { source });

  for (const n of '123') {
    const request = signBilling(rig.signingKeys.billing, invoice('a'), { 'x-account': n, 'x-type': n });
    await rig.post('billing', { ...request, url: `?n=${n}` });
  }
  await rig.drain();

  expect(rig.ranIds()).toEqual(['a']);
  expect(rig.logs.findLast(({ message }) => message === 'duplicate').differs).toBe(true);
});

test('what cannot be compared is a duplicate: a value that one lacks, or a template that has changed', async () => {
  const rig = await startBilling(undefined, tenanted);
  await rig.deliver(invoice('a', { account: 'x', shop: 'y' }));
  await rig.deliver(invoice('a'));
  rig.config.sources.billing.provider.tenant = '{body.shop}';
  await rig.deliver(invoice('a', { account: 'x', shop: 'y' }));
  await rig.drain();

  expect(rig.ranIds()).toEqual(['a']);
});

test.each([
  ['has ended', false, undefined],
  ['is running', true, undefined],
  ['is running, and commits', true, { Put: { TableName: 'ledger', Item: { id: 'x' } } }],
])(
  'the second comes while the first %s, outlives it, and its retry is still a duplicate',
  async (_, isDuring, write) => {
    const [first, second] = ['a', 'b'].map((account) => invoice('1', { account, filler: account }));
    const run = async ({ tenant }, { transact }) => {
      if (tenant === 'b') throw new Error('not yet');
      if (isDuring) await rig.deliver(second);
      if (write) transact(write);
    };
    const rig = await startBilling({ sync: { run, retry: [] } }, { ...tenanted, tables: [tableOf('ledger', 'id')] });
    await rig.deliver(first);
    await rig.drain();
    await rig.deliver(second);
    await rig.drain();
    expect(await rig.show('1')).toMatchObject({ status: 'done', destinations: { sync: { attemptCount: 1 } } });

    await expire(rig, 40 * DAY);
    expect(await listEvents(rig.inbox, {}, 10)).toMatchObject([{ status: 'dead' }]);
    await rig.deliver(second);
    await rig.drain();
    expect(rig.runs.map(({ event }) => event.tenant)).toEqual(['a', 'b']);

    // After its retention, the first counts as new.
    for (const payload of [first, first, second]) await rig.deliver(payload);
    await rig.drain();
    expect(rig.runs.map(({ event }) => event.tenant)).toEqual(['a', 'b', 'a']);
  },
);

test('two that tie on one object leave the same state, whichever gets the plain id', async () => {
  const winners = [];
  for (const lines of [
    [1, 2],
    [2, 1],
  ]) {
    const other = await startBilling(undefined, tenanted);
    for (const line of lines) await other.deliver(invoice('tie', { line }));
    await other.drain();
    const { state, doubts } = await getObject(other.inbox, 'billing', 'inv-tie');
    winners.push([state.line, doubts.length]);
  }

  expect(winners[0]).toEqual([expect.any(Number), 1]);
  expect(winners[1]).toEqual(winners[0]);
});

test('a poll finds the event whose id another holds, and only once', async () => {
  const listed = ['a', 'b'].map((account) => ({ body: invoice('1', { account }) }));
  async function* poll() {
    yield { events: listed };
  }
  const source = { ...tenanted.source, reconcile: { module: './poll.ts' } };
  const rig = await startBilling(undefined, { source, modules: { './poll.ts': poll } });
  await rig.setApiKey('billing', 'key');
  await rig.deliver(listed[0].body);
  const recovered = async (dryRun) =>
    (await rig.reconcile({ task: 'poll', source: 'billing', dryRun })).polls[0].recovered;

  expect([await recovered(true), await recovered(false), await recovered(true)]).toEqual([1, 1, 0]);
  await rig.deliver(listed[1].body);
  await rig.drain();
  expect(rig.runs.map(({ event }) => `${event.tenant} ${event.origin}`)).toEqual(['a webhook', 'b reconcile']);
});

test('a large duplicate that comes as its original expires leaves no body behind', async () => {
  const rig = await startBilling(undefined, { source: { object: false } });
  const large = invoice('a', { noise: randomBytes(20_000).toString('hex') });
  await rig.deliver(large);
  await rig.drain();

  rig.advance(35 * DAY + MINUTE);
  await rig.deliver(large);
  await rig.drain();

  const { Contents = [] } = await (await rig.aws.s3()).send(
    new ListObjectsV2Command({ Bucket: rig.resources.bucketName }),
  );
  expect({ Contents, ran: rig.ranIds() }).toEqual({ Contents: [], ran: ['a'] });
});

test('an operator is told of the other events with an id, and can choose them', async () => {
  const rig = await startBilling(undefined, tenanted);
  for (const account of 'abc') await rig.deliver(invoice('1001', { account }));
  await rig.deliver(invoice('10010'));
  await rig.drain();
  const printed = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  for (const id of ['1001', '10010']) await warnOfNamesakes(rig.inbox, { id });
  const warnings = printed.mock.calls.map(([text]) => text);
  printed.mockRestore();

  expect(warnings).toEqual([expect.stringContaining(String.raw`events list --source billing --id 1001\~\~\* `)]);
  expect(await listEvents(rig.inbox, { id: '1001~~*', tenant: 'c' }, 10)).toMatchObject([{ objectId: 'c::inv-1001' }]);
  const plan = await planErase(rig.inbox, { source: 'billing', id: '1001~~*' });
  await plan.apply();
  const isKept = async (tenant) => (await rig.store.objects.read('billing', `${tenant}::inv-1001`)).state !== undefined;
  expect([plan.count, ...(await Promise.all([...'abc'].map(isKept)))]).toEqual([2, true, false, false]);
});
