import { UserError } from '../../../model/errors';
import type { ApiCode, Place } from '../../api/api-code';
import { type Fields, textOf, valueOfField } from '../../api/fields';
import { allItems } from '../../api/pages';
import type { Session } from '../../api/session';
import { createGithubFetcher } from './fetch';
import { installationToken } from './installations';
import type { GithubReconcile } from './reconcile';
import { BY_LINK, githubToken } from './request';

/** GitHub asks for at least this after a secondary rate limit that names no time. */
const SECONDARY_LIMIT_MS = 60_000;
const ENTERPRISE_SERVER = /\/api\/v3\/*$/;
const PAGED = { query: { per_page: 100 }, items: 'reply', paging: BY_LINK };

export const githubCode: ApiCode<GithubReconcile> = {
  endpointKey: 'hook',
  advise: ({ headers, text }) =>
    headers.has('x-github-request-id') && /rate limit/i.test(text) ? { limitedForMs: SECONDARY_LIMIT_MS } : {},
  settingsOf({ reconcile: { hook = '', endpoint, baseUrl = '' } = {} }) {
    const [, owner, id] = /^(.+?)(?:\/hooks\/(\d+))?$/.exec(hook) ?? [];
    return { owner, endpoint: id ?? endpoint, isServer: ENTERPRISE_SERVER.test(baseUrl) };
  },
  tokenFor({ setup }, fields) {
    const installation = textOf('{within.installation.id}', fields);
    return installation
      ? installationToken(setup, installation)
      : githubToken(setup.source, setup.apiKey, setup.runtime);
  },
  placesOf: async (session, _inbox, kind) => (kind === undefined ? undefined : repositoriesOf(session)),
  createFetcher: createGithubFetcher,
};

/** Those whose events the source's hook gets. */
async function repositoriesOf(session: Session<GithubReconcile>): Promise<Place[]> {
  const { name, reconcile } = session.setup.source;
  const [scope, ...names] = textOf('{reconcile.owner}', session.fields)?.split('/') ?? [];
  if (scope === 'repos') return [placeOf({ name: names[1], full_name: names.join('/') })];

  const places: Place[] = [];
  if (scope === 'orgs') {
    for await (const fields of allItems(session, { ...PAGED, path: '/{reconcile.owner}/repos' }))
      places.push(placeOf(valueOfField('item', fields) as Fields));
    return places;
  }
  if (reconcile?.appId === undefined)
    throw new UserError(`set sources.${name}.reconcile.hook, as "repos/acme/site", to say whose objects to list`);
  for await (const own of allItems(session, { ...PAGED, path: '/app/installations' })) {
    const installation = { id: valueOfField('item.id', own) };
    const list = { ...PAGED, path: '/installation/repositories', items: 'reply.repositories' };
    for await (const fields of allItems(session, list, { within: { installation } }))
      places.push({ ...placeOf(valueOfField('item', fields) as Fields), installation });
  }
  return places;
}

function placeOf(repository: Fields): Place {
  const id = String(repository.full_name);
  const [owner, name] = id.split('/');
  return { id, owner, name, repository };
}
