import type { MockEndpoint } from '../apis/mocks/provider-mock';
import { type Fields, isBoolean, isText, isWebUrl, listOf, matching, oneOf, shaped } from './call-rules';
import {
  bodyOf,
  GITHUB_ORIGIN,
  githubTime,
  NUMBERED_PAGING,
  notFound,
  numberedPage,
  type PageLimits,
  queryOf,
} from './github-calls';
import { json, type MockCall } from './mock-api';

export interface GithubHook extends MockEndpoint {
  /** As a source's `reconcile.hook` names it. */
  readonly path: string;
  contentType: string;
  readonly createdAtMs: number;
}

interface Host extends PageLimits {
  readonly hook: string;
  readonly repository: string;
  readonly endpoints: GithubHook[];
  now(): number;
  lastStatusOf(path: string): number | undefined;
}

export const HOOK_PATH = /^\/(?:((?:repos\/[^/]+|orgs)\/[^/]+\/hooks)(?:\/(\d+)(\/config)?)?|app\/hook\/config)$/;

const APP_HOOK = 'app/hook';
// A hook takes whole events, so `issues.opened` is refused.
const events = listOf(matching(/^(\*|[a-z\d_]+)$/), 0);
const CONFIG = {
  url: isWebUrl,
  content_type: oneOf('json', 'form'),
  secret: isText,
  insecure_ssl: oneOf('0', '1', 0, 1),
};
const HOOK = { config: shaped(CONFIG, ['url']), events, active: isBoolean };

/** The hooks of one repository, of its organisation and of an app. */
export class GithubHooks {
  private readonly usedPaths = new Set<string>();

  constructor(private readonly host: Host) {}

  /** The first one beside the host's `hook` is that hook, so that a source can name it before it exists. */
  add(fields: Pick<GithubHook, 'url' | 'types'> & Partial<GithubHook>, collection = this.collection): GithubHook {
    const isNamed = collection === this.collection && !this.usedPaths.has(this.host.hook);
    const path = isNamed ? this.host.hook : `${collection}/${1000 + this.usedPaths.size}`;
    const id = /\d+$/.exec(path)?.[0] ?? 'app';
    const hook = { id, path, isEnabled: true, contentType: 'json', createdAtMs: this.host.now(), ...fields };
    this.usedPaths.add(path);
    this.host.endpoints.push(hook);
    return hook;
  }

  at(path: string): GithubHook | undefined {
    return this.host.endpoints.find((hook) => hook.path === path);
  }

  /** The host's `hook` has deliveries without being added, but not after its deletion. */
  exists(path: string): boolean {
    return this.at(path) !== undefined || (path === this.host.hook && !this.usedPaths.has(path));
  }

  answer(call: MockCall, path: string): Response {
    const [, collection, id, configPart] = HOOK_PATH.exec(path) ?? [];
    if (collection !== undefined && id === undefined) return this.answerForAll(call, collection);
    const hook = this.at(collection === undefined ? APP_HOOK : `${collection}/${id}`);
    if (!hook) return notFound();
    queryOf(call, {});

    if (collection === undefined || configPart !== undefined) {
      if (call.method === 'PATCH') configure(hook, bodyOf(call, CONFIG));
      return ['GET', 'PATCH'].includes(call.method) ? json(configOf(hook)) : notFound();
    }
    if (call.method === 'DELETE') {
      this.host.endpoints.splice(this.host.endpoints.indexOf(hook), 1);
      return new Response(null, { status: 204 });
    }
    if (call.method === 'PATCH') update(call, hook);
    return ['GET', 'PATCH'].includes(call.method) ? json(this.describe(hook)) : notFound();
  }

  private get collection(): string {
    return this.host.hook.replace(/\/\d+$/, '');
  }

  private answerForAll(call: MockCall, collection: string): Response {
    const { repository, endpoints } = this.host;
    if (![this.collection, `repos/${repository}/hooks`, `orgs/${repository.split('/')[0]}/hooks`].includes(collection))
      return notFound();
    const hooks = endpoints.filter(({ path }) => path.startsWith(`${collection}/`));
    if (call.method === 'GET') {
      const described = hooks.map((hook) => this.describe(hook));
      return numberedPage(call, queryOf(call, NUMBERED_PAGING), this.host, described);
    }
    if (call.method !== 'POST') return notFound();

    const required = collection.startsWith('orgs/') ? ['name', 'config'] : ['config'];
    const { config, events: types = ['push'], active = true } = bodyOf(call, { ...HOOK, name: oneOf('web') }, required);
    if (hooks.some((hook) => hook.url === config.url && hook.types.some((type) => types.includes(type))))
      return json(
        { message: 'Validation Failed', errors: [{ resource: 'Hook', message: 'Hook already exists' }] },
        422,
      );
    const hook = this.add({ url: config.url, types, isEnabled: active, contentType: 'form' }, collection);
    configure(hook, config);
    return json(this.describe(hook), 201);
  }

  private describe(hook: GithubHook): object {
    const isOfRepository = hook.path.startsWith('repos/');
    const code = this.host.lastStatusOf(hook.path) ?? null;
    const lastResponse =
      code === null
        ? { code, status: 'unused', message: null }
        : {
            code,
            status: code < 400 ? 'active' : 'misconfigured',
            message: code < 400 ? 'OK' : 'Invalid HTTP Response',
          };
    return {
      type: isOfRepository ? 'Repository' : 'Organization',
      id: Number(hook.id),
      name: 'web',
      active: hook.isEnabled,
      events: hook.types,
      config: configOf(hook),
      created_at: githubTime(hook.createdAtMs),
      updated_at: githubTime(hook.createdAtMs),
      // The hook's own address. Where it delivers is in `config`.
      url: `${GITHUB_ORIGIN}/${hook.path}`,
      deliveries_url: `${GITHUB_ORIGIN}/${hook.path}/deliveries`,
      ...(isOfRepository && { last_response: lastResponse }),
    };
  }
}

/** It drops the secret unless that is sent again, as GitHub documents, even if the call has no `config`. */
function update(call: MockCall, hook: GithubHook): void {
  const own = hook.path.startsWith('repos/') ? { add_events: events, remove_events: events } : { name: oneOf('web') };
  const body = bodyOf(call, { ...HOOK, ...own });
  const { config, add_events: added = [], remove_events: removed = [] } = body;
  hook.types = [...new Set<string>([...(body.events ?? hook.types), ...added])].filter(
    (type) => !removed.includes(type),
  );
  hook.isEnabled = body.active ?? hook.isEnabled;
  hook.secret = undefined;
  if (config) configure(hook, { content_type: 'form', ...config });
}

function configure(hook: GithubHook, config: Fields): void {
  hook.url = config.url ?? hook.url;
  hook.contentType = config.content_type ?? hook.contentType;
  hook.secret = (config.secret ?? hook.secret) || undefined;
}

function configOf({ url, contentType, secret }: GithubHook): object {
  return { url, content_type: contentType, insecure_ssl: '0', ...(secret && { secret: '********' }) };
}
