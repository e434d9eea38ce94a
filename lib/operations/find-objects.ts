import { errorName, UserError } from '../model/errors';
import { parseObjectId } from '../model/object-id';
import type { StoredObject } from '../store/object-item';
import { Roster } from '../store/roster';
import { assertUpToDate, type Inbox, sourceNamed } from './inbox';
import { assertSubjectIndex, assertSubjects } from './subjects';

/** All that is given must hold. */
export interface ObjectFilter {
  readonly source?: string;
  readonly tenant?: string;
  readonly subject?: string;
  readonly kind?: string;
}

/** Hears how many objects have been entered, when an inbox is first asked for all of them. */
export type OnMigrating = (entered: number) => void;

export async function* findObjects(
  inbox: Inbox,
  filter: ObjectFilter,
  onMigrating?: OnMigrating,
): AsyncGenerator<StoredObject> {
  let isEmpty = true;
  for await (const object of candidates(inbox, filter, onMigrating)) {
    isEmpty = false;
    if (matchesObject(object, filter)) yield object;
  }
  // A source that has left the config counts while it has objects.
  if (isEmpty && filter.source !== undefined) sourceNamed(inbox, filter.source);
  if (isEmpty && filter.subject !== undefined) assertSubjects(inbox, filter.source);
}

export function matchesObject({ source, objectId }: StoredObject, filter: ObjectFilter): boolean {
  const { tenant, kind } = parseObjectId(objectId);
  return source === (filter.source ?? source) && tenant === (filter.tenant ?? tenant) && kind === (filter.kind ?? kind);
}

async function* candidates(
  inbox: Inbox,
  { source, tenant, subject }: ObjectFilter,
  onMigrating?: OnMigrating,
): AsyncGenerator<StoredObject> {
  const { objectIndex } = inbox.store;
  if (subject !== undefined) {
    assertSubjectIndex(inbox);
    return yield* objectIndex.ofSubject(subject);
  }
  if (tenant === undefined) await completeRoster(inbox, onMigrating);
  for (const name of source === undefined ? Object.keys(inbox.config.sources) : [source])
    yield* tenant === undefined ? objectIndex.ofSource(name) : objectIndex.ofTenant(name, tenant);
}

async function completeRoster(inbox: Inbox, onMigrating?: OnMigrating): Promise<void> {
  const roster = new Roster(inbox.store.table, inbox.runtime);
  if (await roster.isComplete()) return;
  assertUpToDate(inbox, 'keeps no list of its objects');
  onMigrating?.(0);
  await roster.fill(onMigrating).catch((cause: unknown) => {
    if (!errorName(cause)?.startsWith('AccessDenied')) throw cause;
    const command = inbox.runtime.hints.command('objects list');
    const message = `the list of all objects has yet to be made, which needs the operator policy; with that, run once: ${command}`;
    throw new UserError(message, { code: 'denied', cause });
  });
}
