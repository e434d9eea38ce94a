// The least that a processor does with a stored event: one read, and one conditional update of its object.
import { GetItemCommand } from '@aws-sdk/client-dynamodb';
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { newDynamoDb } from './clients';
import { keepLatest } from './keep-latest';

const dynamodb = newDynamoDb();

export async function handler({ Records }: SQSEvent): Promise<SQSBatchResponse> {
  for (const { body: id } of Records) {
    const input = { TableName: process.env.STATE_TABLE, Key: { id: { S: id } }, ConsistentRead: true };
    const { Item } = await dynamodb.send(new GetItemCommand(input));
    await keepLatest(dynamodb, JSON.parse(Item?.body?.S ?? ''));
    process.stdout.write(`${JSON.stringify({ message: 'Applied', id })}\n`);
  }
  return { batchItemFailures: [] };
}
