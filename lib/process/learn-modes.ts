import type { ReconcilerConfig } from '../config/function-configs';
import { readMode } from '../providers/read/read-mode';
import { unpack } from '../store/bodies';
import type { StoredEvent } from '../store/event-item';
import type { Store } from '../store/store';
import { take } from '../store/streams';
import { parsePayload } from '../template/payload';

const MAX_LISTED = 5_000;
const MAX_READ = 100;

/** Tells from its latest events whether a source was live before its provider's `modes` were known. Once for each. */
export async function learnModes({ sources }: ReconcilerConfig, store: Store): Promise<void> {
  const marking = Object.values(sources).filter(({ provider }) => provider.modes);
  const unjudged = await store.liveSources.unjudged(marking.map(({ name }) => name));
  if (unjudged.length === 0) return;

  const latest = await take(store.eventIndex.byTime({}, MAX_LISTED), MAX_LISTED);
  for (const { name, provider } of marking.filter((source) => unjudged.includes(source.name))) {
    const isLive = (event: StoredEvent): boolean => {
      const { bytes } = event.packedBody;
      if (!bytes || event.origin !== 'webhook') return false;
      const payload = parsePayload(unpack(bytes), event.format);
      return readMode(provider, { headers: store.events.headers(event), payload }) === 'live';
    };
    const keys = latest.filter(({ source }) => source === name).map(({ key }) => key);
    const { events } = await store.events.getReadable(keys.slice(0, MAX_READ));
    await (events.some(isLive) ? store.liveSources.noteLive(name) : store.liveSources.noteNotLive(name));
  }
}
