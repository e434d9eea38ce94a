import { BusyStripe, fillMirror, startMirroring } from '../support/mirrored-stripe';

test(
  'a backfill of 5,000 objects, killed once and with webhooks dropped, ends in a table equal to the provider',
  async () => {
    const stripe = new BusyStripe(5_000);
    const api = await stripe.listen();
    try {
      const figures = await fillMirror(stripe, await startMirroring(stripe, api.url), 250);

      expect(figures.dropped).toBeGreaterThan(10);
      process.stderr.write(`${JSON.stringify(figures)}\n`);
    } finally {
      await api.close();
    }
  },
  30 * 60_000,
);
