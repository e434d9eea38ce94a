import type { Runtime } from '../../runtime/runtime';
import type { ProviderSettings } from '../definition/settings';
import type { ApiManners } from './client';
import type { Fetcher } from './fetcher';
import type { Fields } from './fields';
import type { InboxMemory } from './poller';
import type { Session } from './session';

/** A source, as far as its provider's API needs it. `Settings` are the keys that a preset adds to `reconcile`. */
export interface ApiSource<Settings = object> {
  readonly name: string;
  readonly provider: ProviderSettings;
  /** Patterns of the types that the source keeps. */
  readonly events?: readonly string[];
  readonly reconcile?: Settings & {
    readonly baseUrl?: string;
    readonly endpoint?: string;
    readonly redeliver?: boolean;
  };
}

/** One of the places that a list must be asked for in turn, such as an account. Templates read it as `within`. */
export interface Place extends Fields {
  readonly id: string;
  /** How to do without it, should the provider refuse it. */
  readonly remedy?: string;
}

/** What a preset's `api` cannot say as data. */
export interface ApiCode<Settings extends object = object> extends Pick<ApiManners, 'advise'> {
  /** The key of `reconcile` that names the endpoint, if not `endpoint`. */
  readonly endpointKey?: string;
  /** Adds to the source's own `reconcile.` fields. */
  settingsOf?(source: ApiSource<Settings>): Fields;
  /** Gives `{token}`, for a call with these fields. */
  tokenFor?(session: Session<Settings>, fields: Fields): Promise<string>;
  /** Undefined where one list holds it all. `kind` is absent for the list of events. */
  placesOf?(session: Session<Settings>, inbox: InboxMemory, kind?: string): Promise<Place[] | undefined>;
  /** Gives a listed or fetched object the form that it has in webhooks. */
  reshape?(kind: string, item: unknown): unknown;
  /** Replaces the descriptions' `fetch`. Called once in a process, so the fetcher may remember tokens. */
  createFetcher?(runtime: Runtime): Fetcher<Settings>;
}
