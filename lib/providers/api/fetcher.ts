import type { Version } from '../../model/version';
import type { ApiSource } from './api-code';
import type { Api } from './client';

/** An object as the inbox knows it, to be looked up in the provider's API. */
export interface FetchRequest<Settings = object> {
  readonly source: ApiSource<Settings>;
  readonly id: string;
  readonly kind?: string;
  readonly tenant?: string;
  readonly address?: string;
  readonly version: Version;
  readonly state: unknown;
  /** The inbox has it as deleted, so a 404 that proves nothing is no error. */
  readonly isDeleted: boolean;
  /** Accounts of its version disagree. */
  readonly isContested?: boolean;
  /** That of an event about the object, while one is stored. It tells on whose behalf to ask. */
  readonly payload?: unknown;
  readonly signal: AbortSignal;
}

/** One way of reading an object from a provider's API. */
export interface Fetcher<Settings = object> {
  /**
   * The key is read only when asked for, so that a kind which cannot be fetched needs none.
   * `gone` deletes the object, so it needs more than a 404: the key must be shown to see the object's owner.
   */
  fetch(
    query: FetchRequest<Settings>,
    api: Api,
    getApiKey: () => Promise<string>,
  ): Promise<{ state: unknown; version?: string | Version } | 'gone' | 'unsupported'>;
}
