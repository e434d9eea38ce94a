// Runs the real handlers and operations, records their AWS calls, and holds those against the synthesized policies.
import { randomBytes } from 'node:crypto';
import { listen } from '../../lib/local/http-server';
import { planBackfill } from '../../lib/operations/backfill';
import { planConnect } from '../../lib/operations/connect/plan';
import { planDiscard } from '../../lib/operations/discard';
import { examine } from '../../lib/operations/doctor';
import { planErase } from '../../lib/operations/erase';
import { listEvents, showEvent } from '../../lib/operations/events';
import { openInbox } from '../../lib/operations/inbox';
import { listen as follow } from '../../lib/operations/listen';
import { getObject, listDoubts } from '../../lib/operations/objects';
import { pause, resume } from '../../lib/operations/pause';
import { planRedrive, planReplay } from '../../lib/operations/replay';
import { secretNamed, setSecret } from '../../lib/operations/secrets';
import { inboxStatus } from '../../lib/operations/status';
import { objectTimeline } from '../../lib/operations/timeline';
import { eventKey, objectKey } from '../../lib/store/keys';
import { backUp, restore } from '../move/two-inboxes';
import { startRig } from '../support/rig';
import { StripeApi } from '../support/stripe-api';
import { arnOf, deployed, namesOf } from './deployed-template';
import { allows, denied, type IamRequest, requestsOf, secretArnOf, unused } from './iam';
import { FIXTURES, synth } from './synth';

const DAY_MS = 86_400_000;
const ACTORS = ['Ingest', 'Processor', 'Reconciler', 'ReadOnly', 'Operator'];

const made: Record<string, IamRequest[]> = Object.fromEntries(ACTORS.map((actor) => [actor, []]));
const policies = {};
const route = { status: 200 };
let rig;

const large = () => randomBytes(30_000).toString('base64');
const whsec = () => `whsec_${randomBytes(32).toString('base64')}`;

async function as(actor, work) {
  rig.calls.length = 0;
  await work();
  made[actor].push(...rig.calls.flatMap(requestsOf));
}

/** Connects the source, polls it with a look at its endpoint, and backfills a large object. Gives the calls by actor. */
async function useProviderApi(on, stripe: StripeApi) {
  const calls: Record<string, IamRequest[]> = { Operator: [], Reconciler: [], Processor: [] };
  const noteAs = (actor) => calls[actor].push(...on.calls.splice(0).flatMap(requestsOf));
  // No worker runs meanwhile, so the first call waits in vain, and the next finds the event stored.
  async function invokeReconciler(task) {
    noteAs('Operator');
    const result = await on.reconcile(task, 4_000);
    noteAs('Reconciler');
    await on.process();
    noteAs('Processor');
    return result;
  }
  const inbox = openInbox({ ...on.connection, invokeReconciler });
  on.calls.length = 0;

  stripe.mayReadEndpoints = true;
  await (await planConnect(inbox, { source: 'stripe' })).apply();
  expect(stripe.endpoints).toHaveLength(1);
  stripe.endpoints[0].isEnabled = false;
  on.advance(20 * 60_000);
  await invokeReconciler({ task: 'polls' });
  expect(on.logs.map(({ message }) => message)).toContain('endpoint-broken');
  await (await planConnect(inbox, { source: 'stripe' })).apply();

  stripe.change({ isSilent: true, note: large() });
  const backfill = await planBackfill(inbox, { source: 'stripe', kinds: ['customer'] });
  expect(await backfill.apply()).toEqual({ status: 'complete', listed: 1 });
  noteAs('Operator');
  return calls;
}

async function useEverything(stripe: StripeApi) {
  const inbox = openInbox(rig.connection);
  const send = (body) => as('Ingest', async () => expect((await rig.send('stripe', { body })).status).toBe(200));
  const process = () => as('Processor', () => rig.process());
  const reconcile = (task) => as('Reconciler', () => rig.reconcile({ task }));
  const invoice = (type, id, options?) => stripe.emit(type, { id, object: 'invoice', notes: large() }, options);

  await as('Operator', async () => {
    for (const secret of [
      secretNamed(inbox, 'app'),
      secretNamed(inbox, 'stripe', { api: true }),
      secretNamed(inbox, 'gh'),
    ]) {
      for (const value of [whsec(), whsec()]) await setSecret(secret, value);
      await secret.retire();
    }
    await setSecret(secretNamed(inbox, 'stripe', { api: true }), stripe.apiKey);
    await rig.setSecret('gh', whsec());
    await pause(inbox, 'app');
    await resume(inbox, 'app');
  });
  await reconcile('polls');

  // A large event, a duplicate of it with other bytes, a newer version, and one whose destination dies.
  const first = invoice('invoice.created', 'in_1');
  await send(first);
  await send({ ...first, padding: large() });
  await send({ ...first, type: 'invoice.sent' });
  await process();
  rig.advance(2_000);
  await send(invoice('invoice.voided', 'in_1'));
  await process();
  await reconcile('sweep');
  await process();

  // A tie that the processor cannot settle, so the reconciler does, and an event that only a poll finds.
  stripe.intercept = ({ url }) => (url.pathname.includes('in_2') ? new Response('', { status: 400 }) : undefined);
  const atMs = rig.now();
  const tied = invoice('invoice.updated', 'in_2', { atMs });
  await send(tied);
  await send(invoice('invoice.updated', 'in_2', { atMs }));
  await process();
  invoice('invoice.updated', 'in_3');
  stripe.intercept = undefined;
  rig.advance(20 * 60_000);
  await reconcile('polls');
  await process();

  // The delay queue keeps real time, so its nudge is taken from the call that sent it.
  const issue = (action) => ({
    type: 'issues',
    body: { action, issue: { id: 1, updated_at: '2026-01-01T00:00:00Z' } },
  });
  for (const action of ['opened', 'edited']) await as('Ingest', () => rig.send('gh', issue(action)));
  const body = rig.calls.find(({ name }) => name === 'SendMessage').input.MessageBody;
  const record = { messageId: '1', body, attributes: {} };
  await as('Processor', () => rig.processor({ Records: [record] }, rig.invocation()));
  await as('Ingest', () => rig.send('mail'));
  await rig.store.sourceNames.noteConfigured(['gone']);
  await as('Ingest', () => rig.post('gone', { headers: {}, body: '{}' }));
  await as('Ingest', () => rig.post('_probe', { headers: {}, body: '{}' }));

  // Events for a destination with a rate and one in the side lane: new, swept and replayed.
  await rig.store.control.move('aside', 'side');
  for (const type of ['limited', 'limited', 'aside'])
    await as('Ingest', () => rig.send('plain', { body: { id: `${Math.random()}`, type } }));
  await process();
  rig.advance(20 * 60_000);
  await reconcile('sweep');
  await process();
  await as('Operator', async () => (await planReplay(inbox, { source: 'plain' })).apply());

  // An event that waits for the route's retry, and one that a transform skips.
  route.status = 503;
  for (const type of ['invoice.created', 'invoice.updated']) {
    await send(invoice(type, 'in_7'));
    await process();
    route.status = 200;
  }
  await as('Ingest', () => rig.send('plain', { body: { id: 'shaped', type: 'shaped' } }));
  await process();

  const unseen = invoice('invoice.created', 'in_4');
  await send(unseen);

  const look = async () => {
    await inboxStatus(inbox);
    await listEvents(inbox, {}, 10);
    await listEvents(inbox, { subject: 'in_1' }, 10);
    await showEvent(inbox, 'stripe', first.id);
    await getObject(inbox, 'stripe', 'in_1');
    await objectTimeline(inbox, 'stripe', 'in_1', 10);
    await listDoubts(inbox, undefined, 10);
    const heard = await follow(inbox, { id: first.id, sinceMs: 0 }, async () => 200);
    expect((await heard.next()).value).toMatchObject({ id: first.id, status: 200 });
  };
  await as('ReadOnly', look);
  await as('Operator', async () => {
    await look();
    const file = await backUp({ inbox });
    await (await planReplay(inbox, { id: first.id, source: 'stripe', destination: 'app' }, { rerun: true })).apply();
    await (await planDiscard(inbox, { id: first.id, source: 'stripe' })).apply();
    await (await planRedrive(inbox)).apply();
    await (await planDiscard(inbox, { destination: 'fails' })).apply();
    await (await planDiscard(inbox, { id: unseen.id, source: 'stripe' })).apply();
    await (await planErase(inbox, { source: 'stripe', object: 'in_1' })).apply();
    // The restore brings back a large event and a large state, and meets those that were erased since.
    for (const key of [eventKey('stripe', tied.id), objectKey('stripe', 'invoice:in_2')]) {
      expect(await rig.store.table.get(key)).toHaveProperty('loc');
      await rig.store.table.delete(key);
    }
    expect(await restore({ inbox }, file)).toMatchObject({ events: { added: 1 }, objects: { added: 1 } });
    for await (const { name } of examine({ ...inbox, baseUrl: 'http://127.0.0.1:9' }, 0)) expect(name).toBeTruthy();
  });
  // A late event of the erased object, and a deleted object with a large state.
  await send({ ...first, id: 'evt_late' });
  await send(invoice('invoice.deleted', 'in_5'));
  await process();
  const { resources, store } = rig;
  await store.bodies.put(`objects/${objectKey(resources.name, 'stray')}/1`, Buffer.from('x'));
  await send({ ...invoice('invoice.created', 'in_6'), livemode: true });
  for (const [actor, calls] of Object.entries(await useProviderApi(rig, stripe))) made[actor].push(...calls);
  rig.advance(8 * DAY_MS);
  await reconcile('sweep');

  rig.advance(40 * DAY_MS);
  await reconcile('sweep');
}

beforeAll(async () => {
  const stripe = new StripeApi(() => rig.now());
  const servers = [
    await stripe.listen(),
    await listen(async (_, response) => void response.writeHead(route.status).end()),
  ];
  const on = ['stripe:*', 'gh:*', 'mail:*'];
  const config = {
    sources: {
      stripe: {
        provider: 'stripe',
        reconcile: { baseUrl: servers[0].url },
        refetch: 'on-doubt',
        subject: '{body.data.object.id}',
      },
      gh: { provider: 'github', reorderWindow: '5s' },
      mail: { provider: 'mailgun' },
      plain: {
        provider: {
          signature: { algorithm: 'hmac-sha256', header: 'x-signature' },
          eventId: '{body.id}',
          type: '{body.type}',
        },
      },
    },
    destinations: {
      fails: { handler: './broken.ts', on: ['stripe:invoice.voided'], once: '{body.id}', retry: [] },
      limited: { sqs: arnOf('sqs', 'orders'), on: ['plain:*'], rateLimit: '1/d' },
      aside: { handler: './broken.ts', on: ['plain:aside'] },
      app: { http: servers[1].url, on, filter: { 'body.livemode': { not: true } } },
      shaped: { sqs: arnOf('sqs', 'orders'), on: ['plain:shaped'], once: '{body.id}', transform: './skip.ts' },
      queue: { sqs: arnOf('sqs', 'orders'), on },
      topic: { sns: arnOf('sns', 'orders'), on },
      bus: { eventBus: arnOf('events', 'event-bus/orders'), on },
      lambda: { lambda: arnOf('lambda', 'function:orders'), on },
    },
  };
  rig = await startRig(config, { baseDir: FIXTURES });
  // Destinations make their own clients, and the SDK tells a logger of each call.
  const info = ({ commandName, input }) => rig.calls.push({ name: commandName.replace(/Command$/, ''), input });
  rig.setup.runtime.aws.outbound.logger = { info, debug() {}, warn() {}, error() {} };
  await useEverything(stripe).finally(() => Promise.all(servers.map((server) => server.close())));

  const { name } = rig.resources;
  const stack = deployed(synth({ config, name }).template, namesOf(rig));
  for (const actor of ACTORS.slice(0, 3)) policies[actor] = stack.policiesOf(actor);
  for (const actor of ACTORS.slice(3))
    policies[actor] = [stack.one('IAM::ManagedPolicy', `Inbox${actor}`).PolicyDocument];
});

test.each(ACTORS)('%s may make every call that it makes', async (actor) => {
  expect(made[actor].length).toBeGreaterThan(10);
  expect(await denied(policies[actor], made[actor])).toEqual([]);
});

// Lambda itself writes the logs and polls the queues. The clients of connectDeployed are not recorded here,
// and test/aws holds the calls for the quota and for `doctor --deep` against the policies.
// `doctor` describes only a deployed table.
const NOT_RECORDED =
  /^(logs:|ssm:|cloudwatch:|dynamodb:Describe|lambda:(GetAccountSettings|\w+EventSourceMapping)|sns:ListSubscriptionsByTopic|sqs:(ReceiveMessage|DeleteMessage|GetQueueAttributes) (?!.*-dead))/;

test.each([
  // For a large event whose copy, with other bytes, is stored at the same moment.
  ['Ingest', [/^s3:DeleteObject/]],
  // For an event that others have left no time for.
  ['Processor', [/^sqs:ChangeMessageVisibility .*(delay-5|_side)/]],
  // For an event of a source with a reorderWindow, which a poll finds or the sweep sends again.
  ['Reconciler', [/^sqs:SendMessage .*delay-5/]],
  ['ReadOnly', []],
  // For `reconcile`, and for a dead letter that is still valid.
  ['Operator', [/^sqs:ChangeMessageVisibility .*dead/, /^lambda:InvokeFunction .*Reconciler/]],
])('%s may make no other call', async (actor, rare) => {
  const spare = await unused(policies[actor], made[actor]);
  expect(spare.filter((grant) => ![NOT_RECORDED, ...rare].some((pattern) => pattern.test(grant)))).toEqual([]);
});

test.each([
  ['/stripe', ['Ingest', 'Operator']],
  ['.api/stripe', ['Processor', 'Reconciler', 'Operator']],
  ['.destinations/app', ['Processor', 'Operator']],
  ['-2/stripe', []],
])('the secret webhook-inbox/{name}%s can be read by %j alone', async (rest, readers) => {
  const request = {
    action: 'secretsmanager:GetSecretValue',
    resource: secretArnOf(`webhook-inbox/${rig.resources.name}${rest}`),
  };
  const verdicts = await Promise.all(ACTORS.map((actor) => allows(policies[actor], request)));
  expect(ACTORS.filter((_, index) => verdicts[index])).toEqual(readers);
});

test("a handshake's token can be written by ingest, and read by the operator alone", async () => {
  await as('Operator', () => openInbox(rig.connection).store.secretOffers.latest('gh'));
  const { resource, keys } = made.Operator.at(-1);
  const actorsWho = async (verb, ...otherKeys) => {
    const request = { action: `dynamodb:${verb}`, resource, keys: [...otherKeys, ...keys] };
    const verdicts = await Promise.all(ACTORS.map((actor) => allows(policies[actor], request)));
    return ACTORS.filter((_, index) => verdicts[index]);
  };

  expect(await actorsWho('PutItem')).toEqual(['Ingest', 'Operator']);
  expect(await actorsWho('GetItem')).toEqual(['Operator']);
  expect(await actorsWho('BatchGetItem', 'e-0000000000000000000000')).toEqual(['Operator']);
  // An update can return the item.
  expect(await actorsWho('UpdateItem')).toEqual(['Operator']);
});

test('ingest can read no object, key or body, and write none', async () => {
  const resource = arnOf('dynamodb', `table/${rig.resources.tableName}`);
  const requests = [
    { action: 'dynamodb:GetItem', resource, keys: ['o-0000000000000000000000'] },
    { action: 'dynamodb:UpdateItem', resource, keys: ['f-0000000000000000000000'] },
    { action: 'dynamodb:PutItem', resource, keys: ['sources'] },
    { action: 'dynamodb:PutItem', resource, keys: ['o-0000000000000000000000'] },
    { action: 'dynamodb:PutItem', resource, keys: ['probe'] },
    { action: 's3:GetObject', resource: `arn:aws:s3:::${rig.resources.bucketName}/events/any` },
  ];
  expect(await denied(policies.Ingest, requests)).toEqual(requests);
});

test("the processor may look up a renamed destination's once keys, with no other feature on", async () => {
  const config = {
    sources: { stripe: { provider: 'stripe' } },
    destinations: { ledger: { handler: './broken.ts', once: '{body.id}', renamedFrom: 'credit' } },
  };
  const plain = await startRig(config, { baseDir: FIXTURES });
  await plain.send('stripe');
  plain.calls.length = 0;
  await plain.process();
  const { name, tableName } = plain.resources;
  const stack = deployed(synth({ config, name }).template, { InboxTable: tableName });

  expect(plain.calls.map((call) => call.name)).toContain('BatchGetItem');
  expect(await denied(stack.policiesOf('Processor'), plain.calls.flatMap(requestsOf))).toEqual([]);
});

test('connect, a poll and a backfill are allowed where reconcile is the only feature on', async () => {
  const stripe = new StripeApi();
  const api = await stripe.listen();
  const config = {
    sources: { stripe: { provider: 'stripe', reconcile: { baseUrl: api.url } } },
    destinations: { queue: { sqs: arnOf('sqs', 'orders') } },
  };
  const plain = await startRig(config);
  stripe.now = plain.now;
  await plain.setApiKey('stripe', stripe.apiKey);
  const calls = await useProviderApi(plain, stripe).finally(api.close);
  const { name, tableName, bucketName, queueUrl } = plain.resources;
  const names = { InboxTable: tableName, InboxBodies: bucketName, InboxQueue: queueUrl.split('/').at(-1) };
  const stack = deployed(synth({ config, name }).template, names);

  expect(calls.Reconciler.map(({ action }) => action)).toContain('s3:PutObject');
  expect(calls.Operator.map(({ action }) => action)).toContain('secretsmanager:PutSecretValue');
  expect(await denied(stack.policiesOf('Reconciler'), calls.Reconciler)).toEqual([]);
  expect(await denied([stack.one('IAM::ManagedPolicy', 'InboxOperator').PolicyDocument], calls.Operator)).toEqual([]);
});
