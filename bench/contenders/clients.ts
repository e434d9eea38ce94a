// The SDK settings that the inbox's own functions use, so that no contender is tuned less than it is.
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';

export const newDynamoDb = (): DynamoDBClient => new DynamoDBClient({ cacheMiddleware: true });

export const newSqs = (): SQSClient =>
  new SQSClient({ cacheMiddleware: true, useQueueUrlAsEndpoint: false, md5: false });
