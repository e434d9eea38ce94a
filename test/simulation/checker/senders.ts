import type { StoredEvent } from '../../../lib/store/event-item';
import type { Process } from '../../../virtual-aws/process';
import { MINUTE, SECOND } from '../../../virtual-aws/scheduler';
import type { Call } from '../../../virtual-aws/wire';
import type { World } from '../../../virtual-aws/world';
import { EXPIRED_KEY, type Fact, OTHER_TENANTS_KEY, type Request, type SigningKey, type Truth } from '../truth';

/** Holds each reply against who really signed the request, and with which secret (P1, P2). */
export class Senders {
  constructor(
    private readonly world: World,
    private readonly truth: Truth,
  ) {}

  applied({ service, operation, input, caller }: Call): void {
    const { forgery } = (caller.job ?? {}) as Partial<Request>;
    const isForged = forgery !== undefined && forgery !== EXPIRED_KEY;
    const readsSecret =
      service === 'secrets' || operation === 'Decrypt' || (operation === 'GetItem' && input.Key.pk.S.startsWith('a-'));
    this.world.require(
      !isForged || readsSecret,
      'forgery-causes-nothing',
      `a request with ${forgery} caused a ${operation}`,
    );
  }

  answered({ signer, forgery, keyEndsAtMs = Infinity }: Request, status: number, process: Process): void {
    const { world, truth } = this;
    // A process that cannot read the secret has not heard of a rotation or a removal.
    const isCutOff = process.secretFailedAtMs >= process.startedAtMs - 3 * SECOND;
    const removedAtMs = truth.removedAtMs.get(signer);
    const [isRefused, isAccepted] = [401, 200].map((wanted) => status === wanted || status === 503);
    const what = `a request with ${forgery} got ${status}`;
    if (forgery === EXPIRED_KEY) {
      world.count('expired secrets tried');
      if (status === 401) world.count('expired secrets refused');
      world.require(status === 401 || isCutOff, 'overlap-ends', what);
    } else if (forgery) {
      world.count(`forgeries answered ${status}`);
      if (forgery === OTHER_TENANTS_KEY) {
        world.count("requests under another tenant's secret");
        world.require(isRefused, 'tenant-has-own-secret', what);
      } else world.require(isRefused, 'forgery-refused', what);
    } else if (removedAtMs !== undefined) {
      if (process.startedAtMs < removedAtMs + MINUTE) return;
      world.count('requests of a removed tenant');
      world.require(status === 401 || isCutOff, 'removal-takes-hold', `${signer} was removed, and got ${status}`);
    } else if (truth.keys[signer].length === 1) {
      world.require(isAccepted, 'authentic-accepted', `an authentic request got ${status}`);
    } else if (world.nowMs < keyEndsAtMs) {
      world.require(isAccepted, 'rotation-loses-nothing', `an authentic request got ${status} after a rotation`);
    }
  }

  stored(fact: Fact, event: StoredEvent, { signer, key }: Request): void {
    const { world } = this;
    world.count('events stored from a webhook');
    const newerKeys = this.truth.keys[signer].toReversed().indexOf(key as SigningKey);
    if (newerKeys > 0) world.count('events under a previous secret');
    if (newerKeys > 1) world.count('events under a secret before the previous');
    world.require(
      event.secretGeneration === key?.generation,
      'generation-named',
      `${fact.id} names the wrong secret generation`,
    );
    if (!fact.shop) return;
    world.count("tenants' events");
    if (newerKeys > 0) world.count("events under a tenant's previous secret");
    world.require(
      event.tenant === fact.shop,
      'url-names-tenant',
      `${fact.id} of ${fact.shop} is stored for ${event.tenant}`,
    );
  }
}
