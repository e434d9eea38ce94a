import { UserError } from '../../model/errors';
import type { IncomingEvent } from '../../model/event';
import type { Modules } from '../../model/modules';
import { loadFunction } from '../../model/modules';
import { sha256Hex } from '../../model/sha256';
import type { PollModule, PollPage } from '../definition/api-modules';
import type { Poller, PollQuery, PollStep } from './poller';

/** How many pages in a row may bring neither a new cursor nor new events. */
const MAX_IDLE_PAGES = 20;

/** A user's `reconcile.module`. */
export function modulePoller(modules: Modules, path: string): Poller {
  return { reachMs: () => Infinity, list: (query) => list(query, modules, path) };
}

async function* list(query: PollQuery, modules: Modules, path: string): AsyncGenerator<PollStep> {
  const { api, apiKey, sinceMs, untilMs } = query;
  const poll = await loadFunction<PollModule>(modules, path);
  const window = { since: new Date(sinceMs), until: new Date(untilMs), cursor: query.position };
  const pages = poll({ ...window, apiKey, fetch: api.fetch, signal: api.signal });
  if (typeof pages?.[Symbol.asyncIterator] !== 'function') {
    // An async function may yet reject, and nobody would be listening.
    Promise.resolve(pages).catch(() => undefined);
    throw new UserError(`${path} must export an async generator (async function*) as its default`);
  }

  const positionAfter = positionReader(query.position);
  for await (const page of pages) {
    if (!Array.isArray(page?.events) || page.events.some((item) => item?.body === undefined)) {
      throw new UserError(`${path} must yield pages of the form { events: [{ body, headers? }], cursor? }`);
    }
    const events: IncomingEvent[] = [];
    for (const item of page.events) events.push(...(await readItem(query, item)));
    const availableMs = Math.min(page.availableFrom?.getTime() ?? sinceMs, untilMs);
    yield {
      listed: page.events.length,
      events,
      position: positionAfter(page),
      lost: availableMs > sinceMs ? { fromMs: sinceMs, untilMs: availableMs } : undefined,
    };
  }
}

/**
 * A module may keep one cursor over several pages, as when it is a date. That leaves the position as it is, until the
 * pages stop bringing anything new: then the cursor is passed on again, as the repeat that it is.
 */
function positionReader(start: string | undefined): (page: PollPage) => string | undefined {
  const seen = new Set<string>();
  let current = start;
  let idlePages = 0;
  return ({ cursor, events }) => {
    // An API's own "no more pages" is often null.
    if (cursor === undefined || cursor === null) return undefined;
    if (String(cursor) !== current) {
      current = String(cursor);
      seen.clear();
      idlePages = 0;
      return current;
    }
    const content = sha256Hex(JSON.stringify(events));
    idlePages = seen.has(content) ? idlePages + 1 : 0;
    seen.add(content);
    return idlePages < MAX_IDLE_PAGES ? undefined : current;
  };
}

async function readItem(query: PollQuery, item: PollPage['events'][number]): Promise<IncomingEvent[]> {
  const { body } = item;
  const named = Object.entries(item.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)]);
  const events = await query.read({
    headers: { 'content-type': 'application/json', ...Object.fromEntries(named) },
    body: ArrayBuffer.isView(body)
      ? Buffer.from(body.buffer, body.byteOffset, body.byteLength)
      : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
  });
  if (!item.ifNewer) return events;
  const areNewer = await Promise.all(events.map((event) => advancesObject(query, event)));
  return events.filter((_, index) => areNewer[index]);
}

async function advancesObject({ inbox }: PollQuery, { object, tenant }: IncomingEvent): Promise<boolean> {
  return !object || !(await inbox.hasVersion({ ...object, tenant }, object.version));
}
