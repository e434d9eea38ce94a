import type { EventContext, ObjectRef, ReceivedEvent } from '../model/event';
import type { Mark } from '../model/marks';
import { MARK_OF_LENGTH } from '../model/marks';
import type { EventRecord, Progress } from '../model/progress';
import { dueAtMs, isOpen, type Runs, STATE_RUN } from '../model/run';
import type { Schedule } from '../model/schedule';
import { wholeSecondOf } from '../model/version';
import type { Packed } from './bodies';
import { pack, unpack } from './bodies';
import { decodeClaims } from './claim-item';
import type { Item } from './expressions';
import type { Whole } from './format';
import { decodeVersion, encodeVersion, type StoredVersion, storedAs } from './format';
import {
  eventKey,
  objectIdOf,
  shardOf,
  shardsOf,
  subjectKeyIn,
  subjectKeyOf,
  subjectPartition,
  timelineOf,
  timelinePosition,
} from './keys';
import type { StoredRuns } from './run-item';
import { decodeRuns, encodeRuns } from './run-item';
import { FORMAT_VERSION, ttlAt } from './schema';

/** An event as it lies in the table, but for its claims. Names are short because each write is billed on the whole item. */
interface EventItem {
  pk: string;
  v: number;
  src: string;
  id: string;
  typ: string;
  ten?: string;
  sub?: string;
  sp?: string;
  dlv?: string;
  org: 'webhook' | 'reconcile';
  mup?: 'whole' | 'partial';
  gen?: string;
  at: number;
  occ?: number;
  fmt: 'json' | 'form' | 'form-json' | 'multipart' | 'bytes';
  obj?: StoredObjectRef;
  tp: string;
  op?: string;
  os?: string;
  mrk?: string;
  /** Another event is stored under an id derived from this one's. */
  shr?: true;
  fct?: string;
  cpy?: string;
  tst?: 'early' | 'stray';
  lky?: string;
  hdr?: Uint8Array;
  ctx?: Uint8Array;
  bod?: Uint8Array;
  loc?: string;
  put: string;
  tok: string;
  cls?: number;
  runs: StoredRuns;
  out?: 'current' | 'stale' | 'tie';
  era?: true;
  due?: number;
  ltk?: string;
  lid?: string;
  wp?: string;
  wt?: number;
  held?: true;
  snt?: number;
  nat?: number;
  sid?: Set<string>;
  ttl?: number;
}

interface StoredObjectRef extends StoredVersion {
  id: string;
  knd?: string;
  rnk: number;
  tbk?: string;
  del?: true;
  rvv?: true;
  upd?: boolean;
  und?: true;
  pth?: string;
  adr?: string;
  fat?: number;
  cnf?: boolean;
  rst?: true;
}

/** Some of an event's attributes. In an update, one that is undefined is removed. */
export type EventAttributes = Partial<Pick<EventItem, keyof EventItem>>;

/** An event, with what the store needs to change it safely. */
export interface StoredEvent extends EventRecord {
  readonly key: string;
  readonly objectId?: string;
  /** Every change is conditional on this, and replaces it. */
  readonly token: string;
  /** How often it has been claimed. A claim that AWS gets twice brings its token back, but not this. */
  readonly claimCount?: number;
  /** The token of the put that stored it. It tells an event from its namesake after retention. */
  readonly putToken: string;
  /** Another event has its provider's id. A stub then takes its place when it expires, to lead to the other. */
  readonly isShared?: boolean;
  readonly packedHeaders?: Uint8Array;
  readonly packedContext?: Uint8Array;
  readonly packedBody: Packed;
  readonly sweepAtMs?: number;
  /** It waited for a paused destination when it was last scheduled. */
  readonly held?: boolean;
  /** How often the sweep has sent a message since the last progress. */
  readonly resends: number;
  /** When the sweep last nudged one of its lanes. */
  readonly nudgedAtMs?: number;
}

/** The index needs a time even for a dead event that the sweep has finished with. */
const NEVER_MS = 9e15;

const ERASED: EventAttributes = {
  era: true,
  ...{ hdr: undefined, ctx: undefined, bod: undefined, loc: undefined, lky: undefined, sub: undefined },
};

export function receivedAttributes(event: ReceivedEvent): EventAttributes {
  const pk = eventKey(event.source, event.id);
  const objectId = objectIdOf(event);
  const timeline = objectId === undefined ? undefined : timelineOf(event.source, objectId);
  const subjectKey = event.subject === undefined ? event.subjectKey : subjectKeyOf(event.subject);
  return {
    pk,
    v: FORMAT_VERSION,
    src: event.source,
    id: event.id,
    typ: event.type,
    ten: event.tenant,
    sub: event.subject,
    sp: subjectKey && subjectPartition('event', subjectKey),
    dlv: event.deliveryId,
    org: event.origin,
    mup: event.madeUp,
    gen: event.secretGeneration,
    at: event.receivedAtMs,
    occ: event.occurredAtMs,
    fmt: event.format,
    obj: event.object && encodeObjectRef(event.object),
    mrk: encodeMarks(event.marks),
    fct: event.fact,
    tst: event.test,
    lky: encodeMarks(event.limitKeys),
    tp: shardOf('time', pk),
    op: timeline?.partition,
    os: timeline && timelinePosition(timeline.prefix, event.receivedAtMs),
  };
}

export function progressAttributes({ runs, outcome, erased, copyOf }: Progress): EventAttributes {
  const open = Object.values(runs).filter(isOpen);
  const stored = encodeRuns(runs);
  return {
    runs: stored,
    ...(ArrayBuffer.isView(stored) && { v: FORMAT_VERSION }),
    out: outcome,
    due: open.length > 0 ? Math.min(...open.map(dueAtMs)) : undefined,
    ...(copyOf !== undefined && { cpy: copyOf }),
    ...(erased && ERASED),
  };
}

export function asideAttributes(aside: readonly string[] = []): EventAttributes {
  return aside.length > 0 ? { sid: new Set(aside) } : {};
}

/** TTL would leave a body in S3 behind, and no stub for a shared id, so the sweep deletes such events itself. */
export function isSweptAway({ packedBody, isShared }: StoredEvent, isErased = false): boolean {
  return (packedBody.location !== undefined && !isErased) || isShared === true;
}

export function scheduleAttributes(key: string, schedule: Schedule, isSweptAway: boolean): EventAttributes {
  if (schedule.kind !== 'finished') {
    const held = schedule.held || undefined;
    return { wp: shardOf(schedule.kind, key), wt: schedule.sweepAtMs ?? NEVER_MS, held, ttl: undefined };
  }
  return isSweptAway
    ? { wp: shardOf('expiring', key), wt: schedule.expiresAtMs, held: undefined, ttl: undefined }
    : { wp: undefined, wt: undefined, held: undefined, ttl: ttlAt(schedule.expiresAtMs) };
}

/** What stays under a shared id once its event has expired. */
type StubItem = Pick<EventItem, 'pk' | 'v' | 'tok' | 'mrk' | 'shr'>;

export function stubFor({ key, marks }: StoredEvent, token: string): Pick<StubItem, keyof StubItem> {
  return { pk: key, v: FORMAT_VERSION, tok: token, mrk: encodeMarks(marks), shr: true };
}

/** Whatever holds an event's id: an event, or the stub of one. */
export interface Holder extends Pick<StoredEvent, 'key' | 'token' | 'marks' | 'isShared'> {
  readonly event?: StoredEvent;
}

export function decodeHolder(stored: Item): Holder {
  const { pk, tok, mrk, shr } = storedAs<StubItem>(stored, 'event');
  return { key: pk, token: tok, marks: decodeMarks(mrk), isShared: shr, event: eventIn(stored) };
}

/** Undefined for a stub. */
export function eventIn(stored: Item | undefined): StoredEvent | undefined {
  return stored && 'id' in stored ? decodeEvent(stored) : undefined;
}

function decodeEvent(stored: Item): Whole<StoredEvent> {
  const item = storedAs<EventItem>(stored, 'event');
  const runs = decodeRuns(item.runs);
  const object = item.obj && decodeObjectRef(item.obj, { runs, at: item.at });
  const expiresAtMs = shardsOf('expiring').includes(item.wp ?? '') ? item.wt : item.ttl && item.ttl * 1000;
  return {
    key: item.pk,
    source: item.src,
    id: item.id,
    type: item.typ,
    tenant: item.ten,
    subject: item.sub,
    subjectKey: item.sp && subjectKeyIn(item.sp),
    deliveryId: item.dlv,
    origin: item.org,
    madeUp: item.mup,
    secretGeneration: item.gen,
    receivedAtMs: item.at,
    occurredAtMs: item.occ,
    format: item.fmt,
    object,
    objectId: objectIdOf({ tenant: item.ten, object }),
    marks: decodeMarks(item.mrk),
    isShared: item.shr,
    fact: item.fct,
    copyOf: item.cpy,
    test: item.tst,
    limitKeys: decodeMarks(item.lky),
    packedHeaders: item.hdr,
    packedContext: item.ctx,
    packedBody: { bytes: item.bod, location: item.loc },
    putToken: item.put,
    token: item.tok,
    claimCount: item.cls,
    runs,
    outcome: item.out,
    erased: item.era,
    claims: decodeClaims(stored, { source: item.src, runs }),
    letter: item.ltk === undefined ? undefined : { token: item.ltk, messageId: item.lid },
    sweepAtMs: item.wt,
    held: item.held,
    resends: item.snt ?? 0,
    nudgedAtMs: item.nat,
    aside: item.sid && [...item.sid],
    expiresAtMs,
  };
}

/** What `ctx` holds, deflated. A wrapper is its key and members, or nothing for a list. */
interface StoredContext {
  q?: string;
  p?: string;
  w?: { k?: string; m?: string }[];
  g?: true;
}

export function packContext({ query, path, wrappers, isGet }: EventContext = {}): Buffer | undefined {
  const w = wrappers?.map(({ key, members }) => ({ k: key, m: members }));
  const json = JSON.stringify({ q: query, p: path, w, g: isGet } satisfies StoredContext);
  return json === '{}' ? undefined : pack(json);
}

export function unpackContext(packed: Uint8Array | undefined): Whole<EventContext> {
  const { q, p, w, g }: StoredContext = packed ? JSON.parse(unpack(packed).toString()) : {};
  return { query: q, path: p, wrappers: w?.map(({ k, m }) => ({ key: k, members: m })), isGet: g };
}

function encodeMarks(marks: readonly Mark[] = []): string | undefined {
  return marks.map(({ of, value }) => of + value).join(' ') || undefined;
}

function decodeMarks(text: string | undefined): Mark[] | undefined {
  return text?.split(' ').map((mark) => ({ of: mark.slice(0, MARK_OF_LENGTH), value: mark.slice(MARK_OF_LENGTH) }));
}

function encodeObjectRef(object: ObjectRef): Whole<StoredObjectRef> {
  return {
    id: object.id,
    knd: object.kind,
    ...encodeVersion(object.version),
    rnk: object.rank,
    tbk: object.tieBreak?.toString(),
    del: object.deleted || undefined,
    rvv: object.revives || undefined,
    upd: object.isUpdate,
    und: object.isUndated || undefined,
    pth: object.statePath,
    adr: object.address,
    fat: object.fetchedAtMs,
    cnf: object.onlyConfirms,
    rst: object.restates,
  };
}

function decodeObjectRef(stored: StoredObjectRef, { runs, at }: { runs: Runs; at: number }): Whole<ObjectRef> {
  return {
    id: stored.id,
    kind: stored.knd,
    version: stored.und ? wholeSecondOf(at) : decodeVersion(stored),
    rank: stored.rnk,
    tieBreak: stored.tbk === undefined ? undefined : BigInt(stored.tbk),
    deleted: stored.del ?? false,
    revives: stored.rvv,
    isUpdate: stored.upd,
    isUndated: stored.und,
    statePath: stored.pth,
    address: stored.adr,
    fetchedAtMs: stored.fat,
    restates: stored.rst,
    // A fetch that does not say, and went to no destination, is safest taken so: at worst it is made again.
    onlyConfirms: stored.fat === undefined ? undefined : (stored.cnf ?? STATE_RUN in runs),
  };
}
