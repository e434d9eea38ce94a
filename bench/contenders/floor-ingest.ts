// The least that an ingest does which stores each event: an HMAC, one conditional put and one send.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { ConditionalCheckFailedException, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SendMessageCommand } from '@aws-sdk/client-sqs';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import { newDynamoDb, newSqs } from './clients';

const { STATE_TABLE, QUEUE_URL, SECRET_ID } = process.env;
const dynamodb = newDynamoDb();
const sqs = newSqs();
let secret: string | undefined;

export async function handler({
  body = '',
  headers,
}: APIGatewayProxyEventV2): Promise<APIGatewayProxyStructuredResultV2> {
  secret ??= (await new SecretsManagerClient().send(new GetSecretValueCommand({ SecretId: SECRET_ID }))).SecretString;
  const [, time, signature] = /t=(\d+),v1=([0-9a-f]{64})/.exec(headers['stripe-signature'] ?? '') ?? [];
  const expected = createHmac('sha256', secret ?? '')
    .update(`${time}.${body}`)
    .digest();
  if (!signature || !timingSafeEqual(expected, Buffer.from(signature, 'hex'))) return { statusCode: 401 };

  const { id, data } = JSON.parse(body);
  try {
    const Item = { id: { S: id }, body: { S: body } };
    await dynamodb.send(
      new PutItemCommand({ TableName: STATE_TABLE, Item, ConditionExpression: 'attribute_not_exists(id)' }),
    );
  } catch (error) {
    if (error instanceof ConditionalCheckFailedException) return { statusCode: 200 };
    throw error;
  }
  await sqs.send(
    new SendMessageCommand({
      QueueUrl: QUEUE_URL,
      MessageGroupId: data.object.id,
      MessageDeduplicationId: id,
      MessageBody: id,
    }),
  );
  return { statusCode: 200 };
}
