import { type EndpointNote, isSilent } from '../../model/endpoint';
import type { ApiEndpoints } from '../definition/api-definition';
import { retryWaitMs } from './client';
import { findEndpoints, judged, spelt, unknownFor } from './endpoints';
import { chosen } from './fields';
import type { PollQuery, PollStep } from './poller';
import type { Session } from './session';

/** A failure that asks for a longer wait is a rate limit, which holds for the list too. */
const LONGEST_BACKOFF_MS = 500;

/** Looks at the source's endpoint before a list is begun, and lets the session's calls read what is known of it. */
export async function* checkEndpoint(session: Session, query: PollQuery): AsyncGenerator<PollStep, EndpointNote> {
  const { inbox, position, track, sinceMs, untilMs } = query;
  const before = await inbox.endpoint();
  const description = chosen(session.setup.definition.endpoints, session.fields);
  const found = description && position === undefined ? await look(session, description, query, before) : undefined;
  const note = { ...before, ...found };
  session.learnEndpoint(note);
  if (!found) return note;

  // Such a list holds only attempts, so nothing tells what happened while none were made.
  const listsAttempts = chosen(session.setup.definition.events, session.fields)?.of === 'deliveries';
  const hasGap = before.wasSilent || (note.ids !== undefined && [before.state, note.state].some(isSilent));
  if (track === 'live' && listsAttempts && hasGap && untilMs > sinceMs) yield { lost: { fromMs: sinceMs, untilMs } };
  await inbox.noteEndpoint({ ...found, wasSilent: track === 'live' ? undefined : hasGap || undefined });
  return note;
}

/** Undefined where nothing new was learnt. */
async function look(
  session: Session,
  description: ApiEndpoints,
  { inbox }: PollQuery,
  note: EndpointNote,
): Promise<EndpointNote | undefined> {
  const urls = note.url ? [note.url] : inbox.urls;
  if (urls.length === 0) return undefined;
  const { offered = [] } = description;
  const isWanted = (name: string): boolean => {
    const types = offered.filter((type) => spelt(description, type) === name);
    return types.length === 0 || types.some(inbox.takes);
  };
  try {
    return judged(description, await findEndpoints(session, description, urls, note), note, isWanted);
  } catch (error) {
    const waitMs = retryWaitMs(error, 1, 0);
    // Without its types, the first poll would bring in events that nobody subscribed to.
    if (waitMs !== undefined && waitMs <= LONGEST_BACKOFF_MS && note.state !== undefined) return undefined;
    return unknownFor(error);
  }
}
