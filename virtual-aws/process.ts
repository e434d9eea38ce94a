import type { Aws } from '../lib/runtime/aws';
import type { LogEntry } from '../lib/runtime/log';
import type { Runtime } from '../lib/runtime/runtime';
import { systemRuntime } from '../lib/runtime/system';
import { TENANT_PREFIX } from '../lib/store/schema';
import type { Cloud } from './cloud';
import { send } from './edge';
import type { Call, Wire } from './wire';
import type { World } from './world';

/** What a process can reach. */
export interface Surroundings {
  readonly world: World;
  readonly cloud: Cloud;
  readonly fetch: typeof fetch;
  onLog(entry: LogEntry): void;
  describe(call: Call): string;
}

/** A Lambda's execution environment, or a run of the CLI. After a crash, none of its code runs again. */
export class Process {
  readonly runtime: Runtime;
  isAlive = true;
  isSpared = false;
  job: unknown;
  startedAtMs = 0;
  /** When a read of a secret last failed. */
  secretFailedAtMs = 0;
  private onCrash?: () => void;

  constructor(
    private readonly around: Surroundings,
    readonly name: string,
    readonly release: number,
  ) {
    const { world } = around;
    const s3 = this.client('s3');
    const clients = { dynamodb: this.client('dynamodb'), sqs: this.client('sqs'), secrets: this.client('secrets') };
    const aws = {
      ...clients,
      s3: async () => s3,
      kms: () => this.client('kms'),
      outbound: { virtualClient: this.client('lambda') },
    } as Aws;
    const { lifetimes, hints } = systemRuntime(name, aws, { cliFlags: '' });
    this.runtime = {
      aws,
      lifetimes,
      hints,
      endProcess: () => this.crash('ends itself'),
      clock: { now: () => world.nowMs, sleep: (ms, signal) => this.sleep(ms, signal) },
      random: world.random.next,
      token: () => world.random.text(12),
      fetch: async (input, init) => {
        await this.sleep(world.random.between(20, 400), init?.signal ?? undefined);
        const response = await around.fetch(input, init);
        await this.sleep(world.random.between(20, 400), init?.signal ?? undefined);
        return response;
      },
      log: (entry) => {
        if (!this.isAlive) return;
        const { message, eventId, destination, reason, detail, level } = entry;
        if (level !== 'info' || eventId)
          world.note(name, `logs ${[message, eventId, destination, reason, detail].filter(Boolean).join(' | ')}`);
        around.onLog(entry);
      },
    };
  }

  /** Resolves to undefined if the process crashes or runs out of time first. */
  run<T>(job: unknown, timeoutMs: number, work: () => Promise<T>): Promise<T | undefined> {
    const { world } = this.around;
    this.job = job;
    this.startedAtMs = world.nowMs;
    const cancel = world.after(timeoutMs, () => this.crash('runs out of time'));
    return new Promise<T | undefined>((resolve) => {
      this.onCrash = () => resolve(undefined);
      work().then(resolve, (error) => {
        const failure = { level: 'error', message: 'uncaught', detail: `${error.name}: ${error.message}` } as const;
        this.runtime.log(failure);
        resolve(undefined);
      });
    }).finally(cancel);
  }

  crash(how = 'crashes'): void {
    if (!this.isAlive) return;
    this.around.world.note(this.name, how);
    this.isAlive = false;
    this.onCrash?.();
  }

  private readonly resume = (work: () => void): void => {
    if (this.isAlive) work();
  };

  private sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => {
        cancel();
        reject(signal?.reason);
      };
      const cancel = this.around.world.after(ms, () => {
        signal?.removeEventListener('abort', abort);
        this.resume(resolve);
      });
      signal?.addEventListener('abort', abort, { once: true });
    });
  }

  private client(service: Call['service']) {
    const line = { ...this.around, crash: () => this.crash(), resume: this.resume };
    return {
      send: (command: { input: Wire }): Promise<Wire> => {
        if (!this.isAlive) return new Promise(() => undefined);
        const operation = command.constructor.name.replace(/Command$/, '');
        // The SDK makes this token once, and keeps it across its retries.
        const token = operation === 'PutSecretValue' && { ClientRequestToken: this.runtime.token() };
        const caller = { name: this.name, release: this.release, job: this.job, isSpared: this.isSpared };
        const reply = send(line, { service, operation, input: { ...token, ...command.input }, caller });
        const isOfTenant = command.input.Key?.pk?.S?.startsWith(TENANT_PREFIX);
        if (service !== 'secrets' && service !== 'kms' && !isOfTenant) return reply;
        return reply.catch((error) => {
          if (error.name !== 'ResourceNotFoundException') this.secretFailedAtMs = line.world.nowMs;
          throw error;
        });
      },
    };
  }
}
