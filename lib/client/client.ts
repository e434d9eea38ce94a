import { UserError } from '../model/errors';
import { NothingToErase, planErase } from '../operations/erase';
import { eventSummaries, showEvent } from '../operations/events';
import type { Inbox } from '../operations/inbox';
import { getObject, listObjects } from '../operations/objects';
import { planReplay } from '../operations/replay';
import { type SecretResult, secretNamed, setPasted } from '../operations/secrets';
import { listTenants, removeTenant } from '../operations/tenants';
import { runningEvent } from '../runtime/running-event';
import type { InboxClient, SecretOptions } from './inbox-client';
import { toInboxError } from './inbox-error';
import type { EraseRequest, EraseResult, Id } from './queries';
import { readErase, readList, readName, readObjectQuery, readReplay, readSecretChoice } from './read-input';

const PAGE_SIZE = 100;

/** The operations of the CLI and the console, for a program. `open` gives the inbox as it is now. */
export function createClient(open: () => Promise<Inbox>): InboxClient {
  async function call<Result>(operation: (inbox: Inbox) => Promise<Result>): Promise<Result> {
    try {
      return await operation(await open());
    } catch (error) {
      throw toInboxError(error);
    }
  }

  function list<Row>(operation: (inbox: Inbox) => AsyncIterable<Row>): AsyncIterable<Row> {
    return {
      async *[Symbol.asyncIterator]() {
        try {
          yield* operation(await open());
        } catch (error) {
          throw toInboxError(error);
        }
      },
    };
  }

  function setSecret(name: string, secret: string, options: { readonly tenant: Id }): Promise<Required<SecretResult>>;
  function setSecret(name: string, secret: string, options?: SecretOptions): Promise<SecretResult>;
  function setSecret(name: string, secret: string, options: SecretOptions = {}): Promise<SecretResult> {
    return call(async (inbox) => {
      // No schema sees it, so that no message can quote it.
      if (typeof secret !== 'string') throw new UserError('nothing was changed; the secret must be a string');
      return setPasted(inbox, readName('the name', name), secret, readSecretChoice(options));
    });
  }

  return {
    secrets: {
      set: setSecret,
      retire: (name, options = {}) =>
        call(async (inbox) => ({
          retired: await secretNamed(inbox, readName('the name', name), readSecretChoice(options)).retire(),
        })),
    },
    tenants: {
      list: (source) => list((inbox) => listTenants(inbox, readSource(source))),
      remove: (source, tenant) =>
        call(async (inbox) => ({
          removed: await removeTenant(inbox, readSource(source), readName('the tenant', tenant)),
        })),
    },
    events: {
      list: (query = {}) =>
        list((inbox) => {
          const { filter, limit } = readList(query, inbox.runtime.clock.now());
          return eventSummaries(inbox, filter, limit, Math.min(limit, PAGE_SIZE));
        }),
      get: (source, id) => call((inbox) => showEvent(inbox, readSource(source), readName("the event's id", id))),
      replay: (query, given = {}) =>
        call(async (inbox) => {
          const { filter, options } = readReplay(query, given, inbox.runtime.clock.now());
          const plan = await planReplay(inbox, filter, options);
          const { count: matched, destinations, notRunning } = plan;
          return { matched, destinations, notRunning, ...(await plan.apply()) };
        }),
    },
    objects: {
      list: (query = {}) => list((inbox) => listObjects(inbox, readObjectQuery(query))),
      get: (source, id) => call((inbox) => getObject(inbox, readSource(source), readName("the object's id", id))),
    },
    erase: (request) => call((inbox) => erase(inbox, request)),
  };
}

function readSource(source: unknown): string {
  return readName('the source', source);
}

async function erase(inbox: Inbox, request: EraseRequest): Promise<EraseResult> {
  const { during = runningEvent().getStore(), ...target } = readErase(request);
  const plan = await planErase(inbox, target, during).catch((error: unknown) => {
    // A provider asks for erasures whether or not we have ever heard of the customer.
    if (!(error instanceof NothingToErase)) throw error;
  });
  if (!plan) return { events: 0, objects: 0, deferred: 0, discarded: {} };
  const { changed, busy, missed } = await plan.apply();
  // As a count in the result, it would pass unseen.
  if (busy + missed > 0)
    throw new UserError(`${busy + missed} of its events were running or came meanwhile; erase again`, { code: 'busy' });
  return { events: changed, objects: plan.objectCount, deferred: plan.deferredCount, discarded: plan.destinations };
}
