import type { LostRange, Redeliveries, Walk } from '../../model/cursor';
import type { EventContent, IncomingEvent } from '../../model/event';
import type { ObjectName } from '../../model/object-id';
import type { Version } from '../../model/version';
import type { Runtime } from '../../runtime/runtime';
import type { Api } from './client';
import type { ApiSource } from './provider-api';

export interface PollQuery<Settings = object> extends Pick<Walk, 'sinceMs' | 'untilMs' | 'position'> {
  readonly runtime: Runtime;
  readonly source: ApiSource<Settings>;
  readonly inbox: InboxMemory;
  readonly api: Api;
  readonly apiKey: string;
  /** Nothing may be asked of the provider but to list. */
  readonly isDryRun: boolean;
  /** Reads a listed item as the webhook that it should have been. */
  read(content: EventContent): Promise<IncomingEvent[]>;
}

/** What a poll may ask the inbox about its source. */
export interface InboxMemory {
  /** Whether the source's `events` and filter let this one in. */
  keeps(event: IncomingEvent): boolean;
  /** Whether it happened before some destination's `startAt`. */
  predatesStart(event: IncomingEvent): boolean;
  /** Those of the events that are not stored. */
  missing(events: readonly IncomingEvent[]): Promise<IncomingEvent[]>;
  /** Undefined for an object that the inbox does not know. */
  versionOf(object: ObjectName): Promise<Version | undefined>;
  redeliveries(eventId: string): Promise<Redeliveries | undefined>;
  noteRedelivery(eventId: string, count: number): Promise<void>;
}

/** What a poll has found since its last step. The next step is asked for only once this one is stored. */
export interface PollStep extends Pick<Walk, 'position' | 'holdAtMs' | 'problem'> {
  readonly listed?: number;
  /** Oldest first. Those that the inbox has, or that the source does not keep, are passed over. */
  readonly events?: readonly IncomingEvent[];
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
