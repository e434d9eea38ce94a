import { UserError } from '../../../model/errors';
import { textAt, valueAt } from '../../../template/fields';
import { fieldsOf } from '../../../template/template';
import type { ApiReply } from '../../api/client';
import type { Fetcher, FetchRequest } from '../../api/fetcher';
import { doubtAboutKey, isOfOtherMode } from './absence';
import { stripePath } from './paths';
import { OWN_API_VERSION, type StripeScope, stripeHeaders } from './request';

export const stripeFetcher: Fetcher = {
  async fetch(query, api, getApiKey) {
    const path = query.address ?? stripePath(query.kind?.replace(/^test\./, ''), query.id, query.state);
    if (path === undefined) return 'unsupported';

    // The payload of an `inbox.object.refreshed` is the object itself, and says nothing of its account.
    const event = textAt(query.payload, 'id') === query.id ? undefined : query.payload;
    // Only a thin event gives an address, and Stripe's own clients then name their version.
    const scope = { ...scopeOf(event, query.tenant), ...(query.address && { apiVersion: OWN_API_VERSION }) };
    const apiKey = await getApiKey();
    const get = (target: string): Promise<ApiReply> =>
      api.send(target, { headers: stripeHeaders(apiKey, target, scope) });

    const reply = await get(path);
    if (reply.status !== 404) {
      const state = api.json(reply);
      return valueAt(state, 'deleted') === true ? 'gone' : { state };
    }
    if (/Unrecognized request URL/i.test(reply.text)) return 'unsupported';

    const namesAccount = (scope.context ?? scope.account) !== undefined;
    const wasAskedAsOwner = namesAccount && (event !== undefined || isTenantTheAccount(query));
    const missing = { event, state: query.state, wasAskedAsOwner };
    if (isOfOtherMode(apiKey, reply, missing)) {
      throw new UserError(
        `${query.id} and the API key are of different modes, live and test; set the right key, or filter on body.livemode`,
      );
    }
    const doubt = await doubtAboutKey(missing, get);
    if (doubt === undefined) return 'gone';
    if (query.isDeleted) return 'unsupported';
    throw api.unprovenAbsence(`${reply.request} answered ${reply.status}`, doubt);
  },
};

/** A source may define `tenant` as something else, so the event's own word comes first. */
function scopeOf(event: unknown, tenant: string | undefined): StripeScope {
  if (event === undefined) return { account: tenant?.startsWith('acct_') ? tenant : undefined };
  return {
    account: textAt(event, 'account'),
    context: textAt(event, 'context'),
    // Under the account's default version, the object could have another shape than in its webhooks.
    apiVersion: textAt(event, 'api_version'),
  };
}

function isTenantTheAccount({ source }: FetchRequest): boolean {
  return fieldsOf(source.provider.tenant).every((field) => field === 'body.account' || field === 'body.context');
}
