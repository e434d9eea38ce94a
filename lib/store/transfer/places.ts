import { derivedId, differingMark, MARK_VALUE_LENGTH, providerIdOf, unsharedIdOf } from '../../model/marks';
import { keepingAbandonedAttempts, mapRuns } from '../../model/progress';
import type { Runtime } from '../../runtime/runtime';
import { decodeHolder, type Holder, progressAttributes, type StoredEvent } from '../event-item';
import type { Item } from '../expressions';
import { eventKey } from '../keys';
import type { Store } from '../store';

export interface Place {
  readonly id: string;
  readonly key: string;
  /** The same event, or its stub. */
  readonly found?: Item;
}

/** Finds where another inbox's events belong here. Which of two events has the plain id may differ between inboxes. */
export class Places {
  constructor(
    private readonly store: Store,
    private readonly runtime: Runtime,
  ) {}

  /** Where its provider's retry would look for it. */
  async of(theirs: StoredEvent): Promise<Place> {
    for (let id = providerIdOf(theirs.id); ; ) {
      const key = eventKey(theirs.source, id);
      const found = await this.store.table.get(key);
      const holder = found && decodeHolder(found);
      const nextId = holder && idPast(holder, id, theirs);
      if (!holder || nextId === undefined) return { id, key, found };
      if (!(await this.store.arrivals.share(holder))) continue;
      if (id !== theirs.id || (await this.setKeysApart(holder, theirs))) id = nextId;
    }
  }

  async keepStub(stub: Item): Promise<void> {
    const { item } = await this.store.table.put(stub, { condition: 'attribute_not_exists(#pk)' });
    if (item && !(await this.setKeysApart(decodeHolder(item), decodeHolder(stub)))) await this.keepStub(stub);
  }

  /**
   * The other inbox has made another event's idempotency keys from the holder's id. So its untried runs get the keys
   * that they would have had there. False if it has changed.
   */
  private async setKeysApart({ event, marks }: Holder, theirs: Pick<Holder, 'marks'>): Promise<boolean> {
    if (!event || !differingMark(marks, theirs.marks)) return true;
    const untried = Object.entries(keepingAbandonedAttempts(event, event).runs)
      .filter(([, { attempts, keyEventId }]) => attempts === 0 && keyEventId === undefined)
      .map(([name]) => name);
    if (untried.length === 0) return true;
    const keyEventId = unsharedIdOf(event);
    const runs = mapRuns(event.runs, (run, name) => (untried.includes(name) ? { ...run, keyEventId } : run));
    const { applied } = await this.store.table.update(event.key, {
      set: { ...progressAttributes({ ...event, runs }), tok: this.runtime.token() },
      condition: '#tok = :token',
      values: { token: event.token },
    });
    return applied;
  }
}

/** Undefined if the holder of this id is the same event, or the stub of it. */
function idPast({ marks }: Holder, id: string, theirs: StoredEvent): string | undefined {
  const mark = differingMark(theirs.marks, marks);
  if (mark) return derivedId(id, mark);
  if (!theirs.id.startsWith(`${id}~~`)) return undefined;
  // The other inbox told the two apart, perhaps by a template that has changed since.
  const onward = theirs.id.slice(0, id.length + 2 + MARK_VALUE_LENGTH);
  return marks?.some((one) => derivedId(id, one) === onward) ? undefined : onward;
}
