import type { InboxConfigInput } from '../../lib/config';

export const CONFIG: InboxConfigInput = {
  sources: { stripe: { provider: 'stripe' } },
  destinations: { plain: { handler: './handlers/plain.ts', on: ['*'] } },
};

export const TRANSACT_CONFIG: InboxConfigInput = {
  ...CONFIG,
  destinations: { ledger: { handler: './handlers/transact.ts', on: ['*'] } },
};

export const LANE_CONFIG: InboxConfigInput = {
  ...CONFIG,
  destinations: { plain: { handler: './handlers/plain.ts', on: ['*'], concurrency: 10 } },
};

export const OUTAGE_CONFIG: InboxConfigInput = {
  ...CONFIG,
  destinations: { plain: { handler: './handlers/outage.ts', on: ['*'] } },
};

export const SUBJECT_CONFIG: InboxConfigInput = {
  ...CONFIG,
  sources: { stripe: { provider: 'stripe', subject: '{body.data.object.customer}' } },
};

export const TENANT_CONFIG: InboxConfigInput = {
  ...CONFIG,
  sources: { ...CONFIG.sources, shops: { provider: 'stripe', tenantSecrets: true } },
};

/** `bulk` signs no time, so its events can be received under a clock that has been moved. */
export const BATCH_CONFIG: InboxConfigInput = {
  sources: {
    ...CONFIG.sources,
    bulk: {
      provider: {
        signature: { algorithm: 'hmac-sha256', header: 'x-signature' },
        batch: '[]',
        eventId: '{body.id}',
        type: '{body.type}',
      },
    },
  },
  destinations: { plain: { handler: './handlers/plain.ts', on: ['stripe:*', 'bulk:delivered'] } },
};

export function withSources(count: number): InboxConfigInput {
  const more = Array.from({ length: count - 1 }, (_, number) => [`account-${number}`, { provider: 'stripe' }]);
  return { ...CONFIG, sources: { ...Object.fromEntries(more), ...CONFIG.sources } };
}
