import type { ChangeOptions } from '../apis/mocks/provider-mock';
import { type Fields, ignored, isRfc3339, oneOf } from './call-rules';
import {
  GITHUB_ORIGIN,
  githubError,
  githubTime,
  NUMBERED_PAGING,
  notFound,
  numberedPage,
  type PageLimits,
  queryOf,
} from './github-calls';
import { LaggingObjects } from './lagging-objects';
import { json, type MockCall } from './mock-api';

export interface GithubChangeOptions extends ChangeOptions {
  /** Set on the object, as `{ state: 'closed' }`. */
  readonly fields?: Fields;
}

export const REPOSITORY_ID = 1296269;
export const ISSUE_LIST = /^\/(?:repos\/[^/]+\/[^/]+|repositories\/\d+)\/(issues|pulls)$/;

const LISTING = { ...NUMBERED_PAGING, state: oneOf('open', 'closed', 'all'), direction: oneOf('asc', 'desc') };
const FILTERS = {
  issues: {
    ...LISTING,
    sort: oneOf('created', 'updated', 'comments'),
    since: isRfc3339,
    ...ignored('milestone assignee type creator mentioned issue_field_values labels'),
  },
  pulls: { ...LISTING, sort: oneOf('created', 'updated', 'popularity', 'long-running'), ...ignored('head base') },
};

/** One repository's issues and pull requests, which share their numbers. */
export class GithubIssues {
  private count = 0;
  private readonly items = new LaggingObjects<Fields>();
  private readonly deletedNumbers = new Set<number>();

  constructor(private readonly host: PageLimits & { readonly repository: string; now(): number }) {}

  get repository(): Fields {
    const { repository: name } = this.host;
    return { id: REPOSITORY_ID, name: name.split('/')[1], full_name: name, url: `${GITHUB_ORIGIN}/repos/${name}` };
  }

  change({ kind, id, note, lagMs = 0, fields }: GithubChangeOptions): Fields {
    const time = githubTime(this.host.now());
    const item: Fields = {
      ...(this.items.get(id ?? '') ?? this.create(kind === 'pull_request', time, id)),
      updated_at: time,
      ...(note !== undefined && { body: note }),
      ...fields,
    };
    this.items.set(String(item.id), item, this.host.now() + lagMs);
    return item;
  }

  remove(id: string): void {
    const item = this.items.get(id);
    if (item && !isPull(item)) this.deletedNumbers.add(item.number);
    this.items.delete(id);
  }

  /** Undefined for any other path. The repository itself is served once it has had an item. */
  answer(call: MockCall, path: string): Response | undefined {
    const roots = [`/repos/${this.host.repository}`, `/repositories/${REPOSITORY_ID}`];
    const [, root = '', collection, number] = /^(.*?)(?:\/(issues|pulls)(?:\/(\d+))?)?$/.exec(path) ?? [];
    if (!roots.includes(root)) return undefined;
    if (collection === undefined) return this.count > 0 ? json(this.repository) : undefined;
    if (number === undefined) return this.list(call, collection === 'pulls');

    queryOf(call, {});
    const item = this.items
      .keys()
      .map((key) => this.items.get(key))
      .find((one) => one?.number === Number(number));
    if (collection === 'pulls') return item && isPull(item) ? json(item) : notFound();
    if (this.deletedNumbers.has(Number(number))) return githubError(410, 'This issue was deleted');
    return item ? json(asIssue(item)) : notFound();
  }

  private create(isPullRequest: boolean, time: string, id?: string): Fields {
    const number = ++this.count;
    return {
      id: Number(id ?? (isPullRequest ? 2_000_000 : 1_000_000) + number),
      url: `${this.repository.url}/${isPullRequest ? 'pulls' : 'issues'}/${number}`,
      number,
      state: 'open',
      title: `Item ${number}`,
      body: null,
      labels: [],
      created_at: time,
      closed_at: null,
      ...(isPullRequest ? { merged: false, merged_at: null, commits: 1 } : { repository_url: this.repository.url }),
    };
  }

  private list(call: MockCall, arePulls: boolean): Response {
    const query = queryOf(call, arePulls ? FILTERS.pulls : FILTERS.issues);
    const { state = 'open', sort = 'created', since } = query;
    // Pull requests that are sorted by anything but their creation come oldest first.
    const { direction = arePulls && sort !== 'created' ? 'asc' : 'desc' } = query;
    const field = sort === 'updated' ? 'updated_at' : 'created_at';
    const items = this.items
      .listed(this.host.now())
      .filter((item) => (!arePulls || isPull(item)) && (state === 'all' || item.state === state))
      .filter((item) => since === undefined || Date.parse(item.updated_at) >= Date.parse(since))
      .sort((a, b) => Date.parse(a[field]) - Date.parse(b[field]))
      .map(arePulls ? asListedPull : asIssue);

    // Links name the repository by its id.
    const url = new URL(call.url);
    url.pathname = url.pathname.replace(`/repos/${this.host.repository}/`, `/repositories/${REPOSITORY_ID}/`);
    return numberedPage({ ...call, url }, query, this.host, direction === 'asc' ? items : items.reverse());
  }
}

export function isPull(item: Fields): boolean {
  return 'merged' in item;
}

/** A list has less of a pull request than its webhook or a fetch. */
function asListedPull({ merged: _, commits: __, ...rest }: Fields): Fields {
  return rest;
}

/** Among issues, a pull request has another id. */
function asIssue(item: Fields): Fields {
  if (!isPull(item)) return item;
  const { url, merged_at, ...rest } = asListedPull(item);
  return {
    ...rest,
    id: 1_000_000 + item.number,
    url: url.replace('/pulls/', '/issues/'),
    pull_request: { url, merged_at },
  };
}
