import { BatchProcessor, EventType, processPartialResponse } from '@aws-lambda-powertools/batch';
import { IdempotencyConfig, makeIdempotent } from '@aws-lambda-powertools/idempotency';
import { DynamoDBPersistenceLayer } from '@aws-lambda-powertools/idempotency/dynamodb';
import { Logger } from '@aws-lambda-powertools/logger';
import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import type Stripe from 'stripe';
import { newDynamoDb } from './clients';
import { keepLatest } from './keep-latest';

const { IDEMPOTENCY_TABLE = '' } = process.env;
const logger = new Logger({ serviceName: 'processor' });
const dynamodb = newDynamoDb();
const processor = new BatchProcessor(EventType.SQS);
const config = new IdempotencyConfig({ eventKeyJmesPath: 'id', expiresAfterSeconds: 35 * 86_400 });

const apply = makeIdempotent(
  async (event: Stripe.Event): Promise<void> => {
    await keepLatest(dynamodb, event);
    logger.info('Applied', { eventId: event.id });
  },
  {
    persistenceStore: new DynamoDBPersistenceLayer({ tableName: IDEMPOTENCY_TABLE, awsSdkV3Client: dynamodb }),
    config,
    keyPrefix: 'processor',
  },
);

export function handler(batch: SQSEvent, context: Context): Promise<SQSBatchResponse> {
  config.registerLambdaContext(context);
  return processPartialResponse(batch, (record: SQSRecord) => apply(JSON.parse(record.body)), processor, { context });
}
