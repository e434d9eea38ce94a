import { Gitlab } from '@gitbeaker/rest';
import type { GitLabApi } from '../../apis/mocks/gitlab';

const projectId = 7;

/** Gitbeaker, which is the community's client, has no call for a hook's events, and none enables a hook. */
export default (baseUrl: string, api: GitLabApi) => {
  const gitlab = new Gitlab({ host: baseUrl, token: api.apiKey });
  const resourceOf = (kind: string): any => (kind === 'issue' ? gitlab.Issues : gitlab.MergeRequests);
  const all = (kind: string, options = {}) => resourceOf(kind).all({ projectId, ...options });

  return {
    async listObjects(kind: string, sinceMs = 0): Promise<string[]> {
      const options = { updatedAfter: new Date(sinceMs).toISOString(), orderBy: 'updated_at', sort: 'asc' };
      return (await all(kind, options)).map(({ id }) => String(id));
    },
    /** A path takes the `iid`, which only the object itself tells. */
    async fetchObject(kind: string, id: string) {
      const { iid } = (await all(kind)).find((object) => String(object.id) === id);
      return kind === 'issue' ? gitlab.Issues.show(iid, { projectId }) : gitlab.MergeRequests.show(projectId, iid);
    },
    listEndpoints: async () => (await gitlab.ProjectHooks.all(projectId)).map(({ id }) => String(id)),
    createEndpoint(url: string, types: string[], token: string) {
      const flags = Object.fromEntries(types.map((type) => [type, true]));
      return gitlab.ProjectHooks.add(projectId, url, { token, ...flags });
    },
  };
};
