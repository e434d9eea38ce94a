import type { Account, Line } from '../model/line';
import type { Runtime } from '../runtime/runtime';
import type { StoredEvent } from './event-item';
import type { Item } from './expressions';
import { storedAs } from './format';
import { hash } from './keys';
import { decodeReport, encodeReport, type StoredReport } from './object-item';
import { FORMAT_VERSION } from './schema';
import type { Table } from './table';

/** A line as it lies in the table. */
interface LineItem {
  pk: string;
  v: number;
  tok: string;
  /** Counts the writes. A call that AWS gets twice brings its token back, but not this. */
  cnt: number;
  /** The members, with a space between them. Absent while there are none. */
  mem?: string;
  fst?: StoredReport & { rps: boolean };
  acc?: StoredReport;
  upd?: StoredReport;
  qui?: { id: string; at: number };
}

export interface StoredLine extends Line {
  readonly key: string;
  /** How often it has been written. */
  readonly writes: number;
}

/** `line` is as the write left it or, if that did not apply, as it was found. */
export interface LineWrite {
  readonly applied: boolean;
  readonly line: StoredLine;
}

const MARK_LENGTH = 6;

/** For each destination that takes events in order, and each object: whose turn it is, and what was accepted. */
export class Lines {
  constructor(
    private readonly table: Table,
    private readonly runtime: Runtime,
  ) {}

  async get(key: string): Promise<StoredLine> {
    return decodeLine(key, await this.table.get(key));
  }

  /** The usual case in one call: nobody is in the line. */
  async open(key: string, member: string, first: Account): Promise<LineWrite> {
    const tok = this.runtime.token();
    const { item } = await this.table.update(
      key,
      {
        set: { v: FORMAT_VERSION, tok, mem: member, fst: encodeAccount(first) },
        add: { cnt: 1 },
        condition: 'attribute_not_exists(#pk) OR (attribute_not_exists(#mem) AND #v <= :format)',
        values: { format: FORMAT_VERSION },
      },
      'ALL_NEW',
    );
    return { applied: item?.tok === tok, line: decodeLine(key, item) };
  }

  /** Applies unless the line has been written since `next` was made from it. */
  async replace(next: StoredLine): Promise<LineWrite> {
    const { key, writes, members, first, accepted, updated, quiet } = next;
    const tok = this.runtime.token();
    const { applied, item } = await this.table.put(
      {
        pk: key,
        v: FORMAT_VERSION,
        tok,
        cnt: writes + 1,
        mem: members.join(' ') || undefined,
        fst: first && encodeAccount(first),
        acc: accepted && encodeReport(accepted),
        upd: updated && encodeReport(updated),
        qui: quiet && { id: quiet.eventId, at: quiet.untilMs },
      } satisfies LineItem,
      writes === 0 ? { condition: 'attribute_not_exists(#pk)' } : { condition: '#cnt = :writes', values: { writes } },
    );
    // The SDK resends a write whose reply was lost, and the second fails on the first.
    if (applied || item?.tok === tok) return { applied: true, line: { ...next, writes: writes + 1 } };
    return { applied: false, line: decodeLine(key, item) };
  }
}

/** How a line names an event: by its key and a mark, which an expired one with that key lacks. Any inbox makes the same. */
export function memberOf({ key, objectId, type, object }: StoredEvent): string {
  const version = object?.isUndated ? undefined : object?.version.text;
  return `${key}.${hash(JSON.stringify([objectId, type, version])).slice(0, MARK_LENGTH)}`;
}

export function keyOfMember(member: string): string {
  return member.slice(0, -MARK_LENGTH - 1);
}

function encodeAccount(account: Account): LineItem['fst'] {
  return { ...encodeReport(account), rps: account.replacesState };
}

export function decodeLine(key: string, stored: Item | undefined): StoredLine {
  if (!stored) return { key, writes: 0, members: [] };
  const { cnt, mem, fst, acc, upd, qui } = storedAs<LineItem>(stored, 'line');
  return {
    key,
    writes: cnt,
    members: mem?.split(' ') ?? [],
    first: fst && { ...decodeReport(fst), replacesState: fst.rps },
    accepted: acc && decodeReport(acc),
    updated: upd && decodeReport(upd),
    quiet: qui && { eventId: qui.id, untilMs: qui.at },
  };
}
