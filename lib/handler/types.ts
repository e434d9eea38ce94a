import type { TransactWriteCommandInput } from '@aws-sdk/lib-dynamodb';
import type { PoolClient } from 'pg';

/** The object that an event concerns. */
export interface InboxObject<State = unknown> {
  /** The provider's own id. */
  readonly id: string;
  /** Where the provider has several kinds of object, as `invoice`. */
  readonly kind?: string;
  /** This event's version, as the provider spelt it. */
  readonly version: string;
  /** Counts the changes of the latest state. It starts again in a new inbox. */
  readonly revision: number;
  /** Hex that sorts higher, byte by byte, whenever `state` or `deleted` is newer. Guard your own copy with it. */
  readonly orderKey: string;
  /** `stale`: a newer version is known. `tie`: another event has this version, and rank does not decide. */
  readonly outcome: 'current' | 'stale' | 'tie';
  /** The latest known state, which need not be this event's. */
  readonly state: State;
  /** Whether the latest known state is a deletion. */
  readonly deleted: boolean;
}

export interface InboxEvent<Payload = unknown, State = unknown> {
  readonly source: string;
  /** The dedup key within the source. */
  readonly id: string;
  readonly type: string;
  readonly tenant: string | undefined;
  /** The parsed body; in a batch, the one item. Integers that a number cannot hold are strings. */
  readonly payload: Payload;
  /** The exact bytes; in a batch, those of the one item. */
  readonly rawBody: Buffer;
  /** With names in lower case, and without credentials. */
  readonly headers: Readonly<Record<string, string>>;
  /** The URL's query parameters, without credentials. A repeated one has its values joined by commas. */
  readonly query: Readonly<Record<string, string>>;
  /** What follows `/webhooks/{source}` in the URL, as `/orders/42`. Usually empty. */
  readonly path: string;
  /** For an item of a batch, the fields around it, without the other items. Of two with one name, the nearer counts. */
  readonly parent?: Readonly<Record<string, unknown>>;
  /** When the provider says that it happened, as an ISO time; `receivedAt` where it does not say. */
  readonly occurredAt: string;
  /** An ISO time. */
  readonly receivedAt: string;
  readonly origin: 'webhook' | 'reconcile';
  /** Set where the payload is not as the provider sent it, but made from its API. A `partial` one lacks some fields. */
  readonly madeUp?: 'whole' | 'partial';
  /** Absent without a readable object id and version. */
  readonly object?: InboxObject<State>;
}

/** An entry of the DynamoDB document client's `TransactItems`. */
export type TransactItem = NonNullable<TransactWriteCommandInput['TransactItems']>[number];

export interface HandlerContext {
  /** A UUID that is the same on every attempt. Pass it to APIs that take an idempotency key. */
  readonly idempotencyKey: string;
  /** Counts from 1, and keeps counting after a redrive. */
  readonly attempt: number;
  /** Whether a failure now makes the event dead. */
  readonly isLastAttempt: boolean;
  /** Aborts when the destination's timeout passes. */
  readonly signal: AbortSignal;
  /** Collects DynamoDB writes that commit exactly once, with the success, after the handler returns. */
  transact(...items: TransactItem[]): void;
  /** With `postgres`: a node-postgres client inside a transaction, which commits exactly once when the handler returns. */
  readonly db: PoolClient;
  /**
   * Call it first in a PostgreSQL transaction of your own, which then commits exactly once. It throws `AlreadyCommitted`
   * if an earlier attempt has.
   *
   * @param run - Runs SQL without parameters in that transaction, and gives its row count.
   */
  mark(run: (sql: string) => PromiseLike<number | bigint | null | undefined>): Promise<void>;
  /** The value of one of config's `secrets`. */
  secret(name: string): Promise<string>;
  /** Writes a line to the log, with the event's identity. */
  log(message: string, fields?: Readonly<Record<string, unknown>>): void;
}

export type Handler<Payload = unknown, State = unknown> = (
  event: InboxEvent<Payload, State>,
  context: HandlerContext,
) => unknown;

/** Gives the value to send as JSON in the place of an event, or `null` to skip it. It may be async. */
export type Transform<Payload = unknown, State = unknown> = (event: InboxEvent<Payload, State>) => unknown;

/** What queues, topics, buses, functions and HTTP destinations with `format: "envelope"` receive. It only gains fields. */
export interface Envelope<Payload = unknown, State = unknown>
  extends Pick<
    InboxEvent,
    'source' | 'id' | 'type' | 'origin' | 'madeUp' | 'occurredAt' | 'receivedAt' | 'query' | 'path' | 'parent'
  > {
  readonly format: 1;
  readonly idempotencyKey: string;
  readonly attempt: number;
  readonly tenant?: string;
  /** As `objects get` takes it. */
  readonly objectId?: string;
  readonly object?: InboxObject<State | undefined>;
  readonly payload?: Payload;
  /** In place of a payload that could not be parsed. */
  readonly rawBodyBase64?: string;
  /** What was left out to fit the service's size limit. */
  readonly omitted?: readonly ('payload' | 'state')[];
  /** Where the body lies in S3, when the payload was left out. `zlib.inflateRawSync` gives its exact bytes. */
  readonly pointer?: { readonly bucket: string; readonly key: string; readonly encoding: 'deflate-raw' };
}
