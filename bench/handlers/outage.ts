import { defineHandler } from 'webhook-inbox/handler';

const died = new Set<string>();

// It is down for all of an event's attempts, and up again by the redrive.
export default defineHandler(async ({ id }, { isLastAttempt }) => {
  if (died.has(id)) return;
  if (isLastAttempt) died.add(id);
  throw new Error('the API answered 503 Service Unavailable');
});
