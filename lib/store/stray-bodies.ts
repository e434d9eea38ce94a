import { DAY_MS } from '../model/time-units';
import type { Runtime } from '../runtime/runtime';
import { Bookmark } from './bookmark';
import { isNewerFormat } from './format';
import { EVENT_BODY_PREFIX, SNAPSHOT_PREFIX } from './schema';
import type { Table } from './table';

/** How far the search of the bucket has come. It is stored under these names. */
export interface BucketPass {
  readonly beganAtMs: number;
  /** The last address that was listed; absent once the pass has ended. */
  readonly after?: string;
}

const BUCKET_PASS_KEY = 'c-bucket';
const PASS_EVERY_MS = 7 * DAY_MS;
const OWN_ADDRESS = new RegExp(`^(?:${EVENT_BODY_PREFIX}(?=e-)|${SNAPSHOT_PREFIX}(?=o-))(.-[\\w-]{22})/`);

/** Tells which objects in S3 belong to no item, as after a crash between an upload and its item's write. */
export class StrayBodies {
  private dueAtMs = 0;

  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  /** Undefined between two passes, and then it mostly makes no call. */
  async openPassIfDue(): Promise<Bookmark<BucketPass> | undefined> {
    const nowMs = this.runtime.clock.now();
    if (nowMs < this.dueAtMs) return undefined;
    const bookmark = await this.openPass();
    const { beganAtMs = -Infinity, after } = bookmark.value ?? {};
    this.dueAtMs = after === undefined ? beganAtMs + PASS_EVERY_MS : 0;
    return nowMs < this.dueAtMs ? undefined : bookmark;
  }

  openPass(): Promise<Bookmark<BucketPass>> {
    const copy = ({ beganAtMs, after }: BucketPass): BucketPass => ({ beganAtMs, after });
    return Bookmark.open(this.table, this.runtime, BUCKET_PASS_KEY, { encode: copy, decode: copy });
  }

  /** An address that the inbox did not make is none, and neither is one whose item a newer release stored. */
  async among(locations: readonly string[]): Promise<string[]> {
    const ownerOf = (location: string): string | undefined => OWN_ADDRESS.exec(location)?.[1];
    const found = await this.table.getMany(locations.flatMap((location) => ownerOf(location) ?? []));
    const items = new Map(found.map((item) => [item.pk, item]));
    return locations.filter((location) => {
      const owner = ownerOf(location);
      const item = items.get(owner);
      return owner !== undefined && (!item || (!isNewerFormat(item) && item.loc !== location));
    });
  }
}
