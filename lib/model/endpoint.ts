/** `unknown`: the provider would not say, as to a key without the right. */
export type EndpointState = 'working' | 'disabled' | 'missing' | 'elsewhere' | 'unknown';

/** What the inbox knows of a source's webhook endpoint at its provider. */
export interface EndpointNote {
  readonly state?: EndpointState;
  /** Why the state is unknown, where the endpoint is aimed, or which types have gone. */
  readonly detail?: string;
  /** The provider's ids for it, as last seen. There are several where each has one type. */
  readonly ids?: readonly string[];
  /** Its types as last seen, and as the provider spells them. Absent where it gets all. */
  readonly types?: readonly string[];
  /** What the description's `fields` last read. */
  readonly fields?: Readonly<Record<string, string>>;
  /** The URL that `connect` was given, instead of the source's own. */
  readonly url?: string;
  /** A `connect` has begun to create or change it, and may have been killed before it stored the secret. */
  readonly attempt?: string;
  /** The version of the source's secret that the provider has. */
  readonly secretGeneration?: string;
  /** `connect` has mended it, and no poll has yet reported the time in which it got nothing. */
  readonly wasSilent?: boolean;
  /** A mark of the account that has been told to keep a list of its events. */
  readonly listEnabledFor?: string;
  /** The tenant of one of the source's webhooks, or an empty text if that had none. */
  readonly sampleTenant?: string;
}

/** Whether the provider makes no attempts at it. */
export function isSilent(state: EndpointState | undefined): boolean {
  return state === 'disabled' || state === 'missing';
}

/** Undefined for an endpoint that is not known to be broken. */
export function endpointProblem({ state, detail }: EndpointNote): string | undefined {
  if (state === 'disabled') return 'the provider has disabled its webhook endpoint';
  if (state === 'elsewhere') return `its webhook endpoint is aimed at ${detail}`;
  if (state !== 'missing') return undefined;
  return `the provider has no webhook endpoint for ${detail ?? 'its URL'}`;
}
