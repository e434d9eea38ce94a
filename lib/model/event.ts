import type { Mark } from './marks';
import type { Version } from './version';

/** How a stored body becomes a payload. `form-json` is a form whose `payload` field holds JSON. */
export type BodyFormat = 'json' | 'form' | 'form-json' | 'multipart' | 'bytes';

export type Origin = 'webhook' | 'reconcile';

/** How much of a webhook's fields an event has, which the inbox has made up from the provider's API. */
export type MadeUp = 'whole' | 'partial';

/** Names are in lower case. */
export type HeaderMap = Readonly<Record<string, string>>;

/** The type of the event that carries a correction made by the reconciler, an object that a backfill has listed, or one that is replayed. */
export const REFRESHED_TYPE = 'inbox.object.refreshed';

/** What an event says about the object that it concerns. */
export interface ObjectRef {
  /** The provider's own id. */
  readonly id: string;
  readonly kind?: string;
  readonly version: Version;
  /** One of `RANK`, or a ranked status. */
  readonly rank: number;
  /** Decides between events of one version and rank. */
  readonly tieBreak?: bigint;
  readonly deleted: boolean;
  /** It brings the object into being, perhaps after a deletion. */
  readonly revives?: boolean;
  /** Whether its type only says "updated", where its rule differs from the default in that. */
  readonly isUpdate?: boolean;
  /** It carries no time. Once it is stored, its version is the time of its receipt. */
  readonly isUndated?: boolean;
  /** Where the state lies in the payload, as `data.object`. Without it the whole payload is the state. */
  readonly statePath?: string;
  /** Where the provider's API serves the object, when kind and id do not tell. */
  readonly address?: string;
  /** On a snapshot from the provider's API: when the fetch began, by our clock. */
  readonly fetchedAtMs?: number;
  /** On such a snapshot: it agreed with the state, and so was kept from the destinations that take corrections. */
  readonly onlyConfirms?: boolean;
  /** It carries the inbox's own state to one destination, and so changes nothing of the object. */
  readonly restates?: true;
}

/** The identities of an event. */
export interface EventIdentity {
  /** The dedup key within its source. */
  readonly id: string;
  readonly type: string;
  readonly tenant?: string;
  /** The person or customer whom it concerns. An erasure removes it. */
  readonly subject?: string;
  /** A hash of its subject. An erased event keeps it, and a correction has only this, from its object. */
  readonly subjectKey?: string;
  readonly deliveryId?: string;
  readonly occurredAtMs?: number;
  readonly object?: ObjectRef;
  readonly format: BodyFormat;
  /** What tells it from another event with its id. */
  readonly marks?: readonly Mark[];
  /** A hash of its provider's `fact`. The first event with it owns it for good. */
  readonly fact?: string;
  readonly madeUp?: MadeUp;
}

export interface EventContent {
  /** Without credential headers. */
  readonly headers: HeaderMap;
  /** The exact bytes; in a batch, those of the one item. */
  readonly body: Buffer;
  readonly context?: EventContext;
}

/** What lay around an event in its delivery. */
export interface EventContext {
  /** The URL's query as it was spelt, without credentials. */
  readonly query?: string;
  /** What followed the source's name, and any tenant's, in the URL. */
  readonly path?: string;
  /** What lay around an item of a batch, outermost first. Empty where its provider sends batches, and this was none. */
  readonly wrappers?: readonly Wrapper[];
  /** It came as a GET, so its body is at most a copy of its query. */
  readonly isGet?: true;
}

/** A list, or with `key` an object, on the way to an item of a batch. */
export interface Wrapper {
  readonly key?: string;
  /** Its other members, as JSON without the braces, and as they were spelt. */
  readonly members?: string;
}

/** An event as read from a request or from the provider's API, not yet stored. */
export interface IncomingEvent extends EventIdentity, EventContent {
  /** Undefined when the format is `bytes`. */
  readonly payload: unknown;
  /** Absent where the provider does not tell its test events from live ones, or this event does not say. */
  readonly mode?: 'live' | 'test';
  /** What the provider's definition expected and did not find. */
  readonly missing: readonly ('payload' | 'id' | 'object' | 'parent')[];
}

/** What never changes about a stored event. */
export interface ReceivedEvent extends EventIdentity {
  readonly source: string;
  readonly origin: Origin;
  readonly receivedAtMs: number;
  /** The version id of the secret that matched; absent unless the origin is `webhook`. */
  readonly secretGeneration?: string;
  /** For a test event: whether it came before its source had taken a live one, or after. */
  readonly test?: 'early' | 'stray';
  /** Its value of each `limitBy` that its destinations had when it came, so that a nudge needs no body. */
  readonly limitKeys?: readonly Mark[];
}

/** Whether the provider could not have sent it, so that it must not go out in the provider's name. */
export function isOwnEvent({ type, madeUp }: Pick<EventIdentity, 'type' | 'madeUp'>): boolean {
  return type === REFRESHED_TYPE || madeUp === 'partial';
}
