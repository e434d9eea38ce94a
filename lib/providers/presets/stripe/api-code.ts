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
    const named = listOf(session.setup.source.reconcile?.accounts);
    if (named.length === 0 && !(await isForConnect(session, inbox))) return undefined;
    const isAll = named.length === 0 || named.includes('*');
    const accounts = isAll ? await placesIn(session, { ...ACCOUNTS, paging: BY_LAST_ID }) : named.map((id) => ({ id }));
    // Only a destination for thin events can be for both.
    const from = textOf('{endpoint.from}', session.fields) ?? '';
    return from.includes('self') && from.includes('accounts') ? [PLATFORM, ...accounts] : accounts;
  },
  createFetcher: () => stripeFetcher,
};

/** An endpoint gets the account's own events or its connected accounts'. A key that may not read it goes by its webhooks. */
async function isForConnect({ fields }: Session<StripeReconcile>, inbox: InboxMemory): Promise<boolean> {
  if (meets({ 'endpoint.application': true }, fields) || meets({ 'endpoint.from': '*accounts*' }, fields)) return true;
  const isKnown = (await inbox.endpoint()).ids !== undefined;
  return !isKnown && (await inbox.sampleTenant())?.startsWith('acct_') === true;
}
