/** The shape of the table and the queues, shared by the construct and local mode. */

export const FORMAT_VERSION = 2;
/** What format 1 can hold is marked so, and the functions from before a deploy or after a rollback go on reading it. */
export const FIRST_FORMAT = 1;

export const PARTITION_KEY = 'pk';
export const TTL_ATTRIBUTE = 'ttl';

export interface IndexSchema {
  readonly name: string;
  /** Always a string. */
  readonly partitionKey: string;
  readonly sortKey: string;
  readonly sortKeyType: 'S' | 'N';
  /** Projected beside the keys. */
  readonly include: readonly string[];
}

/** Sparse: unfinished, dead and expiring events, objects in doubt, and chores. */
export const WORK_INDEX = {
  name: 'work',
  partitionKey: 'wp',
  sortKey: 'wt',
  sortKeyType: 'N',
  include: ['at', 'held'],
} as const satisfies IndexSchema;

export const TIME_INDEX = {
  name: 'time',
  partitionKey: 'tp',
  sortKey: 'at',
  sortKeyType: 'N',
  include: ['src', 'typ', 'ten'],
} as const satisfies IndexSchema;

export const OBJECT_INDEX = {
  name: 'object',
  partitionKey: 'op',
  sortKey: 'os',
  sortKeyType: 'S',
  include: [],
} as const satisfies IndexSchema;

/** Sparse: the events and objects that have a subject. One query serves it and the index by time. */
export const SUBJECT_INDEX = { ...TIME_INDEX, name: 'subject', partitionKey: 'sp' } as const satisfies IndexSchema;

/** CloudFormation adds one index in an update, so a release may add only one. */
export const INDEXES: readonly IndexSchema[] = [WORK_INDEX, TIME_INDEX, OBJECT_INDEX, SUBJECT_INDEX];

/** The names that sources have had, and under this prefix the latest call for each that has left the config. */
export const SOURCES_KEY = 'sources';
export const REMOVED_SOURCE_PREFIX = 's-';

/** Under this prefix, whether each source has taken a live event. */
export const LIVE_SOURCE_PREFIX = 'l-';

export const CHORE_PREFIX = 'h-';

/** Under this prefix, each tenant's secrets, and in the index by time each source's tenants. */
export const TENANT_PREFIX = 'a-';

/** The key that `doctor` signs its probe with. */
export const PROBE_KEY = 'probe';

export const EVENT_BODY_PREFIX = 'events/';
export const SNAPSHOT_PREFIX = 'objects/';

/** Attempts are counted in the table, so this only has to outlast throttles and crashes. */
export const MAX_RECEIVE_COUNT = 10;
/** In an own lane, a nudge also comes back after each wait for its destination's rate. */
export const MAX_LANE_RECEIVE_COUNT = 100;

/** What the names of the lanes' queues add to that of the main one. */
export const SIDE_QUEUE_SUFFIX = '_side';
export const OWN_QUEUE_PREFIX = '_lane-';

/** The value of `ttl` for an item that may be deleted from this time on. */
export function ttlAt(atMs: number): number {
  return Math.ceil(atMs / 1000);
}
