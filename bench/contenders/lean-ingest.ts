// The baseline, but it leaves duplicates to its processor.
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import { enqueue, ingest } from './stripe-ingest';

export function handler(request: APIGatewayProxyEventV2): Promise<APIGatewayProxyStructuredResultV2> {
  return ingest(request, enqueue);
}
