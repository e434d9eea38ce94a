import type { Destination } from '../config/resolved';
import { isNewer, joined, lingersUntilMs, reportOf } from '../model/line';
import { loggable } from '../model/logged-error';
import { hasReachedObject } from '../model/progress';
import type { Report } from '../model/report';
import { isOpen } from '../model/run';
import { isAhead } from '../model/version';
import type { StoredEvent } from '../store/event-item';
import { lineKey } from '../store/keys';
import { keyOfMember, memberOf, type StoredLine } from '../store/lines';
import type { Store } from '../store/store';

export type Ordered = Pick<Destination, 'name' | 'timeoutMs'>;

/** A line whose first member, if it has any, was just found with an open run. */
export interface Standing {
  readonly line: StoredLine;
  readonly head?: StoredEvent;
}

const MAX_TRIES = 20;

/** Who is in an object's line for a destination. The events' runs are the truth, and the line follows them. */
export class Membership {
  constructor(
    private readonly store: Store,
    private readonly destination: Ordered,
  ) {}

  read(event: StoredEvent): Promise<StoredLine> {
    return this.store.lines.get(this.keyOf(event));
  }

  /** For the worker that holds the event, whose run is open. Safe to repeat. */
  async join(event: StoredEvent): Promise<Standing> {
    // It is most likely a member already.
    if (hasReachedObject(event)) return this.update(await this.read(event), event, true);
    const { applied, line } = await this.store.lines.open(this.keyOf(event), memberOf(event), reportOf(event));
    return applied ? { line, head: event } : this.update(line, event, true);
  }

  /** Takes those whose runs have ended off the front. `known` may be out of date, and so may `event`. */
  async tidy(event: StoredEvent, known?: StoredLine): Promise<Standing> {
    return this.update(known ?? (await this.read(event)), event, false, known !== undefined);
  }

  /** With `trusts`, the first try takes the event as it is given. Its write fails if the event has come back since. */
  private async update(first: StoredLine, event: StoredEvent, joins: boolean, trusts = false): Promise<Standing> {
    for (let found = first, tries = 0; tries < MAX_TRIES; tries++) {
      const isGiven = joins || (trusts && tries === 0);
      const tidied = await this.withoutEnded(found, event, isGiven);
      const head = tidied.head ?? (joins ? event : undefined);
      const goesNow = joins && head === event;
      const next = {
        ...tidied.line,
        ...(joins && joined(tidied.line, memberOf(event))),
        ...(goesNow && { first: reportOf(event) }),
      };
      // One that is about to be sent always writes, or another who saw its run ended could still take it out.
      if (next.members === found.members && !goesNow) return { line: next, head };
      const { applied, line } = await this.store.lines.replace(next);
      if (applied) return { line, head };
      found = line;
    }
    throw loggable(new Error(`the line of ${event.objectId} kept changing while it was being updated`));
  }

  private async withoutEnded(found: StoredLine, event: StoredEvent, isGiven: boolean): Promise<Standing> {
    const { name, timeoutMs } = this.destination;
    let line = found;
    for (const listed of found.members) {
      const key = keyOfMember(listed);
      const member = isGiven && key === event.key ? event : await this.store.events.getByKey(key);
      const run = member && memberOf(member) === listed ? member.runs[name] : undefined;
      if (run && isOpen(run)) return { line, head: member };

      const hasSucceeded = run?.status === 'succeeded' || run?.reruns !== undefined;
      const taken = member && run ? (hasSucceeded ? reportOf(member) : undefined) : line.first;
      const untilMs = run ? lingersUntilMs(run, timeoutMs) : 0;
      line = {
        ...line,
        members: line.members.slice(1),
        first: undefined,
        accepted: await this.newerOf(line.accepted, taken, event),
        updated: await this.newerOf(line.updated, taken?.replacesState ? taken : undefined, event),
        quiet: member && untilMs > (line.quiet?.untilMs ?? 0) ? { eventId: member.id, untilMs } : line.quiet,
      };
    }
    return { line };
  }

  private async newerOf(
    accepted: Report | undefined,
    taken: Report | undefined,
    { source, objectId }: StoredEvent,
  ): Promise<Report | undefined> {
    // A time far ahead is no measure for the events to come.
    if (!taken || isAhead(taken.version, taken.atMs)) return accepted;
    if (!accepted || (accepted.atMs <= taken.atMs && !isNewer(accepted, taken))) return taken;
    const object = await this.store.objects.get(source, objectId as string);
    return isNewer(accepted, taken, object?.forgottenAtMs) ? accepted : taken;
  }

  private keyOf({ source, objectId }: StoredEvent): string {
    return lineKey(this.store.destinationNames.forKeys(this.destination.name), source, objectId as string);
  }
}
