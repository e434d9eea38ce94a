import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { isClaimed } from '../../model/progress';
import type { Runtime } from '../../runtime/runtime';
import { eventIn, type StoredEvent } from '../event-item';
import type { Item } from '../expressions';
import { assertReadable } from '../format';
import { scanPages } from '../scan';
import type { Store } from '../store';
import { inBatches } from '../streams';
import type { WireItem } from '../table';
import { encodeParcel, kindOf, type ParcelKind, type StoredParcel } from './parcel';

export interface Exported {
  readonly kind: ParcelKind;
  readonly parcel: StoredParcel;
  /** Of an event or an object. */
  readonly source?: string;
  /** With its runs under their stored names. */
  readonly event?: StoredEvent;
}

/** Each may bring 4 MiB from the bucket. */
const AT_ONCE = 8;
const BUSY_PAUSE_MS = 500;

/** Every item that another inbox could use. An attempt under way is waited for, so that its result is in it. */
export async function* exportItems({ table, bodies }: Store, runtime: Runtime): AsyncGenerator<Exported> {
  const { clock } = runtime;

  /** Only for the claim that was there at first, or a destination that is never idle would hold up the backup. */
  async function atRest(found: Item): Promise<Item | undefined> {
    const endMs = Math.max(0, ...(eventIn(found)?.claims ?? []).map(({ untilMs }) => untilMs));
    for (let item: Item | undefined = found; ; item = await table.get(String(found.pk))) {
      const event = eventIn(item);
      if (!event || !isClaimed(event, clock.now()) || clock.now() >= endMs) return item;
      await clock.sleep(BUSY_PAUSE_MS);
    }
  }

  async function exported(found: Item | undefined, kind: ParcelKind): Promise<Exported[]> {
    const item = found && kind === 'event' ? await atRest(found) : found;
    if (!item || item.knd === 'stray-body') return [];
    assertReadable(item.v, `the item ${item.pk}`);
    const location = item.loc as string | undefined;
    const body = await bodies.readPacked({ location });
    if (location !== undefined && !body) {
      // It may have been replaced or erased since the item was read.
      const now = await table.get(String(item.pk));
      if (now?.loc !== location) return exported(now, kind);
    }
    const event = kind === 'event' ? eventIn(item) : undefined;
    return [{ kind, parcel: encodeParcel(marshall(item), body), source: item.src as string | undefined, event }];
  }

  const exportedIfKnown = (wire: WireItem): Promise<Exported[]> | [] => {
    const kind = kindOf(wire.pk?.S);
    return kind ? exported(unmarshall(wire), kind) : [];
  };
  for await (const page of scanPages(runtime, table.name))
    for await (const batch of inBatches(page, AT_ONCE)) yield* (await Promise.all(batch.map(exportedIfKnown))).flat();
}
