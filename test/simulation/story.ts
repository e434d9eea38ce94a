import type { CallFault } from '../../virtual-aws/faults';
import { MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { World, type WorldOptions } from '../../virtual-aws/world';
import type { Settings } from './config';
import type { Outcome } from './outcome';
import { Stage } from './stage';
import type { Market } from './traffic';
import type { Fact } from './truth';

export type Story = (options?: WorldOptions) => Promise<Outcome>;

export function story(settings: Settings, tell: (stage: Stage) => Promise<void>): Story {
  return (options) =>
    Stage.play(new World(0, options), settings, async (stage) => {
      await tell(stage);
      await stage.comeToRest();
    });
}

/** Each fault strikes the first call that its key names, by function and operation, and with `prefix` by its item. */
export function strikeOnce(world: World, faults: Record<string, CallFault>, prefix = ''): void {
  const left = new Map(Object.entries(faults));
  world.script = ({ caller, operation, key = '' }) => {
    if (!key.startsWith(prefix)) return undefined;
    const name = `${caller.split('-')[0]} ${operation}`;
    const fault = left.get(name);
    left.delete(name);
    return fault;
  };
  world.after(MINUTE, () => world.require(left.size === 0, 'program', `no fault struck ${[...left.keys()]}`));
}

export async function deliverApart(
  { world, providers }: Market,
  facts: readonly Fact[],
  gapMs = 2 * SECOND,
): Promise<void> {
  for (const fact of facts) {
    providers.deliver([fact]);
    await world.sleep(gapMs);
  }
}

export function poisoned(fact: Fact, how: NonNullable<Fact['poisons']>['how'], destination = 'ledger'): Fact {
  return Object.assign(fact, { poisons: { destination, how } });
}
