import { createHmac } from 'node:crypto';
import { MINUTE, SECOND } from '../../virtual-aws/scheduler';
import type { World } from '../../virtual-aws/world';
import { StripeApi, stripeError } from '../support/stripe-api';
import { GATEWAY_URL, isShop, OVERLAP_MS, SHOPS, type Shop, type Signer, SOURCES } from './config';
import {
  EXPIRED_KEY,
  type Fact,
  OTHER_TENANTS_KEY,
  type Request,
  type SigningKey,
  signerOf,
  type Truth,
} from './truth';

/** A secret is read again at most every two seconds, so a provider that switched at once could be refused. */
const KEY_HANDOVER_MS = 10 * SECOND;
/** A tenant's overlap begins when the command reads the clock, which is before its write applies. */
const SLOWEST_WRITE_MS = 10 * SECOND;
const RETRY_WAITS_MS = [5 * SECOND, 30 * SECOND, 2 * MINUTE];

/** Resolves to the status, or to nothing when no reply came. */
export type Post = (request: Request) => Promise<number | undefined>;

/** A billing system with numbered versions, shops that bill alike, a feed of batches, Stripe with its API, and a forger. */
export class Providers {
  readonly stripe: StripeApi;
  /** Webhooks that are still to be sent or retried. */
  outstanding = 0;

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
    private readonly post: Post,
  ) {
    this.stripe = new StripeApi(() => world.nowMs);
    this.stripe.maxPageSize = 2;
    this.stripe.addEndpoint(`${GATEWAY_URL}/webhooks/stripe`, ['*'], { isConnect: true });
    this.stripe.intercept = () =>
      world.strikes('provider API error') ? stripeError(world.random.pick([429, 500]), 'Try again') : undefined;
  }

  /** Sends as providers do: late, twice, again after a failure, or never. */
  announce(facts: readonly Fact[]): void {
    const { world } = this;
    if (world.strikes('webhook dropped')) {
      world.note('provider', `never sends ${idsOf(facts)}`);
      return;
    }
    const delayMs = (): number => (world.strikes('webhook delayed') ? world.random.between(0, 90 * SECOND) : 0);
    this.deliver(facts, delayMs());
    while (world.strikes('webhook doubled'))
      this.deliver(facts, world.random.pick([0, delayMs(), world.random.between(0, 6 * MINUTE)]));
  }

  deliver(facts: readonly Fact[], delayMs = 0): void {
    this.outstanding++;
    this.world.spawn(delayMs, async () => {
      for (const waitMs of [0, ...RETRY_WAITS_MS]) {
        await this.world.sleep(waitMs);
        if ((await this.post(this.request(facts))) === 200) break;
      }
      this.outstanding--;
    });
  }

  async forge(): Promise<void> {
    const { random, nowMs } = this.world;
    const signer = random.pick([...SOURCES, ...SHOPS.filter((shop) => this.truth.keys[shop].length > 0)]);
    const key = this.keyOf(signer);
    const body = this.forgedBody();
    const signed = (secret: string, atMs = nowMs) => this.headers(signer, secret, body, atMs);
    const stranger = this.keyOf(signer === 'billing' ? 'feed' : 'billing');
    const forgeries: Record<string, Pick<Request, 'headers' | 'body'>> = {
      'no signature': { headers: {}, body },
      'a guessed secret': { headers: signed('whsec_guess'), body },
      "another source's secret": { headers: signed(stranger.value), body },
      'a changed body': { headers: signed(key.value), body: body.replace('paid', 'void') },
      'a space added to the body': { headers: signed(key.value), body: body.replace(':', ': ') },
      'a time 302 s old': { headers: signed(key.value, nowMs - 302 * SECOND), body },
      'a time 330 s ahead': { headers: signed(key.value, nowMs + 330 * SECOND), body },
    };
    const [forgery, request] = random.pick(Object.entries(forgeries));
    await this.post({ ...request, signer, facts: [], forgery });
  }

  /** One tenant signs a request to another's URL, and names itself in the body. The other need not exist. */
  async impersonate(victim: Shop, forger: Shop): Promise<void> {
    const body = this.forgedBody(forger);
    const headers = this.headers(forger, this.keyOf(forger).value, body, this.world.nowMs);
    await this.post({ signer: victim, headers, body, facts: [], forgery: OTHER_TENANTS_KEY });
  }

  /** A real event, since an inbox that cannot read its secret may rightly let this one in. */
  async useExpiredKeys(signer: Signer): Promise<void> {
    const keys = this.truth.keys[signer];
    const expired = keys.filter((_, index) => (keys[index + 1]?.setAtMs ?? Infinity) + OVERLAP_MS <= this.world.nowMs);
    const fact = [...this.truth.facts.values()].findLast((fact) => signerOf(fact) === signer);
    if (fact) for (const key of expired) await this.post({ ...this.request([fact], key), forgery: EXPIRED_KEY });
  }

  private forgedBody(account?: string): string {
    return JSON.stringify({
      id: `forged-${this.world.count('forgeries')}`,
      type: 'invoice.paid',
      account,
      wanted: true,
    });
  }

  private request(facts: readonly Fact[], givenKey?: SigningKey): Request {
    const [{ source, body: only, isGarbled }] = facts as [Fact];
    const signer = signerOf(facts[0] as Fact);
    const key = givenKey ?? this.keyOf(signer);
    const body = source === 'feed' && !isGarbled ? `{"events": [${facts.map(({ body }) => body).join(', ')}]}` : only;
    const keys = this.truth.keys[signer];
    const endsAtMs = (keys[keys.indexOf(key) + 1]?.setAtMs ?? Infinity) + OVERLAP_MS;
    return {
      signer,
      body,
      facts,
      key,
      keyEndsAtMs: endsAtMs - (isShop(signer) ? SLOWEST_WRITE_MS : 0),
      headers: this.headers(signer, key.value, body, this.world.nowMs),
    };
  }

  // Not the inbox's own signer, which would share its mistakes.
  private headers(signer: Signer, secret: string, body: string, atMs: number): Record<string, string> {
    const seconds = Math.floor(atMs / SECOND);
    const digest = createHmac('sha256', secret).update(`${seconds}.${body}`).digest('hex');
    return {
      'content-type': 'application/json',
      'x-delivery': `delivery-${this.world.count('requests')}`,
      [signer === 'stripe' ? 'stripe-signature' : 'x-signature']: `t=${seconds},v1=${digest}`,
    };
  }

  private keyOf(signer: Signer): SigningKey {
    const { nowMs, random } = this.world;
    const [newest, older] = this.truth.keys[signer].filter(({ isTypo }) => !isTypo).reverse() as [
      SigningKey,
      SigningKey?,
    ];
    if (!older || nowMs >= newest.adoptedAtMs) return newest;
    return nowMs < newest.setAtMs + KEY_HANDOVER_MS ? older : random.pick([older, newest]);
  }
}

export function idsOf(facts: readonly Fact[]): string {
  return facts.map(({ id }) => id).join(', ');
}
