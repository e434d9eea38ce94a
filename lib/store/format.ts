import { UserError } from '../model/errors';
import { MAX_VERSION_LENGTH } from '../model/parse-version';
import type { Version } from '../model/version';
import type { Item } from './expressions';
import { FORMAT_VERSION } from './schema';

// Stored types name no type of the model, so that a rename there fails to compile in a codec and changes no item.

/** What a codec returns. It must name even the optional fields, so that a new one cannot be left out unseen. */
export type Whole<T> = T & Record<keyof T, unknown>;

export interface StoredVersion {
  readonly ord: 'sequence' | 'time' | 'status';
  readonly txt: string;
  /** Decimal digits. */
  readonly val: string;
}

export function encodeVersion({ order, text, value }: Version): StoredVersion {
  return { ord: order, txt: text, val: String(value) };
}

export function decodeVersion({ ord, txt, val }: StoredVersion): Version {
  // Format 1 kept any amount of padding, which could overfill the object's item.
  return { order: ord, text: txt.length > MAX_VERSION_LENGTH ? txt.trim() : txt, value: BigInt(val) };
}

/** Gives an item the type of its stored form. Only the codecs in this folder may know that type. */
export function storedAs<Stored extends { readonly v: number }>(item: Item, kind: string): Stored {
  assertReadable(item.v, `${kind} ${item.pk}`);
  return item as Stored;
}

export function isNewerFormat(item: Item): boolean {
  return Number(item.v) > FORMAT_VERSION;
}

export class NewerFormatError extends UserError {
  override readonly code = 'outdated';
}

/** Code that is older than its data stops, instead of writing back what it did not understand. */
export function assertReadable(version: unknown, what: string): void {
  if (typeof version !== 'number' || version > FORMAT_VERSION) {
    throw new NewerFormatError(
      `${what} has format version ${String(version)}, and this release reads up to ${FORMAT_VERSION}; upgrade webhook-inbox`,
    );
  }
}
