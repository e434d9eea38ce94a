import type { Durations, EventFields } from './definition';
import type { InboundRequest } from './http';
import type { Sample } from './sample';

export type Proof =
  | {
      readonly ok: true;
      /** The time that the signature covers, which is then held to `tolerance`. */
      readonly signedAt?: Date;
    }
  | {
      readonly ok: false;
      /** Goes to the log, so it must hold no secret, signature or body. */
      readonly reason: string;
    };

/** How a scheme reaches the keys that a provider publishes. */
export interface KeyAccess {
  /** The global `fetch`, or the one that a test passed to `verify`. */
  readonly fetch: typeof fetch;
  /**
   * The text at a URL, remembered for its `max-age` or an hour. Undefined if nothing is there; redirects are not followed.
   * It throws for a 429, a 5xx, a timeout, or too many calls. A stranger may have chosen the URL, so check it first.
   */
  fetchKey(url: string): Promise<string | undefined>;
}

/** A provider whose proof needs code. Its events are described as in any definition. */
export interface ProviderModule extends Omit<EventFields, 'credentialFields'>, Pick<Durations, 'tolerance'> {
  /** Called for each secret in turn. A throw means "cannot tell now", and the provider gets a 503. */
  verify(input: KeyAccess & { readonly request: InboundRequest; readonly secret: string }): Proof | Promise<Proof>;
  /** Gives the headers that prove a request, for `send` and `sign`. */
  sign?(input: {
    readonly request: InboundRequest;
    readonly secret: string;
    readonly now: Date;
  }): Record<string, string> | Promise<Record<string, string>>;
  readonly sample?: Sample | readonly Sample[];
}

/** Only adds types. Make the result the default export of the file that `provider.module` names. */
export function defineProvider(provider: ProviderModule): ProviderModule {
  return provider;
}
