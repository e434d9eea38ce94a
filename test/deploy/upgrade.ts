// Stands in for the updates that moto's CloudFormation cannot make.
import { DynamoDBClient, UpdateTableCommand } from '@aws-sdk/client-dynamodb';
import { type Assembly, resourcesOf } from './assembly';
import type { Deployment } from './deployment';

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
