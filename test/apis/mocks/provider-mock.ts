import { MockApi, type MockCall } from '../../support/mock-api';

export interface ChangeOptions {
  /** The name of a kind in `kinds`. By default, the first. */
  readonly kind?: string;
  /** An earlier change's `id`. Without it, the change is to an object that had no event before. */
  readonly id?: string;
  /** Lies somewhere in the object, or in the event where it carries no object. */
  readonly note?: string;
  /** How long after the change the lists show it. */
  readonly lagMs?: number;
  /** There is no event: the object was there before, or its type is one that the provider never sends. */
  readonly isSilent?: boolean;
}

export interface Change {
  /** The provider's id of the object. */
  readonly id: string;
  /** As the inbox names it. */
  readonly type: string;
  /** What the provider would post, without its signature. */
  readonly webhook: { readonly headers: Record<string, string>; readonly body: string };
}

/** A webhook endpoint, whatever the provider calls it. Where each has one type, `types` has one. */
export interface MockEndpoint {
  readonly id: string;
  url: string;
  /** As the provider's API spells them. */
  types: string[];
  isEnabled: boolean;
  /** What it signs with, if it does. */
  secret?: string;
}

/** What the suites that run every provider's description need of its mock. */
export abstract class ProviderMock extends MockApi {
  /** As `secrets set --api` takes it. */
  abstract apiKey: string;
  /** The kinds of object that it has, the first being the usual one. Each is listed or served if the provider does so. */
  abstract readonly kinds: readonly string[];
  /** The least that a source needs beside `provider` and `reconcile.baseUrl`, as `{ reconcile: { hook } }`. */
  readonly source: object = {};
  /** Lower it to have many pages from few items. */
  maxPageSize = Infinity;
  /** Where next-page links lead, if not to the mock. Only for a provider that has such links. */
  linkOrigin?: string;
  readonly endpoints: MockEndpoint[] = [];
  /** If not, calls about endpoints get the provider's answer to a key without that right. */
  mayReadEndpoints = true;

  /** Changes an object now, and records the event as the provider would. Its webhook is left to the caller. */
  abstract change(options?: ChangeOptions): Change;

  /** By default it is subscribed to the types of `change`, with one endpoint for each where the provider needs that. */
  abstract addEndpoint(url: string, types?: string[]): MockEndpoint[];

  /** The provider's answer to a caller that is too fast, naming the wait if the provider does. */
  abstract throttled(waitMs: number): Response;

  /** Whether the call asks for a page of events, deliveries or objects. */
  abstract isListing(call: MockCall): boolean;

  /** Whether the call would change something at the provider. Asking for a token does not. */
  abstract isWrite(call: MockCall): boolean;
}
