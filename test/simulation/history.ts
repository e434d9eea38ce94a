import { SECOND } from '../../virtual-aws/scheduler';
import type { World } from '../../virtual-aws/world';
import type { StripeApi } from '../support/stripe-api';
import { ACCOUNTS, type Shop, type SourceName } from './config';
import { type Difference, differenceOf, type Fact, type Truth } from './truth';

/** What a body holds. The billing system's is also the state of its invoice. */
interface Payload extends Pick<Fact, 'type' | 'account' | 'line' | 'occurrence' | 'wanted' | 'quiet'> {
  readonly id: string;
  readonly ref: string;
  readonly invoice?: string;
  readonly customer?: string;
  readonly version?: number;
  readonly filler?: string;
}

export type Traits = Partial<Pick<Payload, 'occurrence' | 'wanted' | 'quiet' | 'customer'>> & { readonly shop?: Shop };

const USUAL = { wanted: true, quiet: false };

/** Makes things happen at the providers, and records them. It sends nothing. */
export class History {
  private readonly versions = new Map<string, number>();

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
    private readonly stripe: StripeApi,
  ) {}

  /** 9 KB of filler puts a body in S3, and 18 KB its snapshot too. */
  bill(invoice: string, type: string, fillerBytes = 0, { shop, ...traits }: Traits = {}): Fact {
    const filler = this.world.random.text(fillerBytes);
    const payload = { ...this.fresh(type), ...traits, ...this.nextOf(invoice, shop), filler };
    return this.record(shop ? 'shops' : 'billing', payload, shop);
  }

  /** The invoice's next event has the version after this one. */
  renumber(invoice: string, version: number): void {
    this.versions.set(invoice, version);
  }

  /** A customer of whom no event tells. */
  addQuietly(id: string): void {
    this.stripe.setObject({ id, object: 'customer', balance: this.nextVersion(id), livemode: false }, ACCOUNTS.cus_1);
  }

  use(type: string, traits: Traits = {}): Fact {
    return this.record('feed', { ...this.fresh(type), ...traits });
  }

  /** `listedAfterMs` is how late Stripe's API shows the event. */
  changeCustomer(
    id: string,
    { listedAfterMs, under, ...traits }: Traits & { listedAfterMs?: number; under?: string } = {},
  ): Fact {
    const { random } = this.world;
    const state = { id, object: 'customer', balance: this.nextVersion(id), livemode: false };
    const type = state.balance === 1 ? 'customer.created' : 'customer.updated';
    const event = this.stripe.emit(type, state, {
      // Ids that do not sort by time, so that the winner of a tie is not always the later event.
      id: under ?? `evt_${random.between(100, 999)}${this.truth.facts.size}`,
      lagMs: listedAfterMs ?? random.between(0, 20 * SECOND),
      account: ACCOUNTS[id],
    });
    // Only the list of events lags.
    this.stripe.setObject(state, ACCOUNTS[id]);
    // In place, so that the API lists these fields too.
    const payload = Object.assign(event, USUAL, traits, { ref: under ? this.refUnder(under) : event.id });
    return this.record('stripe', payload, undefined, {
      id,
      version: event.created,
      rank: state.balance === 1 ? 0 : 1,
      state,
    });
  }

  /**
   * Another event under this one's id. With `ties`, it has the same object and version, unless its tenant differs.
   * Stripe's differ by account, and each account lists an id once, so there may be none.
   */
  namesakeOf(first: Fact, by: Difference, ties = false): Fact | undefined {
    const { source, providerId, shop } = first;
    if (shop && by === 'tenant') return this.twinOf(first, shop === 'shop-a' ? 'shop-b' : 'shop-a');
    const others = [...this.truth.facts.values()].filter((other) => other.providerId === providerId);
    if (first.isGarbled || (source === 'stripe' && others.length > 1)) return undefined;
    if (source === 'stripe')
      return this.changeCustomer(first.object?.id === 'cus_2' ? 'cus_3' : 'cus_2', { under: providerId });

    const known: Payload = JSON.parse(first.body);
    const { invoice, account, type } = known;
    const isSouthern = account === 'south';
    const otherType = !invoice ? 'usage.voided' : type === 'invoice.paid' ? 'invoice.updated' : 'invoice.paid';
    const changed = { tenant: { account: isSouthern ? 'north' : 'south' }, type: { type: otherType }, distinct: {} }[
      by
    ];
    const nextInvoice = by === 'tenant' ? (isSouthern ? 'in_1' : 'in_3') : ties ? undefined : invoice;
    const next = invoice && nextInvoice ? this.nextOf(nextInvoice, shop) : {};
    const payload = { ...known, ...changed, ...next, ref: this.refUnder(providerId), occurrence: undefined };
    const isDifferent = others.every((other) => differenceOf(other, payload));
    return this.record(source, isDifferent ? payload : { ...payload, line: others.length + 1 }, shop);
  }

  /** Another shop's event with this one's id, type, account, occurrence and invoice. Each shop has one at most. */
  twinOf({ body }: Fact, shop: Shop): Fact | undefined {
    const known: Payload = JSON.parse(body);
    const facts = [...this.truth.facts.values()];
    if (facts.some(({ providerId }) => providerId === `${shop}:${known.id}`)) return undefined;
    const isTaken = facts.some(({ occurrence }) => occurrence === `${shop}:${known.occurrence}`);
    const own = { ref: this.refUnder(known.id), occurrence: isTaken ? undefined : known.occurrence };
    return this.record('shops', { ...known, ...this.nextOf(known.invoice as string, shop), ...own }, shop);
  }

  /** The same occurrence under a new id. */
  copyOf({ source, body, shop }: Fact): Fact {
    const { id, ref } = this.fresh('');
    return this.record(source, { ...JSON.parse(body), id, ref }, shop);
  }

  garble(source: 'billing' | 'feed', fillerBytes = 0): Fact {
    const { random } = this.world;
    const { id, ref } = this.fresh('');
    const start = `{"id":"${id}","ref":"${ref}","type":"invoice.paid","filler":"${random.text(fillerBytes)}`;
    const end = random.pick(['', '\t"}', `","deep":${'['.repeat(201)}${']'.repeat(201)}}`]);
    return this.add({ source, id, providerId: id, type: 'unknown', body: start + end, isGarbled: true });
  }

  private record(source: SourceName, payload: Payload, shop?: Shop, object = objectIn(payload, shop)): Fact {
    const { ref, id, type, account, line, occurrence, wanted, quiet, customer } = payload;
    const body = JSON.stringify(payload, undefined, this.world.random.pick([0, 2]));
    const own = (name: string): string => (shop ? `${shop}:${name}` : name);
    const subject = source === 'stripe' ? object?.id : customer;
    return this.add({
      ...{ source, shop, id: ref, providerId: own(id), occurrence: occurrence && own(occurrence) },
      ...{ type, account, subject, line, wanted, quiet, body, object },
    });
  }

  private add(known: Omit<Fact, 'atMs' | 'poisons'>): Fact {
    const { world } = this;
    const { source, id, type, object, occurrence } = known;
    const poisons: Fact['poisons'] = world.strikes('handler always fails')
      ? {
          destination: world.random.pick(['ledger', 'ledger', 'mailer', 'receipt', 'route', 'route']),
          how: world.random.pick(['throws', 'gives up', 'hangs', 'kills its process'] as const),
        }
      : undefined;
    const fact = { ...known, atMs: world.nowMs, poisons };
    this.truth.facts.set(id, fact);
    world.count('events');
    const about = [`${source} ${type}`, object && `${object.id} at ${object.version}`, occurrence];
    world.note('provider', `${id} happens: ${about.filter(Boolean).join(', ')}`);
    return fact;
  }

  private fresh(type: string): Payload {
    const id = `evt_${this.truth.facts.size + 1}`;
    return { id, ref: id, type, account: 'north', line: 1, ...USUAL };
  }

  private refUnder(providerId: string): string {
    return `${providerId}#${this.truth.facts.size + 1}`;
  }

  private nextOf(invoice: string, shop?: Shop): Pick<Payload, 'account' | 'invoice' | 'version'> {
    // Every shop claims to be the first.
    const account = shop ? 'shop-a' : invoice === 'in_3' ? 'south' : 'north';
    return { account, invoice, version: this.nextVersion(nameOf(invoice, shop)) };
  }

  private nextVersion(id: string): number {
    const version = (this.versions.get(id) ?? 0) + 1;
    this.versions.set(id, version);
    return version;
  }
}

function nameOf(invoice: string, shop: Shop | undefined): string {
  return shop ? `${shop}::${invoice}` : invoice;
}

function objectIn(payload: Payload, shop: Shop | undefined): Fact['object'] {
  const { invoice, version = 0 } = payload;
  return invoice === undefined ? undefined : { id: nameOf(invoice, shop), version, rank: 0, state: payload };
}
