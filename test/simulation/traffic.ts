import type { World } from '../../virtual-aws/world';
import { type Settings, SHOPS } from './config';
import type { History, Traits } from './history';
import type { Providers } from './providers';
import { DIFFERENCES, type Fact } from './truth';

export const FILLER_BYTES = [0, 0, 0, 0, 9_000, 18_000];

/** By invoice. The second passes from one customer to another, and some events name nobody. */
const CUSTOMERS = [
  ['ada', 'ada', 'ada', undefined],
  ['ada', 'eve', 'eve', undefined],
];

export interface Market {
  readonly world: World;
  readonly settings: Settings;
  readonly history: History;
  readonly providers: Providers;
}

/** A few events close together, mostly about one object. */
export async function burst(
  market: Market,
  source = market.world.random.pick(['billing', 'billing', 'billing', 'stripe', 'stripe', 'feed']),
): Promise<void> {
  const { world, history, providers } = market;
  const { random } = world;
  const object = random.between(1, 2);
  const count = random.between(1, 3);
  const shop = source === 'shops' ? random.pick(SHOPS) : undefined;
  const traits = (): Traits => ({
    wanted: random.chance(0.9),
    quiet: random.chance(0.15),
    ...(source !== 'stripe' && random.chance(0.3) && { occurrence: `occurrence-${world.count('occurrences')}` }),
  });
  const announce = (facts: readonly Fact[]): void => {
    providers.announce(facts);
    const fact = random.pick(facts);
    if (random.chance(fact.occurrence || fact.source === 'stripe' ? 0.4 : 0.15)) echo(market, fact);
    const twin = shop && random.chance(0.4) && history.namesakeOf(fact, 'tenant');
    if (twin) providers.announce([twin]);
  };
  if (source === 'feed') {
    const types = ['usage.added', 'usage.added', 'usage.added', 'ping', 'noise'];
    announce(Array.from({ length: count }, () => history.use(random.pick(types), traits())));
    return;
  }
  for (let index = 0; index < count; index++) {
    const type = random.pick(['invoice.updated', 'invoice.updated', 'invoice.paid', 'invoice.paid', 'note.added']);
    const customer = random.pick(CUSTOMERS[object - 1]);
    announce([
      source === 'stripe'
        ? history.changeCustomer(`cus_${object}`, traits())
        : history.bill(`in_${object}`, type, random.pick(FILLER_BYTES), { ...traits(), customer, shop }),
    ]);
    await world.sleep(random.pick([0, 50, 700]));
  }
}

/** Sends an event that could be mistaken: this one under a new id, or another under its id. */
export function echo({ world, history, providers }: Market, fact: Fact): void {
  const { random } = world;
  const next =
    fact.occurrence && random.chance(0.8)
      ? history.copyOf(fact)
      : history.namesakeOf(fact, random.pick(DIFFERENCES), random.chance(0.6));
  // Half of Stripe's are left for a poll to find.
  if (next && (next.source !== 'stripe' || random.chance(0.5))) providers.announce([next]);
}
