import WooCommerceRestApi from '@woocommerce/woocommerce-rest-api';
import type { WooCommerceApi } from '../../apis/mocks/woocommerce';

export default (baseUrl: string, api: WooCommerceApi) => {
  const [consumerKey, consumerSecret] = api.apiKey.split(':');
  const client = new WooCommerceRestApi({ url: baseUrl, consumerKey, consumerSecret, axiosConfig: { proxy: false } });

  // The client has no paging of its own.
  async function all(path: string, query = {}): Promise<string[]> {
    const ids = [];
    for (let page = 1; ; page++) {
      const { data, headers } = await client.get(path, { ...query, orderby: 'id', order: 'asc', per_page: 100, page });
      ids.push(...data.map(({ id }) => String(id)));
      if (page >= Number(headers['x-wp-totalpages'])) return ids;
    }
  }

  return {
    listObjects(kind: string, sinceMs?: number) {
      if (sinceMs === undefined) return all(`${kind}s`);
      // The bound is exclusive, and must name no zone.
      const after = new Date(sinceMs - 1000).toISOString().slice(0, 19);
      return all(`${kind}s`, { modified_after: after, dates_are_gmt: true });
    },
    fetchObject: async (kind: string, id: string) => (await client.get(`${kind}s/${id}`)).data,
    listEndpoints: () => all('webhooks'),
    async createEndpoint(url: string, types: string[], secret: string) {
      const webhooks = [];
      for (const topic of types)
        webhooks.push((await client.post('webhooks', { topic, delivery_url: url, secret })).data);
      return webhooks;
    },
    enableEndpoint: async (id: string) => (await client.put(`webhooks/${id}`, { status: 'active' })).data,
  };
};
