// Deploys the released commit to moto, leaves work of every kind in it, and deploys today's app over it.
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { CloudWatchLogsClient, CreateLogStreamCommand, PutLogEventsCommand } from '@aws-sdk/client-cloudwatch-logs';
import { DeleteMessageCommand, ReceiveMessageCommand, SendMessageCommand } from '@aws-sdk/client-sqs';
import { type Assembly, ROUTE_ID } from '../deploy/assembly';
import { Deployment } from '../deploy/deployment';
import { eventually } from '../deploy/eventually';
import { bucketAt, logGroupsAt, messagesAt, queuesAt, sqsAt, tableAt } from '../deploy/holdings';
import { checkOutRelease } from '../deploy/released-checkout';
import { redeploy, remakeQueues, tableIn, upgrade } from '../deploy/upgrade';
import { StripeApi } from '../support/stripe-api';

// It allows for an install on a slow machine.
jest.setTimeout(900_000);

const deployment = new Deployment();
const { cli, data, functions, manifest, output, postAsStripe, sweep } = deployment;
const inDirectory = (name) => path.join(deployment.directory, name);

const HANDLER = `
  import { appendFileSync, existsSync } from 'node:fs';
  export default ({ id, payload }) => {
    const fails = payload.data?.object.fails && !existsSync(${JSON.stringify(inDirectory('mended'))});
    appendFileSync(${JSON.stringify(inDirectory('calls.log'))}, (fails ? 'failed ' : 'handled ') + id + '\\n');
    if (fails) throw new Error('not mended yet');
  };`;
const CONFIG = {
  sources: { stripe: { provider: 'stripe' }, github: { provider: 'github', reorderWindow: '5s' } },
  destinations: {
    ledger: { handler: './handler.js', on: ['stripe:invoice.paid', 'github:*'], retry: ['1s'] },
    fragile: { handler: './handler.js', on: ['stripe:invoice.voided'], retry: [] },
    mailer: { handler: './handler.js', on: ['stripe:invoice.sent'] },
  },
};
const [MAIN, DELAY, DEAD, SIDE] = ['', '_delay-5s', '_dead', '_side'].map((end) => `webhook-inbox-prod${end}.fifo`);

const stripeApi = new StripeApi();
const invoice = (type, id, more = {}, atMs = undefined) =>
  stripeApi.emit(`invoice.${type}`, { id: `in_${id}`, object: 'invoice', ...more }, { id: `evt_${id}`, atMs });
const large = () => ({ notes: randomBytes(60_000).toString('hex') });
const events = {
  done: invoice('paid', 'done', large(), Date.now() - 60_000),
  dead: invoice('voided', 'dead', { fails: true }),
  retrying: invoice('paid', 'retrying', { fails: true }),
  paused: invoice('sent', 'paused'),
  queued: invoice('paid', 'queued', large()),
};

let moto;
let released: Assembly;
let today: Assembly;
let delayedId: string;
let before;

const calls = () => readFileSync(inDirectory('calls.log'), 'utf8').split('\n').filter(Boolean).sort();
const statuses = async () => Object.fromEntries((await data('events list')).map(({ id, status }) => [id, status]));
const queuesHold = (counts: Record<string, number>) =>
  eventually(async () => {
    const queues = await queuesAt(moto.url);
    for (const [name, messages] of Object.entries(counts)) expect(queues).toMatchObject({ [name]: { messages } });
  }, 120);

async function holdings() {
  const { resources } = await manifest();
  return {
    resources,
    urls: [output('Urlstripe'), output('Urlgithub'), output('AlarmTopicArn')],
    table: await tableAt(moto.url, resources.tableName),
    bodies: await bucketAt(moto.url, resources.bucketName),
    queues: await queuesAt(moto.url),
    logGroups: await logGroupsAt(moto.url),
    letters: await messagesAt(moto.url, resources.deadLetterQueueUrl),
    statuses: await statuses(),
    object: await data('objects get stripe in_done'),
  };
}

beforeAll(async () => {
  moto = await deployment.start();
  writeFileSync(inDirectory('handler.js'), HANDLER);
  released = await deployment.synth(CONFIG, await checkOutRelease(deployment.directory));
  today = await deployment.synth(CONFIG);
});

afterAll(() => deployment.stop());

describe('the two templates, which tell what CloudFormation would do', () => {
  test('cdk diff replaces nothing, and removes only what led to the old routes or read their log', async () => {
    const changes = await today.changesSince(released.template);

    expect(changes).toContainEqual(expect.objectContaining({ sign: '~', type: 'AWS::DynamoDB::Table' }));
    expect(changes.filter(({ sign, impact }) => sign !== '-' && impact !== '')).toEqual([]);
    expect(new Set(changes.filter(({ sign }) => sign === '-').map(({ type }) => type))).toEqual(
      new Set([
        'AWS::ApiGatewayV2::Integration',
        'AWS::ApiGatewayV2::Route',
        'AWS::Lambda::Permission',
        'AWS::Logs::MetricFilter',
      ]),
    );
  });

  test('cdk diff would tell of a replacement', async () => {
    const other = structuredClone(released.template);
    tableIn(other).TableName = 'another';

    expect(await today.changesSince(other)).toContainEqual(
      expect.objectContaining({ type: 'AWS::DynamoDB::Table', impact: 'replace' }),
    );
  });

  test('the table only gains one index, which is the most that one update may add', () => {
    const { AttributeDefinitions, GlobalSecondaryIndexes, ...rest } = tableIn(released.template);

    expect(tableIn(today.template)).toEqual({
      ...rest,
      AttributeDefinitions: [...AttributeDefinitions, { AttributeName: 'sp', AttributeType: 'S' }],
      GlobalSecondaryIndexes: [...GlobalSecondaryIndexes, expect.objectContaining({ IndexName: 'subject' })],
    });
  });
});

describe('on moto, each step after the one before', () => {
  test('the release takes events, and is left with work of every kind', async () => {
    await deployment.deploy(released);
    for (const secret of ['whsec_previous', 'whsec_current']) await data('secrets set stripe', secret);
    await data('secrets set github', 'github-secret');
    await data('pause mailer');
    await deployment.startEventSource();

    for (const event of [events.done, events.dead]) expect(await postAsStripe(event, 'whsec_current')).toBe(200);
    await queuesHold({ [MAIN]: 0 });
    await sweep();
    await queuesHold({ [DEAD]: 1 });
    // With no further sweep, the retry stays due.
    for (const event of [events.retrying, events.paused]) expect(await postAsStripe(event, 'whsec_current')).toBe(200);
    await queuesHold({ [MAIN]: 0 });
    await deployment.stopEventSource();
    expect(await postAsStripe(events.queued, 'whsec_previous')).toBe(200);
    delayedId = (await data('send github issues.opened')).events[0].id;

    const logs = new CloudWatchLogsClient({ endpoint: moto.url });
    for (const logGroupName of Object.keys(await logGroupsAt(moto.url))) {
      const stream = { logGroupName, logStreamName: 'released' };
      await logs.send(new CreateLogStreamCommand(stream));
      await logs.send(new PutLogEventsCommand({ ...stream, logEvents: [{ message: 'old', timestamp: Date.now() }] }));
    }

    before = await holdings();
    expect(before.statuses).toEqual({
      evt_done: 'done',
      evt_dead: 'dead',
      evt_retrying: 'retrying',
      evt_paused: 'pending',
      evt_queued: 'pending',
      [delayedId]: 'pending',
    });
    expect(calls()).toEqual(['failed evt_dead', 'failed evt_retrying', 'handled evt_done']);
    expect(before.queues).toMatchObject({ [MAIN]: { messages: 1 }, [DELAY]: { messages: 1 }, [DEAD]: { messages: 1 } });
    expect(before.bodies.filter(({ Key }) => Key.includes('/e-'))).toHaveLength(2);
    expect(before.object.state).toEqual(events.done.data.object);
    expect(Object.values(before.logGroups)).toEqual(Array(4).fill(expect.objectContaining({ lines: ['old'] })));
    expect(Object.keys(before.logGroups)).toContainEqual(expect.stringContaining('HttpAccessLogs'));
  });

  test("today's deploy keeps each resource with its data, and adds an index, a queue and a log group", async () => {
    await upgrade(deployment, released, today);

    const after = await holdings();
    expect(after).toEqual({
      ...before,
      resources: expect.objectContaining(before.resources),
      table: { ...before.table, indexes: [...before.table.indexes, 'subject'] },
      queues: { ...before.queues, [SIDE]: expect.objectContaining({ messages: 0 }) },
      logGroups: {
        ...before.logGroups,
        [`/aws/vendedlogs/webhook-inbox/prod/access-${ROUTE_ID}`]: expect.objectContaining({ lines: [] }),
      },
      object: expect.objectContaining(before.object),
    });
    for (const event of [events.done, events.queued])
      expect((await cli(`events show stripe ${event.id} --raw`)).stdout).toBe(JSON.stringify(event, null, 2));
    expect(await data('status')).toMatchObject({
      secretsNotSet: [],
      destinations: expect.arrayContaining([expect.objectContaining({ name: 'mailer', paused: true })]),
    });
  });

  test('the released CLI refuses the new stack', async () => {
    expect(await cli('status', '', released.checkout)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('deployed by a newer webhook-inbox'),
    });
  });

  test("both secrets still verify, and a provider's retry of any old event is a duplicate", async () => {
    const old = Object.values(events);
    for (const secret of ['whsec_current', 'whsec_previous'])
      for (const event of old) expect(await postAsStripe(event, secret)).toBe(200);
    expect(await postAsStripe(events.done, 'whsec_forged')).toBe(401);

    await eventually(() =>
      expect(functions.Ingest.lines.map((line) => JSON.parse(line).message)).toEqual([
        ...Array(2 * old.length).fill('duplicate'),
        'refused',
      ]),
    );
    expect(await statuses()).toEqual(before.statuses);
  });

  test('what was queued or retrying finishes, while what was paused or dead waits', async () => {
    writeFileSync(inDirectory('mended'), '');
    await deployment.startEventSource();
    await sweep();
    await queuesHold({ [MAIN]: 0, [DELAY]: 0, [SIDE]: 0 });

    const finished = { evt_retrying: 'done', evt_queued: 'done', [delayedId]: 'done' };
    expect(await statuses()).toEqual({ ...before.statuses, ...finished });
    expect(await messagesAt(moto.url, before.resources.deadLetterQueueUrl)).toEqual(before.letters);
  });

  test("a resume and the release's own dead letter finish the rest, and each event was handled once", async () => {
    await data('resume mailer');
    // As the AWS console's redrive does.
    const sqs = sqsAt(moto.url);
    const { queueUrl, deadLetterQueueUrl: QueueUrl } = before.resources;
    const [{ Body, ReceiptHandle }] = (await sqs.send(new ReceiveMessageCommand({ QueueUrl }))).Messages;
    const ids = { MessageGroupId: 'redriven', MessageDeduplicationId: 'redriven' };
    await sqs.send(new SendMessageCommand({ QueueUrl: queueUrl, MessageBody: Body, ...ids }));
    await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));

    await eventually(async () => {
      await sweep();
      expect(new Set(Object.values(await statuses()))).toEqual(new Set(['done']));
    }, 120);
    await sweep();
    await queuesHold({ [MAIN]: 0, [DELAY]: 0, [SIDE]: 0, [DEAD]: 0 });

    const handled = Object.keys(before.statuses).map((id) => `handled ${id}`);
    expect(calls()).toEqual(['failed evt_dead', 'failed evt_retrying', ...handled].sort());
    expect(deployment.exits).toEqual([]);
  });

  test("the release's object holds off an older event, and takes a newer one", async () => {
    const update = (id, atMs) =>
      stripeApi.emit('invoice.updated', { id: 'in_done', object: 'invoice', memo: id }, { id, atMs });
    const stateAfter = async (event) => {
      expect(await postAsStripe(event, 'whsec_current')).toBe(200);
      await queuesHold({ [MAIN]: 0 });
      return (await data('objects get stripe in_done')).state;
    };

    expect(await stateAfter(update('evt_older', (events.done.created - 60) * 1000))).toEqual(before.object.state);
    expect(await stateAfter(update('evt_newer', Date.now()))).toMatchObject({ memo: 'evt_newer' });
  });

  test('after a rollback new events run and newer ones wait, until the upgrade is deployed again', async () => {
    const [waiting, fresh] = [invoice('sent', 'waiting'), invoice('paid', 'fresh')];
    const newCalls = () => calls().filter((call) => /waiting|fresh/.test(call));
    await deployment.stopEventSource();
    expect(await postAsStripe(waiting, 'whsec_current')).toBe(200);

    await redeploy(deployment, released, released);
    await deployment.startEventSource();
    for (const event of [waiting, fresh]) expect(await postAsStripe(event, 'whsec_current')).toBe(200);
    await eventually(() => expect(newCalls()).toEqual(['handled evt_fresh']), 120);
    await eventually(() => expect(sweep()).rejects.toThrow('format version 2'), 180);

    await deployment.stopEventSource();
    await redeploy(deployment, released, today);
    await remakeQueues(deployment, today);
    await deployment.startEventSource();
    await eventually(async () => {
      await sweep();
      expect(await statuses()).toMatchObject({ evt_waiting: 'done', evt_fresh: 'done' });
    }, 300);
    expect(newCalls()).toEqual(['handled evt_fresh', 'handled evt_waiting']);
  });
});
