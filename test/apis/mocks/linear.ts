import { randomUUID } from 'node:crypto';
import { GraphQLError } from 'graphql';
import { json, type MockCall } from '../../support/mock-api';
import { connection, operationOf, requestOf, run } from './graphql-server';
import { linearSchema } from './linear-schema';
import { ObjectHistory, type Version } from './object-history';
import { type Change, type ChangeOptions, type MockEndpoint, ProviderMock } from './provider-mock';

const RESOURCE_TYPES = `Attachment AuditEntry Comment Customer CustomerNeed Cycle Document Initiative InitiativeUpdate
  Issue IssueLabel IssueSLA Project ProjectLabel ProjectUpdate Reaction Release ReleaseNote User`.split(/\s+/);
const TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$/;

const uuid = (group: number, number: number) => `0000000${group}-0000-4000-8000-${String(number).padStart(12, '0')}`;
const iso = (ms: number) => new Date(ms).toISOString();
const invalid = (message: string) =>
  new GraphQLError(message, { extensions: { type: 'invalid input', code: 'INPUT_ERROR', userError: true } });
const failure = (status: number, type: string, code: string, message: string, headers = {}) =>
  json({ errors: [{ message, extensions: { type, code } }] }, status, headers);

const TEAM = { id: uuid(3, 1), key: 'ENG', name: 'Engineering' };
const STATE = { id: uuid(3, 2), name: 'Todo', type: 'unstarted', color: '#e2e2e2' };
const STATUS = { id: uuid(3, 3), name: 'Planned', type: 'planned', color: '#e2e2e2' };

type Args = Record<string, any>;

export class LinearApi extends ProviderMock {
  /** One that starts with `lin_oauth_` is an OAuth token, and needs `Bearer`. */
  apiKey = 'lin_api_mock';
  /** As a webhook's `type` spells them. */
  readonly kinds = ['Issue', 'Comment', 'Project'];
  readonly organizationId = uuid(3, 0);
  private readonly objects = new ObjectHistory((number) => uuid(1, number));
  private readonly archived = new Map<string, string>();
  private readonly failures: { endpointId: string; id: string; executionId: string; createdAt: string }[] = [];
  private readonly settings = new Map<string, { label?: string; teamId?: string }>();
  private endpointCount = 0;

  change({ kind = 'Issue', ...options }: ChangeOptions = {}): Change {
    const version = this.objects.change(this.now(), { kind, ...options });
    const createdAt = iso(this.now());
    const executionId = randomUUID();
    const subscribed = this.endpoints.filter(({ isEnabled, types }) => isEnabled && types.includes(version.kind));
    for (const { id } of options.isSilent ? [] : subscribed) {
      this.failures.unshift({ endpointId: id, id: randomUUID(), executionId, createdAt });
    }
    const body = JSON.stringify({
      action: 'update',
      type: version.kind,
      createdAt,
      data: this.dataOf(version),
      organizationId: this.organizationId,
      webhookId: subscribed[0]?.id ?? uuid(2, 0),
      webhookTimestamp: this.now(),
    });
    const headers = {
      'content-type': 'application/json',
      'linear-delivery': executionId,
      'linear-event': version.kind,
    };
    return { id: version.id, type: `${version.kind}.update`, webhook: { headers, body } };
  }

  remove(id: string): void {
    this.objects.remove(id);
  }

  /** Lists then leave the object out, unless they are given `includeArchived`. */
  archive(id: string): void {
    this.archived.set(id, iso(this.now()));
  }

  addEndpoint(url: string, types = this.kinds): MockEndpoint[] {
    const id = uuid(2, ++this.endpointCount);
    const endpoint = { id, url, types: [...types], isEnabled: true, secret: `lin_wh_mock${this.endpointCount}` };
    this.endpoints.push(endpoint);
    return [endpoint];
  }

  throttled(waitMs: number): Response {
    return failure(400, 'ratelimited', 'RATELIMITED', 'Rate limit exceeded', {
      'x-ratelimit-requests-remaining': '0',
      'x-ratelimit-requests-reset': String(this.now() + waitMs),
    });
  }

  isListing(call: MockCall): boolean {
    return operationOf(call).fields.some((field) => ['issues', 'comments', 'projects'].includes(field));
  }

  isWrite(call: MockCall): boolean {
    return operationOf(call).type === 'mutation';
  }

  protected answer(call: MockCall): Response {
    if (`${call.method} ${call.url.pathname}${call.url.search}` !== 'POST /graphql') return json({}, 404);
    const authorization = this.apiKey.startsWith('lin_oauth_') ? `Bearer ${this.apiKey}` : this.apiKey;
    if (call.headers.get('authorization') !== authorization) {
      return failure(401, 'authentication error', 'AUTHENTICATION_ERROR', 'Authentication required');
    }
    const request = requestOf(call);
    if (!request) return failure(400, 'graphql error', 'BAD_REQUEST', 'The body must be JSON with a query');
    const result = run(linearSchema, this.root(), request);
    // A query that the schema refuses is a 400, as a rate limit is. One that fails while it runs is a 200.
    if ('data' in result) return json(result);
    return failure(400, 'graphql error', 'GRAPHQL_VALIDATION_FAILED', result.errors[0].message);
  }

  private root(): object {
    const queries = this.kinds.flatMap((kind) => [
      [kind.toLowerCase(), ({ id }) => this.node(kind, id)],
      [`${kind.toLowerCase()}s`, (args) => this.list(kind, args)],
    ]);
    return {
      ...Object.fromEntries(queries),
      organization: { id: this.organizationId, name: 'Example', urlKey: 'example' },
      webhook: ({ id }) => this.webhookOf(this.endpoint(id)),
      webhooks: (args) =>
        connection(this.webhooks(), {
          ...this.page(args),
          placeOf: (endpoint) => [0, this.endpoints.indexOf(endpoint)],
          show: (endpoint) => this.webhookOf(endpoint),
        }),
      webhookCreate: ({ input }) => {
        this.check(input);
        if (!input.allPublicTeams && input.teamId !== TEAM.id) throw invalid('Give a teamId, or allPublicTeams');
        const [endpoint] = this.addEndpoint(input.url);
        this.settings.set(endpoint.id, { teamId: input.allPublicTeams ? undefined : input.teamId });
        return this.save(endpoint, input);
      },
      webhookUpdate: ({ id, input }) => {
        this.check(input);
        return this.save(this.endpoint(id), input);
      },
    };
  }

  /** An object that is not there is an error, not null. */
  private node(kind: string, id: string): object {
    const version = this.objects.find(kind, (other) => other.id === id);
    if (!version) throw invalid(`Entity not found: ${kind}`);
    return this.nodeOf(version);
  }

  /** Every list has the newest first. */
  private page({ first, after, last, before }: Args) {
    if (last != null || before != null) throw invalid('The mock pages only forwards');
    const size = first ?? 50;
    if (size < 1 || size > 250) throw invalid('first must be from 1 to 250');
    return { size: Math.min(size, this.maxPageSize), after, isDescending: true };
  }

  private list(kind: string, { filter, includeArchived, orderBy, ...args }: Args): object {
    const [isCreatedIn, isUpdatedIn] = [range(filter?.createdAt), range(filter?.updatedAt)];
    const found = this.objects
      .list(kind, this.now())
      .filter(({ id }) => includeArchived || !this.archived.has(id))
      .filter(({ createdAt, updatedAt }) => isCreatedIn(createdAt) && isUpdatedIn(updatedAt));
    return connection(found, {
      ...this.page(args),
      placeOf: (version) => [version[orderBy ?? 'createdAt'], version.number],
      show: (version) => this.nodeOf(version),
    });
  }

  /** The object as a webhook has it. Fields such as `teamId` are not in the schema. */
  private dataOf({ kind, id, number, note, createdAt, updatedAt }: Version): object {
    const fields = {
      Issue: {
        identifier: `ENG-${number}`,
        number,
        title: note || 'Sample',
        description: note,
        url: `https://linear.app/example/issue/ENG-${number}`,
        priority: 0,
        priorityLabel: 'No priority',
        sortOrder: number,
        previousIdentifiers: [],
        labelIds: [],
        labels: [],
        state: STATE,
        stateId: STATE.id,
        team: TEAM,
        teamId: TEAM.id,
      },
      Comment: { body: note, reactionData: [] },
      Project: {
        name: note || 'Sample',
        description: note,
        slugId: `slug${number}`,
        url: `https://linear.app/example/project/slug${number}`,
        color: '#e2e2e2',
        priority: 0,
        sortOrder: number,
        labelIds: [],
        status: STATUS,
        statusId: STATUS.id,
        teamIds: [TEAM.id],
      },
    }[kind];
    return { id, createdAt: iso(createdAt), updatedAt: iso(updatedAt), archivedAt: this.archived.get(id), ...fields };
  }

  private nodeOf(version: Version): object {
    const fields = {
      Issue: { labels: { nodes: [], edges: [], pageInfo: { hasNextPage: false, hasPreviousPage: false } } },
      Comment: { url: `https://linear.app/example/comment/${version.id}` },
      Project: { progress: 0, state: STATUS.type },
    }[version.kind];
    return { ...this.dataOf(version), ...fields };
  }

  private webhooks(): MockEndpoint[] {
    if (this.mayReadEndpoints) return this.endpoints;
    throw new GraphQLError('Forbidden: admin required', { extensions: { type: 'forbidden', code: 'FORBIDDEN' } });
  }

  private endpoint(id: string): MockEndpoint {
    const endpoint = this.webhooks().find((other) => other.id === id);
    if (!endpoint) throw invalid('Entity not found: Webhook');
    return endpoint;
  }

  private check({ url, resourceTypes, secret, label }: Args): void {
    this.webhooks();
    if (url != null && !url.startsWith('https://')) throw invalid('url must use HTTPS');
    if (resourceTypes?.some((type) => !RESOURCE_TYPES.includes(type))) throw invalid('Unknown resource type');
    if (secret?.length > 256) throw invalid('secret is too long');
    if (label?.length > 64 || label?.includes('://')) throw invalid('label is too long, or holds a URL');
  }

  private save(endpoint: MockEndpoint, { url, resourceTypes, secret, enabled, label }: Args): object {
    endpoint.url = url ?? endpoint.url;
    endpoint.types = resourceTypes ?? endpoint.types;
    endpoint.secret = secret ?? endpoint.secret;
    endpoint.isEnabled = enabled ?? endpoint.isEnabled;
    if (label != null) this.settings.set(endpoint.id, { ...this.settings.get(endpoint.id), label });
    return { success: true, lastSyncId: this.calls.length, webhook: this.webhookOf(endpoint) };
  }

  /** The secret can be read at any time. */
  private webhookOf({ id, url, types, isEnabled, secret }: MockEndpoint): object {
    const { label, teamId } = this.settings.get(id) ?? {};
    const webhook = {
      id,
      url,
      label,
      secret,
      createdAt: iso(0),
      updatedAt: iso(0),
      enabled: isEnabled,
      resourceTypes: types,
      allPublicTeams: !teamId,
      team: teamId && TEAM,
      failures: () =>
        this.failures
          .filter(({ endpointId }) => endpointId === id)
          .slice(0, 50)
          .map((attempt) => ({ ...attempt, url, httpStatus: 500, webhook })),
    };
    return webhook;
  }
}

function range(comparator: Args | undefined): (ms: number) => boolean {
  const bound = (name: string, none: number) => {
    const text = comparator?.[name];
    if (text != null && !TIME.test(text)) throw invalid(`${name} must be an ISO 8601 time`);
    return text == null ? none : Date.parse(text);
  };
  const from = Math.max(bound('gte', -Infinity), bound('gt', -Infinity) + 1);
  const to = Math.min(bound('lte', Infinity), bound('lt', Infinity) - 1);
  return (ms) => from <= ms && ms <= to;
}
