import { join } from 'node:path';
import type { LinearApi } from '../../apis/mocks/linear';
import { requireEsm } from '../../support/require-esm';

export const { LinearClient } = requireEsm(join(__dirname, '../node_modules/@linear/sdk/dist/index.mjs')) as any;

export default (baseUrl: string, api: LinearApi) => {
  const linear = new LinearClient({ apiKey: api.apiKey, apiUrl: `${baseUrl}/graphql` });
  // The client's own queries for objects ask for far more fields than the mock's schema has.
  const request = async (query: string, variables: object) => (await linear.client.rawRequest(query, variables)).data;

  return {
    async listObjects(kind: string, sinceMs = 0): Promise<string[]> {
      const query = `query ($after: String, $since: DateTimeOrDuration) {
        page: ${kind.toLowerCase()}s(
          after: $after, orderBy: updatedAt, includeArchived: true, filter: { updatedAt: { gte: $since } }
        ) { nodes { id } pageInfo { hasNextPage endCursor } }
      }`;
      const ids = [];
      for (let after = null; ; ) {
        const { page } = await request(query, { after, since: new Date(sinceMs) });
        ids.push(...page.nodes.map(({ id }) => id));
        if (!page.pageInfo.hasNextPage) return ids;
        after = page.pageInfo.endCursor;
      }
    },
    async fetchObject(kind: string, id: string) {
      const fields = `id updatedAt url ${kind === 'Comment' ? 'body' : 'description'}`;
      return (await request(`query ($id: String!) { node: ${kind.toLowerCase()}(id: $id) { ${fields} } }`, { id }))
        .node;
    },
    async listEndpoints(): Promise<string[]> {
      const webhooks = await linear.webhooks();
      while (webhooks.pageInfo.hasNextPage) await webhooks.fetchNext();
      return webhooks.nodes.map(({ id }) => id);
    },
    createEndpoint: async (url: string, resourceTypes: string[], secret: string) =>
      (await linear.createWebhook({ url, resourceTypes, secret, allPublicTeams: true })).webhook,
    enableEndpoint: async (id: string) => (await linear.updateWebhook(id, { enabled: true })).webhook,
  };
};
