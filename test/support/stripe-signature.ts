import { createHmac } from 'node:crypto';

/** The headers with which Stripe would post this body. */
export function stripeHeaders(secret: string, body: string, nowMs: number): Record<string, string> {
  const time = Math.floor(nowMs / 1000);
  const signature = createHmac('sha256', secret).update(`${time}.${body}`).digest('hex');
  return { 'content-type': 'application/json', 'stripe-signature': `t=${time},v1=${signature}` };
}
