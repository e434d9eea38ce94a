// What operators and handlers see of an inbox, in a form that a fixture can hold.
import { createHash } from 'node:crypto';
import { listEvents, rawBody, showEvent } from '../../lib/operations/events';
import { getObject, listDoubts } from '../../lib/operations/objects';
import { inboxStatus } from '../../lib/operations/status';
import { objectTimeline } from '../../lib/operations/timeline';

const ALL = 1000;

const digest = (data) => createHash('sha256').update(data).digest('base64');

/** As JSON, with a digest for each long text, to keep fixtures small. */
const abridged = (value) =>
  JSON.parse(
    JSON.stringify(value, (_, part) => (typeof part === 'string' && part.length > 1000 ? digest(part) : part)),
  );

export async function shownBy({ inbox }) {
  const events = {};
  const objects = {};
  for (const { source, id, objectId, outcome } of await listEvents(inbox, {}, ALL)) {
    const event = await showEvent(inbox, source, id, { isRaw: true });
    events[`${source} ${id}`] = { ...event, bytes: event.erased ? null : digest(await rawBody(inbox, source, id)) };
    if (!outcome) continue;
    objects[`${source} ${objectId}`] ??= {
      ...(await getObject(inbox, source, objectId)),
      timeline: (await objectTimeline(inbox, source, objectId, ALL)).map(({ id, isLatest }) => ({ id, isLatest })),
    };
  }
  const { unfinished, dead, groups, secretsNotSet, sources, destinations, pausedSources, removedSources } =
    await inboxStatus(inbox);
  const polls = Object.fromEntries(sources.filter(({ poll }) => poll).map(({ name, poll }) => [name, poll]));
  const status = { unfinished, dead, groups, secretsNotSet, polls, destinations, pausedSources, removedSources };
  return abridged({ events, objects, doubts: await listDoubts(inbox, undefined, ALL), status });
}

/** A later release may add fields, but no events, objects or runs, and nothing to what a sender sent. */
export function expectSameShown(shown, recorded) {
  const each = (entries, pick) => Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, pick(value)]));
  const closed = ({ events, objects }) => [
    each(events, ({ payload, headers, destinations }) => [payload, headers, Object.keys(destinations).sort()]),
    each(objects, ({ state }) => state),
  ];

  expect(shown).toMatchObject(recorded);
  expect(closed(shown)).toEqual(closed(recorded));
}

/** What handlers were given, by destination and event. */
export function handledBy({ runs }) {
  const handled = runs.map(({ destination, event, context: { idempotencyKey, attempt } }) => {
    const { source, id, type, tenant, origin, occurredAt, rawBody, object, payload, query, path, parent, madeUp } =
      event;
    const facts = { type, tenant, origin, occurredAt, bytes: digest(rawBody), idempotencyKey, attempt };
    const state = object && { ...object, state: digest(JSON.stringify(object.state ?? null)) };
    return { run: `${destination} ${source} ${id}`, ...facts, payload, query, path, parent, madeUp, object: state };
  });
  return abridged(handled.sort((a, b) => (a.run < b.run ? -1 : Number(a.run > b.run))));
}
