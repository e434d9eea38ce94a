import pMap from 'p-map';
import { sourcesAmong } from '../model/pauses';
import type { IndexEntry } from '../store/event-index';
import type { StoredEvent } from '../store/event-item';
import { take } from '../store/streams';
import { type AlarmReach, alarmReach } from './alarms';
import { BacklogTally, sampleOf } from './backlogs';
import type { LocalEndpoints } from './connection';
import { type DestinationStatus, destinationStatuses } from './destination-status';
import { type Standing, standingOf, workEntries } from './find-events';
import { Holds } from './holds';
import { type Inbox, isoTime } from './inbox';
import { groupRuns, type RunGroup } from './run-groups';
import { type SourceStatus, secretState, sourceStatuses } from './source-status';
import { type UnmatchedPattern, unmatchedPatterns } from './unmatched';

export interface Status {
  readonly inbox: string;
  readonly baseUrl: string;
  /** Only a local inbox has these. */
  readonly endpoints?: LocalEndpoints;
  readonly unfinished: number;
  readonly dead: number;
  /** Objects in doubt. */
  readonly doubts: number;
  /** Unfinished and dead work, dead first and then largest first. */
  readonly groups: readonly RunGroup[];
  /** Whether `groups` covers only the newest events. */
  readonly isSampled: boolean;
  /** The arguments of the `secrets set` commands that are still to be run. */
  readonly secretsNotSet: readonly string[];
  readonly sources: readonly SourceStatus[];
  readonly destinations: readonly DestinationStatus[];
  /** Those that have left the config too. */
  readonly pausedSources: readonly string[];
  /** Sources that have left the config, and were still called within the last week. */
  readonly removedSources: readonly { readonly name: string; readonly calledAt: string }[];
  readonly unmatched: readonly UnmatchedPattern[];
  /** Unfinished and dead events that a newer release stored. They wait for it, and are in no group. */
  readonly newer: number;
  readonly lastSweepAt: string | null;
  /** Only a deployed inbox has alarms. */
  readonly alarms?: AlarmReach;
}

const MAX_COUNTED = 100_000;
const MAX_GROUPED = 5_000;
const RECENT_EVENTS = 400;

export async function inboxStatus(inbox: Inbox): Promise<Status> {
  const { store, config } = inbox;
  const [listedUnfinished, dead, doubts, recent, switches, heartbeatMs, removed, alarms] = await Promise.all([
    workEntries(inbox, ['unfinished'], MAX_COUNTED),
    workEntries(inbox, ['dead'], MAX_COUNTED),
    take(store.objectIndex.doubtEntries(), MAX_COUNTED),
    take(store.eventIndex.byTime({}, RECENT_EVENTS / 2), RECENT_EVENTS),
    store.control.pauses(),
    store.control.lastHeartbeatMs(),
    store.sourceNames.calledBesides(Object.keys(config.sources)),
    alarmReach(inbox),
  ]);
  const sources = await sourceStatuses(inbox, recent);
  // While the index lags, an event can be in both partitions, or in one that it has left.
  const deadKeys = new Set(dead.map(({ key }) => key));
  const unfinished = listedUnfinished.filter(({ key }) => !deadKeys.has(key));
  const standings = new Map<string, Standing>();
  const tally = new BacklogTally(inbox.runtime.clock.now(), switches.paused);
  const holds = new Holds(inbox);
  const count = (event: StoredEvent, weight?: number): void => {
    tally.add(event, weight);
    holds.add(event);
  };
  const newest = [...dead.slice(0, MAX_GROUPED), ...unfinished.slice(0, MAX_GROUPED)];
  const grouped = await groupRuns(inbox, newest, (event) => {
    standings.set(event.key, standingOf(event));
    count(event);
  });
  for (const { keys, weight } of [dead, unfinished].map((entries) => sampleOf(entries.slice(MAX_GROUPED))))
    for (const event of (await store.events.getReadable(keys)).events) count(event, weight);
  const destinations = await destinationStatuses(inbox, switches, tally.backlogs, holds);
  return {
    inbox: inbox.resources.name,
    baseUrl: inbox.baseUrl,
    endpoints: inbox.endpoints,
    ...countWork({ unfinished, dead }, standings, grouped.newer),
    doubts: doubts.length,
    ...grouped,
    isSampled: Math.max(dead.length, unfinished.length) > MAX_GROUPED,
    secretsNotSet: [
      ...[...sources, ...destinations].filter(({ secret }) => secret === 'not-set').map(({ name }) => name),
      ...sources.filter(({ apiKey }) => apiKey === 'not-set').map(({ name }) => `${name} --api`),
      ...(await valuesNotSet(inbox)),
    ],
    sources,
    destinations,
    pausedSources: sourcesAmong(switches.paused),
    removedSources: removed.map(({ name, calledAtMs }) => ({ name, calledAt: new Date(calledAtMs).toISOString() })),
    unmatched: unmatchedPatterns(config, recent),
    lastSweepAt: isoTime(heartbeatMs),
    alarms,
  };
}

/** The events that were read count as they stand. Those past the bound, or of a newer release, count as listed. */
function countWork(
  { unfinished, dead }: Record<'unfinished' | 'dead', readonly IndexEntry[]>,
  standings: ReadonlyMap<string, Standing>,
  newer: number,
): Pick<Status, 'unfinished' | 'dead'> {
  const read = (sought: Standing): number => [...standings.values()].filter((standing) => standing === sought).length;
  const pastBound = ({ length }: readonly IndexEntry[]): number => Math.max(length - MAX_GROUPED, 0);
  const newerDead = Math.min(newer, dead.slice(0, MAX_GROUPED).filter(({ key }) => !standings.has(key)).length);
  return {
    unfinished: read('unfinished') + pastBound(unfinished) + newer - newerDead,
    dead: read('dead') + pastBound(dead) + newerDead,
  };
}

/** Those of config's `secrets` that have neither a value nor an embedded database. */
async function valuesNotSet(inbox: Inbox): Promise<string[]> {
  const { config, store, endpoints } = inbox;
  const wanted = Object.values(config.secrets ?? {}).filter(({ name }) => !endpoints?.postgres?.[name]);
  const states = await pMap(wanted, (secret) => secretState(inbox, store.secrets.valueRef(secret).id), {
    concurrency: 8,
  });
  return wanted.filter((_, index) => states[index] === 'not-set').map(({ name }) => name);
}
