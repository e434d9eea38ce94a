import { defineConfig } from 'webhook-inbox/config';

export default defineConfig({
  sources: {
    shop: {
      provider: 'shopify',
      events: ['orders/*'],
      reconcile: { baseUrl: 'https://example.myshopify.com', every: '15m' },
      refetch: 'on-doubt',
    },
  },
  destinations: {
    orders: { handler: './mirror.ts', on: ['shop:*'] },
  },
});
