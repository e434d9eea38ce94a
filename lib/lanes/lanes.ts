import type { Destination } from '../config/resolved';
import type { ReceivedEvent } from '../model/event';
import { DEFAULT_WORKERS, groupsOf, type Limits, shareOf } from '../model/flow';
import { type EventRecord, hasReachedObject } from '../model/progress';
import type { Resources } from '../runtime/runtime';
import type { IntakeStore } from '../store/intake-store';
import { gateKey, groupOf, laneIdOf } from '../store/keys';
import { storedLimitKey } from './limit-key';

export type Lane = 'main' | 'side' | 'own';

/** Where a run waits outside the main lane. */
export interface Place {
  readonly lane: 'side' | 'own';
  readonly destination: string;
  /** One worker at a time takes from a group, and an object's events share one. */
  readonly group: string;
}

interface LanesSetup {
  readonly config: { readonly destinations: Readonly<Record<string, Pick<Destination, 'limits'>>> };
  readonly resources: Resources;
}

export interface Nudging {
  /** The runs that are due. */
  readonly names: readonly string[];
  readonly sidelined: readonly string[];
  readonly reorderWindowMs?: number;
  /** For a nudge that a worker sends. */
  readonly hops?: number;
}

/** Knows which queue and group each run belongs in. */
export class Lanes {
  constructor(
    private readonly setup: LanesSetup,
    private readonly store: IntakeStore,
  ) {}

  get workers(): number {
    return this.setup.resources.workers ?? DEFAULT_WORKERS;
  }

  limitsOf(destination: string): Limits | undefined {
    return this.setup.config.destinations[destination]?.limits;
  }

  laneOf(destination: string, sidelined: readonly string[]): Lane {
    if (this.limitsOf(destination)) return 'own';
    return sidelined.includes(destination) ? 'side' : 'main';
  }

  /** The destinations that the main lane leaves to others. */
  outsideMain(sidelined: readonly string[]): string[] {
    return [...Object.keys(this.setup.config.destinations).filter((name) => this.limitsOf(name)), ...sidelined];
  }

  /** For a destination outside the main lane. `limitKey` is the event's, if the destination has limits. */
  placeOf(destination: string, event: ReceivedEvent, limitKey: string): Place {
    const limits = this.limitsOf(destination);
    const groups = limits ? groupsOf(limits, this.workers) : shareOf(this.workers);
    const index = Buffer.from(groupOf(event).slice(2), 'base64url').readUInt32BE() % groups;
    const group = `${this.idOf(destination)}.${limitKey}.${index}`;
    return { lane: limits ? 'own' : 'side', destination, group };
  }

  /** Undefined if the run must go through the main lane, to run there or to be handed on. */
  knownPlaceOf(name: string, event: Sendable, sidelined: readonly string[]): Place | undefined {
    // A destination that has recovered must not flood the main lane with its backlog.
    const isAside = event.aside?.includes(this.idOf(name));
    if (!hasReachedObject(event) || (this.laneOf(name, sidelined) === 'main' && !isAside)) return undefined;
    const limits = this.limitsOf(name);
    // A key that takes the body to tell is put right by the lane's worker.
    return this.placeOf(name, event, (limits && storedLimitKey(limits, event)) ?? '');
  }

  gateKeyOf(destination: string, limitKey: string): string {
    return gateKey(this.store.destinationNames.toStored(destination), limitKey);
  }

  /** What an event should note as `aside`, when it is sent out of the main lane for these destinations. */
  asideAmong(names: readonly string[]): string[] {
    return names.filter((name) => !this.limitsOf(name)).map((name) => this.idOf(name));
  }

  /** A nudge to the main lane is always right. Going past it keeps one destination's backlog out of the others' queue. */
  async nudge(event: Sendable, { names, sidelined, reorderWindowMs, hops }: Nudging): Promise<void> {
    const places = names.flatMap((name) => this.knownPlaceOf(name, event, sidelined) ?? []);
    if (places.length === 0 || places.length < names.length)
      await this.store.queue.sendNudge(event, reorderWindowMs, hops);
    else await Promise.all(places.map((place) => this.send(event, place, hops)));
  }

  async send(event: ReceivedEvent, { lane, destination, group }: Place, hops = 0): Promise<void> {
    const errand = { lane, destination: this.store.destinationNames.toStored(destination) };
    await this.store.queue.sendErrand(event, errand, group, hops);
  }

  private idOf(destination: string): string {
    return laneIdOf(this.store.destinationNames.toStored(destination));
  }
}

type Sendable = ReceivedEvent & Pick<EventRecord, 'outcome' | 'aside'>;
