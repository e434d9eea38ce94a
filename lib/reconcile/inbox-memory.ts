import { keeps } from '../intake/routing';
import { versionToReach } from '../model/object';
import { formatObjectId, type ObjectName } from '../model/object-id';
import { matchesAny } from '../model/pattern';
import type { Version } from '../model/version';
import type { InboxMemory } from '../providers/api/poller';
import { ownUrlsOf } from '../providers/own-url';
import type { IndexEntry } from '../store/event-index';
import type { StoredEvent } from '../store/event-item';
import { take } from '../store/streams';
import type { PollJob } from './poll-job';

/** So many of the latest events are looked at. */
const MAX_CONSULTED = 10;

/** For a poll that reaches back to `sinceMs`. */
export function memoryOf(job: PollJob, sinceMs: number): InboxMemory {
  const { setup, store, source, track } = job;
  const { name } = source;
  const destinations = Object.values(setup.config.destinations);
  const noteEndpoint: InboxMemory['noteEndpoint'] = async (change) =>
    track === 'dry-run' ? undefined : store.cursors.noteEndpoint(name, change);

  async function latest(entries: AsyncGenerator<IndexEntry>): Promise<StoredEvent[]> {
    return (await store.events.getReadable((await take(entries, MAX_CONSULTED)).map(({ key }) => key))).events;
  }

  async function hasVersion(object: ObjectName, { order, value }: Version): Promise<boolean> {
    const objectId = formatObjectId(object);
    const known = await store.objects.get(name, objectId);
    const reached = known && versionToReach(known);
    if (reached?.order === order && reached.value >= value) return true;
    // Its webhook may be waiting in the queue.
    const events = await latest(store.eventIndex.byObject(name, objectId));
    return events.some((event) => event.outcome === undefined && (event.object?.version.value ?? -1n) >= value);
  }

  async function sampleTenant(): Promise<string | undefined> {
    const { sampleTenant: known } = await store.cursors.endpoint(name);
    if (known !== undefined) return known;
    const { value: first } = await store.cursors.openFirstWebhookSearch(name);
    const ranges = [{ sinceMs }, ...(first?.isFound ? [{ sinceMs: first.throughMs, untilMs: first.throughMs }] : [])];
    for (const range of ranges) {
      const events = await latest(store.eventIndex.byTime({ ...range, source: name }, MAX_CONSULTED));
      const webhook = events.find(({ origin }) => origin === 'webhook');
      if (!webhook) continue;
      await noteEndpoint({ sampleTenant: webhook.tenant ?? '' });
      return webhook.tenant ?? '';
    }
    return undefined;
  }

  return {
    keeps: (event) => keeps(source, event),
    takes: (type) => destinations.some(({ on }) => matchesAny(on, `${name}:${type}`)),
    predatesStart: ({ occurredAtMs = Infinity }) =>
      destinations.some(({ startAtMs = -Infinity }) => occurredAtMs < startAtMs),
    missing: (events) => store.arrivals.missing(name, events),
    redeliveries: (eventId) => store.cursors.redeliveries(name, eventId),
    noteRedelivery: (eventId, count) => store.cursors.noteRedelivery(name, eventId, count),
    urls: ownUrlsOf(source, setup.resources.publicBaseUrl, setup.resources.gatewayUrl),
    endpoint: () => store.cursors.endpoint(name),
    ...{ hasVersion, noteEndpoint, sampleTenant },
  };
}
