import { BulkRounds } from './bulk-rounds';
import { Chores } from './chores';
import { Control } from './control';
import { Cursors } from './cursors';
import { EventIndex } from './event-index';
import { Events } from './events';
import { Facts } from './facts';
import { Gates } from './gates';
import { createIntakeStore, type IntakeStore, type StoreSetup } from './intake-store';
import { LastEvents } from './last-events';
import { Lines } from './lines';
import { ObjectIndex } from './object-index';
import { Objects } from './objects';
import { ProgressStore } from './progress';
import { StrayBodies } from './stray-bodies';
import { WorkerLimits } from './worker-limits';

export interface Store extends IntakeStore {
  readonly bulkRounds: BulkRounds;
  readonly lastEvents: LastEvents;
  readonly events: Events;
  readonly facts: Facts;
  readonly gates: Gates;
  readonly lines: Lines;
  readonly progress: ProgressStore;
  readonly eventIndex: EventIndex;
  readonly objects: Objects;
  readonly objectIndex: ObjectIndex;
  readonly strayBodies: StrayBodies;
  readonly chores: Chores;
  readonly control: Control;
  readonly cursors: Cursors;
  readonly workerLimits: WorkerLimits;
}

export function createStore(setup: StoreSetup): Store {
  const { runtime, resources } = setup;
  const intakeStore = createIntakeStore(setup);
  const { table, bodies, destinationNames } = intakeStore;
  const chores = new Chores(table, runtime);
  const control = new Control(table, runtime, destinationNames, resources.isTableGiven);
  const objects = new Objects(table, bodies, runtime, chores, control);
  return {
    ...intakeStore,
    bulkRounds: new BulkRounds(table, runtime),
    lastEvents: new LastEvents(table, runtime),
    chores,
    events: new Events(table, bodies, runtime, destinationNames),
    facts: new Facts(table),
    gates: new Gates(table, runtime),
    lines: new Lines(table, runtime),
    progress: new ProgressStore(table, runtime, destinationNames),
    eventIndex: new EventIndex(table),
    objects,
    objectIndex: new ObjectIndex(table, objects),
    strayBodies: new StrayBodies(table, runtime),
    control,
    cursors: new Cursors(table, runtime),
    workerLimits: new WorkerLimits(table),
  };
}
