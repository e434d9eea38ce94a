import { z } from 'zod';
import { UserError } from '../model/errors';
import { EVENT_STATUSES } from '../model/progress';
import { MINUTE_MS } from '../model/time-units';
import { brakesOn } from '../operations/brakes';
import { planDiscard } from '../operations/discard';
import type { EventFilter } from '../operations/event-filter';
import { inspectEvent, rawBody } from '../operations/events';
import type { Inbox } from '../operations/inbox';
import { explainNoMatch } from '../operations/no-match';
import { getObject, listDoubts, listObjects, planReset } from '../operations/objects';
import { pause, pauseSource, resume, resumeSource } from '../operations/pause';
import { listRefusals } from '../operations/refusals';
import { planRedrive, planReplay } from '../operations/replay';
import { sampleCommand } from '../operations/sample-command';
import { searchEvents } from '../operations/search';
import { stateChanges } from '../operations/state-changes';
import { inboxStatus } from '../operations/status';
import { hasSubjects } from '../operations/subjects';
import { objectTimeline } from '../operations/timeline';
import { recentTraffic } from '../operations/traffic';
import { take } from '../store/streams';
import { fileNameOf } from './file-name';
import type { Plans } from './plans';

export interface Context {
  readonly inbox: Inbox;
  readonly plans: Plans;
  readonly targetFlags: string;
  readonly home: string;
}

/** Its input is the query string. Ids may hold any character, so none goes in a path. */
export interface Route<Input = unknown, Output = unknown> {
  run(context: Context, input: Input): Promise<Output>;
}

const RANGES = {
  '1h': { stepMs: MINUTE_MS, stepCount: 60 },
  '24h': { stepMs: 30 * MINUTE_MS, stepCount: 48 },
  '7d': { stepMs: 180 * MINUTE_MS, stepCount: 56 },
};
const MAX_CHARTED = 20_000;
/** The page asks for one more than it shows, to learn whether there are more. */
const MAX_LISTED = 1_001;
const MAX_VERSIONS = 200;
const MAX_DOUBTS = 20;
const MAX_OBJECTS = 100;

const text = z.string().min(1);
const time = z.iso.datetime({ offset: true, error: 'expected a time such as 2026-01-31T09:00:00Z' });
const range = z.enum(['1h', '24h', '7d']);
const limit = z.coerce.number<number>().int().min(1).max(MAX_LISTED);
const named = { source: text, id: text };
const filter = z
  .object({
    ...{ source: text, destination: text, type: text, tenant: text, object: text, id: text, error: text },
    ...{ subject: text, group: text, status: z.enum(EVENT_STATUSES), since: time, until: time },
  })
  .partial();
const search = { ...filter.shape, q: z.string().trim().optional() };
const position = z.string().regex(/^\d+(e-[\w-]+)?$/, 'expected the position of a row');

export type Range = z.input<typeof range>;

/** GET. None of these changes anything. */
export const reads = {
  about: route({}, async ({ inbox, targetFlags, home }) => ({
    name: inbox.resources.name,
    home,
    targetFlags,
    isLocal: inbox.endpoints !== undefined,
    sources: Object.keys(inbox.config.sources),
    destinations: Object.keys(inbox.config.destinations),
    sample: sampleCommand(inbox),
  })),
  status: route({}, ({ inbox }) => inboxStatus(inbox)),
  traffic: route({ range }, ({ inbox }, input) => recentTraffic(inbox, { ...RANGES[input.range], limit: MAX_CHARTED })),
  events: route({ ...search, from: position.optional(), limit }, ({ inbox }, { q, from, limit, ...rest }) =>
    searchEvents(inbox, toFilter(rest), { id: q || undefined, from, limit }),
  ),
  'no-match': route(search, ({ inbox }, { q, ...rest }) => explainNoMatch(inbox, toFilter(rest), q || undefined)),
  event: route(named, async ({ inbox }, { source, id }) => {
    const inspection = await inspectEvent(inbox, source, id);
    const { payload, ...detail } = inspection.detail;
    const brakes = await brakesOn(inbox, inspection.detail);
    return { ...detail, brakes, payloadText: inspection.payloadText, fileName: fileNameOf(inspection) };
  }),
  body: route(named, async ({ inbox }, { source, id }) => ({
    base64: (await rawBody(inbox, source, id)).toString('base64'),
  })),
  changes: route({ source: text, fromId: text, toId: text }, ({ inbox }, { source, fromId, toId }) =>
    stateChanges(inbox, source, fromId, toId),
  ),
  object: route(named, async ({ inbox }, { source, id }) => {
    const object = await getObject(inbox, source, id);
    const timeline = await objectTimeline(inbox, source, object.id, MAX_VERSIONS + 1);
    return { ...object, timeline: timeline.slice(-MAX_VERSIONS), isCut: timeline.length > MAX_VERSIONS };
  }),
  'subject-objects': route(
    { subject: text, source: text.optional(), tenant: text.optional() },
    async ({ inbox }, input) => {
      const found = hasSubjects(inbox, input.source) ? await take(listObjects(inbox, input), MAX_OBJECTS + 1) : [];
      const objects = found
        .slice(0, MAX_OBJECTS)
        .map(({ state, ...object }) => ({ ...object, hasState: state !== null }));
      return { objects, isCut: found.length > MAX_OBJECTS };
    },
  ),
  doubts: route({}, ({ inbox }) => listDoubts(inbox, undefined, MAX_DOUBTS)),
  refusals: route({ source: text.optional(), range, limit }, ({ inbox }, { source, range, limit }) => {
    const sinceMs = inbox.runtime.clock.now() - RANGES[range].stepMs * RANGES[range].stepCount;
    return listRefusals(inbox, { source, sinceMs, limit });
  }),
  progress: route({ id: text }, async ({ plans }, { id }) => plans.progress(id)),
};

/** POST. */
export const writes = {
  preview: route(
    { action: z.enum(['replay', 'rerun', 'discard', 'redrive']), ...filter.shape },
    async ({ inbox, plans }, { action, ...rest }) => {
      if (action === 'redrive') return plans.keep(await planRedrive(inbox));
      if (action === 'discard') return plans.keep(await planDiscard(inbox, toFilter(rest)));
      return plans.keep(await planReplay(inbox, toFilter(rest), { rerun: action === 'rerun' }));
    },
  ),
  apply: route({ id: text }, ({ plans }, { id }) => plans.apply(id)),
  reset: route({ ...named, revision: z.coerce.number<number>().int() }, async ({ inbox }, { source, id, revision }) => {
    const { apply, ...object } = await planReset(inbox, source, id, revision);
    await apply();
    return object;
  }),
  pause: route({ destination: text }, ({ inbox }, { destination }) => pause(inbox, destination)),
  resume: route({ destination: text }, ({ inbox }, { destination }) => resume(inbox, destination)),
  'pause-source': route({ source: text }, ({ inbox }, { source }) => pauseSource(inbox, source)),
  'resume-source': route({ source: text }, ({ inbox }, { source }) => resumeSource(inbox, source)),
};

// Strict, since a filter that was misspelt and dropped would widen a replay.
function route<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  answer: (context: Context, input: z.output<z.ZodObject<Shape, z.core.$strict>>) => Promise<Output>,
): Route<z.input<z.ZodObject<Shape, z.core.$strict>>, Output> {
  const schema = z.strictObject(shape);
  return {
    async run(context, input) {
      const parsed = schema.safeParse(input);
      if (parsed.success) return answer(context, parsed.data);
      throw new UserError(parsed.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
    },
  };
}

function toFilter({ since, until, ...rest }: z.output<typeof filter>): EventFilter {
  return { ...rest, sinceMs: since ? Date.parse(since) : undefined, untilMs: until ? Date.parse(until) : undefined };
}
