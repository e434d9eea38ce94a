// What both baselines' ingests share: Stripe's own check, and Powertools for the secret, the log and the metrics.
import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { getSecret } from '@aws-lambda-powertools/parameters/secrets';
import { SendMessageCommand } from '@aws-sdk/client-sqs';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import Stripe from 'stripe';
import { newSqs } from './clients';

const { QUEUE_URL, SECRET_ID = '' } = process.env;
const logger = new Logger({ serviceName: 'ingest' });
const metrics = new Metrics({ namespace: 'Webhooks', serviceName: 'ingest' });
const sqs = newSqs();

export async function enqueue(event: Stripe.Event, body: string): Promise<void> {
  const MessageGroupId = (event.data.object as { id: string }).id;
  await sqs.send(
    new SendMessageCommand({
      QueueUrl: QUEUE_URL,
      MessageGroupId,
      MessageDeduplicationId: event.id,
      MessageBody: body,
    }),
  );
}

export async function ingest(
  request: APIGatewayProxyEventV2,
  accept: typeof enqueue,
): Promise<APIGatewayProxyStructuredResultV2> {
  const body = request.body ?? '';
  const secret = (await getSecret<string>(SECRET_ID, { maxAge: 60 })) ?? '';
  let event: Stripe.Event;
  try {
    event = Stripe.webhooks.constructEvent(body, request.headers['stripe-signature'] ?? '', secret);
  } catch {
    report('Refused', {});
    return { statusCode: 401 };
  }
  await accept(event, body);
  report('Accepted', { eventId: event.id, type: event.type });
  return { statusCode: 200 };
}

function report(outcome: string, fields: Record<string, string>): void {
  logger.info(outcome, fields);
  metrics.addMetric(outcome, MetricUnit.Count, 1);
  metrics.publishStoredMetrics();
}
