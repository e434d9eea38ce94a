import { MAX_RECEIVE_COUNT } from '../lib/store/schema';
import { DAY, MINUTE, SECOND } from './scheduler';
import { awsError, type Call, type Wire } from './wire';
import type { World } from './world';

export const QUEUE_URL = 'https://sqs.invalid/0/events.fifo';
export const DELAY_QUEUE_URL = 'https://sqs.invalid/0/delay.fifo';
export const DEAD_LETTER_QUEUE_URL = 'https://sqs.invalid/0/dead.fifo';
export const DELAY_SECONDS = 5;

const DEDUPLICATION_MS = 5 * MINUTE;
const RETENTION_MS = 14 * DAY;
/** The invocations that Lambda allows in one chain. */
const MAX_HOPS = 16;

export interface QueuedMessage {
  readonly id: string;
  readonly body: string;
  readonly group: string;
  /** The queue that it was sent to, and that a redrive returns it to. */
  readonly source: string;
  /** How many invocations of the processor have led to it. */
  readonly hops: number;
  queue: string;
  queuedAtMs: number;
  visibleAtMs: number;
  receives: number;
  receipt?: string;
}

/** FIFO queues with one DLQ. Real ones neither double nor lose a message, but the inbox should not depend on that. */
export class Sqs {
  /** Called whenever a message may have become ready. */
  onReady: () => void = () => undefined;
  /** How much later than asked a hidden message may come back. */
  maxLatenessMs = 0;
  /** Makes every queue seem to hold so many more messages. */
  extraDepth = 0;
  /** By URL, the groups of each queue. */
  private readonly queues = new Map<string, { maxReceiveCount: number; groups: Map<string, QueuedMessage[]> }>();
  private readonly inFlight = new Map<string | undefined, QueuedMessage>();
  private readonly sentAtMs = new Map<string, number>();
  private serial = 0;

  constructor(private readonly world: World) {
    for (const url of [QUEUE_URL, DELAY_QUEUE_URL]) this.create(url, MAX_RECEIVE_COUNT);
    this.create(DEAD_LETTER_QUEUE_URL, Infinity);
  }

  create(url: string, maxReceiveCount: number): void {
    if (!this.queues.has(url)) this.queues.set(url, { maxReceiveCount, groups: new Map() });
  }

  /** Its messages go with it. */
  remove(url: string): void {
    if (this.in(url).length > 0) this.world.count('lanes removed under waiting events');
    this.queues.delete(url);
  }

  in(queue: string): QueuedMessage[] {
    return this.groupsOf(queue).flat();
  }

  /** Whether any queue but the DLQ holds a message. */
  get isBusy(): boolean {
    return [...this.queues.keys()].some((url) => url !== DEAD_LETTER_QUEUE_URL && this.groupsOf(url).length > 0);
  }

  handle({ operation, input, caller }: Call): Wire {
    switch (operation) {
      case 'SendMessage':
        if (!this.queues.has(input.QueueUrl)) throw awsError('QueueDoesNotExist', 'The specified queue does not exist');
        this.send(input, ((caller.job as Partial<QueuedMessage>)?.hops ?? -1) + 1);
        return {};
      case 'ReceiveMessage': {
        const received = Array.from({ length: input.MaxNumberOfMessages ?? 1 }).flatMap(
          () => this.receive(input.QueueUrl, input.VisibilityTimeout * SECOND) ?? [],
        );
        return {
          Messages: received.map(({ id, body, receipt }) => ({ MessageId: id, Body: body, ReceiptHandle: receipt })),
        };
      }
      case 'GetQueueAttributes':
        return {
          Attributes: { ApproximateNumberOfMessages: String(this.in(input.QueueUrl).length + this.extraDepth) },
        };
      case 'DeleteMessage':
        this.delete(input.ReceiptHandle);
        return {};
      case 'ChangeMessageVisibility': {
        const message = this.inFlight.get(input.ReceiptHandle);
        if (!message || message.queue !== input.QueueUrl)
          throw awsError('ReceiptHandleIsInvalid', 'The receipt handle has expired');
        this.hide(message, input.VisibilityTimeout * SECOND + this.world.random.between(0, this.maxLatenessMs));
        return {};
      }
      default:
        throw new Error(`the simulation has no model of ${operation}`);
    }
  }

  /** Only the first message of a group can be received, so one that is in flight holds up the rest. */
  receive(queue: string, hideMs: number): QueuedMessage | undefined {
    const { world } = this;
    const ready = this.groupsOf(queue)
      .map(([head]) => head as QueuedMessage)
      .filter(({ visibleAtMs }) => visibleAtMs <= world.nowMs);
    if (ready.length === 0) return undefined;

    const oldest = (): QueuedMessage => ready.reduce((a, b) => (b.queuedAtMs < a.queuedAtMs ? b : a));
    const message = world.isMeasured ? oldest() : world.random.pick(ready);
    this.inFlight.delete(message.receipt);
    if (message.receives === this.queues.get(queue)?.maxReceiveCount) {
      world.note('sqs', `moves ${message.id} to the DLQ`);
      this.take(message);
      this.put(Object.assign(message, { queue: DEAD_LETTER_QUEUE_URL, queuedAtMs: world.nowMs, receipt: undefined }));
      return this.receive(queue, hideMs);
    }
    message.receives++;
    message.receipt = `receipt-${++this.serial}`;
    this.inFlight.set(message.receipt, message);
    this.hide(message, hideMs);
    return { ...message };
  }

  delete(receipt: string | undefined): void {
    const message = this.inFlight.get(receipt);
    if (message) this.take(message);
    this.world.after(0, this.onReady);
  }

  /** The AWS console's "redrive to source". Each message gets a new id. */
  redrive(): void {
    for (const message of this.in(DEAD_LETTER_QUEUE_URL)) {
      if (message.visibleAtMs > this.world.nowMs) continue;
      this.take(message);
      this.enqueue(message.source, message.group, message.body, 0, 0);
    }
  }

  /** Shows a message that is in flight again, as when a throttled invocation has used up its visibility timeout. */
  showEarly(queue: string): void {
    for (const message of this.in(queue)) this.hide(message, 0);
  }

  private send({ QueueUrl, MessageGroupId, MessageDeduplicationId, MessageBody }: Wire, hops: number): void {
    const { world } = this;
    const identity = `${QueueUrl} ${MessageGroupId} ${MessageDeduplicationId}`;
    world.require(hops < MAX_HOPS, 'chains-are-short', `a chain of messages reached ${hops} hops, and Lambda cut it`);
    if (world.nowMs < (this.sentAtMs.get(identity) ?? 0) + DEDUPLICATION_MS) {
      world.count('message swallowed by dedup');
      world.note('sqs', 'swallows a message whose dedup id it has seen');
      return;
    }
    this.sentAtMs.set(identity, world.nowMs);
    if (world.strikes('message lost')) {
      world.note('sqs', 'loses the message');
      return;
    }

    const queueDelayMs = QueueUrl === DELAY_QUEUE_URL ? DELAY_SECONDS * SECOND : 0;
    const delayMs = world.strikes('message delayed') ? world.random.between(SECOND, 2 * MINUTE) : 0;
    this.enqueue(QueueUrl, MessageGroupId, MessageBody, queueDelayMs + delayMs, hops);
    // Outside its group, so that two workers can meet on one event.
    if (world.strikes('message doubled'))
      this.enqueue(QueueUrl, `copy-${this.serial}`, MessageBody, world.random.between(0, 200), hops);
  }

  private enqueue(queue: string, group: string, body: string, delayMs: number, hops: number): void {
    const id = `message-${++this.serial}`;
    const message = {
      id,
      body,
      group,
      source: queue,
      hops,
      queue,
      queuedAtMs: this.world.nowMs,
      visibleAtMs: 0,
      receives: 0,
    };
    this.put(message);
    this.hide(message, delayMs);
  }

  private groupsOf(queue: string): QueuedMessage[][] {
    const { groups } = this.queues.get(queue) ?? {};
    for (const messages of groups?.values() ?? [])
      while (messages[0] && messages[0].queuedAtMs + RETENTION_MS <= this.world.nowMs) this.take(messages[0]);
    return [...(groups?.values() ?? [])];
  }

  private put(message: QueuedMessage): void {
    const { groups } = this.queues.get(message.queue) ?? {};
    if (!groups?.get(message.group)?.push(message)) groups?.set(message.group, [message]);
  }

  private take(message: QueuedMessage): void {
    const { groups } = this.queues.get(message.queue) ?? {};
    const messages = groups?.get(message.group) ?? [];
    if (messages.includes(message)) messages.splice(messages.indexOf(message), 1);
    if (messages.length === 0) groups?.delete(message.group);
    this.inFlight.delete(message.receipt);
  }

  private hide(message: QueuedMessage, forMs: number): void {
    message.visibleAtMs = this.world.nowMs + forMs;
    this.world.after(forMs, () => (message.receives === 0 || this.inFlight.has(message.receipt)) && this.onReady());
  }
}
