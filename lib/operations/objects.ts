import { quote } from 'shell-quote';
import { UserError } from '../model/errors';
import { type Doubt, doubtsOf, latestOf } from '../model/object';
import { parseObjectId } from '../model/object-id';
import type { StoredObject } from '../store/object-item';
import type { ObjectView } from '../store/objects';
import { inBatches } from '../store/streams';
import { findObjects, type ObjectFilter, type OnMigrating } from './find-objects';
import { assertUpToDate, type Inbox, isoTime, sourceNamed } from './inbox';
import { maskingOf } from './masking';
import { resolveObjectId } from './resolve-object';
import { timeOf } from './version-time';

export interface ObjectDetail {
  /** The `objectId`. */
  readonly id: string;
  readonly version: string;
  /** Present where the version is a time. */
  readonly versionAt?: string;
  readonly revision: number;
  /** With credentials masked. Null once erased. */
  readonly state: unknown;
  readonly deleted: boolean;
  readonly doubts: readonly Doubt[];
  /** Present from a reset until the next event. */
  readonly reset?: true;
}

export interface ListedObject extends ObjectDetail {
  readonly source: string;
  readonly tenant: string | null;
  readonly kind: string | null;
}

/** Nothing has been changed until `apply`. */
export interface ResetPlan extends Pick<ObjectDetail, 'id' | 'version' | 'revision'> {
  apply(): Promise<void>;
}

export interface ObjectInDoubt {
  readonly source: string;
  readonly objectId: string;
  readonly since: string | null;
  readonly doubts: readonly Doubt[];
}

const STATES_AT_ONCE = 8;

export async function getObject(inbox: Inbox, source: string, id: string): Promise<ObjectDetail> {
  return detailOf(inbox, await requireObject(inbox, source, id));
}

/** In no order. They outlive their events. */
export async function* listObjects(
  inbox: Inbox,
  filter: ObjectFilter,
  onMigrating?: OnMigrating,
): AsyncGenerator<ListedObject> {
  const listed = async (object: StoredObject): Promise<ListedObject> => {
    const { tenant = null, kind = null } = parseObjectId(object.objectId);
    return { source: object.source, tenant, kind, ...detailOf(inbox, await inbox.store.objects.view(object)) };
  };
  for await (const batch of inBatches(findObjects(inbox, filter, onMigrating), STATES_AT_ONCE))
    yield* await Promise.all(batch.map(listed));
}

function detailOf(inbox: Inbox, { object, state = null }: ObjectView): ObjectDetail {
  const { version, deleted } = latestOf(object);
  return {
    id: object.objectId,
    version: version.text,
    ...timeOf(version),
    revision: object.revision,
    state: maskingOf(inbox, object.source).state(state).value,
    deleted,
    doubts: doubtsOf(object),
    ...(object.isReset && { reset: true }),
  };
}

/** Oldest first. */
export async function listDoubts(inbox: Inbox, source: string | undefined, limit: number): Promise<ObjectInDoubt[]> {
  if (source !== undefined) sourceNamed(inbox, source);
  const found: ObjectInDoubt[] = [];
  for await (const object of inbox.store.objectIndex.inDoubt()) {
    if (source !== undefined && object.source !== source) continue;
    found.push({
      source: object.source,
      objectId: object.objectId,
      since: isoTime(object.doubtSinceMs),
      doubts: doubtsOf(object),
    });
    if (found.length >= limit) break;
  }
  return found;
}

/** Closes an object's doubts without changing its state, and returns them. */
export async function dismissDoubts(inbox: Inbox, source: string, id: string): Promise<readonly Doubt[]> {
  const { object } = await requireObject(inbox, source, id);
  if (await inbox.store.objects.dismissDoubts(object)) return doubtsOf(object);
  throw changedError(inbox, object);
}

/** Forgets an object's version, so that its next event is current. With `revision`, only if it still has that one. */
export async function planReset(inbox: Inbox, source: string, id: string, revision?: number): Promise<ResetPlan> {
  assertUpToDate(inbox, 'could not read a reset object');
  const { object } = await requireObject(inbox, source, id);
  if (revision !== undefined && revision !== object.revision) throw changedError(inbox, object);
  return {
    id: object.objectId,
    version: latestOf(object).version.text,
    revision: object.revision,
    async apply() {
      if (!(await inbox.store.objects.reset(object))) throw changedError(inbox, object);
    },
  };
}

function changedError(inbox: Inbox, { source, objectId }: StoredObject): UserError {
  const command = inbox.runtime.hints.command(`objects get ${quote([source, objectId])}`);
  return new UserError(`${objectId} has just changed; look at it again: ${command}`);
}

export async function requireObject(inbox: Inbox, source: string, id: string): Promise<ObjectView> {
  const view = await inbox.store.objects.read(source, await resolveObjectId(inbox, source, id));
  if (view) return view;
  throw new UserError(
    `${source} has no object ${JSON.stringify(id)}; it has one once an event of it has run, and "${inbox.runtime.hints.command('events list')}" shows each event's objectId`,
    { code: 'not-found' },
  );
}
