import type { EndpointNote } from '../../model/endpoint';
import { UserError } from '../../model/errors';
import type { IncomingEvent } from '../../model/event';
import { listOf } from '../../model/list';
import { formatObjectId } from '../../model/object-id';
import { parseTimeMs } from '../../model/parse-version';
import { matchesAny } from '../../model/pattern';
import { asReadAt, justBelow } from '../../model/version';
import { type Kind, polledKinds } from '../definition/inspect-api';
import { maySend } from './endpoints';
import { chosen, meetsAny } from './fields';
import type { PollQuery, PollStep } from './poller';
import type { Session } from './session';
import { type ListedAt, type Listing, type Window, walkLists } from './walk-lists';
import { eventAbout, type ObjectEvent } from './webhook-shape';

/** Polls an API that lists no events: makes one up for each object that is newer than the inbox knows it. */
export function listChanges(session: Session, query: PollQuery, note: EndpointNote): AsyncGenerator<PollStep> {
  const { source, inbox } = query;
  const { definition } = session.setup;
  const endpoints = chosen(definition.endpoints, session.fields);
  const isSent = note.types ? maySend(endpoints, note, inbox.takes) : inbox.takes;
  const all = polledKinds(definition);
  const kinds = all.filter(([, { type }]) => matchesAny(source.events ?? ['*'], type) && isSent(type));
  if (kinds.length === 0) {
    const types = all.map(([, { type }]) => type).join(', ');
    throw new UserError(`a poll can only make up ${types}; subscribe to one, and let a destination take it`);
  }

  const newsOf = async (event: ObjectEvent): Promise<IncomingEvent[]> => {
    const { object, tenant } = event;
    if (await inbox.hasVersion({ ...object, tenant }, object.version)) return [];
    const isDated = object.version.order === 'time';
    // Should the real webhook come after all, it is the newer.
    const version = isDated ? justBelow(object.version) : object.version;
    // Without a time, a destination's `startAt` would take an old change for one of today.
    const occurredAtMs = event.occurredAtMs ?? (isDated ? parseTimeMs(object.version.text) : undefined);
    const id = `made-up:${formatObjectId({ ...object, tenant })}@${object.version.text}`;
    return [{ ...event, id, occurredAtMs, object: { ...object, version } }];
  };
  const listings = kinds.flatMap(passesOf).map((kind) => ({
    ...listingOf(session, query, kind, async (events) => ({ events: (await Promise.all(events.map(newsOf))).flat() })),
    remedy: `leave ${kind[1].type} out of sources.${source.name}.events`,
  }));
  return walkLists(session, query, listings, query);
}

/** For a backfill: every object of these kinds, as a snapshot that replaces no newer or fuller state. */
export function listSnapshots(
  session: Session,
  query: PollQuery,
  kinds: readonly Kind[],
  window: Window,
): AsyncGenerator<PollStep> {
  const listings = kinds.flatMap(passesOf).map((kind) => ({
    ...listingOf(session, query, kind, async (events, listedAt) => ({
      events: events.map((event) => asListed(event, listedAt)),
      about: kind[1].on,
    })),
    remedy: 'name the others with --kind',
  }));
  return walkLists(session, query, listings, window);
}

function passesOf([name, kind]: Kind): Kind[] {
  const second = listOf(kind.list).map((list) => ({ ...list, query: { ...list.query, ...kind.hidden } }));
  return kind.hidden
    ? [
        [name, kind],
        [name, { ...kind, list: second }],
      ]
    : [[name, kind]];
}

function asListed(event: ObjectEvent, { ourMs, providerMs }: ListedAt): IncomingEvent {
  const version = asReadAt(event.object.version, providerMs);
  const lowered = event.madeUp === 'partial' ? justBelow(version) : version;
  return { ...event, object: { ...event.object, version: lowered, fetchedAtMs: ourMs } };
}

function listingOf(
  session: Session,
  query: PollQuery,
  kind: Kind,
  stepOf: (events: ObjectEvent[], listedAt: ListedAt) => Promise<PollStep>,
): Omit<Listing, 'remedy'> {
  const [name, { list = [], webhook }] = kind;
  return {
    kind: name,
    lists: list,
    async read(items, listedAt) {
      const account = items.length > 0 ? await session.accountFields() : {};
      const events = items
        .filter(({ fields }) => !meetsAny(webhook?.unless, fields))
        .map(({ fields }) => eventAbout(session, query.read, kind, { ...fields, ...account }, listedAt.providerMs));
      return stepOf(await Promise.all(events), listedAt);
    },
  };
}
