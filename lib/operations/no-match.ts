import { formatSpan } from '../model/format-span';
import { nameBehindTypo } from '../model/nearest-name';
import { matchesAny } from '../model/pattern';
import { take } from '../store/streams';
import type { EventFilter } from './event-filter';
import type { Inbox } from './inbox';
import { searchEvents } from './search';
import { hasSubjects } from './subjects';

export interface NoMatch {
  /** Sentences, which may be none. */
  readonly reasons: readonly string[];
  /** A `type` that would match recent events. */
  readonly betterType?: string;
  /** Whether an id was sought that the inbox lacks, so that its request may have been refused. */
  readonly isUnknownId: boolean;
}

const RECENT_EVENTS = 400;

/** Why a filter, with what was typed into a search, finds no event. */
export async function explainNoMatch(inbox: Inbox, filter: EventFilter, typed?: string): Promise<NoMatch> {
  const { source, type, error, tenant, subject, sinceMs = 0, untilMs = Infinity } = filter;
  const { config, runtime } = inbox;
  if (sinceMs > untilMs)
    return { reasons: ['The time range ends before it starts; swap its two times.'], isUnknownId: false };

  const id = typed ?? filter.id ?? filter.object;
  const [elsewhere] = id === undefined ? [] : await searchEvents(inbox, {}, { id, limit: 1 });
  const isUnknownId = id !== undefined && !elsewhere;
  const betterType = type === undefined ? undefined : await betterTypeThan(inbox, type, source);
  const searchable = `an event or an object${hasSubjects(inbox) ? ', or by a subject' : ''}`;
  const reasons = [
    elsewhere &&
      `"${id}" finds the ${elsewhere.type} event ${elsewhere.id} of ${elsewhere.source}, which this filter leaves out.`,
    isUnknownId &&
      `Events are found by the whole id of ${searchable}, and not by their payloads. To search those, pass this to grep: ${runtime.hints.command('events export')}`,
    betterType && `A type must be whole, or hold * for any characters. Did you mean ${betterType}?`,
    error !== undefined && "Only the error of each destination's latest attempt is searched.",
    (tenant ?? subject) !== undefined && 'A tenant or a subject must be whole, and in the same case.',
    sinceMs > runtime.clock.now() && 'The time range starts in the future.',
    (isUnknownId || untilMs < runtime.clock.now() - config.retentionMs) &&
      `A finished event is kept for ${formatSpan(config.retentionMs)}.`,
  ];
  return { reasons: reasons.filter((reason) => typeof reason === 'string'), betterType, isUnknownId };
}

async function betterTypeThan(
  { store }: Inbox,
  typed: string,
  source: string | undefined,
): Promise<string | undefined> {
  const recent = await take(store.eventIndex.byTime({ source }, RECENT_EVENTS), RECENT_EVENTS);
  const types = [...new Set(recent.map(({ type = '' }) => type))];
  const finds = (pattern: string): boolean => types.some((type) => matchesAny([pattern], type));
  if (types.length === 0 || finds(typed)) return undefined;
  const spellings = [typed, typed.toLowerCase(), typed.toUpperCase()];
  const widened = spellings.flatMap((text) => [text, `${text}.*`, `${text}/*`, `${text}*`, `*${text}*`]).find(finds);
  return widened ?? nameBehindTypo(typed, types);
}
