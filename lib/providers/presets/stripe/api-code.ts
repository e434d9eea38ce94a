import { listOf } from '../../../model/list';
import type { ApiCode, Place } from '../../api/api-code';
import { meets, textOf } from '../../api/fields';
import { placesIn } from '../../api/pages';
import type { InboxMemory } from '../../api/poller';
import type { Session } from '../../api/session';
import { stripeFetcher } from './fetch';
import type { StripeReconcile } from './reconcile';
import { BY_LAST_ID, OWN_API_VERSION } from './request';

const ACCOUNTS = { path: '/v1/accounts', query: { limit: 100, starting_after: '{page}' }, items: 'reply.data' };
const PLATFORM: Place = { id: '' };

export const stripeCode: ApiCode<StripeReconcile> = {
  advise({ headers }) {
    const shouldRetry = headers.get('stripe-should-retry');
    return shouldRetry === null ? {} : { isPassing: shouldRetry === 'true' };
  },
  settingsOf({ reconcile }) {
    const isConnect = listOf(reconcile?.accounts).length > 0;
    const apiVersion = reconcile?.thin ? OWN_API_VERSION : undefined;
    return { apiVersion, connect: isConnect || undefined, from: isConnect ? '@accounts' : '@self' };
  },
  async placesOf(session, inbox) {
    const { name, reconcile } = session.setup.source;
    const named = listOf(reconcile?.accounts);
    const gets = await sidesOf(session, inbox);
    if (named.length === 0 && !gets.accounts) return undefined;
    const isAll = named.length === 0 || named.includes('*');
    const accounts = isAll ? await placesIn(session, { ...ACCOUNTS, paging: BY_LAST_ID }) : named.map((id) => ({ id }));
    const remedy = `give only the others in sources.${name}.reconcile.accounts`;
    return [...(gets.platform ? [PLATFORM] : []), ...accounts.map((account) => ({ ...account, remedy }))];
  },
  createFetcher: () => stripeFetcher,
};

/** Whose events the source is known to get. A key that may not read its endpoint goes by its webhooks. */
async function sidesOf({ fields }: Session, inbox: InboxMemory): Promise<{ platform: boolean; accounts: boolean }> {
  if ((await inbox.endpoint()).ids === undefined) {
    const tenant = await inbox.sampleTenant();
    return { platform: tenant === '', accounts: tenant?.startsWith('acct_') === true };
  }
  // Only a destination for thin events can be for both.
  const from = textOf('{endpoint.from?} {endpoint.alsoFrom?}', fields) ?? '';
  const accounts = from.includes('accounts') || meets({ 'endpoint.connect': true }, fields);
  return { platform: !accounts || from.includes('self'), accounts };
}
