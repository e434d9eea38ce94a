import { parseDuration } from '../../model/duration';
import type { IncomingEvent } from '../../model/event';
import { justBelow } from '../../model/version';
import { stateOf } from '../../template/payload';
import type { EventList } from '../definition/api-definition';
import { ApiRefusal } from './client';
import type { PollQuery, PollStep } from './poller';
import type { Session } from './session';
import type { Listed } from './walk-lists';
import { webhookOf } from './webhook-shape';

const MAX_REDELIVERIES = 3;
/** The provider will not send this one again, as when it is about to leave the list. */
const NOT_RESENT = new Set([400, 404, 410, 422]);

/** For a missing event that its list does not give whole: reads its body, or has the provider send it again. */
export async function recover(
  session: Session,
  query: PollQuery,
  list: EventList,
  item: Listed,
  outline: IncomingEvent,
): Promise<PollStep> {
  const { source, inbox, runtime } = query;
  const { clock, lifetimes } = runtime;
  const { resend, redacted } = list;
  const atMs = item.atMs ?? outline.occurredAtMs ?? query.sinceMs;
  const lost = { fromMs: atMs, untilMs: atMs + 1000 };

  const read = await wholeOf(session, query, list, item, outline);
  if (read === 'unlisted') return { lost };
  const isRedacted = redacted !== undefined && read?.body.includes(redacted);
  const dated = read && { ...read, occurredAtMs: read.occurredAtMs ?? atMs };
  const event = dated && isRedacted ? asPartial(dated, redacted) : dated;
  if (event) {
    // A filtered event is never stored, so asking for it again would never end.
    const isMissed = inbox.keeps(event) && (await inbox.missing([event])).length > 0;
    const asks = resend && (source.reconcile?.redeliver ?? isRedacted);
    // A webhook may carry no time, so `startAt` would take one that is sent again for an event of today.
    if (!isMissed || !asks || inbox.predatesStart(event)) return { events: [event] };
  }
  if (!resend) return { lost };
  const requested = [event ?? { ...outline, payload: undefined }];
  if (query.track === 'dry-run') return { requested };

  const { count, askedAtMs } = (await inbox.redeliveries(outline.id)) ?? { count: 0, askedAtMs: -Infinity };
  if (clock.now() < askedAtMs + lifetimes.resendAfterMs) return { holdAtMs: atMs };
  const givenUp = event ? { events: [event], wereCounted: count > 0 } : { lost };
  if (count >= MAX_REDELIVERIES) return givenUp;

  try {
    await session.call(resend, item.fields);
  } catch (error) {
    if (error instanceof ApiRefusal && NOT_RESENT.has(error.status)) return givenUp;
    throw error;
  }
  await inbox.noteRedelivery(outline.id, count + 1);
  if (resend.gap) await clock.sleep(parseDuration(resend.gap) ?? 0);
  return { holdAtMs: atMs, requested: count === 0 ? requested : [] };
}

/** A state from which something is withheld must not replace a whole one of its version. */
function asPartial(event: IncomingEvent, redacted: string): IncomingEvent {
  const { object, payload } = event;
  const isLacking =
    object?.version.order === 'time' && JSON.stringify(stateOf(payload, object.statePath)).includes(redacted);
  return {
    ...event,
    madeUp: 'partial',
    object: isLacking ? { ...object, version: justBelow(object.version) } : object,
  };
}

/** Undefined where the provider has kept no body. */
async function wholeOf(
  session: Session,
  query: PollQuery,
  { detail }: EventList,
  { fields }: Listed,
  outline: IncomingEvent,
): Promise<IncomingEvent | 'unlisted' | undefined> {
  if (!detail) return outline.body.length > 0 ? outline : undefined;
  try {
    const content = webhookOf(detail.webhook, (await session.call(detail, fields)).fields);
    const events = content.body.length > 0 ? await query.read(content) : [];
    return events.find(({ id }) => id === outline.id) ?? events[0];
  } catch (error) {
    if (error instanceof ApiRefusal && error.status === 404) return 'unlisted';
    throw error;
  }
}
