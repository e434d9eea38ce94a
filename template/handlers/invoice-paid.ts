import { defineHandler, PermanentError } from 'webhook-inbox/handler';

// A throw is retried after each wait of `retry` in webhooks.config.ts. A PermanentError is not.
export default defineHandler(async (event, context) => {
  if (!event.object) throw new PermanentError('the event names no invoice');

  // Pass context.idempotencyKey to the APIs that you call, and write to DynamoDB with context.transact.
  console.log(`Invoice ${event.object.id} was paid (attempt ${context.attempt})`);
});
