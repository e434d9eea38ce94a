import type { LostRange, Redeliveries, Track, Walk } from '../../model/cursor';
import type { EndpointNote } from '../../model/endpoint';
import type { EventContent, IncomingEvent } from '../../model/event';
import type { ObjectName } from '../../model/object-id';
import type { Version } from '../../model/version';
import type { Runtime } from '../../runtime/runtime';
import type { ApiSource } from './api-code';
import type { Api } from './client';

export interface PollQuery<Settings = object> extends Pick<Walk, 'sinceMs' | 'untilMs' | 'position'> {
  readonly runtime: Runtime;
  readonly source: ApiSource<Settings>;
  readonly inbox: InboxMemory;
  readonly api: Api;
  readonly apiKey: string;
  /** In a dry run, nothing may be asked of the provider but to list. */
  readonly track: Track;
  /** Reads a listed item as the webhook that it should have been. */
  read(content: EventContent): Promise<IncomingEvent[]>;
}

/** What a poll may ask the inbox about its source. */
export interface InboxMemory {
  /** Whether the source's `events` and filter let this one in. */
  keeps(event: IncomingEvent): boolean;
  /** Whether some destination takes events of this type. */
  takes(type: string): boolean;
  /** Whether it happened before some destination's `startAt`. */
  predatesStart(event: IncomingEvent): boolean;
  /** Those of the events that are not stored. */
  missing(events: readonly IncomingEvent[]): Promise<IncomingEvent[]>;
  /** Whether it has heard of this version of the object, or of a higher one. */
  hasVersion(object: ObjectName, version: Version): Promise<boolean>;
  redeliveries(eventId: string): Promise<Redeliveries | undefined>;
  noteRedelivery(eventId: string, count: number): Promise<void>;
  /** Where the source's webhooks may go, as far as the reconciler can tell. */
  readonly urls: readonly string[];
  endpoint(): Promise<EndpointNote>;
  /** Sets these fields of the note. */
  noteEndpoint(change: EndpointNote): Promise<void>;
  /** The tenant of one of its webhooks, or an empty text. Undefined before the first. */
  sampleTenant(): Promise<string | undefined>;
}

/** What a poll has found since its last step. The next step is asked for only once this one is stored. */
export interface PollStep extends Pick<Walk, 'position' | 'holdAtMs' | 'problem'> {
  readonly listed?: number;
  /** Oldest first. Those that the inbox has, or that the source does not keep, are passed over. */
  readonly events?: readonly IncomingEvent[];
  /** In a backfill: patterns of the types of the webhooks about these events' objects. */
  readonly about?: readonly string[];
  /** The events that the provider was asked to send again. One has no payload if the provider has kept none. */
  readonly requested?: readonly IncomingEvent[];
  /** The events were counted as recovered when they were first asked for. */
  readonly wereCounted?: boolean;
  readonly lost?: LostRange;
}

/** One way of listing what a provider has sent. After a failure, `list` is called again with the last position. */
export interface Poller<Settings = object> {
  /** How far back the list goes. */
  reachMs(source: ApiSource<Settings>): number;
  list(query: PollQuery<Settings>): AsyncIterable<PollStep>;
}
