// What a careful team would write by hand: it drops a duplicate before the queue.
import { IdempotencyConfig, makeIdempotent } from '@aws-lambda-powertools/idempotency';
import { DynamoDBPersistenceLayer } from '@aws-lambda-powertools/idempotency/dynamodb';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2, Context } from 'aws-lambda';
import { newDynamoDb } from './clients';
import { enqueue, ingest } from './stripe-ingest';

const { IDEMPOTENCY_TABLE: tableName = '' } = process.env;
const config = new IdempotencyConfig({ eventKeyJmesPath: 'id', expiresAfterSeconds: 35 * 86_400 });
const persistenceStore = new DynamoDBPersistenceLayer({ tableName, awsSdkV3Client: newDynamoDb() });
const enqueueOnce = makeIdempotent(enqueue, { persistenceStore, config, keyPrefix: 'ingest' });

export function handler(request: APIGatewayProxyEventV2, context: Context): Promise<APIGatewayProxyStructuredResultV2> {
  config.registerLambdaContext(context);
  return ingest(request, enqueueOnce);
}
