import type { Source } from './resolved';

/** Whether it polls or refetches, and so has a place for an API key. */
export function callsProvider({ reconcile, refetch }: Source): boolean {
  return reconcile !== undefined || refetch !== undefined;
}

/** A provider module may give its events a subject without config knowing. */
export function givesSubjects({ provider }: Source): boolean {
  return Boolean(provider.subject ?? provider.module);
}
