import LinkHeader from 'http-link-header';
import type { EndpointNote } from '../../model/endpoint';
import { bounded, UserError } from '../../model/errors';
import { maskSecrets } from '../../model/secret-mask';
import { sha256Hex } from '../../model/sha256';
import type { Runtime } from '../../runtime/runtime';
import { textAt } from '../../template/fields';
import type { ApiCall, ApiDefinition, ApiFetch } from '../definition/api-definition';
import type { ApiCode, ApiSource } from './api-code';
import { type Api, ApiRefusal, type ApiReply } from './client';
import { type Fields, filledTexts, Json, jsonOfField, textOf } from './fields';
import { requestOf } from './request';
import { exchangedToken, forgetToken } from './tokens';

export interface SessionSetup<Settings extends object = object> {
  readonly runtime: Runtime;
  readonly source: ApiSource<Settings>;
  readonly definition: ApiDefinition;
  readonly code: ApiCode<Settings>;
  readonly api: Api;
  readonly apiKey: string;
}

/** A successful answer, with the call's fields and its own: `reply`, `header` and `link`. */
export interface Answer {
  readonly request: string;
  readonly fields: Fields;
}

/** Makes the calls that a description names, as one source. */
export class Session<Settings extends object = object> {
  /** What every call can read. */
  fields: Fields;
  private account?: Json;
  private token?: unknown;

  constructor(readonly setup: SessionSetup<Settings>) {
    this.fields = sourceFields(setup.source, setup.code);
  }

  /** Lets calls read `{endpoint.id}`, and the endpoint's own `fields`. */
  learnEndpoint({ ids, fields }: EndpointNote): void {
    const id = textOf('{reconcile.endpoint}', this.fields) ?? ids?.[0];
    this.fields = { ...this.fields, endpoint: { ...fields, id } };
  }

  /** Throws `TryLater` for what waiting may mend, and `ApiRefusal` for any other failure. `url` replaces the call's own. */
  async call(call: ApiCall, own: Fields = {}, url?: string): Promise<Answer> {
    const { api, definition } = this.setup;
    const fields = { ...this.fields, ...own };
    let reply = await this.send(call, fields, url);
    if (reply.status === 401 && definition.token && forgetToken(this.setup)) reply = await this.send(call, fields, url);
    if (reply.status >= 300) reply = { ...reply, text: this.masked(reply.text, fields) };

    const json = reply.status < 300 && reply.text.trim() === '' ? null : api.json(reply);
    const error = call.graphql && textAt(json, 'errors.0.message');
    if (error) {
      const isDenied = /denied|forbidden/i.test(textAt(json, 'errors.0.extensions.code') ?? '');
      const status = isDenied ? 403 : /not found/i.test(error) ? 404 : 400;
      throw new ApiRefusal(`${reply.request} refused the query: ${bounded(this.masked(error, fields), 200)}`, status);
    }
    const links = LinkHeader.parse(reply.headers.get('link') ?? '').refs.map(({ rel, uri }) => [rel, uri]);
    const answered = { header: Object.fromEntries(reply.headers), link: Object.fromEntries(links) };
    return { request: reply.request, fields: { ...fields, ...answered, reply: new Json(reply.text, json) } };
  }

  /** With what it answers as `item`. A null is refused as a 404 is. */
  async fetch(call: ApiFetch, own: Fields = {}): Promise<Answer> {
    const { request, fields } = await this.call(call, own);
    const item = jsonOfField(call.item ?? 'reply', fields);
    if (item?.value === null) throw new ApiRefusal(`${request} found nothing`, 404);
    if (typeof item?.value !== 'object') throw new UserError(`${request} did not answer with an object`);
    return { request, fields: { ...fields, item } };
  }

  /** Whose key it is, where the description says how to ask. */
  async accountFields(): Promise<Fields> {
    const { account } = this.setup.definition;
    if (account) this.account ??= (await this.fetch(account)).fields.item as Json;
    return { account: this.account };
  }

  /** A provider's own words may quote what it was sent. */
  masked(text: string, fields: Fields): string {
    const { key, 'key.secret': part, 'key.basic': basic } = keyFields(this.setup.apiKey);
    return maskSecrets(
      text,
      [key, part, basic, fields.secret, this.token].filter((one) => typeof one === 'string'),
    );
  }

  /** Changes with the account that the calls are made as. */
  get accountMark(): string {
    const { source, apiKey } = this.setup;
    return sha256Hex(`${source.reconcile?.baseUrl} ${apiKey}`).slice(0, 8);
  }

  private async send(call: ApiCall, given: Fields, url?: string): Promise<ApiReply> {
    const { api, apiKey, code, definition } = this.setup;
    const keys = keyFields(apiKey);
    const token = await (code.tokenFor?.(this, given) ?? exchangedToken(this.setup, { ...given, ...keys }));
    this.token = token;
    const fields = { ...given, ...keys, token };
    const [target, init] = requestOf(call, fields);
    const common = { accept: 'application/json', 'user-agent': 'webhook-inbox' };
    const headers = lowerCased({ ...common, ...filledTexts(definition.headers, fields), ...init.headers });
    return api.send(url ?? target, { ...init, headers });
  }
}

/** What a description reads of a source's settings. */
export function sourceFields<Settings extends object>(source: ApiSource<Settings>, code: ApiCode<Settings>): Fields {
  return { reconcile: { ...source.reconcile, ...code.settingsOf?.(source) } };
}

/** A key of one part is the user of basic authentication, with no password. */
export function keyFields(apiKey: string): Fields {
  const [, id, secret] = /^([^:]+?)\s*:\s*(.+)$/.exec(apiKey) ?? [];
  const basic = Buffer.from(`${id ?? apiKey.replace(/:$/, '')}:${secret ?? ''}`).toString('base64');
  return { key: apiKey, 'key.id': id, 'key.secret': secret, 'key.basic': basic };
}

function lowerCased(headers: object): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}
