import { buildSync } from 'esbuild';
import type { GithubApi } from '../../support/github-api';

/** Octokit is published only as ES modules, which jest does not load. */
function loadOctokit() {
  const { outputFiles } = buildSync({
    stdin: { contents: "export { Octokit } from '@octokit/rest';", resolveDir: __dirname },
    bundle: true,
    format: 'cjs',
    platform: 'node',
    write: false,
  });
  const loaded = { exports: {} as any };
  new Function('module', 'require', outputFiles[0].text)(loaded, require);
  return loaded.exports.Octokit;
}

const Octokit = loadOctokit();
const quiet = () => {};

export function githubClient(baseUrl: string, auth: string) {
  return new Octokit({ baseUrl, auth, log: { debug: quiet, info: quiet, warn: quiet, error: quiet } });
}

const idsOf = (items: { id: number }[]): string[] => items.map(({ id }) => String(id));

export default (baseUrl: string, api: GithubApi) => {
  const octokit = githubClient(baseUrl, api.apiKey);
  const [owner, name] = api.repository.split('/');
  const repo = { owner, repo: name };
  const listing = { ...repo, state: 'all', sort: 'updated', direction: 'desc', per_page: 100 };

  async function list(kind: string, sinceMs?: number) {
    if (kind === 'pull_request') {
      const pulls = await octokit.paginate(octokit.pulls.list, listing);
      return pulls.filter((pull) => Date.parse(pull.updated_at) >= (sinceMs ?? 0));
    }
    const since = sinceMs === undefined ? undefined : new Date(sinceMs).toISOString();
    const issues = await octokit.paginate(octokit.issues.listForRepo, { ...listing, since });
    return issues.filter((issue) => !issue.pull_request);
  }

  return {
    /** The list has no filter on time or type. */
    async listEvents(sinceMs: number, untilMs: number, types?: string[]): Promise<string[]> {
      const deliveries = await octokit.paginate(`GET /${api.hook}/deliveries`, { per_page: 100 });
      const guids = deliveries
        .filter(({ delivered_at: time }) => Date.parse(time) >= sinceMs && Date.parse(time) <= untilMs)
        .filter(({ event, action }) => types?.includes(action ? `${event}.${action}` : event) ?? true)
        .map(({ guid }) => guid);
      return [...new Set<string>(guids)];
    },
    listObjects: async (kind: string, sinceMs?: number) => idsOf(await list(kind, sinceMs)),
    /** GitHub serves by number, which only a list gives for an id. */
    async fetchObject(kind: string, id: string) {
      const number = (await list(kind)).find((item) => String(item.id) === id)?.number;
      if (number === undefined) throw new Error(`no ${kind} has the id ${id}`);
      const reply =
        kind === 'pull_request'
          ? await octokit.pulls.get({ ...repo, pull_number: number })
          : await octokit.issues.get({ ...repo, issue_number: number });
      return reply.data;
    },
    listEndpoints: async () => idsOf(await octokit.paginate(octokit.repos.listWebhooks, repo)),
    async createEndpoint(url: string, events: string[], secret: string) {
      const config = { url, content_type: 'json', secret };
      return (await octokit.repos.createWebhook({ ...repo, events, config })).data;
    },
    /** The secret has to be sent again, or it is dropped. */
    async enableEndpoint(id: string) {
      const hook = { ...repo, hook_id: Number(id) };
      const { config } = (await octokit.repos.getWebhook(hook)).data;
      const secret = api.endpoints.find((endpoint) => endpoint.id === id)?.secret;
      return (await octokit.repos.updateWebhook({ ...hook, active: true, config: { ...config, secret } })).data;
    },
  };
};
