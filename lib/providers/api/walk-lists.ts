import { UserError } from '../../model/errors';
import { parseTimeMs } from '../../model/parse-version';
import { compare } from '../../model/report';
import { sha256Hex } from '../../model/sha256';
import type { DatedList, ObjectList } from '../definition/api-definition';
import { callFieldsOf } from '../definition/inspect-api';
import type { Place } from './api-code';
import { ApiRefusal } from './client';
import { chosen, type Fields, textOf, timeFields } from './fields';
import { type Page, placesIn, readPage } from './pages';
import type { PollQuery, PollStep } from './poller';
import type { Session } from './session';

/** The list of events, or that of one kind of object. */
export interface Listing {
  readonly kind?: string;
  readonly lists: ObjectList | readonly ObjectList[];
  readonly fields?: Fields;
  /** How to do without this list, should the provider refuse it. */
  readonly remedy: string;
  /** Reads the items of one page that lie in the window, oldest first. The step that it returns ends the page. */
  read(items: readonly Listed[], listedAt: ListedAt): AsyncGenerator<PollStep, PollStep> | Promise<PollStep>;
}

export interface Listed {
  readonly fields: Fields;
  readonly atMs?: number;
}

/** When the call for a page began, or a little earlier. */
export interface ListedAt {
  readonly ourMs: number;
  readonly providerMs: number;
}

/** A backfill has no end in time, and may have no start. */
export type Window = Partial<Pick<PollQuery, 'sinceMs' | 'untilMs'>>;

/** What the lists were asked for, then which list, in which place, and its next page or null after its last. */
type Position = [scope: string, listing: number, place: string, page: string | null];

/** An account that has left, or a repository that is hidden. */
const REFUSING_PLACE = [401, 403, 404, 410];
/** A right that the key lacks. */
const REFUSING_KIND = [403, 404, 410];

/** Goes through the lists, in each of their places, from the query's position. */
export async function* walkLists(
  session: Session,
  query: PollQuery,
  listings: readonly Listing[],
  window: Window,
): AsyncGenerator<PollStep> {
  const scope = sha256Hex(JSON.stringify(listings.map(({ kind, fields }) => [kind, fields]))).slice(0, 8);
  const saved: Position | undefined = query.position === undefined ? undefined : JSON.parse(query.position);
  const [, first = 0, lastPlace, lastPage] = saved?.[0] === scope ? saved : [];

  for (const [index, listing] of listings.entries()) {
    if (index < first) continue;
    for (const within of (await placesOf(session, query, listing)) ?? [undefined]) {
      const place = within?.id ?? '';
      const standing = index === first && lastPlace !== undefined ? compare(place, lastPlace) : 1;
      if (standing < 0 || (standing === 0 && lastPage === null)) continue;
      const positionAt = (page?: string): string => JSON.stringify([scope, index, place, page ?? null]);
      try {
        const start = standing === 0 ? (lastPage as string) : undefined;
        yield* walkList(session, listing, { ...listing.fields, within }, window, start, positionAt);
      } catch (error) {
        // One that is refused must not keep the others from being listed.
        const passedOver = within?.id ? REFUSING_PLACE : listings.length > 1 ? REFUSING_KIND : [];
        if (!(error instanceof ApiRefusal) || !passedOver.includes(error.status)) throw error;
        yield { problem: refusalOf(listing, within, error), position: positionAt() };
      }
    }
  }
}

async function* walkList(
  session: Session,
  listing: Listing,
  given: Fields,
  window: Window,
  start: string | undefined,
  positionAt: (page?: string) => string,
): AsyncGenerator<PollStep> {
  const { api, runtime } = session.setup;
  const fields = { ...given, ...windowFields(window) };
  const list = chosen(listing.lists, { ...session.fields, ...fields });
  if (!list) return;
  // An event that is listed late may be older than the window, so the provider's own filter has the last word.
  const isFiltered = !listing.kind && callFieldsOf(list).some((field) => /^(since|after)\./.test(field));
  const sinceMs = isFiltered ? -Infinity : wholeSeconds(window.sinceMs ?? -Infinity);
  const { untilMs = Infinity } = window;

  let next = start;
  do {
    const ourMs = runtime.clock.now();
    const page = await readPage(session, list, fields, next);
    const listedAt = { ourMs, providerMs: api.latestStartMs ?? ourMs };
    const items = dated(list, page);
    const isPastWindow = list.newestFirst && (items[0]?.atMs ?? Infinity) < sinceMs;
    next = isPastWindow ? undefined : page.next;
    const inWindow = items.filter(({ atMs }) => atMs === undefined || (sinceMs <= atMs && atMs <= untilMs));
    const reading = listing.read(inWindow, listedAt);
    const last = reading instanceof Promise ? await reading : yield* reading;
    yield { ...last, listed: inWindow.length, position: positionAt(next) };
  } while (next !== undefined);
}

/** Oldest first. */
function dated({ at, newestFirst }: DatedList, { request, items }: Page): Listed[] {
  return (newestFirst ? items.toReversed() : items).map((fields) => {
    const atMs = parseTimeMs(textOf(at, fields));
    if (at && atMs === undefined) throw new UserError(`${request} lists an item without a time at ${at}`);
    return { fields, atMs };
  });
}

/** Sorted, so that a position holds while places come and go. */
async function placesOf(
  session: Session,
  { inbox }: PollQuery,
  { kind, lists }: Listing,
): Promise<Place[] | undefined> {
  const { within } = chosen(lists, session.fields) ?? {};
  const places = within ? await placesIn(session, within) : await session.setup.code.placesOf?.(session, inbox, kind);
  return places?.toSorted((a, b) => compare(a.id, b.id));
}

function refusalOf({ kind, remedy }: Listing, within: Place | undefined, { message }: Error): string {
  const what = `${kind ? `the kind ${kind}` : 'events'}${within ? ` of ${within.id}` : ''}`;
  return `the provider refuses to list ${what}; if that is not wanted any more, ${within?.remedy ?? remedy} (${message})`;
}

/** Many APIs count whole seconds. `after` is for a bound that leaves out its own second. */
function windowFields({ sinceMs, untilMs }: Window): Fields {
  const start = sinceMs === undefined ? undefined : wholeSeconds(sinceMs);
  return {
    ...(start !== undefined && { since: timeFields(start), after: timeFields(start - 1000) }),
    ...(untilMs !== undefined && { until: { ...timeFields(wholeSeconds(untilMs) + 1000), s: timeFields(untilMs).s } }),
  };
}

function wholeSeconds(atMs: number): number {
  return Math.floor(atMs / 1000) * 1000;
}
