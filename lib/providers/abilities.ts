import { listOf } from '../model/list';
import { apiCodeOf } from './api-of';
import { apiOf, polledKinds } from './definition/inspect-api';
import type { ProviderSettings } from './definition/settings';

// What a provider's `api` makes possible without a module.

interface Polling {
  readonly provider: ProviderSettings;
  readonly reconcile?: { readonly everyMs?: number; readonly module?: string };
}

export function canReconcile(provider: ProviderSettings): boolean {
  return apiOf(provider).events !== undefined || polledKinds(apiOf(provider)).length > 0;
}

export function canRedeliver(provider: ProviderSettings): boolean {
  return listOf(apiOf(provider).events).some(({ resend }) => resend);
}

export function canRefetch(provider: ProviderSettings): boolean {
  const isDescribed = Object.values(apiOf(provider).objects ?? {}).some(({ fetch }) => fetch);
  return isDescribed || Boolean(provider.api && apiCodeOf(provider).createFetcher);
}

export function canConnect(provider: ProviderSettings): boolean {
  return listOf(apiOf(provider).endpoints).some(({ create, update }) => create ?? update);
}

/** Whether the source's polls look at its endpoint. */
export function watchesEndpoint({ provider, reconcile }: Polling): boolean {
  return apiOf(provider).endpoints !== undefined && reconcile?.everyMs !== undefined && !reconcile.module;
}
