import { UserError } from '../../../model/errors';
import type { Runtime } from '../../../runtime/runtime';
import { textAt } from '../../../template/fields';
import type { Fetcher } from '../../api/fetcher';
import { doubtAboutToken } from './absence';
import { forgetInstallationTokens, installationToken } from './installations';
import type { GithubReconcile } from './reconcile';
import { GITHUB_URL, githubHeaders } from './request';

export function createGithubFetcher(runtime: Runtime): Fetcher<GithubReconcile> {
  return {
    async fetch(query, api, getApiKey) {
      const { address, source, payload } = query;
      if (address === undefined) return 'unsupported';
      const apiKey = await getApiKey();
      const installation = textAt(payload, 'installation.id');
      const isApp = source.reconcile?.appId !== undefined;
      if (isApp && installation === undefined)
        throw new UserError('the event names no installation of the app to read it as');
      const token =
        isApp && installation ? await installationToken({ runtime, source, api, apiKey }, installation) : apiKey;

      const target = address.startsWith(`${GITHUB_URL}/`) ? address.slice(GITHUB_URL.length) : address;
      const reply = await api.send(target, { headers: githubHeaders(token) });
      // Only a token that may read the repository gets a 410. It also gets one where a feature is switched off.
      if (reply.status === 410) return /disabled/i.test(reply.text) ? 'unsupported' : 'gone';
      if (reply.status === 401) forgetInstallationTokens(runtime);
      if (reply.status !== 404) {
        const state = api.json(reply);
        const id = textAt(state, 'id');
        if (id === undefined) throw new UserError(`${reply.request} did not answer with an object`);
        // An issue that was transferred redirects to its successor, and a name can be taken by a new repository.
        if (id === query.id) return { state };
      }

      const missing = { address: target, repositoryId: textAt(payload, 'repository.id') };
      const doubt = await doubtAboutToken(missing, api, token);
      if (doubt === undefined) return 'gone';
      if (query.isDeleted) return 'unsupported';
      // Access that is granted next may reach only a new token.
      forgetInstallationTokens(runtime);
      throw api.unprovenAbsence(`${reply.request} answered ${reply.status}`, doubt);
    },
  };
}
