import '@shopify/shopify-api/adapters/web-api';
import { type ApiVersion, LogSeverity, shopifyApi } from '@shopify/shopify-api';
import { setAbstractFetchFunc } from '@shopify/shopify-api/runtime';
import type { ShopifyApi } from '../../apis/mocks/shopify';

/** The library has one `fetch` for all its clients, so only the latest client is aimed at its own mock. */
export async function connect(baseUrl: string, api: ShopifyApi) {
  setAbstractFetchFunc((url, init) => fetch(baseUrl + new URL(String(url)).pathname, init));
  const [apiKey, apiSecretKey] = api.apiKey.split(':');
  const shopify = shopifyApi({
    apiKey,
    apiSecretKey,
    // The library's list of versions ends before this one.
    apiVersion: '2026-10' as ApiVersion,
    hostName: 'hooks.example.com',
    isEmbeddedApp: false,
    logger: { level: LogSeverity.Error },
  });
  const { session } = await shopify.auth.clientCredentials({ shop: api.shop });
  return { shopify, session };
}

export default (baseUrl: string, api: ShopifyApi) => {
  async function request(query: string, variables = {}) {
    const { shopify, session } = await connect(baseUrl, api);
    return (await new shopify.clients.Graphql({ session }).request(query, { variables })).data;
  }

  // The library leaves the paging of GraphQL to its caller.
  async function all(field: string, args: string, id: string): Promise<string[]> {
    const query = `query ($after: String) {
      page: ${field}(first: 250, after: $after, ${args}) { nodes { id: ${id} } pageInfo { hasNextPage endCursor } }
    }`;
    const ids = [];
    for (let after = null; ; ) {
      const { page } = await request(query, { after });
      ids.push(...page.nodes.map((node) => node.id));
      if (!page.pageInfo.hasNextPage) return ids;
      after = page.pageInfo.endCursor;
    }
  }

  return {
    listObjects(kind: string, sinceMs = 0) {
      const args = `sortKey: UPDATED_AT, query: "updated_at:>='${new Date(sinceMs).toISOString()}'"`;
      return all(`${kind}s`, args, 'legacyResourceId');
    },
    async fetchObject(kind: string, id: string) {
      const fields = `id legacyResourceId updatedAt ${kind === 'product' ? 'title' : 'note'}`;
      const gid = `gid://shopify/${kind[0].toUpperCase()}${kind.slice(1)}/${id}`;
      return (await request(`query ($gid: ID!) { ${kind}(id: $gid) { ${fields} } }`, { gid }))[kind];
    },
    listEndpoints: () => all('webhookSubscriptions', '', 'id'),
    /** Shopify signs with the app's own secret. */
    async createEndpoint(url: string, types: string[]) {
      const mutation = `mutation ($topic: WebhookSubscriptionTopic!, $url: String) {
        created: webhookSubscriptionCreate(topic: $topic, webhookSubscription: { uri: $url, format: JSON }) {
          webhookSubscription { id topic uri }
          userErrors { message }
        }
      }`;
      const subscriptions = [];
      for (const topic of types) {
        const { created } = await request(mutation, { topic, url });
        if (created.userErrors.length) throw new Error(created.userErrors[0].message);
        subscriptions.push(created.webhookSubscription);
      }
      return subscriptions;
    },
  };
};
