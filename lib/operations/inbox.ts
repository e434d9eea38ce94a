import { suggestion } from '../config/nearest';
import type { Destination, Source } from '../config/resolved';
import { UserError } from '../model/errors';
import { urlUnder } from '../model/tenant';
import { SecretAdmin } from '../store/secret-admin';
import { createStore, type Store } from '../store/store';
import { TenantAdmin } from '../store/tenant-admin';
import { TenantCipher } from '../store/tenant-cipher';
import type { Connection } from './connection';

/** What every operation works on. */
export interface Inbox extends Connection {
  readonly store: Store;
  readonly secretAdmin: SecretAdmin;
  readonly tenantAdmin: TenantAdmin;
  readonly tenantCipher: TenantCipher;
}

export function openInbox(connection: Connection): Inbox {
  const store = createStore(connection);
  const { runtime, resources } = connection;
  const tenantCipher = new TenantCipher(runtime, resources);
  return {
    ...connection,
    tenantCipher,
    store,
    secretAdmin: new SecretAdmin(runtime.aws, store.secrets),
    tenantAdmin: new TenantAdmin(store.table, tenantCipher, runtime),
  };
}

export function sourceNamed({ config }: Pick<Inbox, 'config'>, name: string): Source {
  return named('source', config.sources, name);
}

export function destinationNamed({ config }: Pick<Inbox, 'config'>, name: string): Destination {
  const heir = Object.values(config.destinations).find(({ renamedFrom }) => renamedFrom === name);
  if (heir) throw new UserError(`the destination ${name} was renamed; use ${heir.name}`);
  return named('destination', config.destinations, name);
}

/** For what needs the functions of this release. `lack` is what those of an earlier one do, as "cannot backfill". */
export function assertUpToDate({ isOutdated }: Pick<Inbox, 'isOutdated'>, lack: string): void {
  if (isOutdated)
    throw new UserError(`the deployed inbox runs an earlier release, which ${lack}; deploy this one first`, {
      code: 'outdated',
    });
}

/** The address at which the inbox itself takes a source's webhooks. */
export function urlOf({ baseUrl }: Pick<Inbox, 'baseUrl'>, source: string): string {
  return `${baseUrl.replace(/\/$/, '')}/webhooks/${source}`;
}

/** The address to give to a source's provider, or to a tenant's. */
export function publicUrlOf(inbox: Pick<Inbox, 'baseUrl'>, source: Source, tenant?: string): string {
  return urlUnder(tenant, source.publicUrl ?? urlOf(inbox, source.name));
}

export function isoTime(atMs: number | undefined): string | null {
  return atMs === undefined ? null : new Date(atMs).toISOString();
}

function named<T>(kind: string, known: Readonly<Record<string, T>>, name: string): T {
  if (Object.hasOwn(known, name)) return known[name] as T;
  throw new UserError(`unknown ${kind} ${JSON.stringify(name)}; ${suggestion(name, Object.keys(known))}`);
}
