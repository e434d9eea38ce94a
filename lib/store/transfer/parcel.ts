import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { providerIdOf } from '../../model/marks';
import { PAUSES_KEY } from '../destination-names';
import { eventIn } from '../event-item';
import type { Item } from '../expressions';
import { assertReadable } from '../format';
import { decodeObject } from '../object-item';
import type { WireItem } from '../table';

/** An item on its way to another inbox, with what it has in S3, deflated. */
export interface Parcel {
  readonly item: Item;
  readonly body?: Uint8Array;
}

/** As a backup holds it: the item in DynamoDB's own JSON, and bytes in base64. */
export interface StoredParcel {
  readonly item: Readonly<Record<string, object>>;
  readonly body?: string;
}

export type ParcelKind = 'pauses' | 'key' | 'object' | 'note' | 'event' | 'line';

/** Secrets, and what tells of one inbox's own functions and bucket, stay behind. */
const KINDS: readonly (readonly [RegExp, ParcelKind])[] = [
  [/^e-/, 'event'],
  [/^o-/, 'object'],
  [/^[fk]-/, 'key'],
  [/^w-/, 'line'],
  [/^(?:[bghlr]-|c-(?!bucket$|doubts$))/, 'note'],
];

export function kindOf(key: unknown): ParcelKind | undefined {
  return key === PAUSES_KEY ? 'pauses' : KINDS.find(([pattern]) => pattern.test(String(key)))?.[1];
}

/**
 * Parcels are merged in phases, lowest first, since the inbox may be running. Pauses and keys come before the events
 * that they hold back, and an event before those whose ids are derived from its own. Lines, chores and cursors come
 * last: a worker, the sweep or a poll would take an event that has yet to come for one that is gone.
 */
export function phaseOf({ item }: Parcel): number {
  const kind = kindOf(item.pk);
  if (/^[chw]-/.test(String(item.pk))) return Infinity;
  if (kind !== 'event') return kind === 'pauses' ? 0 : 1;
  const id = String(item.id ?? '');
  return 2 + id.length - providerIdOf(id).length;
}

/** For the chore of an event that is to be erased once it has finished, that event's key. */
export function deferredErasureIn({ item }: Parcel): string | undefined {
  return item.knd === 'erasure' ? String(item.sub) : undefined;
}

export function encodeParcel(item: WireItem, body: Uint8Array | undefined): StoredParcel {
  const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');
  return { item: mapBinary(item, (bytes) => base64(bytes as Uint8Array)), body: body && base64(body) };
}

/** Throws for one that this release could not merge. */
export function decodeParcel({ item: stored, body }: StoredParcel): Parcel {
  const bytesOf = (text: unknown): Buffer => Buffer.from(text as string, 'base64');
  const item = unmarshall(mapBinary(stored, bytesOf) as Record<string, AttributeValue>);
  assertReadable(item.v, `the item ${item.pk}`);
  const kind = kindOf(item.pk);
  if (kind === undefined) throw new Error(`no backup holds an item such as ${item.pk}`);
  if (kind === 'event') eventIn(item);
  if (kind === 'object') decodeObject(item);
  return { item, body: body === undefined ? undefined : bytesOf(body) };
}

/** No stored form has bytes below its top level. */
function mapBinary(
  item: Readonly<Record<string, object>>,
  change: (value: unknown) => unknown,
): Record<string, object> {
  const entries = Object.entries(item).map(([name, value]) => [name, 'B' in value ? { B: change(value.B) } : value]);
  return Object.fromEntries(entries);
}
