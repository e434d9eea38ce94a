import { Lanes } from '../../lib/lanes/lanes';
import { describeError } from '../../lib/model/errors';
import { sourcesAmong } from '../../lib/model/pauses';
import { planBackfill } from '../../lib/operations/backfill';
import { startBackup } from '../../lib/operations/backup/backup';
import { planRestore } from '../../lib/operations/backup/restore';
import { planDiscard } from '../../lib/operations/discard';
import { NothingToErase, planErase } from '../../lib/operations/erase';
import type { EraseTarget } from '../../lib/operations/erase-scope';
import type { EventFilter } from '../../lib/operations/event-filter';
import { type Inbox, openInbox, sourceNamed } from '../../lib/operations/inbox';
import { planReset } from '../../lib/operations/objects';
import { pause, pauseSource, resume, resumeSource } from '../../lib/operations/pause';
import { planRedrive, planReplay } from '../../lib/operations/replay';
import { planObjectReplay } from '../../lib/operations/replay-objects';
import { type NamedSecret, secretNamed } from '../../lib/operations/secrets';
import { removeTenant } from '../../lib/operations/tenants';
import { RESOURCES } from '../../virtual-aws/cloud';
import { files } from '../../virtual-aws/host';
import type { FunctionName } from '../../virtual-aws/lambda';
import { Process, type Surroundings } from '../../virtual-aws/process';
import { HOUR, SECOND } from '../../virtual-aws/scheduler';
import { isShop, nameIn, type Shop, type Signer, type SourceName } from './config';
import type { Deployment } from './deployment';
import type { Command, Erasure, Fact, Truth } from './truth';

/** An event as the inbox lists it. */
export type Listed = Pick<Fact, 'source' | 'id'>;

/** Resolves to false if something is left to do. */
type Work = (inbox: Inbox) => Promise<unknown>;

const TRIES_UNDER_FAULTS = 3;

/**
 * Someone at the CLI. Each command is a process of its own, which meets the same faults as the Lambdas.
 * Destinations are given by their first names, and typed as the deployed config has them.
 */
export class Operator {
  running = 0;

  constructor(
    private readonly around: Surroundings,
    private readonly truth: Truth,
    private readonly deployment: Deployment,
  ) {}

  setSecret(signer: Signer, prefix = 'whsec_', value = `${prefix}${this.around.world.random.text(9)}`): Promise<void> {
    const name = isShop(signer) ? 'secrets set --tenant' : 'secrets set';
    return this.insist(name, signer, (inbox) => signingSecretOf(inbox, signer).set(value));
  }

  async removeTenant(shop: Shop): Promise<void> {
    this.truth.removedAtMs.set(shop, Infinity);
    await this.insist('tenants remove', shop, (inbox) => removeTenant(inbox, 'shops', shop));
    this.truth.removedAtMs.set(shop, this.around.world.nowMs);
  }

  setApiKey(key: string): Promise<void> {
    return this.insist('secrets set --api', 'stripe', (inbox) =>
      inbox.secretAdmin.set(inbox.store.secrets.apiKeyRef(sourceNamed(inbox, 'stripe')), key),
    );
  }

  setDatabase(): Promise<void> {
    return this.insist('secrets set', 'shop', (inbox) =>
      inbox.secretAdmin.set(inbox.store.secrets.valueRef({ name: 'shop' }), 'postgres://app:whsec_1@db/shop'),
    );
  }

  setEndpointSecret(destination: string, value: string): Promise<void> {
    return this.insist('secrets set', destination, (inbox) => secretNamed(inbox, destination).set(value));
  }

  /** The next release reaches the functions in any order, each up to `maxGapMs` after the one before. */
  async deploy(maxGapMs: number): Promise<void> {
    const { world } = this.around;
    const { release } = this.deployment;
    world.count('command: deploy');
    const cleanUp = this.deployment.createQueues(release.processor + 1);
    for (const left = Object.keys(release) as FunctionName[]; left.length > 0; ) {
      const [name] = left.splice(world.random.between(0, left.length - 1), 1) as [FunctionName];
      world.note('operator', `deploys release ${++release[name]} of ${name}`);
      await world.sleep(world.random.between(0, maxGapMs));
    }
    cleanUp();
  }

  async retireSecret(signer: Signer): Promise<void> {
    await this.command('secrets retire', signer, (inbox) => signingSecretOf(inbox, signer).retire());
  }

  async pauseFor(destination: string, forMs: number): Promise<void> {
    const { world } = this.around;
    await this.insist('pause', destination, (inbox) => pause(inbox, nameIn(inbox.config, destination)));
    this.truth.pausedSinceMs.set(destination, world.nowMs);
    await world.sleep(forMs);
    this.truth.pausedSinceMs.delete(destination);
    await this.insist('resume', destination, (inbox) => resume(inbox, nameIn(inbox.config, destination)));
  }

  async pauseSourceFor(source: SourceName, forMs: number): Promise<void> {
    const { world } = this.around;
    await this.pauseSource(source);
    this.truth.pausedSinceMs.set(source, world.nowMs);
    await world.sleep(forMs);
    this.truth.pausedSinceMs.delete(source);
    await this.resumeSource(source);
  }

  pauseSource(source: SourceName): Promise<void> {
    return this.insist('pause --source', source, (inbox) => pauseSource(inbox, source));
  }

  resumeSource(source: SourceName): Promise<void> {
    return this.insist('resume --source', source, (inbox) => resumeSource(inbox, source));
  }

  /** For the pauses that a restore has brought back. */
  resumeAll(): Promise<void> {
    return this.insist('status', '', async (inbox) => {
      const { paused } = await inbox.store.control.pauses();
      for (const source of sourcesAmong(paused)) await resumeSource(inbox, source);
      for (const name of paused) if (name in inbox.config.destinations) await resume(inbox, name);
    });
  }

  async replay(filter: EventFilter): Promise<void> {
    if (filter.id) this.truth.replayedById.add(filter.id);
    await this.command('events replay', JSON.stringify(filter), async (inbox) =>
      (
        await planReplay(inbox, {
          ...filter,
          destination: filter.destination && nameIn(inbox.config, filter.destination),
        })
      ).apply(),
    );
  }

  /** Only `mailer` and `route` may run again: the others have committed writes, which a rerun refuses to repeat. */
  async rerun({ source, id }: Listed, destination: string): Promise<void> {
    this.truth.replayedById.add(id);
    if (destination === 'mailer') this.truth.reruns.set(id, (this.truth.reruns.get(id) ?? 0) + 1);
    await this.command('events replay --rerun', `${id} ${destination}`, async (inbox) =>
      (
        await planReplay(inbox, { source, id, destination: nameIn(inbox.config, destination) }, { rerun: true })
      ).apply(),
    );
  }

  /** Stands for a sweep that read the event just before a worker claimed it. */
  async nudge({ source, id }: Listed, destination: string): Promise<void> {
    await this.command('nudge', id, async (inbox) => {
      const event = await inbox.store.events.get(source, id);
      if (event) await new Lanes(inbox, inbox.store).nudge(event, { names: [destination], sidelined: [] });
    });
  }

  async redrive(): Promise<void> {
    await this.command('dlq redrive', '', async (inbox) => (await planRedrive(inbox)).apply());
  }

  redriveInAwsConsole(): void {
    this.around.world.count('command: redrive in the AWS console');
    this.around.world.note('operator', 'redrives the DLQ in the AWS console');
    this.around.cloud.sqs.redrive();
  }

  async discard({ source, id }: Listed): Promise<void> {
    this.truth.givenUp.add(id);
    await this.command('events discard', id, async (inbox) => (await planDiscard(inbox, { source, id })).apply());
  }

  async erase({ source, id }: Listed): Promise<void> {
    this.truth.givenUp.add(id);
    this.truth.erased.add(id);
    await this.command('erase', id, (inbox) => eraseWhole(inbox, { source, id }));
  }

  async eraseObject({ source, object }: Fact): Promise<void> {
    if (!object) return;
    this.truth.erasedObjects.add(object.id);
    await this.command('erase --object', object.id, (inbox) => eraseWhole(inbox, { source, object: object.id }));
  }

  eraseAll(erasure: Erasure): Promise<void> {
    this.truth.erasures.push(erasure);
    const name = erasure.subject ? 'erase --subject' : 'erase --tenant';
    return this.persist(name, JSON.stringify(erasure), (inbox) =>
      eraseWhole(inbox, erasure).catch((error) => error instanceof NothingToErase || Promise.reject(error)),
    );
  }

  reset(source: SourceName, object: string): Promise<boolean> {
    return this.command('objects reset', object, async (inbox) => (await planReset(inbox, source, object)).apply());
  }

  /** True if it has listed every customer. */
  backfill(): Promise<boolean> {
    this.truth.hasBackfilled = true;
    return this.command('backfill', 'stripe', async (inbox) => {
      const plan = await planBackfill(inbox, { source: 'stripe', kinds: ['customer'] });
      if (plan.resumes) this.around.world.count('backfills resumed');
      return (await plan.apply()).status === 'complete';
    });
  }

  replayObjects(destination: string): Promise<boolean> {
    return this.command('objects replay', destination, async (inbox) =>
      (await planObjectReplay(inbox, { source: 'billing', destination: nameIn(inbox.config, destination) })).apply(),
    );
  }

  backUp(file: string): Promise<void> {
    return this.persist('backup', file, async (inbox) =>
      files.set(file, Buffer.concat(await startBackup(inbox).stream.toArray())),
    );
  }

  restore(file: string): Promise<void> {
    const { world } = this.around;
    return this.persist('restore', file, async (inbox) => {
      const { events, objects } = await (await planRestore(inbox, file)).apply();
      for (const [what, counts] of Object.entries({ events, objects }))
        for (const how of ['added', 'merged', 'kept'] as const) world.count(`${what} ${how} by a restore`, counts[how]);
      return events.busy === 0;
    });
  }

  private async insist(name: string, argument: string, work: Work): Promise<void> {
    const ignoringResult: Work = async (inbox) => void (await work(inbox));
    while (!(await this.command(name, argument, ignoringResult))) await this.around.world.sleep(3 * SECOND);
  }

  /** For a command of so many calls that under faults it might never get through them all. */
  private async persist(name: string, argument: string, work: Work): Promise<void> {
    const { world } = this.around;
    // All tries are one command, since the last must finish what the others began.
    const job: Command = { command: name, startedAtMs: world.nowMs };
    for (let tries = 1; !(await this.run(job, argument, work, tries > TRIES_UNDER_FAULTS)); tries++) {
      world.count(`${name} run again`);
      await world.sleep(3 * SECOND);
    }
  }

  /** False when it failed, crashed or left something to do. */
  private command(name: string, argument: string, work: Work): Promise<boolean> {
    return this.run({ command: name, startedAtMs: this.around.world.nowMs }, argument, work);
  }

  private async run(job: Command, argument: string, work: Work, isSpared = false): Promise<boolean> {
    const { world } = this.around;
    const release = this.deployment.release.reconciler;
    const process = new Process(this.around, `operator-${world.count('operator starts')}`, release);
    process.isSpared = isSpared;
    const { runtime } = process;
    const inbox = openInbox({
      config: this.deployment.config(release),
      resources: RESOURCES,
      runtime,
      baseUrl: '',
      invokeReconciler: async (task) =>
        (await this.deployment.reconcile(task)) ?? Promise.reject(new Error('the reconciler failed')),
      readIngestLog: () => {
        throw new TypeError('no simulated command should need this');
      },
    });
    world.count(`command: ${job.command}`);
    world.note(process.name, `${job.command} ${argument}`);

    this.running++;
    job.isDone = await process.run(job, HOUR, () =>
      work(inbox).then(
        (result) => result !== false,
        (error) => void runtime.log({ level: 'error', message: 'command-failed', detail: describeError(error) }),
      ),
    );
    process.crash('exits');
    this.running--;
    return job.isDone ?? false;
  }
}

async function eraseWhole(inbox: Inbox, target: EraseTarget): Promise<boolean> {
  const { busy, missed } = await (await planErase(inbox, { ...target, discard: true })).apply();
  return busy + missed === 0;
}

function signingSecretOf(inbox: Inbox, signer: Signer): NamedSecret {
  return isShop(signer) ? secretNamed(inbox, 'shops', { tenant: signer }) : secretNamed(inbox, signer);
}
