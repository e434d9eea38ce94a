import type { EventDetail, EventSummary } from '../operations/events';
import type { ListedObject, ObjectDetail } from '../operations/objects';
import type { SecretResult } from '../operations/secrets';
import type { Tenant } from '../operations/tenants';
import type {
  EraseRequest,
  EraseResult,
  EventListQuery,
  EventQuery,
  Id,
  ObjectQuery,
  ReplayOptions,
  ReplayResult,
} from './queries';

export interface SecretOptions {
  /** Whose it is, for a source with `tenantSecrets`. */
  readonly tenant?: Id;
  /** The source's API key, in place of its signing secret. */
  readonly api?: boolean;
}

/** Each call does what the CLI's command of that name does, without asking first. It fails with an `InboxError`. */
export interface InboxClient {
  readonly secrets: {
    /** Adds a tenant that is new, or rotates its secret, and gives its `url`. Safe to repeat. */
    set(
      name: string,
      secret: string,
      options: SecretOptions & { readonly tenant: Id },
    ): Promise<Required<SecretResult>>;
    /** Sets or rotates a secret. Safe to repeat. */
    set(name: string, secret: string, options?: SecretOptions): Promise<SecretResult>;
    /** Stops accepting the earlier secrets, before their overlap ends. */
    retire(name: string, options?: Pick<SecretOptions, 'tenant'>): Promise<{ readonly retired: boolean }>;
  };
  readonly tenants: {
    /** Oldest first. */
    list(source: string): AsyncIterable<Tenant>;
    /** Its webhooks are refused within a minute. What it has sent stays, until `erase`. Safe to repeat. */
    remove(source: string, tenant: Id): Promise<{ readonly removed: boolean }>;
  };
  readonly events: {
    /** Newest first. Pages are read as you go. */
    list(filter?: EventListQuery): AsyncIterable<EventSummary>;
    /** With its payload, and each destination's attempts. */
    get(source: string, id: Id): Promise<EventDetail>;
    /** Revives the matching runs that have not succeeded. */
    replay(filter: EventQuery, options?: ReplayOptions): Promise<ReplayResult>;
  };
  readonly objects: {
    /** With their states, in no order. They outlive their events. */
    list(filter?: ObjectQuery): AsyncIterable<ListedObject>;
    /** By an event's `objectId`, or the provider's own id. */
    get(source: string, id: Id): Promise<ObjectDetail>;
  };
  /** Removes bodies, headers, state and error text for good. Where nothing is stored, it counts 0. Safe to repeat. */
  erase(target: EraseRequest): Promise<EraseResult>;
}
