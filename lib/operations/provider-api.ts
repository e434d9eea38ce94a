import type { Source } from '../config/resolved';
import { UserError } from '../model/errors';
import { Api } from '../providers/api/client';
import { Session } from '../providers/api/session';
import { apiCodeOf, mannersOf } from '../providers/api-of';
import type { ApiDefinition } from '../providers/definition/api-definition';
import { presetOf } from '../providers/resolve';
import type { Inbox } from './inbox';

/** A source that neither polls nor refetches is deployed without its preset's. */
export function apiDefinitionOf({ provider }: Source): ApiDefinition {
  return (provider.api ?? presetOf(provider)?.api) || {};
}

/** For calls to a source's provider from the operator's own machine. */
export function openSession({ runtime }: Inbox, source: Source, apiKey: string): Session {
  const definition = apiDefinitionOf(source);
  const manners = mannersOf(source, definition);
  const place = `sources.${source.name}.reconcile`;
  const lack = presetOf(source.provider)?.apiSettings?.lackToPoll?.(source.reconcile ?? {});
  if (lack) throw new UserError(`${place} ${lack}`);
  if (manners.baseUrl === undefined) throw new UserError(`${place} needs a "baseUrl", which is where the API is`);
  const api = new Api(runtime, source.name, manners, new AbortController().signal);
  return new Session({ runtime, source, definition, code: apiCodeOf(source.provider), api, apiKey });
}
