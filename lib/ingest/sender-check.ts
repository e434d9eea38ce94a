import type { IngestConfig, IngestSource } from '../config/function-configs';
import { PROBE_SOURCE } from '../intake/probe-source';
import { loadFunction, TENANT_KEYRING } from '../model/modules';
import { isTenantName, TENANT_RULE } from '../model/tenant';
import type { LambdaSetup } from '../runtime/runtime';
import type { IntakeStore } from '../store/intake-store';
import { type Authentication, authenticate, type Judge } from './authenticate';
import { probeSecrets } from './probe-secrets';
import type TenantKeyring from './tenant-keyring';

/** Its sender is not the operator's to stop, so it counts in no metric. */
export const REMOVED_TENANT = 'removed-tenant';
export const UNKNOWN_TENANT = 'unknown-tenant';

export interface Sender {
  /** The stranger's own text. */
  readonly tenant?: string;
  readonly ip: string;
  /** Deliveries for the source have verified from there. */
  readonly isFamiliar: boolean;
}

/** Judges a request by the secrets of whoever its URL names. */
export type SenderCheck = (source: IngestSource, sender: Sender, judge: Judge) => Promise<Authentication>;

export function createSenderCheck(
  { runtime, resources, modules }: LambdaSetup<IngestConfig>,
  store: IntakeStore,
): SenderCheck {
  const { hints } = runtime;
  const probe = probeSecrets(store, runtime);
  let loading: Promise<TenantKeyring> | undefined;

  async function ofTenant(source: IngestSource, tenant: string, ip: string, judge: Judge): Promise<Authentication> {
    if (!isTenantName(tenant)) {
      const detail = `the URL names no tenant; it must end in /webhooks/${source.name}/TENANT, and ${TENANT_RULE}`;
      return { kind: 'refused', reason: UNKNOWN_TENANT, detail };
    }
    loading ??= loadFunction<typeof TenantKeyring>(modules, TENANT_KEYRING).then(
      (Keyring) => new Keyring(store.table, runtime, resources),
    );
    const keyring = await loading;
    const fix = hints.setSecret(source.name, tenant);
    const result = await authenticate(fix, keyring.readerFor(source, tenant, ip), judge);
    if (result.kind !== 'undecided' || result.reason !== 'secret-not-set') return result;
    return keyring.isKnown(source, tenant)
      ? { kind: 'refused', reason: REMOVED_TENANT, detail: `the tenant ${tenant} was removed; to add it again, ${fix}` }
      : { kind: 'refused', reason: UNKNOWN_TENANT, detail: `no tenant is named ${tenant}; to add it, ${fix}` };
  }

  return (source, { tenant, ip, isFamiliar }, judge) =>
    tenant === undefined
      ? authenticate(
          hints.setSecret(source.name),
          source === PROBE_SOURCE ? probe : store.secrets.signing(source, isFamiliar),
          judge,
        )
      : ofTenant(source, tenant, ip, judge);
}
