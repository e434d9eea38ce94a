import type { Resources, Runtime } from '../runtime/runtime';
import { Arrivals } from './arrivals';
import { Bodies } from './bodies';
import { DestinationNames, type Named } from './destination-names';
import { LiveSources } from './live-sources';
import { ProbeSecret } from './probe-secret';
import { Queue } from './queue';
import { SecretOffers } from './secret-offers';
import { Secrets } from './secrets';
import { SourceNames } from './source-names';
import { Table } from './table';

/** What it takes to let an event in. Ingest has no more, so that its cold start reads no more. */
export interface IntakeStore {
  readonly table: Table;
  readonly bodies: Bodies;
  readonly arrivals: Arrivals;
  readonly destinationNames: DestinationNames;
  readonly liveSources: LiveSources;
  readonly probeSecret: ProbeSecret;
  readonly queue: Queue;
  readonly secrets: Secrets;
  readonly secretOffers: SecretOffers;
  readonly sourceNames: SourceNames;
}

export interface StoreSetup {
  readonly runtime: Runtime;
  readonly resources: Resources;
  readonly config: { readonly destinations: Readonly<Record<string, Named>> };
}

export function createIntakeStore({ runtime, resources, config }: StoreSetup): IntakeStore {
  const table = new Table(runtime, resources.tableName);
  const bodies = new Bodies(runtime.aws, resources.bucketName);
  return {
    table,
    bodies,
    arrivals: new Arrivals(table, bodies, runtime),
    destinationNames: new DestinationNames(table, Object.values(config.destinations)),
    liveSources: new LiveSources(table, runtime),
    probeSecret: new ProbeSecret(table),
    queue: new Queue(runtime, resources),
    secrets: new Secrets(runtime, resources.name),
    secretOffers: new SecretOffers(table, runtime),
    sourceNames: new SourceNames(table, runtime),
  };
}
