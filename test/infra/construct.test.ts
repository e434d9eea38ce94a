import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Duration, RemovalPolicy, Stack, Stage } from 'aws-cdk-lib';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { ArnPrincipal, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { HostedZone } from 'aws-cdk-lib/aws-route53';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { WebhookInbox } from '../../lib';
import { createProgram } from '../../lib/cli/program';
import { inboxTable } from '../../lib/local/provision';
import { METRICS } from '../../lib/model/metrics';
import { unpackConfig } from '../../lib/store/manifest';
import { RELEASED_FORMAT } from '../compatibility/released';
import { arnOf, deployed } from './deployed-template';
import { FIXTURES, newApp, synth, temporaryDirectory } from './synth';

const minimal = { sources: { stripe: { provider: 'stripe' } } };
const config = {
  sources: {
    stripe: { provider: 'stripe', reconcile: { every: '15m' }, silenceAlarm: '6h' },
    gh: { provider: 'github', reorderWindow: '5s', silenceAlarm: '3d' },
    shop: { provider: 'shopify', reorderWindow: '5s', publicUrl: 'https://cdn.example.com/shop' },
  },
  destinations: { report: { handler: './report.ts' }, app: { http: 'https://app.example.com/events' } },
};

const { inbox, template, messages } = synth({ config, alarmEmail: ' oncall@example.com\n' });
const stack = deployed(template);
const grants = (policies) =>
  policies.flatMap(({ Statement }) =>
    Statement.flatMap(({ Action, Resource }) =>
      [Action].flat().flatMap((action) => [Resource].flat().map((resource) => `${action} ${resource}`)),
    ),
  );

function manifestOf({ parameters }) {
  const manifest = JSON.parse(parameters['/webhook-inbox/inboxes/prod']);
  const parts = new Map(Object.entries<string>(parameters).map(([name, value]) => [path.basename(name), value]));
  return { ...manifest, config: unpackConfig(manifest, parts) };
}

describe('the stack', () => {
  test('synthesizes without a warning', () => {
    expect(messages).toEqual([]);
  });

  test('warns of a route on this machine', () => {
    const destinations = { app: { http: 'http://localhost:3000/stripe' } };
    const local = synth({ config: { ...config, destinations }, alarmEmail: 'oncall@example.com' });

    expect(local.messages.map(({ level, entry }) => `${level} ${entry.data}`)).toEqual([
      expect.stringMatching(/^warning destinations.app.http: a deployed inbox cannot reach this machine/),
    ]);
  });

  test('has the table that local mode has, protected and with a TTL', () => {
    const table = stack.one('DynamoDB::Table');
    const { TableName, ...shape } = inboxTable('any');
    expect(table).toMatchObject({
      ...shape,
      DeletionPolicy: 'Retain',
      DeletionProtectionEnabled: true,
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
      SSESpecification: { SSEEnabled: true },
      TimeToLiveSpecification: { AttributeName: 'ttl', Enabled: true },
    });
  });

  test('adds one index to the released table, since CloudFormation adds no more in an update', () => {
    const [{ members }] = require(`../compatibility/recorded/resources-${RELEASED_FORMAT}.json`);
    const released = members.flatMap(({ IndexName }) => IndexName ?? []);
    const names = stack.one('DynamoDB::Table').GlobalSecondaryIndexes.map(({ IndexName }) => IndexName);
    expect(names.filter((name) => !released.includes(name))).toEqual(['subject']);
  });

  test('never expires a body by its age', () => {
    const bucket = stack.one('S3::Bucket');
    expect(bucket.DeletionPolicy).toBe('Retain');
    expect(bucket.LifecycleConfiguration).toBeUndefined();
  });

  test('has one queue for each delay, and hides a message for longer than its invocation', () => {
    const queues = stack.all('SQS::Queue');
    expect(
      queues.map(({ QueueName, DelaySeconds, VisibilityTimeout }) => [QueueName, DelaySeconds, VisibilityTimeout]),
    ).toEqual([
      ['webhook-inbox-prod_dead.fifo', undefined, undefined],
      ['webhook-inbox-prod_side.fifo', undefined, 90],
      ['webhook-inbox-prod.fifo', undefined, 90],
      ['webhook-inbox-prod_delay-5s.fifo', 5, 90],
    ]);
    expect(stack.lambda('Processor').Timeout).toBe(60);
    for (const queue of queues.slice(1)) {
      expect(queue).toMatchObject({
        DeduplicationScope: 'messageGroup',
        FifoThroughputLimit: 'perMessageGroupId',
        SqsManagedSseEnabled: true,
        RedrivePolicy: { deadLetterTargetArn: arnOf('sqs', 'webhook-inbox-prod_dead.fifo'), maxReceiveCount: 10 },
      });
    }
  });

  test('takes messages one at a time and heeds reported failures', () => {
    const mapping = { BatchSize: 1, FunctionResponseTypes: ['ReportBatchItemFailures'] };
    expect(stack.all('Lambda::EventSourceMapping')).toMatchObject([mapping, mapping, mapping]);
  });

  test('runs three functions on Node 24 and arm64, with nothing reserved and logs that expire', () => {
    expect(stack.all('Lambda::Function')).toHaveLength(3);
    for (const lambda of stack.all('Lambda::Function')) {
      expect(lambda).toMatchObject({
        Runtime: 'nodejs24.x',
        Architectures: ['arm64'],
        LoggingConfig: { LogGroup: expect.any(String) },
      });
      expect(lambda.ReservedConcurrentExecutions).toBeUndefined();
    }
    expect(stack.all('Logs::LogGroup').map(({ RetentionInDays }) => RetentionInDays)).toEqual(Array(5).fill(90));
  });

  test('creates secrets without a value, and keeps them unless the deploy that made them fails', () => {
    const secrets = stack.all('SecretsManager::Secret');
    expect(secrets.map(({ Name }) => Name)).toEqual([
      'webhook-inbox/prod/stripe',
      'webhook-inbox/prod/gh',
      'webhook-inbox/prod/shop',
      'webhook-inbox/prod.api/stripe',
      'webhook-inbox/prod.destinations/app',
    ]);
    for (const { id, Name, Description, ...rest } of secrets)
      expect(rest).toEqual({ DeletionPolicy: 'RetainExceptOnCreate' });
  });

  test('schedules polls only where a source has any', () => {
    const tasks = (built) =>
      built.all('Scheduler::Schedule').map(({ ScheduleExpression, Target }) => [ScheduleExpression, Target.Input]);
    const sweep = ['rate(1 minute)', '{"task":"sweep"}'];
    expect(tasks(stack)).toEqual([sweep, ['rate(1 minute)', '{"task":"polls"}']]);
    expect(tasks(deployed(synth({ config: minimal }).template))).toEqual([sweep]);
  });

  test('routes each source, and any other, through a throttled default stage whose log holds no path or query', () => {
    expect(stack.all('ApiGatewayV2::Route').map(({ RouteKey }) => RouteKey.replace('ANY /webhooks/', ''))).toEqual([
      ...['{proxy+}', 'stripe', 'gh', 'shop'],
      ...['stripe/{proxy+}', 'gh/{proxy+}', 'shop/{proxy+}'],
    ]);
    const stage = stack.one('ApiGatewayV2::Stage');
    expect(stage).toMatchObject({ StageName: '$default', DefaultRouteSettings: { ThrottlingRateLimit: 1000 } });
    expect(JSON.parse(stage.AccessLogSettings.Format)).toMatchObject({ inbox: 'prod', status: '$context.status' });
    expect(stage.AccessLogSettings.Format).not.toMatch(/path|query/i);
  });

  test('refuses plain HTTP on the bucket, the queues and the topic', () => {
    const policies = ['S3::BucketPolicy', 'SQS::QueuePolicy', 'SNS::TopicPolicy'].flatMap((type) => stack.all(type));
    expect(policies).toHaveLength(6);
    for (const { PolicyDocument } of policies) {
      expect(PolicyDocument.Statement).toContainEqual(
        expect.objectContaining({ Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } }),
      );
    }
  });

  test("outputs each source's URL", () => {
    expect(stack.outputs.map(({ Value }) => Value)).toEqual(
      expect.arrayContaining([
        'https://abc123.execute-api.us-east-1.amazonaws.com/webhooks/stripe',
        'https://cdn.example.com/shop',
      ]),
    );
    expect(() => inbox.urlFor('strpe')).toThrow('no source is named "strpe"; did you mean "stripe"?');
  });

  test('publishes its config for the CLI, in text that Parameter Store takes', () => {
    expect(manifestOf(stack)).toMatchObject({
      resources: { name: 'prod', delayQueueUrls: { 5: expect.stringContaining('_delay-5s.fifo') } },
      config: { destinations: { report: { target: { module: 'report.ts' } } } },
    });
    expect(Object.values(stack.parameters).join(' ')).not.toMatch(/{{|}}/);
  });
});

describe('logical ids', () => {
  const STATEFUL = /::(Table|Bucket|Queue|Secret|LogGroup|Topic|Api)$/;
  const stateful = ({ Resources }) => Object.entries<any>(Resources).filter(([, { Type }]) => STATEFUL.test(Type));

  test('of stateful resources never change', () => {
    expect(stateful(template).map(([id]) => id)).toEqual([
      'InboxTableD4FB9610',
      'InboxBodies8D5D302D',
      'InboxDeadLetterQueueAFDED11D',
      'InboxSideQueueE6B558E7',
      'InboxQueue96F60793',
      'InboxDelayQueue5FB4323F2',
      'InboxSecretssigningstripe58958335',
      'InboxSecretssigningghC87626B9',
      'InboxSecretssigningshop65AB2926',
      'InboxSecretsapistripeAC472112',
      'InboxSecretsdestinationapp2A906CFD',
      'InboxHttpApi4CA763A2',
      'InboxHttpAccessLogsA91C8876',
      'InboxHttpVendedAccessLogsD3B3B9C2',
      'InboxIngestLogs2C187410',
      'InboxProcessorLogs1D929457',
      'InboxReconcilerLogs025E4A68',
      'InboxAlarmTopicCF1255D1',
    ]);
  });

  test('and stateful resources stay as they are when a source is added', () => {
    const sources = { first: { provider: 'stripe', reconcile: {}, reorderWindow: '10s' }, ...config.sources };
    const grown = synth({ config: { ...config, sources }, alarmEmail: 'oncall@example.com' }).template;
    expect(Object.keys(grown.Resources)).toEqual(expect.arrayContaining(Object.keys(template.Resources)));
    expect(stateful(grown)).toEqual(expect.arrayContaining(stateful(template)));
  });
});

describe("tenants' secrets", () => {
  const sources = { ...minimal.sources, woo: { provider: 'woocommerce', tenantSecrets: true } };
  const withTenants = synth({ config: { sources } }).template;
  const policiesOfKeys = ({ Resources }) =>
    Object.entries<any>(Resources)
      .filter(([, { Type }]) => Type === 'AWS::KMS::Key')
      .map(([id, { DeletionPolicy, UpdateReplacePolicy }]) => [id, DeletionPolicy, UpdateReplacePolicy]);

  test('have one key, whose id never changes and which outlives the stack unless told otherwise', () => {
    expect(policiesOfKeys(withTenants)).toEqual([['InboxTenantKey0EDD7BC7', 'RetainExceptOnCreate', 'Retain']]);

    const more = { gl: { provider: 'gitlab', tenantSecrets: true }, ...sources };
    const { template } = synth({ config: { sources: more }, removalPolicy: RemovalPolicy.DESTROY });
    expect(policiesOfKeys(template)).toEqual([['InboxTenantKey0EDD7BC7', 'Delete', 'Delete']]);
  });

  test('take no secret of Secrets Manager', () => {
    const secrets = deployed(withTenants).all('SecretsManager::Secret');
    expect(secrets.map(({ Name }) => Name)).toEqual(['webhook-inbox/prod/stripe']);
  });

  test('cost an inbox without them no key, and it has none to grant', () => {
    expect(policiesOfKeys(template)).toEqual([]);
    expect(() => inbox.grantManageTenants(inbox.processor)).toThrow('needs a source with "tenantSecrets": true');
  });
});

describe('alarms', () => {
  const alarms = stack.all('CloudWatch::Alarm');
  const named = (name) => alarms.find(({ AlarmName }) => AlarmName === `webhook-inbox/prod/${name}`);

  test('each notify the topic and name a command', () => {
    const { TopicArn, Endpoint } = stack.one('SNS::Subscription');
    expect(Endpoint).toBe('oncall@example.com');
    for (const { AlarmActions, AlarmDescription } of alarms) {
      expect(AlarmActions).toEqual([TopicArn]);
      expect(AlarmDescription).toMatch(/Run `webhook-inbox [^`]+ --inbox prod`/);
      expect(AlarmDescription.length).toBeLessThanOrEqual(1024);
    }
  });

  test('and their docs name only commands and flags that the CLI has', () => {
    const pages = ['runbook', 'deploy'].map((page) =>
      readFileSync(path.join(__dirname, `../../docs/${page}.md`), 'utf8'),
    );
    const text = [...alarms.map(({ AlarmDescription }) => AlarmDescription), ...pages].join('\n');
    const lines = [...text.matchAll(/(?:`|npx )webhook-inbox ([^`\n]+)/g)].map(([, line]) => line);
    const program = createProgram();
    const exists = (line) => {
      const words = line.split(' ');
      let command = program;
      while (command?.commands.length > 0) {
        const word = words.shift();
        command = command.commands.find((candidate) => candidate.name() === word);
      }
      const flags = command && [...program.options, ...command.options].map(({ long }) => long);
      return flags && words.every((word) => !word.startsWith('--') || flags.includes(word));
    };
    expect(lines.length).toBeGreaterThan(50);
    expect(lines.filter((line) => !exists(line))).toEqual([]);
  });

  test('may publish to the topic', () => {
    expect(stack.one('SNS::TopicPolicy').PolicyDocument.Statement).toContainEqual(
      expect.objectContaining({
        Effect: 'Allow',
        Action: 'sns:Publish',
        Principal: { Service: 'cloudwatch.amazonaws.com' },
      }),
    );
  });

  test("are exactly the runbook's entries", () => {
    const runbook = readFileSync(path.join(__dirname, '../../docs/runbook.md'), 'utf8');
    const entries = [...runbook.matchAll(/^### (.+)$/gm)].map(([, name]) => name);
    const names = alarms.map(({ AlarmName }) => AlarmName.split('/')[2]);
    // lanes.test.ts has the alarm of a destination with a limit.
    expect(new Set([...names, 'destination-backlog'])).toEqual(new Set(entries));
  });

  test('watch only metrics and dimensions that the functions publish', () => {
    const own = alarms.filter(({ Namespace }) => Namespace === 'WebhookInbox');
    expect(own.length).toBeGreaterThan(10);
    for (const { MetricName, Dimensions } of own) {
      expect([['Inbox'], ['Inbox', METRICS[MetricName].by].sort()]).toContainEqual(Dimensions.map(({ Name }) => Name));
    }
  });

  test('count the throttled writes of the table and of each index in use', () => {
    const writes = named('throttles').Metrics.filter(
      ({ MetricStat }) => MetricStat?.Metric.Namespace === 'AWS/DynamoDB',
    );
    const { id, GlobalSecondaryIndexes } = stack.one('DynamoDB::Table');
    const table = expect.stringContaining(id);
    expect(writes.map(({ MetricStat }) => MetricStat.Metric.Dimensions.map(({ Value }) => Value))).toEqual([
      [table],
      ...GlobalSecondaryIndexes.flatMap(({ IndexName }) => (IndexName === 'subject' ? [] : [[IndexName, table]])),
    ]);
  });

  test('take missing data for trouble only where silence is the trouble', () => {
    const breaching = alarms.filter(({ TreatMissingData }) => TreatMissingData === 'breaching');
    expect(breaching).toEqual([named('no-sweep'), named('silence/stripe'), named('silence/gh')]);
    expect(named('silence/stripe')).toMatchObject({ Period: 300, EvaluationPeriods: 72, DatapointsToAlarm: 72 });
    expect(named('silence/gh')).toMatchObject({ Period: 3600, EvaluationPeriods: 72 });
    expect(named('dead-events').TreatMissingData).toBe('ignore');
  });

  test('ring for a failing destination before its first event dies', () => {
    const retries = { usual: undefined, slow: ['1h', '1h'], quick: ['10s', '10s'], last: ['5m'], none: [] };
    const destinations = Object.fromEntries(
      Object.entries(retries).map(([name, retry]) => [name, { handler: './report.ts', retry }]),
    );
    const built = deployed(synth({ config: { ...minimal, destinations } }).template);
    const failing = built.all('CloudWatch::Alarm', 'InboxAlarmsdestination');
    expect(failing.map(({ DatapointsToAlarm }) => DatapointsToAlarm)).toEqual([2, 1, 1, 1, 1]);
  });

  test("go to the user's topic, when there is one", () => {
    const arn = arnOf('sns', 'pager');
    const own = deployed(
      synth((scope) => ({ config: minimal, alarmTopic: Topic.fromTopicArn(scope, 'Pager', arn) })).template,
    );
    expect(own.all('SNS::Topic')).toEqual([]);
    expect(new Set(own.all('CloudWatch::Alarm').flatMap(({ AlarmActions }) => AlarmActions))).toEqual(new Set([arn]));
  });

  test('are all on the dashboard', () => {
    const { widgets } = JSON.parse(stack.one('CloudWatch::Dashboard').DashboardBody);
    expect(widgets[0].properties.alarms).toHaveLength(alarms.length);
  });
});

describe("in someone else's app", () => {
  test('two inboxes in a stack, and stages side by side, share no name', () => {
    const app = newApp();
    const stages = ['Staging', 'Prod'].map((id) => new Stage(app, id));
    for (const stage of stages) {
      const scope = new Stack(stage, 'Api');
      for (const id of ['Billing', 'Builds']) new WebhookInbox(scope, id, { config, baseDir: FIXTURES });
    }
    const names = stages.flatMap((stage) => {
      const built = deployed(stage.synth().stacks[0].template);
      const types = [
        'SQS::Queue',
        'SecretsManager::Secret',
        'SSM::Parameter',
        'CloudWatch::Alarm',
        'CloudWatch::Dashboard',
      ];
      return types
        .flatMap((type) => built.all(type))
        .map((it) => it.QueueName ?? it.Name ?? it.AlarmName ?? it.DashboardName);
    });
    expect(names).toContainEqual(expect.stringMatching(/^webhook-inbox\/stagingapi-billing-\w+\/stripe$/));
    expect(new Set(names).size).toBe(names.length);
  });

  test('one name twice is refused in one account and region, and not across accounts', () => {
    const app = newApp();
    const add = (id, account) =>
      new WebhookInbox(new Stack(app, id, { env: { account, region: 'eu-west-1' } }), 'Inbox', {
        config: minimal,
        name: 'prod',
      });
    add('A', '111111111111');
    add('B', '222222222222');
    expect(() => add('C', '111111111111')).toThrow('A/Inbox is also named "prod"');
  });

  test('the processor takes a VPC, variables, limits and grants', () => {
    let ledger: Queue;
    const built = deployed(
      synth(
        (scope) => {
          ledger = new Queue(scope, 'Ledger', { queueName: 'ledger' });
          const vpc = Vpc.fromVpcAttributes(scope, 'Vpc', {
            vpcId: 'vpc-0123456789abcdef0',
            availabilityZones: ['us-east-1a'],
            privateSubnetIds: ['subnet-0123456789abcdef0'],
          });
          const processor = {
            vpc,
            environment: { LEDGER: ledger.queueUrl },
            timeout: Duration.minutes(5),
            memorySize: 2048,
            maxConcurrency: 4,
          };
          return { config: minimal, processor };
        },
        { afterwards: (built) => ledger.grantSendMessages(built.processor) },
      ).template,
    );
    expect(built.lambda('Processor')).toMatchObject({
      Timeout: 300,
      MemorySize: 2048,
      VpcConfig: { SubnetIds: ['subnet-0123456789abcdef0'] },
      Environment: { Variables: { LEDGER: expect.stringMatching(/\/ledger$/) } },
    });
    expect(built.lambda('Ingest').VpcConfig).toBeUndefined();
    expect(built.one('SQS::Queue', 'InboxQueue').VisibilityTimeout).toBe(330);
    expect(
      built.all('Lambda::EventSourceMapping').map(({ ScalingConfig }) => ScalingConfig.MaximumConcurrency),
    ).toEqual([4, 2]);
    expect(grants(built.policiesOf('Processor'))).toEqual(
      expect.arrayContaining(['ec2:CreateNetworkInterface *', `sqs:SendMessage ${arnOf('sqs', 'ledger')}`]),
    );
  });

  test('tokens reach only the function that uses them, its policy and the manifest', () => {
    const built = deployed(
      synth((scope) => ({
        config: {
          sources: {
            stripe: { provider: 'stripe', secretArn: Secret.fromSecretNameV2(scope, 'Old', 'old/stripe').secretArn },
          },
          destinations: {
            byArn: { sqs: new Queue(scope, 'A', { queueName: 'a' }).queueArn },
            byUrl: { sqs: new Queue(scope, 'B', { queueName: 'b' }).queueUrl },
            imported: {
              sqs: Queue.fromQueueArn(scope, 'C', scope.formatArn({ service: 'sqs', resource: 'c' })).queueUrl,
            },
            written: { sqs: 'https://sqs.eu-west-1.amazonaws.com/210987654321/d' },
            bus: { eventBus: new EventBus(scope, 'Bus', { eventBusName: 'orders' }).eventBusArn },
          },
        },
      })).template,
    );
    const secret = arnOf('secretsmanager', 'secret:old/stripe');
    expect(built.all('SecretsManager::Secret')).toEqual([]);
    expect(grants(built.policiesOf('Ingest')).filter((grant) => grant.startsWith('secrets'))).toEqual([
      `secretsmanager:GetSecretValue ${secret}`,
      `secretsmanager:GetSecretValue ${secret}-??????`,
    ]);
    expect(grants(built.policiesOf('Processor')).filter((grant) => /Send|Put(Events)|secrets/.test(grant))).toEqual([
      ...['webhook-inbox-prod_side.fifo', 'a', 'b', 'c'].map((name) => `sqs:SendMessage ${arnOf('sqs', name)}`),
      'sqs:SendMessage arn:aws:sqs:eu-west-1:210987654321:d',
      `events:PutEvents ${arnOf('events', 'event-bus/orders')}`,
    ]);
    expect(Object.values(built.lambda('Processor').Environment.Variables)).toContain(arnOf('sqs', 'a'));
    expect(Object.values(built.lambda('Ingest').Environment.Variables)).not.toContain(arnOf('sqs', 'a'));
    expect(JSON.stringify(manifestOf(built))).not.toContain('Token[');
    expect(manifestOf(built).config).toMatchObject({
      sources: { stripe: { secretArn: secret } },
      destinations: { byArn: { target: { address: arnOf('sqs', 'a') } } },
    });
  });

  const consumerIn = (scope) =>
    new Role(scope, 'Consumer', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });

  test("a consumer can be granted events' bodies and their key, and nothing else", () => {
    const { template } = synth((scope) => ({ config: minimal, encryptionKey: new Key(scope, 'Key') }), {
      afterwards: (built, scope) => built.grantReadBodies(consumerIn(scope)),
    });
    const built = deployed(template, { Key: 'the-key', InboxBodies: 'bodies' });
    expect(grants(built.attached('IAM::Policy', 'Consumer'))).toEqual([
      `kms:Decrypt ${arnOf('kms', 'key/the-key')}`,
      's3:GetObject arn:aws:s3:::bodies/events/*',
    ]);
  });

  test("a consumer in the queue's own stack is granted by its ARN, which makes no cycle", () => {
    const app = newApp();
    const [orders, webhooks] = ['Orders', 'Webhooks'].map((id) => new Stack(app, id));
    const destinations = { orders: { sqs: new Queue(orders, 'Queue').queueArn } };
    const props = { config: { ...minimal, destinations }, encryptionKey: new Key(webhooks, 'Key') };
    new WebhookInbox(webhooks, 'Inbox', props).grantReadBodies(new ArnPrincipal(consumerIn(orders).roleArn));

    const resources = Object.values<any>(app.synth().getStackByName('Webhooks').template.Resources);
    const statements = resources.flatMap(({ Properties: p }) => (p?.KeyPolicy ?? p?.PolicyDocument)?.Statement ?? []);
    const toConsumer = statements.filter(({ Principal }) => JSON.stringify(Principal ?? '').includes('Consumer'));
    expect(toConsumer.map(({ Action }) => Action)).toEqual(['kms:Decrypt', 's3:GetObject']);
  });

  test('a custom domain is the URL that is output and the one that is verified', () => {
    const built = deployed(
      synth((scope) => ({
        config: minimal,
        domain: {
          name: 'Hooks.Example.com.',
          certificate: Certificate.fromCertificateArn(scope, 'Cert', arnOf('acm', 'certificate/1')),
          hostedZone: HostedZone.fromHostedZoneAttributes(scope, 'Zone', {
            hostedZoneId: 'Z1',
            zoneName: 'example.com',
          }),
        },
      })).template,
    );
    expect(built.one('ApiGatewayV2::DomainName').DomainNameConfigurations).toMatchObject([
      { SecurityPolicy: 'TLS_1_2' },
    ]);
    expect(built.one('ApiGatewayV2::ApiMapping').Stage).toBe('$default');
    expect(built.one('Route53::RecordSet').Name).toBe('hooks.example.com.');
    expect(built.outputs.map(({ Value }) => Value)).toContain('https://hooks.example.com/webhooks/stripe');
    const resources = JSON.parse(built.lambda('Ingest').Environment.Variables.WEBHOOK_INBOX_RESOURCES);
    expect(resources.publicBaseUrl).toBe('https://hooks.example.com');
  });

  test('a customer key encrypts all that is stored, and logs and alarms may use it', () => {
    const built = deployed(synth((scope) => ({ config, encryptionKey: new Key(scope, 'Key') })).template, {
      Key: 'the-key',
    });
    const types = [
      'DynamoDB::Table',
      'S3::Bucket',
      'SQS::Queue',
      'SecretsManager::Secret',
      'Logs::LogGroup',
      'SNS::Topic',
      'Lambda::Function',
    ];
    const plain = types
      .flatMap((type) => built.all(type))
      .filter((resource) => !JSON.stringify(resource).includes('key/the-key'));
    expect(plain).toEqual([]);
    const services = built.one('KMS::Key').KeyPolicy.Statement.flatMap(({ Principal }) => Principal.Service ?? []);
    expect(services).toEqual(['logs.us-east-1.amazonaws.com', 'cloudwatch.amazonaws.com']);
    for (const name of ['Ingest', 'Processor', 'Reconciler']) {
      expect(grants(built.policiesOf(name))).toContain(`kms:Decrypt ${arnOf('kms', 'key/the-key')}`);
    }
  });

  test('a throwaway inbox retains nothing', () => {
    const built = synth({ config: minimal, removalPolicy: RemovalPolicy.DESTROY }).template;
    expect(JSON.stringify(built)).not.toMatch(/"Retain|"DeletionProtectionEnabled":true/);
  });

  test('a config file may lie anywhere', () => {
    const file = path.join(temporaryDirectory(), 'webhooks.config.json');
    writeFileSync(file, JSON.stringify(minimal));
    expect(deployed(synth({ config: file }).template).one('SecretsManager::Secret').Name).toBe(
      'webhook-inbox/prod/stripe',
    );
  });

  const manyQueues = (scope) => ({
    config: {
      ...minimal,
      destinations: Object.fromEntries(
        Array.from({ length: 40 }, (_, n) => [`q${n}`, { sqs: new Queue(scope, `Q${n}`).queueArn }]),
      ),
    },
  });
  test.each([
    [
      'a name that would reach into another inbox',
      { name: 'prod.api' },
      /name must be up to 48 letters.*it is "prod.api"/,
    ],
    ['a name that is a token', (scope) => ({ name: scope.region }), /known at synth.*it is a token/],
    [
      'a timeout that a destination does not fit',
      { config, processor: { timeout: Duration.seconds(20) } },
      /destinations.report.timeout/,
    ],
    ['a URL for a domain', { domain: { name: 'https://hooks.example.com' } }, /host name alone/],
    ['more tokens than an environment holds', manyQueues, /Lambda takes 4096.*40 CDK tokens/],
  ])('%s is refused at synth', (_, props, message) => {
    expect(() =>
      synth((scope) => ({ config: minimal, ...(typeof props === 'function' ? props(scope) : props) })),
    ).toThrow(message);
  });
});
