import { ConditionalCheckFailedException, type DynamoDBClient, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import type Stripe from 'stripe';

/** Stores the event's object, unless a newer one is there. */
export async function keepLatest(dynamodb: DynamoDBClient, { created, data }: Stripe.Event): Promise<void> {
  const update = new UpdateItemCommand({
    TableName: process.env.STATE_TABLE,
    Key: { id: { S: (data.object as { id: string }).id } },
    UpdateExpression: 'SET version = :version, body = :body',
    ConditionExpression: 'attribute_not_exists(id) OR version < :version',
    ExpressionAttributeValues: { ':version': { N: String(created) }, ':body': { S: JSON.stringify(data.object) } },
  });
  await dynamodb.send(update).catch((error: unknown) => {
    if (!(error instanceof ConditionalCheckFailedException)) throw error;
  });
}
