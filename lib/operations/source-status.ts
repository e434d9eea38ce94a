import pMap from 'p-map';
import type { Source } from '../config/resolved';
import { callsProvider } from '../config/source-traits';
import { type EndpointState, endpointProblem } from '../model/endpoint';
import { DAY_MS } from '../model/time-units';
import { watchesEndpoint } from '../providers/abilities';
import { apiOf, listedKinds } from '../providers/definition/inspect-api';
import { endpointRemedy } from '../providers/endpoint-remedy';
import type { IndexEntry } from '../store/event-index';
import type { Generations } from '../store/secret-admin';
import { type UnfinishedBackfill, unfinishedBackfill } from './backfill';
import { type Inbox, isoTime, publicUrlOf } from './inbox';

export type SecretState = 'set' | 'not-set';

export interface SourceStatus {
  readonly name: string;
  readonly provider: string;
  readonly url: string;
  readonly secret: SecretState | 'per-tenant';
  /** When an event last matched an earlier secret, if one of the latest has since the last rotation. */
  readonly previousSecretUsedAt: string | null;
  /** Null where the source needs none. */
  readonly apiKey: SecretState | null;
  /** Null if it has had none, or if `quietSince` is set. */
  readonly lastEventAt: string | null;
  /** Only while the sweep catches up with a large table: its last event is not known yet, but is older than this. */
  readonly quietSince?: string;
  readonly poll: {
    readonly completedAt: string | null;
    readonly error: string | null;
    /** A range that the provider no longer listed, for a week after that was noticed. */
    readonly lost: { readonly from: string | null; readonly until: string | null } | null;
  } | null;
  /** As the last poll or `connect` found it. Null where none has looked. */
  readonly endpoint: EndpointStatus | null;
  readonly backfill: UnfinishedBackfill | null;
}

export interface EndpointStatus {
  readonly state: EndpointState;
  /** What is broken, and how to mend it. */
  readonly problem: string | null;
  /** Why the state is unknown. */
  readonly notChecked: string | null;
}

const RECENT_PER_SOURCE = 10;
const LOST_SHOWN_MS = 7 * DAY_MS;

/** `recent` has the inbox's latest events, newest first. */
export async function sourceStatuses(inbox: Inbox, recent: readonly IndexEntry[]): Promise<SourceStatus[]> {
  const { config, store } = inbox;
  const recentOf = (name: string): IndexEntry[] => recent.filter(({ source }) => source === name);
  const quiet = Object.keys(config.sources).filter((name) => recentOf(name).length === 0);
  const { found, cutAtMs } = await store.lastEvents.of(quiet);
  const statusOf = async (source: Source): Promise<SourceStatus> => {
    const last = found.get(source.name);
    const latest = last ? [last] : recentOf(source.name).slice(0, RECENT_PER_SOURCE);
    const isUnknown = latest.length === 0 && cutAtMs !== undefined;
    return {
      ...(await sourceStatus(inbox, source, latest)),
      ...(isUnknown && { quietSince: new Date(cutAtMs).toISOString() }),
    };
  };
  return pMap(Object.values(config.sources), statusOf, { concurrency: 8 });
}

async function sourceStatus(inbox: Inbox, source: Source, latest: readonly IndexEntry[]): Promise<SourceStatus> {
  const { store, secretAdmin } = inbox;
  const { name, provider, reconcile, tenantSecrets } = source;
  const generations: Generations = tenantSecrets
    ? { earlier: [] }
    : await secretAdmin.generations(store.secrets.signingRef(source).id);
  const { current, earlier, changedAtMs = 0 } = generations;
  const sinceRotation = earlier.length === 0 ? [] : latest.filter(({ receivedAtMs }) => receivedAtMs >= changedAtMs);
  const { events } = await store.events.getReadable(sinceRotation.map(({ key }) => key));
  const poll = reconcile?.everyMs === undefined ? undefined : { ...(await store.cursors.status(name)) };
  const lost = poll?.lost && inbox.runtime.clock.now() < poll.lost.noticedAtMs + LOST_SHOWN_MS ? poll.lost : undefined;
  return {
    name,
    provider: provider.preset ?? (provider.module ? 'module' : 'custom'),
    url: publicUrlOf(inbox, source, tenantSecrets && '{tenant}'),
    secret: tenantSecrets ? 'per-tenant' : current === undefined ? 'not-set' : 'set',
    previousSecretUsedAt: isoTime(
      events.find(({ secretGeneration = '' }) => earlier.includes(secretGeneration))?.receivedAtMs,
    ),
    apiKey: callsProvider(source) ? await secretState(inbox, store.secrets.apiKeyRef(source).id) : null,
    lastEventAt: isoTime(latest[0]?.receivedAtMs),
    poll: poll
      ? {
          completedAt: isoTime(poll.completedAtMs),
          error: poll.error?.message ?? null,
          lost: lost ? { from: isoTime(lost.fromMs), until: isoTime(lost.untilMs) } : null,
        }
      : null,
    endpoint: await endpointStatus(inbox, source),
    backfill: listedKinds(apiOf(provider)).length > 0 ? await unfinishedBackfill(inbox, name) : null,
  };
}

export async function endpointStatus({ store, runtime }: Inbox, source: Source): Promise<EndpointStatus | null> {
  const note = watchesEndpoint(source) ? await store.cursors.endpoint(source.name) : {};
  const { state, detail = null } = note;
  if (state === undefined) return null;
  const fault = endpointProblem(note);
  const problem = fault === undefined ? null : `${fault}; ${endpointRemedy(source, runtime.hints)}`;
  return { state, problem, notChecked: state === 'unknown' ? detail : null };
}

export async function secretState({ secretAdmin }: Inbox, id: string): Promise<SecretState> {
  return (await secretAdmin.generations(id)).current === undefined ? 'not-set' : 'set';
}
