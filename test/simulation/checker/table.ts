import { inflateRawSync } from 'node:zlib';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { Packed } from '../../../lib/store/bodies';
import { eventIn, type StoredEvent } from '../../../lib/store/event-item';
import { decodeObject, type StoredObject } from '../../../lib/store/object-item';
import type { S3 } from '../../../virtual-aws/s3';
import { decode, type Wire } from '../../../virtual-aws/wire';
import type { World } from '../../../virtual-aws/world';
import { firstNameOf } from '../config';
import { type Fact, objectNameOf } from '../truth';

/** One event's time in the table. If it comes again after retention, that is another stay. */
export interface Stay {
  readonly fact: Fact;
  /** What the inbox calls it. */
  readonly id: string;
  readonly receivedAtMs: number;
  readonly fromMs: number;
  untilMs?: number;
  isCopy?: boolean;
}

/** The inbox's table, read without a call. The checker borrows the store's decoders, and none of its judgement. */
export class TableView {
  readonly events = new Map<string, StoredEvent>();
  readonly objects = new Map<string, StoredObject>();
  /** By the `ref` inside the stored body, whatever the inbox took the event's id to be. It outlasts the item. */
  readonly facts = new Map<string, Fact>();
  /** Oldest first. */
  readonly stays: Stay[] = [];

  constructor(
    private readonly world: World,
    private readonly s3: S3,
  ) {}

  /** The stub that a shared id leaves is no event. Runs are given under their destinations' first names. */
  updateEvent(key: string, item: Wire | undefined): StoredEvent | undefined {
    const event = item && eventIn(unmarshall(decode(item)));
    const runs = Object.entries(event?.runs ?? {}).map(([name, run]) => [firstNameOf(name), run] as const);
    this.world.require(
      new Map(runs).size === runs.length,
      'one-run-per-destination',
      `${event?.id} has two runs of one destination`,
    );
    return remember(this.events, key, event && { ...event, runs: Object.fromEntries(runs) });
  }

  updateObject(key: string, item: Wire | undefined): StoredObject | undefined {
    return remember(this.objects, key, item && decodeObject(unmarshall(decode(item))));
  }

  eventsOf(fact: Fact): StoredEvent[] {
    return [...this.events.values()].filter(({ key }) => this.facts.get(key) === fact);
  }

  /** The latest. */
  stayOf(fact: Fact): Stay | undefined {
    return this.stays.findLast((stay) => stay.fact === fact);
  }

  text({ bytes, location }: Packed): string | undefined {
    const packed = location === undefined ? bytes : this.s3.objects.get(location);
    return packed && inflateRawSync(packed).toString();
  }

  /** Undefined if it has none. */
  stateOf(object: StoredObject | undefined): unknown {
    const text = object && this.text(object.snapshot);
    return text === undefined ? undefined : JSON.parse(text);
  }

  eventNamed(source: string, id: string | undefined): StoredEvent | undefined {
    return [...this.events.values()].find((event) => event.source === source && event.id === id);
  }

  objectNamed(name: string): StoredObject | undefined {
    return [...this.objects.values()].find(({ objectId }) => objectNameOf(objectId) === name);
  }

  nameOf(key: string): string {
    return this.events.get(key)?.id ?? this.objects.get(key)?.objectId ?? this.facts.get(key)?.id ?? key;
  }
}

export function hasRun({ runs }: StoredEvent, ...statuses: string[]): boolean {
  return Object.values(runs).some(({ status }) => statuses.includes(status));
}

export function destinationsIn(runs: StoredEvent['runs']): string[] {
  return Object.keys(runs)
    .filter((name) => !name.startsWith('('))
    .sort();
}

export function describeRuns({ runs }: StoredEvent): string {
  return (
    Object.entries(runs)
      .map(([name, run]) => `${name} ${run.status} (${run.attempts})`)
      .join(', ') || 'no destinations'
  );
}

function remember<T>(map: Map<string, T>, key: string, value: T | undefined): T | undefined {
  if (value) map.set(key, value);
  else map.delete(key);
  return value;
}
