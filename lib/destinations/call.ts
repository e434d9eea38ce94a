import type { Destination } from '../config/resolved';
import type { HandlerContext, InboxEvent } from '../handler/types';

/** What one attempt hands to a destination. */
export interface Call {
  readonly destination: Destination;
  readonly event: InboxEvent;
  readonly context: HandlerContext;
  /** The event's `objectId`, where it has an object. */
  readonly objectId?: string;
  /** A FIFO group id: one for each object, or for each event without one. */
  readonly group: string;
  /** Where the body lies, deflated (RFC 1951), when it is in S3. */
  readonly bodyLocation?: { readonly bucket: string; readonly key: string };
}

/** Resolves on success, with a short note of the reply if there is one. A throw fails the attempt. */
export type CallDestination = (call: Call) => Promise<string | undefined>;

/** Loads what a destination needs, so that its call can start without delay. */
export type OpenDestination = (destination: Destination) => Promise<CallDestination>;

/** A failure whose cause asked for a wait. The next attempt comes no sooner. */
export class RetryAfterError extends Error {
  constructor(
    message: string,
    readonly retryAfterMs: number,
  ) {
    super(message);
  }
}
