// Stands in for the updates that moto's CloudFormation cannot make.
import { DynamoDBClient, UpdateTableCommand } from '@aws-sdk/client-dynamodb';
import { CreateQueueCommand, ListQueuesCommand } from '@aws-sdk/client-sqs';
import { type Assembly, resourcesOf } from './assembly';
import type { Deployment } from './deployment';
import { sqsAt } from './holdings';

/** moto ignores a change to one of these, and then forgets the resource, so that every `Ref` to it is empty. */
const NOT_UPDATED = ['AWS::DynamoDB::Table', 'AWS::IAM::ManagedPolicy'];

export const tableIn = (template) => resourcesOf(template, 'AWS::DynamoDB::Table')[0][1];

/** Deploys `to` over `from`. The operators' policies stay as they were, which moto does not enforce anyway. */
export async function upgrade(deployment: Deployment, from: Assembly, to: Assembly): Promise<void> {
  const { AttributeDefinitions, GlobalSecondaryIndexes } = tableIn(to.template);
  const known = tableIn(from.template).GlobalSecondaryIndexes.map(({ IndexName }) => IndexName);
  const added = GlobalSecondaryIndexes.filter(({ IndexName }) => !known.includes(IndexName));
  // The call that CloudFormation makes for a new index.
  await new DynamoDBClient({ endpoint: deployment.endpoints.AWS_ENDPOINT_URL }).send(
    new UpdateTableCommand({
      TableName: (await deployment.manifest()).resources.tableName,
      AttributeDefinitions,
      GlobalSecondaryIndexUpdates: added.map((Create) => ({ Create })),
    }),
  );
  await redeploy(deployment, from, to);
}

/** Deploys `to`, but for the table and the policies, which stay as `from` first made them. */
export async function redeploy(deployment: Deployment, from: Assembly, to: Assembly): Promise<void> {
  const unchanged = Object.entries<any>(from.template.Resources).filter(
    ([id, { Type }]) => NOT_UPDATED.includes(Type) && id in to.template.Resources,
  );
  const Resources = { ...to.template.Resources, ...Object.fromEntries(unchanged) };
  await deployment.deploy(to, { ...to.template, Resources });
}

/** moto does not make a resource again that an earlier update removed. */
export async function remakeQueues(deployment: Deployment, { template }: Assembly): Promise<void> {
  const sqs = sqsAt(deployment.endpoints.AWS_ENDPOINT_URL);
  const { QueueUrls } = await sqs.send(new ListQueuesCommand());
  for (const [, { QueueName }] of resourcesOf(template, 'AWS::SQS::Queue'))
    if (!QueueUrls.some((url) => url.endsWith(`/${QueueName}`)))
      await sqs.send(new CreateQueueCommand({ QueueName, Attributes: { FifoQueue: 'true' } }));
}
