import { WorkOS } from '@workos-inc/node';
import type { WorkosApi } from '../../apis/mocks/workos';

const iso = (time: number) => new Date(time).toISOString();

async function idsOf(list: Promise<{ autoPagination(): Promise<{ id: string }[]> }>): Promise<string[]> {
  return (await (await list).autoPagination()).map((item) => item.id);
}

export default (baseUrl: string, api: WorkosApi) => {
  const { hostname, port } = new URL(baseUrl);
  const client = new WorkOS(api.apiKey, { apiHostname: hostname, port: Number(port), https: false, maxRetries: 0 });
  return {
    /** The client neither pages events nor names their order. */
    async listEvents(sinceMs: number, untilMs: number, types: string[]) {
      const ids: string[] = [];
      let after: string | undefined;
      do {
        const page = await client.events.listEvents({
          events: types as any,
          rangeStart: iso(sinceMs),
          rangeEnd: iso(untilMs),
          after,
        });
        ids.push(...page.data.map((event) => event.id));
        after = page.listMetadata.after ?? undefined;
      } while (after);
      return ids;
    },
    /** All of them: there is no filter on time. */
    listObjects(kind: string) {
      if (kind === 'user') return idsOf(client.userManagement.listUsers());
      if (kind === 'organization') return idsOf(client.organizations.listOrganizations());
      return idsOf(client.directorySync.listUsers({}));
    },
    fetchObject(kind: string, id: string) {
      if (kind === 'user') return client.userManagement.getUser(id);
      if (kind === 'organization') return client.organizations.getOrganization(id);
      return client.directorySync.getUser({ id });
    },
    listEndpoints: () => idsOf(client.webhooks.listWebhookEndpoints()),
    createEndpoint: (endpointUrl: string, types: string[]) =>
      client.webhooks.createWebhookEndpoint({ endpointUrl, events: types as any }),
    enableEndpoint: (id: string) => client.webhooks.updateWebhookEndpoint({ id, status: 'enabled' }),
  };
};
