import LinkHeader from 'http-link-header';
import { UserError } from '../../../model/errors';
import type { EventContent, IncomingEvent } from '../../../model/event';
import { matchesAny } from '../../../model/pattern';
import { textAt, valueAt } from '../../../template/fields';
import { jsonAt } from '../../../template/json-text';
import type { ApiReply } from '../../api/client';
import type { Poller, PollQuery, PollStep } from '../../api/poller';
import type { GithubReconcile } from './reconcile';
import { githubHeaders, githubToken } from './request';

/** One attempt. Those of one event share its `guid`. */
interface Delivery {
  /** As text, since it is beyond 2^53. */
  readonly id: string;
  readonly guid: string;
  readonly atMs: number;
  readonly event: string;
  readonly action?: string;
  readonly type: string;
  readonly installation?: string;
}

type Query = PollQuery<GithubReconcile>;

const ENTERPRISE_SERVER = /\/api\/v3\/*$/;
const DAY_MS = 86_400_000;
const MAX_REDELIVERIES = 3;
/** GitHub asks for this much between writes. */
const POST_SPACING_MS = 1_000;

export const githubPoller: Poller<GithubReconcile> = {
  reachMs: ({ reconcile }) => (ENTERPRISE_SERVER.test(reconcile?.baseUrl ?? '') ? 7 : 3) * DAY_MS,
  list,
};

async function* list(query: Query): AsyncGenerator<PollStep> {
  const { api, source, inbox, untilMs } = query;
  // GitHub's times are whole seconds.
  const sinceMs = Math.floor(query.sinceMs / 1000) * 1000;
  const seen = new Set<string>();

  for (let page = query.position ?? `${deliveriesPath(source)}?per_page=100`; ; ) {
    const reply = await call(query, page);
    if (reply.status === 404) {
      throw new UserError(
        `${reply.request} answered 404; check reconcile.hook, and that the API key may read the hook`,
      );
    }
    const deliveries = readDeliveries(api.json(reply), reply.request);
    const inWindow = deliveries.filter(({ atMs }) => sinceMs <= atMs && atMs <= untilMs);
    const wanted = inWindow.filter(({ type }) => source.events === undefined || matchesAny(source.events, type));
    // The inbox knows better than the delivery's status: an attempt that timed out may have been stored.
    const outlines = (await Promise.all(wanted.map((delivery) => query.read(outlineOf(delivery))))).map(
      ([event]) => event,
    );
    const missing = new Set(await inbox.missing(outlines.filter((event) => event !== undefined)));
    for (const delivery of wanted.filter((_, index) => missing.has(outlines[index] as IncomingEvent)).toReversed()) {
      const identity = JSON.stringify([delivery.guid, delivery.type, delivery.installation]);
      if (seen.has(identity)) continue;
      seen.add(identity);
      yield await recover(query, delivery);
    }

    const next = LinkHeader.parse(reply.headers.get('link') ?? '').rel('next')[0]?.uri;
    const isLast = next === undefined || deliveries.length === 0 || (deliveries.at(-1)?.atMs ?? 0) < sinceMs;
    yield { listed: inWindow.length, position: isLast ? undefined : next };
    if (isLast) return;
    page = next;
  }
}

async function recover(query: Query, delivery: Delivery): Promise<PollStep> {
  const { api, source, inbox, runtime } = query;
  const { clock, lifetimes } = runtime;
  const path = `${deliveriesPath(source)}/${encodeURIComponent(delivery.id)}`;
  const lost = { fromMs: delivery.atMs, untilMs: delivery.atMs + 1000 };

  const reply = await call(query, path);
  if (reply.status === 404) return { lost };
  const events = await readRequest(query, delivery, reply);
  if (events) {
    const [event] = events;
    // A filtered event is never stored, so asking for it again would never end.
    const isMissed = event && inbox.keeps(event) && (await inbox.missing([event])).length > 0;
    // A webhook carries no time, so `startAt` would take one that is sent again for an event of today.
    if (!isMissed || !source.reconcile?.redeliver || inbox.predatesStart(event)) return { events };
  }
  const requested =
    events ??
    (await query.read(outlineOf(delivery))).map((event) => ({
      ...event,
      payload: undefined,
      occurredAtMs: delivery.atMs,
    }));
  if (query.isDryRun) return { requested };

  const { count, askedAtMs } = (await inbox.redeliveries(delivery.guid)) ?? {
    count: 0,
    askedAtMs: -Infinity,
  };
  if (clock.now() < askedAtMs + lifetimes.resendAfterMs) return { holdAtMs: delivery.atMs };
  const givenUp = events ? { events, wereCounted: count > 0 } : { lost };
  if (count >= MAX_REDELIVERIES) return givenUp;

  const answer = await call(query, `${path}/attempts`, 'POST');
  // GitHub will not redeliver this one, as when it is about to leave the list.
  if (answer.status === 400 || answer.status === 422) return givenUp;
  if (answer.status >= 300) api.json(answer);
  await inbox.noteRedelivery(delivery.guid, count + 1);
  await clock.sleep(POST_SPACING_MS);
  return { holdAtMs: delivery.atMs, requested: count === 0 ? requested : [] };
}

/** As much of the request as the list tells, which is enough to ask whether the inbox has it. */
function outlineOf({ guid, event, action, installation }: Delivery): EventContent {
  return {
    headers: { 'x-github-delivery': guid, 'x-github-event': event, 'content-type': 'application/json' },
    body: Buffer.from(JSON.stringify({ action, installation: { id: installation } })),
  };
}

/** Undefined when GitHub has kept no payload. */
async function readRequest(query: Query, delivery: Delivery, reply: ApiReply): Promise<IncomingEvent[] | undefined> {
  const request = valueAt(query.api.json(reply), 'request');
  const payload = valueAt(request, 'payload');
  if (typeof payload !== 'object' || payload === null) return undefined;
  const sent = Object.entries(valueAt(request, 'headers') ?? {})
    .map(([name, value]) => [name.toLowerCase(), String(value)] as const)
    // The rest, the signatures among them, describe bytes that the API does not give back.
    .filter(([name]) => name.startsWith('x-github-') || name === 'user-agent');
  const headers = {
    ...Object.fromEntries(sent),
    ...outlineOf(delivery).headers,
  };
  const events = await query.read({ headers, body: Buffer.from(jsonAt(reply.text, 'request.payload')) });
  // Without a time, a destination's `startAt` would take an old event for one of today.
  return events.map((event) => ({ ...event, occurredAtMs: event.occurredAtMs ?? delivery.atMs }));
}

function readDeliveries(json: unknown, request: string): Delivery[] {
  const unreadable = (): never => {
    throw new UserError(`${request} did not answer with a list of deliveries`);
  };
  return (Array.isArray(json) ? json : unreadable()).map((item: unknown) => {
    const event = textAt(item, 'event') ?? unreadable();
    const action = textAt(item, 'action');
    return {
      id: textAt(item, 'id') ?? unreadable(),
      guid: textAt(item, 'guid') ?? unreadable(),
      atMs: Date.parse(textAt(item, 'delivered_at') ?? '') || unreadable(),
      event,
      action,
      installation: textAt(item, 'installation_id'),
      type: action === undefined ? event : `${event}.${action}`,
    };
  });
}

function deliveriesPath(source: Query['source']): string {
  return `/${source.reconcile?.hook}/deliveries`;
}

async function call({ api, apiKey, source, runtime }: Query, target: string, method = 'GET'): Promise<ApiReply> {
  return api.send(target, { method, headers: githubHeaders(await githubToken(source, apiKey, runtime)) });
}
