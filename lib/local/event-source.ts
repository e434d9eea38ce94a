import { randomUUID } from 'node:crypto';
import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  ReceiveMessageCommand,
  SendMessageCommand,
} from '@aws-sdk/client-sqs';
import type { SQSEvent, SQSRecord } from 'aws-lambda';
import type { Aws } from '../runtime/aws';
import { MAX_RECEIVE_COUNT } from '../store/schema';
import { LOCAL_REGION } from './local-runtime';
import { queueArnOf } from './provision';

/** A message in flight, as Lambda's event source holds it. */
export interface Received {
  readonly batch: SQSEvent;
  readonly body: string;
  readonly group: string;
  delete(): Promise<void>;
  returnAfter(seconds: number): Promise<void>;
  /** Returns it at once: as a copy, if the queue would otherwise move it to the DLQ. */
  retry(): Promise<void>;
}

/** Longer than any invocation; whoever receives a message always deletes or returns it. */
const VISIBILITY_SECONDS = 43_200;

export async function receiveOne(aws: Aws, QueueUrl: string, WaitTimeSeconds: number): Promise<Received | undefined> {
  const { Messages = [] } = await aws.sqs.send(
    new ReceiveMessageCommand({
      QueueUrl,
      WaitTimeSeconds,
      VisibilityTimeout: VISIBILITY_SECONDS,
      MessageSystemAttributeNames: ['All'],
    }),
  );
  if (!Messages[0]) return undefined;
  const { MessageId = '', ReceiptHandle = '', Body = '', MD5OfBody = '', Attributes } = Messages[0];
  const record: SQSRecord = {
    messageId: MessageId,
    receiptHandle: ReceiptHandle,
    body: Body,
    md5OfBody: MD5OfBody,
    attributes: Attributes as SQSRecord['attributes'],
    messageAttributes: {},
    eventSource: 'aws:sqs',
    eventSourceARN: queueArnOf(QueueUrl),
    awsRegion: LOCAL_REGION,
  };
  const received: Received = {
    batch: { Records: [record] },
    body: Body,
    group: record.attributes.MessageGroupId ?? '',
    delete: async () => void (await aws.sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }))),
    returnAfter: async (VisibilityTimeout) =>
      void (await aws.sqs.send(new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout }))),
    async retry() {
      const { ApproximateReceiveCount, MessageGroupId } = record.attributes;
      if (Number(ApproximateReceiveCount) < MAX_RECEIVE_COUNT) return received.returnAfter(0);
      const copy = { QueueUrl, MessageBody: Body, MessageGroupId, MessageDeduplicationId: randomUUID() };
      await aws.sqs.send(new SendMessageCommand(copy));
      await received.delete();
    },
  };
  return received;
}
