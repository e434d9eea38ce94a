import pMap from 'p-map';
import { createIntake } from '../../lib/intake/intake';
import { receive } from '../../lib/providers/receive';
import { signBilling } from './billing';

/** Stores billing events through intake, which is several times quicker than HTTP. With `atMs`, all in that millisecond. */
export async function seed(rig, payloads, atMs?) {
  const { runtime } = rig.setup;
  const clock = atMs === undefined ? runtime.clock : { ...runtime.clock, now: () => atMs };
  const intake = createIntake({ ...rig.setup, runtime: { ...runtime, clock } }, rig.store);
  const source = rig.config.sources.billing;
  const store = async (payload) => {
    const request = { ...signBilling('seed', payload), url: rig.url };
    const { events } = await receive(source.provider, { secrets: ['seed'], nowMs: rig.now(), request });
    await intake.accept(source, events[0], { origin: 'webhook' });
  };
  await pMap(payloads, store, { concurrency: 8 });
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
