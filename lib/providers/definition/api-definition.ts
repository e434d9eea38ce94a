import type { Condition, Template } from '../../template/template';

/** JSON whose texts are templates. A text that is one field in braces gives that field's value, or is left out. */
export type ValueTemplate =
  string | number | boolean | null | readonly ValueTemplate[] | { readonly [key: string]: ValueTemplate };

export interface ApiCall {
  /** @default - `POST` with a body, and otherwise `GET` */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  /** A list repeats its parameter. */
  readonly query?: Readonly<Record<string, ValueTemplate>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly form?: Readonly<Record<string, ValueTemplate>>;
  /** The body or, with `graphql`, its variables. */
  readonly json?: ValueTemplate;
  readonly graphql?: string;
}

/** A call that answers with one thing. */
export interface ApiFetch extends ApiCall {
  /**
   * The field that holds it, as `reply.data`.
   *
   * @default 'reply'
   */
  readonly item?: string;
}

export interface ApiList extends ApiCall {
  /** Of several lists, the first whose condition holds is used. A `*` stands for any text. */
  readonly when?: Condition;
  /**
   * The field that holds the items, as `reply.data`. With a final `?`, an empty list may be left out.
   *
   * @default - the reply, which may also be one item
   */
  readonly items?: string;
  /** @default - there is one page */
  readonly paging?: Paging;
}

export interface Paging {
  /** But for `url`, the call says where the token, number or offset goes, as `{page}`. */
  readonly by: 'token' | 'url' | 'number' | 'offset';
  /** The next page's token or URL, as `{reply.cursor}`, `{last.id}` or `{link.next}`. The list ends without one. */
  readonly next?: Template;
  /**
   * The field that holds a list of links, each with `rel` and `href`, for `{link.next}`.
   *
   * @default - they are in the `Link` header
   */
  readonly links?: string;
  /** Origins by which a next URL may name the API. Its path and query are then asked of the source's own origin. */
  readonly aliases?: readonly string[];
  /** The list names a next page for ever, and ends at an empty one. */
  readonly untilEmpty?: boolean;
  /** The list ends unless this holds. */
  readonly more?: Condition;
  /**
   * The number of the last page.
   *
   * @default - numbers and offsets end at an empty page
   */
  readonly last?: Template;
  /** How many items there are. When that falls, numbered pages have shifted, and the one before is read again. */
  readonly total?: Template;
  /** The parameters of the query that only the first page takes. */
  readonly firstOnly?: readonly string[];
}

export interface DatedList extends ApiList {
  /** An item's time. With it, the inbox leaves out what lies outside the window. */
  readonly at?: Template;
  /** With `at`, the inbox then also stops at the first item that is too old. */
  readonly newestFirst?: boolean;
}

/** How to make a webhook's request of what the API gives. The definition then reads it, with no signature check. */
export interface WebhookShape {
  /**
   * A text is taken as the body itself. The key `...` adds the fields of an object.
   *
   * @default '{item}'
   */
  readonly body?: ValueTemplate;
  readonly headers?: Readonly<Record<string, string>>;
  /** The headers that were sent: the field that holds them, and patterns of the names to take. */
  readonly sentHeaders?: { readonly from: string; readonly names: readonly string[] };
  /** If this holds, the provider has not kept an event's body, or a listed object is to be left out. */
  readonly unless?: Condition;
}

/** A list of events or deliveries, whose items have their webhooks' ids. */
export interface EventList extends DatedList {
  /** How far back the list goes, as `30d`. */
  readonly reach: string;
  /**
   * `deliveries` are the attempts at one endpoint, so there are none while that is disabled.
   *
   * @default 'events', of the whole account
   */
  readonly of?: 'events' | 'deliveries';
  /** How the call takes `{types}`. Without `join`, they are a list. */
  readonly types?: {
    /** Spells one `{type}`. */
    readonly each?: string;
    readonly join?: string;
    /** With more than this many, the call names none. */
    readonly max?: number;
    readonly required?: boolean;
  };
  readonly webhook?: WebhookShape;
  /** Where an item lacks the body: the call that gives it. It is made only for an event that the inbox lacks. */
  readonly detail?: ApiCall & { readonly webhook: WebhookShape };
  /** What stands in a listed body for what the provider withholds. Such a webhook is asked for again first. */
  readonly redacted?: string;
  /** Asks for a webhook again. `gap` is the time to leave after each such call. */
  readonly resend?: ApiCall & { readonly gap?: string };
  /** For a provider that keeps no events until it is told to. */
  readonly enable?: ApiCall;
}

/** One kind of object, as the API lists or serves it. */
export interface ApiObject {
  /** Patterns of the types of the webhooks about it. */
  readonly on: readonly string[];
  /** The type of the webhook that says it has changed. `webhook` may use it as `{type}`. */
  readonly type: string;
  /**
   * Which of the inbox's objects are of this kind, by `id`, `kind`, `state.` or their event's `body.`. Of several
   * conditions, one is enough.
   *
   * @default - those whose `kind` is this one's name
   */
  readonly when?: Condition | readonly Condition[];
  /** For `backfill`. `within` lists what the objects lie in, such as locations, and each is then `{within.id}`. */
  readonly list?: ObjectList | readonly ObjectList[];
  /** Added to the query of a second pass, for the objects that the list leaves out at first. */
  readonly hidden?: ApiCall['query'];
  /** For an API without `events`: each poll makes up an event for each change that the inbox lacks. */
  readonly polled?: boolean;
  /** For `refetch`. */
  readonly fetch?: ApiFetch;
  readonly webhook?: WebhookShape;
  /** The API gives only some of a webhook's fields. */
  readonly partial?: boolean;
  /** Its webhooks round their times down to the second, and the API does not. */
  readonly wholeSeconds?: boolean;
}

export interface ObjectList extends DatedList {
  readonly within?: ApiList;
}

/** The provider's webhook endpoints. Without `create` and `update`, they are only checked. */
export interface ApiEndpoints {
  /** Of several descriptions, the first whose condition holds is used. */
  readonly when?: Condition;
  readonly list: ApiList;
  /** @default '{item.id}' */
  readonly id?: Template;
  /** @default '{item.url}' */
  readonly url?: Template;
  /** Of several conditions, one is enough. */
  readonly disabled?: Condition | readonly Condition[];
  /**
   * The field that holds its types, as `item.events` or `item.events[].name`.
   *
   * @default - it gets every type
   */
  readonly types?: string;
  /** How it names a type: `resource` makes `issues` of `issues.opened`, and `constant` makes `ISSUES_OPENED`. */
  readonly typeNames?: 'resource' | 'constant';
  /**
   * What its calls send for each `{type}` in `{types}`, as `{ name: '{type}' }`.
   *
   * @default '{type}'
   */
  readonly eachType?: ValueTemplate;
  /** Each endpoint has one type, which its calls take as `{type}`. */
  readonly perType?: boolean;
  /** The list leaves out endpoints that were not made through the API. */
  readonly incomplete?: boolean;
  /** What other calls need to know of the endpoint, as `{endpoint.NAME}`. A condition that holds gives `true`. */
  readonly fields?: Readonly<Record<string, Template | Condition>>;
  /** The types to choose from, for a destination whose `on` is a pattern. `*` says that the provider takes `*`. */
  readonly offered?: readonly string[];
  /** Where a provider has several sorts of endpoint: patterns of the types that this one takes, or does not. */
  readonly only?: readonly string[];
  readonly except?: readonly string[];
  readonly secret?: EndpointSecret;
  readonly create?: ApiFetch;
  /** Sets its URL and types, and enables it. */
  readonly update?: ApiCall;
  /** Where `update` does not enable it. */
  readonly enable?: ApiCall;
  /** For an endpoint whose secret was shown once, to a `connect` that was killed. */
  readonly remove?: ApiCall;
  /** The field that holds a refusal in an answer of 200. */
  readonly refusal?: Template;
}

/** Without this, `connect` chooses the secret, and its calls send it as `{secret}`. */
export interface EndpointSecret {
  /** As `{item.secret}`. If the list lacks it, it is taken to be shown only at the endpoint's creation. */
  readonly value: Template;
  /** The call that shows it again, if the list does not. */
  readonly fetch?: ApiFetch;
}

/** A provider's API, for `reconcile`, `refetch`, `backfill` and `connect`. */
export interface ApiDefinition {
  /** @default - each source gives its own, as `reconcile.baseUrl` */
  readonly baseUrl?: string;
  /** What follows the origin in every path, as `/api/v2`. */
  readonly basePath?: string;
  /** For every call. The API key is `{key}`, `{key.basic}`, or `{key.id}` and `{key.secret}`. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Exchanges a key of the form `id:secret` for an `access_token`, which headers then use as `{token}`. */
  readonly token?: ApiCall;
  /**
   * The most calls that a poll or a backfill makes.
   *
   * @default '10/s'
   */
  readonly rate?: string;
  /** What marks a rate limit in a `reply.` whose status does not say so. */
  readonly throttled?: Condition;
  /** Tells whose key it is, as `{account.NAME}`, where objects lack what their webhooks say of that. */
  readonly account?: ApiFetch;
  readonly events?: EventList | readonly EventList[];
  readonly objects?: Readonly<Record<string, ApiObject>>;
  readonly endpoints?: ApiEndpoints | readonly ApiEndpoints[];
}
