import { parseDuration } from '../../model/duration';
import type { ApiDefinition } from '../definition/api-definition';
import type { Kind } from '../definition/inspect-api';
import type { ApiCode } from './api-code';
import { checkEndpoint } from './check-endpoint';
import { chosen } from './fields';
import { listEvents } from './list-events';
import { listChanges, listSnapshots } from './list-objects';
import type { Poller } from './poller';
import { Session, sourceFields } from './session';

/** The poll that a description stands for. */
export function describedPoller(definition: ApiDefinition, code: ApiCode): Poller {
  return {
    reachMs(source) {
      const list = chosen(definition.events, sourceFields(source, code));
      return (list && parseDuration(list.reach)) ?? Infinity;
    },
    async *list(query) {
      const session = new Session({ ...query, definition, code });
      const note = yield* checkEndpoint(session, query);
      const list = chosen(definition.events, session.fields);
      yield* list ? listEvents(session, query, list, note) : listChanges(session, query, note);
    },
  };
}

/** Lists what is there now. A walk that starts at 0 takes objects of any age. */
export function backfillPoller(definition: ApiDefinition, code: ApiCode, kinds: readonly Kind[]): Poller {
  return {
    reachMs: () => Infinity,
    async *list(query) {
      const session = new Session({ ...query, definition, code });
      yield* checkEndpoint(session, query);
      yield* listSnapshots(session, query, kinds, { sinceMs: query.sinceMs || undefined });
    },
  };
}
