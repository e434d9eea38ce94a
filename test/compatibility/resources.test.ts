// What CloudFormation would replace, or fail to create, if an upgrade changed it.
import { describeRecorded } from './recorded';
import { templateOf } from './stacks';

/** Resources that hold data, or that something outside the stack names, with the properties that must stay. */
const KEPT = {
  'AWS::DynamoDB::Table': ['TableName', 'KeySchema', 'LocalSecondaryIndexes', 'TimeToLiveSpecification'],
  'AWS::S3::Bucket': ['BucketName', 'ObjectLockEnabled'],
  'AWS::SQS::Queue': ['QueueName', 'FifoQueue'],
  'AWS::SecretsManager::Secret': ['Name', 'SecretString', 'GenerateSecretString'],
  'AWS::Logs::LogGroup': ['LogGroupName', 'LogGroupClass'],
  'AWS::KMS::Key': ['KeySpec', 'KeyUsage', 'MultiRegion'],
  'AWS::SNS::Topic': ['TopicName', 'FifoTopic'],
  'AWS::SNS::Subscription': ['TopicArn', 'Protocol', 'Endpoint'],
  'AWS::ApiGatewayV2::Api': ['ProtocolType'],
  'AWS::ApiGatewayV2::Stage': ['ApiId', 'StageName'],
  'AWS::ApiGatewayV2::DomainName': ['DomainName'],
  'AWS::ApiGatewayV2::ApiMapping': ['DomainName', 'ApiMappingKey'],
  'AWS::Route53::RecordSet': ['HostedZoneId', 'Name', 'Type'],
  'AWS::IAM::Role': ['RoleName', 'Path'],
  'AWS::IAM::ManagedPolicy': ['ManagedPolicyName', 'Path', 'Description'],
  'AWS::Lambda::Function': ['FunctionName', 'PackageType'],
  'AWS::Lambda::EventSourceMapping': ['EventSourceArn'],
};
/** Lists of the table's, which may gain members. */
const GROWING = ['AttributeDefinitions', 'GlobalSecondaryIndexes'];
/** These may go, but a deploy fails if one comes back under a new id, since its name is still taken. */
const NAMED = {
  'AWS::ApiGatewayV2::Route': 'RouteKey',
  'AWS::CloudWatch::Alarm': 'AlarmName',
  'AWS::CloudWatch::Dashboard': 'DashboardName',
  'AWS::SSM::Parameter': 'Name',
};

function identitiesOf({ Resources }) {
  const identities = { kept: {}, members: [], idsByName: {} };
  for (const [id, resource] of Object.entries(Resources)) {
    const { Type, DeletionPolicy, UpdateReplacePolicy, Properties = {} } = resource;
    if (NAMED[Type]) identities.idsByName[`${Type} ${JSON.stringify(Properties[NAMED[Type]] ?? id)}`] = id;
    if (!KEPT[Type]) continue;
    const properties = Object.fromEntries(KEPT[Type].map((name) => [name, Properties[name]]));
    identities.kept[id] = { Type, DeletionPolicy, UpdateReplacePolicy, ...properties };
    identities.members.push(...GROWING.flatMap((name) => Properties[name] ?? []));
  }
  return identities;
}

function record() {
  // A project keeps the feature flags that it began with.
  const { context } = require('../../cdk.json');
  const apps = [{ stack: 'unnamed' }, { stack: 'full', context }, { stack: 'platform', context }];
  return apps.map((app) => ({ ...app, ...identitiesOf(templateOf(app.stack, app.context)) }));
}

describeRecorded('resources', { record, last: 2 }, (apps) => {
  test.each(apps)('the $stack stack keeps its resources', ({ stack, context, ...before }) => {
    const { kept, members, idsByName } = identitiesOf(templateOf(stack, context));

    // A resource that had no policies may gain them, since the default is to delete it.
    const withPolicies = (id, resource) => {
      const { DeletionPolicy, UpdateReplacePolicy } = kept[id] ?? {};
      return { DeletionPolicy, UpdateReplacePolicy, ...resource };
    };
    for (const [id, resource] of Object.entries(before.kept)) {
      const { Type, [NAMED[Type]]: name } = resource;
      if (NAMED[Type]) before.idsByName[`${Type} ${JSON.stringify(name)}`] = id;
      else expect({ id, ...kept[id] }).toEqual({ id, ...withPolicies(id, resource) });
    }
    expect(members).toEqual(expect.arrayContaining(before.members));
    expect({ ...before.idsByName, ...idsByName }).toMatchObject(before.idsByName);
  });
});
