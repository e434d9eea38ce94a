import { laneQueueUrl, queueSuffixOf } from '../../lib/store/queue';
import { arnOf, deployed } from './deployed-template';
import { synth } from './synth';

const handler = './report.ts';
const templateOf = (destinations, props = {}) =>
  synth({ config: { sources: { stripe: { provider: 'stripe' } }, destinations }, ...props }).template;
const ownQueueIds = ({ Resources }) =>
  Object.keys(Resources).filter((id) => /^InboxQueuelane/.test(id) && !id.includes('Policy'));

const template = templateOf({
  plain: { handler },
  erp: { handler, concurrency: 3, backlogAlarm: '20m' },
  crm: { handler, rateLimit: '5/s', limitBy: '{tenant}' },
});
const stack = deployed(template);

test('a destination with a limit has a queue under the name that the functions derive, with workers of its own', () => {
  const workersOf = (destination) => {
    const name = laneQueueUrl({ queueUrl: 'webhook-inbox-prod.fifo' }, queueSuffixOf({ lane: 'own', destination }));
    const mapping = stack
      .all('Lambda::EventSourceMapping')
      .find(({ EventSourceArn }) => EventSourceArn === arnOf('sqs', name));
    expect(mapping).toMatchObject({ BatchSize: 1, FunctionResponseTypes: ['ReportBatchItemFailures'] });
    expect(stack.all('SQS::Queue').find(({ QueueName }) => QueueName === name)).toMatchObject({
      RedrivePolicy: { maxReceiveCount: 100 },
      Tags: [{ Key: 'webhook-inbox:destination', Value: destination }],
    });
    return mapping.ScalingConfig.MaximumConcurrency;
  };

  expect(['erp', 'crm'].map(workersOf)).toEqual([3, 200]);
  expect(stack.all('SQS::Queue')).toHaveLength(5);
});

test('no function is updated before the queues that its new code sends to exist', () => {
  const functions = Object.values<any>(template.Resources).filter(({ Type }) => Type === 'AWS::Lambda::Function');

  expect(ownQueueIds(template)).toHaveLength(2);
  for (const { DependsOn } of functions) expect(DependsOn).toEqual(expect.arrayContaining(ownQueueIds(template)));
});

test('each has an alarm for its own backlog, after an hour unless config says otherwise', () => {
  const alarms = stack.all('CloudWatch::Alarm').filter(({ MetricName }) => MetricName === 'BacklogAge');

  expect(alarms.map(({ AlarmName, Threshold, Dimensions }) => [AlarmName, Threshold, Dimensions[0]])).toEqual([
    ['webhook-inbox/prod/destination-backlog/erp', 1_200, { Name: 'Destination', Value: 'erp' }],
    ['webhook-inbox/prod/destination-backlog/crm', 3_600, { Name: 'Destination', Value: 'crm' }],
  ]);
});

test('a destination keeps its queue through a rename and a change of its limits', () => {
  const before = ownQueueIds(templateOf({ erp: { handler, concurrency: 3 } }));

  expect(ownQueueIds(templateOf({ books: { handler, renamedFrom: 'erp', rateLimit: '1/s' } }))).toEqual(before);
});

test("the most lanes, under the longest names, fit SQS's names and leave the policies and environments as they are", () => {
  const limited = (length) =>
    Object.fromEntries(Array.from({ length }, (_, n) => [`${n}`.padEnd(64, 'x'), { handler, concurrency: 1 }]));
  const [one, most] = [1, 25].map((count) => deployed(templateOf(limited(count), { name: 'n'.repeat(48) })));

  for (const { QueueName } of most.all('SQS::Queue')) expect(QueueName).toMatch(/^[\w-]{1,75}\.fifo$/);
  for (const name of ['Ingest', 'Processor', 'Reconciler']) {
    expect(most.policiesOf(name)).toEqual(one.policiesOf(name));
    expect(most.lambda(name).Environment).toEqual(one.lambda(name).Environment);
  }
});
