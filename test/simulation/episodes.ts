// What an operator does in several steps, with the traffic that gets in its way. Storms and stories share these.
import { MINUTE, SECOND } from '../../virtual-aws/scheduler';
import { ACCOUNTS, NEW_SHOP, SHOPS, type Signer } from './config';
import type { Stage } from './stage';
import { burst, FILLER_BYTES } from './traffic';
import { type Erasure, type Fact, RENUMBERED, TYPO_PREFIX, tenantOf } from './truth';

const QUIET_CUSTOMERS = ['cus_7', 'cus_8', 'cus_9'];

export async function rotate({ world, operator, truth, providers, history }: Stage, signer: Signer): Promise<void> {
  world.count('rotations');
  const typos = world.random.pick([0, 0, 1, 1, 3]);
  if (typos > 0) world.count('rotations after a typo');
  for (let typo = 0; typo < typos; typo++) {
    await operator.setSecret(signer, TYPO_PREFIX);
    await world.sleep(world.random.between(0, 15 * SECOND));
  }
  await operator.setSecret(signer);
  if (signer === 'feed') providers.announce([history.use('usage.added')]);
  if (signer === 'shop-a') providers.announce([history.bill('in_1', 'invoice.updated', 0, { shop: signer })]);
  await world.sleep((truth.keys[signer].at(-1)?.adoptedAtMs ?? 0) + 30 * SECOND - world.nowMs);
  if (world.random.chance(0.3)) await operator.retireSecret(signer);
}

/** A name that ingest has just found unknown becomes a tenant, who sends a second later, and goes on after its removal. */
export async function addAndRemoveTenant(stage: Stage): Promise<void> {
  const { world, history, providers, operator } = stage;
  const send = (): void => providers.deliver([history.bill('in_1', 'invoice.paid', 0, { shop: NEW_SHOP })]);
  for (const forger of SHOPS) await providers.impersonate(NEW_SHOP, forger);
  await operator.setSecret(NEW_SHOP);
  await world.sleep(SECOND);
  send();
  await world.sleep(world.random.between(SECOND, 30 * SECOND));
  await operator.removeTenant(NEW_SHOP);
  await world.sleep(MINUTE);
  send();
}

/** Erases an object while an older and a newer event of it are still on their way. */
export async function eraseAmidEvents(stage: Stage): Promise<void> {
  const { world, history, providers, operator, settings } = stage;
  const { random } = world;
  const [older, latest, newer] = [1, 2, 3].map(() =>
    history.bill('in_3', 'invoice.updated', random.pick(FILLER_BYTES), { customer: 'bob' }),
  ) as Fact[];
  providers.announce([latest]);
  await world.sleep(random.between(0, 20 * SECOND));
  const erasing = settings.subjects ? eraseOwnerOf(stage, latest) : operator.eraseObject(latest);
  for (const fact of random.chance(0.5) ? [older, newer] : [newer, older]) {
    await world.sleep(random.pick([0, 100, 5 * SECOND]));
    providers.announce([fact]);
  }
  await erasing;
}

/** Erases the event's subject, or its whole tenant if it has none. */
export async function eraseOwnerOf({ settings, checker, operator }: Stage, fact: Fact): Promise<void> {
  const subject = settings.subjects ? fact.subject : undefined;
  const erasure: Erasure = { source: fact.source, tenant: tenantOf(fact) as string, subject };
  const requireGone = checker.erasures.expect(erasure);
  await operator.eraseAll(erasure);
  requireGone();
}

/** An invoice's versions start again, and the operator resets it. */
export async function renumber({ world, history, providers, operator, checker }: Stage): Promise<void> {
  history.renumber(RENUMBERED, 1_000);
  for (const old of [1, 2].map(() => history.bill(RENUMBERED, 'note.added'))) providers.deliver([old]);
  await world.sleep(world.random.between(SECOND, 20 * SECOND));
  await operator.reset('billing', `north::${RENUMBERED}`);
  if (!checker.table.objectNamed(RENUMBERED)?.isReset) return;
  history.renumber(RENUMBERED, 0);
  for (const fact of [1, 2].map(() => history.bill(RENUMBERED, 'note.added'))) providers.announce([fact]);
}

/** Stripe's customers change while they are listed. */
export async function backfill(stage: Stage): Promise<void> {
  const { world, history, operator, checker, truth } = stage;
  if (!truth.hasBackfilled) for (const id of QUIET_CUSTOMERS) history.addQuietly(id);
  const changing = world.sleep(world.random.between(0, 8 * SECOND)).then(() => burst(stage, 'stripe'));
  const isComplete = await operator.backfill();
  await changing;
  // Erasing their tenant would rightly keep them out.
  if (isComplete && !truth.erasures.some(({ tenant, subject }) => tenant === ACCOUNTS.cus_1 && !subject))
    checker.refreshes.requireListed(QUIET_CUSTOMERS.map((id) => `${ACCOUNTS.cus_1}:customer:${id}`));
}

export async function replayObjects({ checker, operator, settings }: Stage, destination: string): Promise<void> {
  const requireWhole = checker.refreshes.expectReplay('billing');
  const isFiltered = settings.filters && destination === 'mailer';
  if ((await operator.replayObjects(destination)) && !isFiltered) requireWhole();
}

/** Merges the inbox's own backup into it, when it has moved on and while more comes. */
export async function restoreLater(stage: Stage, afterMs: number): Promise<void> {
  const { world, operator } = stage;
  await Promise.all([burst(stage), operator.backUp('backup')]);
  await world.sleep(afterMs);
  await Promise.all([burst(stage), operator.restore('backup')]);
  world.count('restores into a running inbox');
}
