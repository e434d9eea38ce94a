import { posix } from 'node:path';
import { SECOND } from './scheduler';
import { awsError, type Call, type Wire } from './wire';
import type { World } from './world';

/** An event source mapping. */
export interface Trigger {
  readonly id: string;
  /** What the stack's template gives it. */
  deployed: number;
  workers: number;
  busy: number;
  isOff: boolean;
  /** Until then, Lambda takes no other change. */
  changingUntilMs: number;
}

/** What starts the processor for each queue, and the calls of Lambda's API that read and change that. */
export class Triggers {
  /** By the queue's URL. */
  readonly all = new Map<string, Trigger>();
  /** The account's. It is reported, and throttles nothing. */
  quota = 1_000;
  onChange: () => void = () => undefined;
  private serial = 0;

  constructor(private readonly world: World) {}

  /** CloudFormation touches a trigger only if its template has changed. */
  deploy(url: string, workers: number): void {
    const trigger = this.all.get(url) ?? {
      ...{ id: `trigger-${++this.serial}`, deployed: workers, workers },
      ...{ busy: 0, isOff: false, changingUntilMs: 0 },
    };
    if (trigger.deployed !== workers) Object.assign(trigger, { deployed: workers, workers });
    this.all.set(url, trigger);
  }

  handle({ operation, input }: Call): Wire {
    switch (operation) {
      case 'GetAccountSettings':
        return { AccountLimit: { UnreservedConcurrentExecutions: this.quota } };
      case 'ListEventSourceMappings':
        return { EventSourceMappings: [...this.all].map(([url, trigger]) => this.describe(url, trigger)) };
      case 'UpdateEventSourceMapping':
        this.update(input);
        return {};
      default:
        throw new Error(`the simulation has no model of ${operation}`);
    }
  }

  private describe(url: string, { id, workers, isOff, changingUntilMs }: Trigger): Wire {
    const [settled, changing] = isOff ? ['Disabled', 'Disabling'] : ['Enabled', 'Updating'];
    return {
      UUID: id,
      EventSourceArn: `arn:aws:sqs:::${posix.basename(url)}`,
      ScalingConfig: { MaximumConcurrency: workers },
      State: this.world.nowMs < changingUntilMs ? changing : settled,
    };
  }

  private update({ UUID, ScalingConfig, Enabled }: Wire): void {
    const { world } = this;
    const [url, trigger] = [...this.all].find(([, { id }]) => id === UUID) ?? [];
    if (!url || !trigger) throw awsError('ResourceNotFoundException', 'The resource does not exist');
    if (world.nowMs < trigger.changingUntilMs) throw awsError('ResourceInUseException', 'It is being changed');
    trigger.workers = ScalingConfig.MaximumConcurrency;
    trigger.isOff = Enabled === undefined ? trigger.isOff : !Enabled;
    trigger.changingUntilMs = world.nowMs + world.random.between(SECOND, 20 * SECOND);
    world.note('lambda', `${posix.basename(url)} has ${trigger.isOff ? 'no' : trigger.workers} workers`);
    world.count(Enabled === undefined ? 'triggers resized' : Enabled ? 'lanes woken' : 'lanes put to rest');
    world.after(0, this.onChange);
  }
}
