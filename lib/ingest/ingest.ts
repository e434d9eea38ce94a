import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import pMap from 'p-map';
import type { IngestConfig, IngestSource } from '../config/function-configs';
import { type Arrival, createIntake } from '../intake/intake';
import { PROBE_SOURCE } from '../intake/probe-source';
import { bounded, describeError } from '../model/errors';
import type { IncomingEvent } from '../model/event';
import { MAX_BODY_BYTES, MAX_GLIMPSED_BYTES } from '../model/limits';
import { logged } from '../model/logged-error';
import { isTenantName, type Subpath, subpathOf } from '../model/tenant';
import { dependsOnUrl } from '../providers/definition/inspect';
import { guardingLateRetries } from '../providers/definition/late-retries';
import { loadProvider } from '../providers/load';
import { confirm } from '../providers/read/confirm';
import type { Verdict } from '../providers/read/verdict';
import { createKeyStore } from '../providers/schemes/key-store';
import type { LogEntry } from '../runtime/log';
import type { LambdaSetup } from '../runtime/runtime';
import type { IntakeStore } from '../store/intake-store';
import { allowList } from './allow-list';
import { collectGarbage } from './collect-garbage';
import { KnownSenders } from './known-senders';
import { looksLikeDelivery } from './looks-like-delivery';
import { receiveDiscreetly } from './receive-discreetly';
import { type HttpResponse, refuse } from './refuse';
import { type Addressed, addressed, isRecoded, routeOf } from './request';
import { createSenderCheck, REMOVED_TENANT, UNKNOWN_TENANT } from './sender-check';

/** As many as the SDK has sockets for. */
const BATCH_CONCURRENCY = 50;
const MAX_IN_SEQUENCE = 10;

const RECODED = 'the body is not UTF-8, and API Gateway changes such a body under a content type of text, JSON or XML';

export function createIngest(
  setup: LambdaSetup<IngestConfig>,
  store: IntakeStore,
): (event: APIGatewayProxyEventV2) => Promise<HttpResponse> {
  const { config, resources, modules, runtime } = setup;
  const { log } = runtime;
  const senders = new KnownSenders(runtime.clock);
  const intake = createIntake(setup, store);
  const checkSender = createSenderCheck(setup, store);
  const { outsideNow = runtime.clock.now } = runtime.clock;
  const keyStore = createKeyStore(runtime.fetch, runtime.clock.now);
  const allowLists = new Map<IngestSource, (address: string) => boolean>();

  function sourceNamed(name: string): IngestSource | undefined {
    if (name === PROBE_SOURCE.name) return PROBE_SOURCE;
    return Object.hasOwn(config.sources, name) ? config.sources[name] : undefined;
  }

  function allows(source: IngestSource, address: string): boolean {
    const check = allowLists.get(source) ?? allowList(source.allowIps);
    allowLists.set(source, check);
    return check(address);
  }

  /** Stores all that it can, so that the provider's next try has less to do. Returns the first failure. */
  async function acceptAll(source: IngestSource, events: readonly IncomingEvent[], arrival: Arrival) {
    let failure: { event: IncomingEvent; error: unknown } | undefined;
    const acceptInTurn = async (sequence: IncomingEvent[]): Promise<void> => {
      for (const event of sequence) {
        await intake.accept(source, event, arrival).catch((error: unknown) => {
          failure ??= { event, error };
        });
      }
    };
    await pMap(sequencesOf(events), acceptInTurn, { concurrency: BATCH_CONCURRENCY });
    return failure;
  }

  async function answer(
    source: IngestSource,
    { request, otherUrls }: Addressed,
    { tenant, path }: Subpath,
    ip: string,
  ): Promise<HttpResponse> {
    const caller = { source: source.name, ip };
    const about = { ...caller, ...(tenant && isTenantName(tenant) && { tenant }) };
    // Strangers must not raise alarms through the probe, which has a secret only while `doctor` runs.
    const counted = (metrics: LogEntry['metrics']) => (source === PROBE_SOURCE ? undefined : metrics);
    const refused = (mayBeProvider: boolean) =>
      counted({ Refused: 1, ...(mayBeProvider && looksLikeDelivery(provider, request) && { DeliveriesRefused: 1 }) });
    const tooLarge = (detail: string): HttpResponse =>
      refuse(log, 413, { ...about, reason: 'too-large', detail, metrics: counted({ Refused: 1, TooLarge: 1 }) });

    const provider = guardingLateRetries(await loadProvider(source.provider, modules), config.retentionMs);
    if (!allows(source, ip)) {
      // A provider's new addresses are strangers' too, while its old ones still get through.
      const detail = `${ip} is not in the source's allowIps`;
      return refuse(log, 403, { ...about, reason: 'address', detail, metrics: refused(true) });
    }
    if (request.body.length > MAX_BODY_BYTES)
      return tooLarge(`the body has ${request.body.length} bytes, and the limit is ${MAX_BODY_BYTES}`);

    const judge = async (secrets: string[]): Promise<Verdict> => {
      const reception = { secrets, nowMs: outsideNow(), request, path, tenant, keyStore };
      let verdict = await receiveDiscreetly(provider, reception);
      for (const url of !provider.signature || dependsOnUrl(provider.signature) ? otherUrls : []) {
        if (verdict.ok || verdict.reason !== 'mismatch') break;
        verdict = await receiveDiscreetly(provider, { ...reception, request: { ...request, url } });
      }
      return verdict;
    };
    const result = await checkSender(source, { tenant, ip, isFamiliar: senders.isFamiliar(caller) }, judge);
    if (result.kind !== 'authentic') {
      const { reason } = result;
      const cause = { ...about, reason, detail: reason === 'mismatch' && isRecoded(request) ? RECODED : result.detail };
      if (reason === 'too-many-unknown-tenants') return refuse(log, 503, { ...cause, metrics: refused(false) });
      if (result.kind === 'undecided' && source !== PROBE_SOURCE)
        return refuse(log, 503, { ...cause, metrics: { SecretUnavailable: 1 } });
      if (reason === 'too-large') return tooLarge(cause.detail);
      // That one tenant gets through says nothing of another's secret.
      const isTenant = tenant !== undefined && reason !== UNKNOWN_TENANT;
      const metrics = reason === REMOVED_TENANT ? undefined : refused(isTenant || !senders.isStranger(caller));
      return refuse(log, 401, { ...cause, metrics }, provider.unauthorizedBody);
    }

    const { events, reply, revealedToken, confirmUrl } = result.verdict;
    // A handshake may need no proof.
    if (events.length > 0) senders.noteVerified(caller);
    if (confirmUrl !== undefined) await confirm(confirmUrl, keyStore);
    if (revealedToken !== undefined) await store.secretOffers.keep(source.name, revealedToken, ip);
    if (events.length === 0) {
      const detail =
        revealedToken && `it brought a token; to see it, run: ${runtime.hints.command(`secrets token ${source.name}`)}`;
      log({ level: 'info', message: 'handshake', ...about, detail });
    }
    const failure = await acceptAll(source, events, { origin: 'webhook', secretGeneration: result.generation });
    if (failure) {
      const { id: eventId, deliveryId } = failure.event;
      return refuse(log, 503, {
        ...about,
        eventId,
        deliveryId,
        reason: 'not-stored',
        detail: describeError(failure.error),
      });
    }
    return { statusCode: reply.status, headers: reply.headers, body: reply.body };
  }

  async function refuseUnknown(name: string, ip: string): Promise<HttpResponse> {
    if (await store.sourceNames.noteCallIfRemoved(name).catch(() => false)) {
      const detail = `${name} has left the config; add it again, or remove its webhook at the provider`;
      return refuse(log, 404, {
        source: name,
        ip,
        reason: 'removed-source',
        detail,
        metrics: { RemovedSourceCalled: 1 },
      });
    }
    const detail = `no source is named ${JSON.stringify(bounded(name, 64))}`;
    return refuse(log, 404, { ip, reason: 'unknown-source', detail });
  }

  return async (event) => {
    if ((event.body?.length ?? 0) > MAX_GLIMPSED_BYTES || event.headers?.['content-encoding']) collectGarbage();
    const ip = event.requestContext.http.sourceIp ?? '';
    const route = routeOf(event);
    const source = route && sourceNamed(route.source);
    if (!route || !source) return refuseUnknown(route?.source ?? '', ip);
    try {
      const request = addressed(event, route, source.publicUrl, resources.publicBaseUrl);
      return await answer(source, request, subpathOf(route.rest, source), ip);
    } catch (error) {
      // Our own fault says nothing of the signature, so the provider should try again.
      return refuse(log, 503, {
        source: source.name,
        ip,
        reason: 'fault',
        ...logged(error),
        privateDetail: describeError(error),
      });
    }
  };
}

/** Keeps a batch's order within each object, in runs short enough to meet the sender's deadline. */
function sequencesOf(events: readonly IncomingEvent[]): IncomingEvent[][] {
  const sequences: IncomingEvent[][] = [];
  const latest = new Map<string | undefined, IncomingEvent[]>();
  for (const event of events) {
    const sequence = event.object && latest.get(event.object.id);
    if (sequence && sequence.length < MAX_IN_SEQUENCE) {
      sequence.push(event);
    } else {
      const next = [event];
      sequences.push(next);
      latest.set(event.object?.id, next);
    }
  }
  return sequences;
}
