/** The keys that Stripe adds to a source's `reconcile`. */
export interface StripeReconcile {
  /**
   * Stripe: the connected accounts whose events the source gets, or `*` for all.
   *
   * @default - all, if its endpoint is one for Connect
   */
  readonly accounts?: string | readonly string[];
  /** Stripe: list thin events instead of snapshot events. */
  readonly thin?: boolean;
}
