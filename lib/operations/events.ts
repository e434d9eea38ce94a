import { UserError } from '../model/errors';
import type { BodyFormat, HeaderMap, MadeUp, Origin } from '../model/event';
import type { Outcome } from '../model/object';
import { type EventStatus, statusOf } from '../model/progress';
import { type Run, type RunStatus, STATE_RUN } from '../model/run';
import { skipReasonOf } from '../model/skip-reason';
import { isSkippedAsTest, STRAY_TEST } from '../model/test-events';
import type { StoredEvent } from '../store/event-item';
import { unpackContext } from '../store/event-item';
import { take } from '../store/streams';
import { showContext } from '../template/context';
import { layOut } from '../template/json-text';
import { parsePayload } from '../template/payload';
import { payloadText } from '../template/payload-text';
import type { EventFilter } from './event-filter';
import { findEvents } from './find-events';
import { type Inbox, isoTime, sourceNamed } from './inbox';
import { withCurrentWaits } from './lines';
import { maskedBody, maskingOf } from './masking';
import { timeOf } from './version-time';

// These shapes are the CLI's JSON output, so they only ever gain fields.

export interface EventSummary {
  readonly source: string;
  readonly id: string;
  readonly type: string;
  readonly tenant: string | null;
  /** Null once it is erased. */
  readonly subject: string | null;
  readonly status: EventStatus;
  readonly origin: Origin;
  readonly madeUp: MadeUp | null;
  readonly objectId: string | null;
  readonly outcome: Outcome | null;
  /** The event whose fact this one repeats. A copy runs nothing, unless it is replayed by its id. */
  readonly copyOf: string | null;
  /** Why it was stored and skipped, for a test event that came to a live source. */
  readonly skipReason: string | null;
  readonly receivedAt: string;
}

export interface EventDetail extends EventSummary {
  readonly deliveryId: string | null;
  readonly version: string | null;
  /** Present where the version is a time. */
  readonly versionAt?: string;
  readonly occurredAt: string | null;
  readonly expiresAt: string | null;
  /** The version id of the secret that matched; `none` for an event that a poll found. */
  readonly secretGeneration: string;
  readonly erased: boolean;
  readonly destinations: Readonly<Record<string, RunDetail>>;
  readonly headers: HeaderMap;
  readonly query: Readonly<Record<string, string>>;
  readonly path: string;
  /** For an item of a batch, the fields around it. */
  readonly parent: Readonly<Record<string, unknown>> | null;
  /** Null when it was erased, has gone or could not be parsed. */
  readonly payload: unknown;
  /** Present if its body has gone from the bucket, as after a restore of the table. */
  readonly bodyGone?: true;
  /** The fields whose credentials are not shown, as `body.token`. */
  readonly masked: readonly string[];
}

export interface RunDetail {
  readonly status: RunStatus;
  /** Every attempt so far; `attempts` holds the latest of them. */
  readonly attemptCount: number;
  readonly attempts: readonly AttemptDetail[];
  readonly nextAttemptAt: string | null;
  /** The event of the same object that it waits for, at a destination that takes events in order. */
  readonly waitsFor: string | null;
  /** The event that owns the `once` key, of which this one is a copy, or which is newer and was accepted. */
  readonly skippedFor: string | null;
  /** Why it was not sent, where order, `transform` or `signAs` is the cause. */
  readonly skipReason: string | null;
  readonly committedWrites: boolean;
}

export interface AttemptDetail {
  readonly number: number;
  readonly at: string;
  readonly durationMs: number | null;
  readonly error: string | null;
  readonly reply: string | null;
}

export interface Showing {
  /** Leaves the credentials in the body as they are. */
  readonly isRaw?: boolean;
}

/** An event for a person to read. */
export interface Inspection {
  readonly detail: EventDetail;
  readonly format: BodyFormat;
  /** Indented JSON with its numbers as they were sent, which `detail.payload` may have rounded or quoted. */
  readonly payloadText: string | null;
}

export function listEvents(inbox: Inbox, filter: EventFilter, limit: number): Promise<EventSummary[]> {
  return take(eventSummaries(inbox, filter, limit));
}

/** Newest first, read as they are taken. `expected` is about how many will be. */
export async function* eventSummaries(
  inbox: Inbox,
  filter: EventFilter,
  limit: number,
  expected = limit,
): AsyncGenerator<EventSummary> {
  let count = 0;
  for await (const event of findEvents(inbox, filter, { expected })) {
    yield summarise(event);
    if (++count >= limit) return;
  }
}

export async function showEvent(inbox: Inbox, source: string, id: string, showing?: Showing): Promise<EventDetail> {
  return (await shown(inbox, await withCurrentWaits(inbox, await requireEvent(inbox, source, id)), showing)).detail;
}

export async function inspectEvent(inbox: Inbox, source: string, id: string): Promise<Inspection> {
  const event = await withCurrentWaits(inbox, await requireEvent(inbox, source, id));
  const { detail, body } = await shown(inbox, event);
  const text = body && payloadText(body, event.format);
  return { detail, format: event.format, payloadText: text === undefined ? null : layOut(text, '  ') };
}

/** The exact bytes, with any credentials. */
export async function rawBody(inbox: Inbox, source: string, id: string): Promise<Buffer> {
  return (await inbox.store.events.content(await requireEvent(inbox, source, id))).body;
}

/** Newest first, each with its bytes. Those are exact unless `masked` names a field of the body. */
export async function* exportEvents(
  inbox: Inbox,
  filter: EventFilter,
  showing?: Showing,
): AsyncGenerator<EventDetail & { readonly rawBodyBase64: string | null }> {
  for await (const found of findEvents(inbox, filter)) {
    const { detail, body } = await shown(inbox, found, showing);
    yield { ...detail, rawBodyBase64: body?.toString('base64') ?? null };
  }
}

export function summarise(event: StoredEvent): EventSummary {
  const { source, id, type, origin, objectId = null, outcome = null, receivedAtMs } = event;
  return {
    source,
    id,
    type,
    tenant: event.tenant ?? null,
    subject: event.subject ?? null,
    status: statusOf(event),
    origin,
    madeUp: event.madeUp ?? null,
    objectId,
    outcome,
    copyOf: event.copyOf ?? null,
    skipReason: isSkippedAsTest(event) ? STRAY_TEST : null,
    receivedAt: new Date(receivedAtMs).toISOString(),
  };
}

export async function requireEvent(inbox: Inbox, source: string, id: string): Promise<StoredEvent> {
  const event = await inbox.store.events.get(source, id);
  if (event) return event;
  const form = sourceNamed(inbox, source).tenantSecrets
    ? 'its ids begin with the tenant, as TENANT:ID. Otherwise '
    : '';
  const cause = `${form}it may have been refused, filtered or expired. See: ${inbox.runtime.hints.command('refusals')}`;
  throw new UserError(`${source} has no event ${JSON.stringify(id)}; ${cause}`, { code: 'not-found' });
}

/** An event that has been erased or has expired since it was read comes back as erased. */
async function withBody({ store }: Inbox, event: StoredEvent): Promise<{ event: StoredEvent; body?: Buffer }> {
  if (event.erased) return { event };
  const [read] = await Promise.allSettled([store.bodies.read(event.packedBody)]);
  if (read.status === 'fulfilled' && read.value) return { event, body: read.value };
  const now = await store.events.getByKey(event.key);
  const isSame = now?.putToken === event.putToken;
  if (!isSame || now.erased)
    return { event: { ...(isSame ? now : event), erased: true, packedHeaders: undefined, packedContext: undefined } };
  if (read.status === 'rejected') throw read.reason;
  return { event };
}

async function shown(
  inbox: Inbox,
  found: StoredEvent,
  { isRaw = false }: Showing = {},
): Promise<{ detail: EventDetail; body?: Buffer }> {
  const { event, body: exact } = await withBody(inbox, found);
  const masking = maskingOf(inbox, event.source);
  const { query, path, parent: around = null } = showContext(unpackContext(event.packedContext));
  const body = exact && !isRaw ? maskedBody(inbox, event, exact) : { value: exact, places: [] };
  const parent = isRaw ? { value: around, places: [] } : masking.parent(around);
  const detail = {
    ...recordOf(event),
    headers: masking.headers(inbox.store.events.headers(event)),
    parent: parent.value,
    query,
    path,
    payload: (body.value && parsePayload(body.value, event.format)) ?? null,
    ...(!exact && !event.erased && { bodyGone: true as const }),
    masked: [...body.places.map((place) => `body.${place}`), ...parent.places.map((place) => `parent.${place}`)],
  };
  return { detail, body: body.value };
}

function recordOf(
  event: StoredEvent,
): Omit<EventDetail, 'headers' | 'query' | 'path' | 'parent' | 'payload' | 'masked'> {
  // The run that only updates state is no destination, and matters only when it fails.
  const runs = Object.entries(event.runs).filter(
    ([name, run]) => name !== STATE_RUN || run.status === 'retrying' || run.status === 'dead',
  );
  return {
    ...summarise(event),
    deliveryId: event.deliveryId ?? null,
    version: event.object?.version.text ?? null,
    ...timeOf(event.object?.version),
    occurredAt: isoTime(event.occurredAtMs),
    expiresAt: isoTime(event.expiresAtMs),
    secretGeneration: event.secretGeneration ?? 'none',
    erased: event.erased ?? false,
    destinations: Object.fromEntries(runs.map(([name, run]) => [name, runDetail(run)])),
  };
}

function runDetail(run: Run): RunDetail {
  const { status, attempts, history = [], nextAtMs, behind, skippedFor, skipCause, committed } = run;
  return {
    status,
    attemptCount: attempts,
    attempts: history.map(({ atMs, durationMs = null, error = null, reply = null }, index) => ({
      number: attempts - history.length + index + 1,
      at: new Date(atMs).toISOString(),
      durationMs,
      error,
      reply,
    })),
    nextAttemptAt: status === 'retrying' && behind === undefined ? isoTime(nextAtMs) : null,
    waitsFor: behind ?? null,
    skippedFor: skippedFor ?? null,
    skipReason: skipCause ? skipReasonOf(run) : null,
    committedWrites: committed ?? false,
  };
}
