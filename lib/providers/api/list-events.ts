import type { EndpointNote } from '../../model/endpoint';
import { UserError } from '../../model/errors';
import type { IncomingEvent } from '../../model/event';
import { matchesAny } from '../../model/pattern';
import { sha256Hex } from '../../model/sha256';
import type { EventList } from '../definition/api-definition';
import { callFieldsOf } from '../definition/inspect-api';
import { ApiRefusal } from './client';
import { maySend } from './endpoints';
import { chosen, textOf } from './fields';
import type { PollQuery, PollStep } from './poller';
import { recover } from './recover';
import type { Session } from './session';
import { type Listed, walkLists } from './walk-lists';
import { webhookOf } from './webhook-shape';

/** Polls a list whose items have their webhooks' ids. */
export async function* listEvents(
  session: Session,
  query: PollQuery,
  list: EventList,
  note: EndpointNote,
): AsyncGenerator<PollStep> {
  const { source, inbox } = query;
  const setting = `sources.${source.name}.reconcile.${session.setup.code.endpointKey ?? 'endpoint'}`;
  const named = textOf('{reconcile.endpoint}', session.fields);
  const isByEndpoint = callFieldsOf(list).includes('endpoint.id');
  const ids = isByEndpoint && named === undefined ? (note.ids ?? []) : [named];
  if (ids.length === 0) {
    const connect = query.runtime.hints.command(`connect ${source.name}`);
    throw new UserError(
      `the provider lists deliveries by endpoint, and none is known; set ${setting}, or run: ${connect}`,
    );
  }
  if (list.enable && note.listEnabledFor !== session.accountMark && query.track !== 'dry-run') {
    await session.call(list.enable);
    await inbox.noteEndpoint({ listEnabledFor: session.accountMark });
  }

  const isOfAccount = list.of !== 'deliveries';
  const endpoints = chosen(session.setup.definition.endpoints, session.fields);
  const isSent = maySend(isOfAccount ? endpoints : undefined, note, inbox.takes);
  const isWanted = ({ type }: IncomingEvent): boolean => isSent(type);
  const asksByNote = isOfAccount && !endpoints?.typeNames && (note.state !== 'unknown' || list.types?.required);
  const types = typesToAskFor(list, query, asksByNote ? note.types : undefined);
  if (types?.length === 0) return;

  const recovered = new Set<string>();
  async function* read(items: readonly Listed[]): AsyncGenerator<PollStep, PollStep> {
    const outlines = await Promise.all(
      items.map(async (item) => ({ item, events: await outlineOf(query, list, item) })),
    );
    const wanted = outlines.flatMap(({ item, events }) => events.filter(isWanted).map((event) => ({ item, event })));
    const wanting = wanted.filter(({ event }) => !isEnough(query, list, event));
    // The inbox knows better than the delivery's status: an attempt that timed out may have been stored.
    const missing = new Set(await inbox.missing(wanting.map(({ event }) => event).filter(mayBeKept(query))));
    for (const { item, event } of wanting) {
      const identity = JSON.stringify([event.id, event.marks]);
      if (!missing.has(event) || recovered.has(identity)) continue;
      recovered.add(identity);
      yield await recover(session, query, list, item, event);
    }
    return { events: wanted.filter((one) => !wanting.includes(one)).map(({ event }) => event) };
  }

  const listings = ids.map((id) => {
    const fields = { types: types && spelling(list, types), ...(isByEndpoint && { endpoint: { ...note.fields, id } }) };
    return { lists: list, fields, read, remedy: `name the endpoint in ${setting}` };
  });
  try {
    yield* walkLists(session, query, listings, query);
  } catch (error) {
    if (isOfAccount || !(error instanceof ApiRefusal) || error.status !== 404) throw error;
    throw new UserError(`${error.message}; check ${setting}, and that the API key may read the hook`);
  }
}

/** As much of the webhook as the list tells, which is at least enough to ask whether the inbox has it. */
async function outlineOf(query: PollQuery, list: EventList, { fields, atMs }: Listed): Promise<IncomingEvent[]> {
  const content = webhookOf(list.webhook, fields);
  const events = await query.read(content);
  // The API gives other bytes than the webhook had, so each event would come in a second time.
  if (events.some(({ id, body }) => id.includes(sha256Hex(body)))) {
    const rule = `sources.${query.source.name}.eventId`;
    throw new UserError(
      `a listed event lacks the id that its webhook had, so it cannot be told from it; check ${rule}`,
    );
  }
  // Without a time, a destination's `startAt` would take an old event for one of today.
  const dated = events.map((event) => ({ ...event, occurredAtMs: event.occurredAtMs ?? atMs }));
  // Nothing but the id is known of an event without its body.
  return content.body.length > 0 ? dated : dated.map((event) => ({ ...event, payload: undefined, marks: undefined }));
}

/** Whether the listed event can be stored as it is. */
function isEnough({ source }: PollQuery, { detail, resend, redacted }: EventList, { body }: IncomingEvent): boolean {
  const isRedacted = redacted !== undefined && body.includes(redacted);
  return !detail && body.length > 0 && !isRedacted && !(resend && source.reconcile?.redeliver);
}

/** An outline tells too little for the source's filter. */
function mayBeKept({ source }: PollQuery): (event: IncomingEvent) => boolean {
  return ({ type, body }) => !source.events || body.length === 0 || matchesAny(source.events, type);
}

/** This only shortens the list. Whatever it holds still has to pass the source's `events` and filter. */
function typesToAskFor(
  { types }: EventList,
  { source }: PollQuery,
  subscribed?: readonly string[],
): string[] | undefined {
  if (!types) return undefined;
  const { events = ['*'] } = source;
  const known = subscribed && !subscribed.includes('*') ? subscribed : undefined;
  const wanted = known?.filter((type) => matchesAny(events, type)) ?? [...events];
  if (wanted.length <= (types.max ?? Infinity) && !wanted.some((type) => type.includes('*'))) return wanted;
  if (!types.required) return undefined;
  throw new UserError(
    `the provider lists events only by type, and its endpoint's are not known; give them in sources.${source.name}.events, without *`,
  );
}

function spelling({ types: { each = '{type}', join } = {} }: EventList, types: readonly string[]): unknown {
  const spelt = types.map((type) => textOf(each, { type }));
  return join === undefined ? spelt : spelt.join(join);
}
