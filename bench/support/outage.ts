import { DEFAULT_RETRY_MS } from '../../lib/model/run';
import { planRedrive } from '../../lib/operations/replay';
import { OUTAGE_CONFIG } from './configs';
import { type Lab, withFunctions } from './lab';
import { gatewayEvent } from './requests';
import { assertHandled, EVENTS, type EventUsage, measurePerEvent } from './usage';

/** Past any wait's jitter. */
const STRETCH = 1.5;
const LETTER_WAIT_MS = 120_000;

/**
 * The mean use of an event whose every attempt fails, up to its letter in the DLQ, and then through a redrive to done.
 * The sweeps' own calls are counted in, though they would be made anyway.
 */
export async function usageThroughOutage(lab: Lab): Promise<EventUsage> {
  const { ingest, processor, reconciler } = lab.ours(OUTAGE_CONFIG).bundles;
  const site = await lab.newSite(OUTAGE_CONFIG);
  const { endpoints } = lab.meter;
  const deployed = [
    site.deployed(ingest, endpoints),
    site.deployed(processor, endpoints),
    site.deployed(reconciler, endpoints),
  ] as const;
  return withFunctions(deployed, async (functions) => {
    const [ingest, processor, reconciler] = functions;
    // Their cold starts are no part of it.
    await ingest.request(gatewayEvent(undefined, { secret: 'whsec_guess' }), { expectedStatus: 401 });
    await processor.invoke({ Records: [] });
    await reconciler.invoke({ task: 'sweep' });

    const usage = await measurePerEvent(lab, functions, async (count) => {
      for (let left = EVENTS; left > 0; left--) await ingest.request(gatewayEvent());
      count(await site.processAll(processor));
      let offsetMs = 0;
      for (const waitMs of [...DEFAULT_RETRY_MS, LETTER_WAIT_MS]) {
        offsetMs += waitMs * STRETCH;
        await reconciler.invoke({ task: 'sweep' }, offsetMs);
        count(await site.processAll(processor, offsetMs));
      }
      const inbox = site.inbox(endpoints);
      const letters = await inbox.store.queue.deadLetterDepth();
      if (letters !== EVENTS) throw new Error(`${letters} of ${EVENTS} events have reached the DLQ`);
      await (await planRedrive(inbox)).apply();
      count(await site.processAll(processor, offsetMs));
    });
    assertHandled(processor, EVENTS);
    return usage;
  });
}
