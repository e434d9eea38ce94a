import { Lanes } from '../lanes/lanes';
import { storedLimitKey } from '../lanes/limit-key';
import { isUnsettled } from '../model/run';
import type { StoredEvent } from '../store/event-item';
import { findEvents } from './find-events';
import type { Inbox } from './inbox';

/** Finds the waits that destinations with limits have asked for. Gates have no index, but waiting events name them. */
export class Holds {
  private readonly gates = new Map<string, Set<string>>();
  private readonly lanes: Lanes;

  constructor(private readonly inbox: Inbox) {
    this.lanes = new Lanes(inbox, inbox.store);
  }

  add(event: StoredEvent): void {
    for (const [name, run] of Object.entries(event.runs)) {
      const limits = this.lanes.limitsOf(name);
      if (!limits || !isUnsettled(run)) continue;
      const gate = this.lanes.gateKeyOf(name, storedLimitKey(limits, event) ?? '');
      this.gates.set(name, (this.gates.get(name) ?? new Set<string>()).add(gate));
    }
  }

  of(destination: string): Promise<{ gate: string; untilMs: number }[]> {
    return this.inbox.store.gates.holdsAmong([...(this.gates.get(destination) ?? [])]);
  }
}

export async function liftHolds(inbox: Inbox, destination: string): Promise<void> {
  const { store, config } = inbox;
  if (!config.destinations[destination]?.limits) return;
  const holds = new Holds(inbox);
  for await (const event of findEvents(inbox, {}, { isUnfinishedOnly: true })) holds.add(event);
  for (const { gate } of await holds.of(destination)) await store.gates.lift(gate);
}
