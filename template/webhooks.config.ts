import { defineConfig } from 'webhook-inbox/config';

export default defineConfig({
  sources: {
    stripe: { provider: 'stripe' },
  },
  destinations: {
    'invoice-paid': {
      handler: './handlers/invoice-paid.ts',
      on: ['stripe:invoice.paid'],
      // Over three days in all, so an outage that begins on a Friday can wait until Monday.
      retry: ['1m', '5m', '30m', '2h', '6h', '12h', '18h', '24h', '24h'],
    },
  },
});
