import type { Paging } from '../../definition/api-definition';

/** Stripe's v2 API refuses a call that names no version, and a thin event has none of its own. */
export const OWN_API_VERSION = '2026-12-16.endive';

export const BY_LAST_ID: Paging = { by: 'token', next: '{last.id}', more: { 'reply.has_more': 'true' } };

export interface StripeScope {
  readonly account?: string;
  readonly context?: string;
  readonly apiVersion?: string;
}

export function stripeHeaders(apiKey: string, path: string, scope: StripeScope): Record<string, string> {
  const { account, context, apiVersion = path.includes('/v2/') ? OWN_API_VERSION : undefined } = scope;
  return {
    authorization: `Bearer ${apiKey}`,
    ...(context ? { 'stripe-context': context } : account && { 'stripe-account': account }),
    ...(apiVersion && { 'stripe-version': apiVersion }),
  };
}
