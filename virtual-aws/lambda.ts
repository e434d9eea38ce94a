import type { SQSEvent } from 'aws-lambda';
import { createHandler as createIngest } from '../lambdas/ingest';
import { createHandler as createProcessor } from '../lambdas/processor';
import { createHandler as createReconciler } from '../lambdas/reconciler';
import type { InboxConfig } from '../lib/config/resolved';
import { laneQueuesOf } from '../lib/lanes/queues';
import type { Modules } from '../lib/model/modules';
import type { ReconcilerTask } from '../lib/reconcile/task';
import type { Invocation, Resources } from '../lib/runtime/runtime';
import { laneQueueUrl } from '../lib/store/queue';
import { Process, type Surroundings } from './process';
import { MINUTE, SECOND } from './scheduler';
import { DELAY_QUEUE_URL, QUEUE_URL, type QueuedMessage } from './sqs';

const HANDLERS = { ingest: createIngest, processor: createProcessor, reconciler: createReconciler };
export type FunctionName = keyof typeof HANDLERS;
type HandlerOf<Name extends FunctionName> = ReturnType<(typeof HANDLERS)[Name]>;

export interface Stack {
  readonly resources: Resources & { readonly workers: number };
  readonly processorTimeoutMs: number;
  /** What the schedule starts each minute. */
  readonly tasks: readonly ('sweep' | 'polls')[];
  configOf(release: number): InboxConfig;
  modulesOf(process: Process): Modules;
  /** For the trace. */
  nameOf(key: string): string;
}

/** Lambda's part: it runs the three real handlers for requests, messages and the schedule. */
export class Lambda {
  /** A deploy reaches each function at a time of its own. */
  readonly release: Record<FunctionName, number> = { ingest: 1, processor: 1, reconciler: 1 };
  /** Off for the quiet weeks that a run skips. */
  isScheduled = true;
  /** What a processor's first invocation waits for. */
  coldStartMs = 0;
  private readonly configs = new Map<number, InboxConfig>();
  private readonly warm: Record<FunctionName, { process: Process; handler: unknown }[]> = {
    ingest: [],
    processor: [],
    reconciler: [],
  };

  constructor(
    protected readonly around: Surroundings,
    private readonly stack: Stack,
  ) {
    around.cloud.sqs.onReady = () => this.takeMessages();
    around.cloud.triggers.onChange = () => this.takeMessages();
    this.createQueues(1);
  }

  config(release: number): InboxConfig {
    const config = this.configs.get(release) ?? this.stack.configOf(release);
    this.configs.set(release, config);
    return config;
  }

  /** What CloudFormation does before it updates the functions. Gives the clean-up that follows. */
  createQueues(release: number): () => void {
    const { sqs, triggers } = this.around.cloud;
    const { resources } = this.stack;
    const wanted = new Map([QUEUE_URL, DELAY_QUEUE_URL].map((url) => [url, resources.workers]));
    for (const { suffix, workers, maxReceiveCount } of laneQueuesOf(
      this.config(release).destinations,
      resources.workers,
    )) {
      sqs.create(laneQueueUrl(resources, suffix), maxReceiveCount);
      wanted.set(laneQueueUrl(resources, suffix), workers);
    }
    for (const [url, workers] of wanted) triggers.deploy(url, workers);
    return () => {
      for (const url of triggers.all.keys()) if (!wanted.has(url) && triggers.all.delete(url)) sqs.remove(url);
    };
  }

  reconcile(task: ReconcilerTask) {
    return this.invoke('reconciler', task, (reconciler, invocation) => reconciler(task, invocation));
  }

  /** EventBridge fires each minute, not on the dot, and now and then twice. */
  startSchedule(): void {
    const { world } = this.around;
    const tick = (): void => {
      if (!this.isScheduled) return;
      for (const task of this.stack.tasks) {
        const times = world.strikes('message doubled') ? 2 : 1;
        const delayMs = world.random.between(0, 2 * SECOND);
        for (let time = 0; time < times; time++) world.spawn(delayMs, () => this.reconcile({ task }));
      }
      world.after(MINUTE, tick);
    };
    this.isScheduled = true;
    world.after(MINUTE, tick);
  }

  async invoke<Name extends FunctionName, Result>(
    name: Name,
    job: unknown,
    call: (handler: HandlerOf<Name>, invocation: Invocation, process: Process) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { world } = this.around;
    const warm = this.warm[name].filter(({ process }) => process.isAlive && process.release === this.release[name]);
    const [found] = warm.splice(world.random.between(0, warm.length - 1), 1);
    this.warm[name] = warm;
    const instance = found ?? this.coldStart(name);
    if (!found && name === 'processor' && this.coldStartMs > 0) await world.sleep(this.coldStartMs);

    const { process, handler } = instance;
    const timeoutMs = { ingest: 28 * SECOND, processor: this.stack.processorTimeoutMs, reconciler: 2 * MINUTE }[name];
    const endMs = world.nowMs + timeoutMs;
    const invocation = { getRemainingTimeInMillis: () => endMs - world.nowMs };
    const result = await process.run(job, timeoutMs, () => call(handler as HandlerOf<Name>, invocation, process));
    this.warm[name].push(instance);
    return result;
  }

  private takeMessages(): void {
    const { world, cloud } = this.around;
    for (const [url, source] of cloud.triggers.all) {
      while (!source.isOff && source.busy < source.workers) {
        const message = cloud.sqs.receive(url, this.stack.processorTimeoutMs + 30 * SECOND);
        if (!message) break;
        if (++source.busy === source.workers && url === QUEUE_URL) world.count('main lanes with every worker busy');
        world.spawn(world.random.between(1, 30), async () => {
          await this.process(message);
          source.busy--;
          this.takeMessages();
        });
      }
    }
  }

  private async process(message: QueuedMessage): Promise<void> {
    const { world, cloud } = this.around;
    const { id, body, receipt, queue, group, receives } = message;
    const queueName = queue.split('/').at(-1);
    const record = {
      messageId: id,
      body,
      receiptHandle: receipt,
      attributes: { MessageGroupId: group, ApproximateReceiveCount: String(receives) },
      eventSourceARN: `arn:aws:sqs:::${queueName}`,
    };
    const reply = await this.invoke('processor', message, (processor, invocation, process) => {
      world.note(
        process.name,
        `gets ${id} of ${queueName} for ${this.stack.nameOf(JSON.parse(body).key)}, receive ${receives}`,
      );
      if (receives > 1) world.count('messages received again');
      return processor({ Records: [record] } as SQSEvent, invocation);
    });
    if (reply?.batchItemFailures.length === 0 && !world.strikes('message not deleted')) cloud.sqs.delete(receipt);
    else world.note('sqs', `keeps ${id}`);
  }

  private coldStart(name: FunctionName) {
    const release = this.release[name];
    const process = new Process(this.around, `${name}-${this.around.world.count(`${name} starts`)}`, release);
    const { resources, modulesOf } = this.stack;
    const setup = { config: this.config(release), resources, modules: modulesOf(process), runtime: process.runtime };
    return { process, handler: HANDLERS[name](setup) };
  }
}
