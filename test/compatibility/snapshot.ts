// An inbox as AWS holds it, read and written with the SDK alone.
import { randomUUID } from 'node:crypto';
import { PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand } from '@aws-sdk/client-s3';
import {
  DescribeSecretCommand,
  GetSecretValueCommand,
  PutSecretValueCommand,
  UpdateSecretVersionStageCommand,
} from '@aws-sdk/client-secrets-manager';
import { SendMessageCommand, SetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import { openInbox } from '../../lib/operations/inbox';

/** Stands for the inbox's name, which differs in each rig. */
const INBOX = '{inbox}';

/** Where the stand-in for KMS keeps its key. */
const KMS_KEY = 'webhook-inbox/local.kms/key';

const base64 = (bytes) => Buffer.from(bytes).toString('base64');
const mapBinary = (item, change) =>
  Object.fromEntries(Object.entries(item).map(([name, value]) => [name, value.B ? { B: change(value.B) } : value]));

/** A lane's queue goes by what its name adds to the main one's, so a change of that name fails. */
function queuesOf({ resources: { queueUrl, deadLetterQueueUrl, delayQueueUrls }, queueUrls }) {
  const stem = `${queueUrl.slice(0, -'.fifo'.length)}_`;
  const lanes = queueUrls.filter((url) => url.startsWith(stem));
  return {
    events: queueUrl,
    dead: deadLetterQueueUrl,
    ...Object.fromEntries(Object.entries(delayQueueUrls).map(([seconds, url]) => [`delay-${seconds}`, url])),
    ...Object.fromEntries(lanes.map((url) => [url.slice(stem.length, -'.fifo'.length), url])),
  };
}

/** Empties the queues. */
export async function takeSnapshot(rig) {
  const { Items } = await rig.aws.dynamodb.send(new ScanCommand({ TableName: rig.resources.tableName }));
  return {
    takenAtMs: rig.now(),
    items: Items.map((item) => mapBinary(item, base64)),
    bodies: await readBodies(rig),
    secrets: await readSecrets(rig),
    messages: await takeMessages(rig),
  };
}

export async function restore(rig, { takenAtMs, items, bodies, secrets = [], messages = [] }) {
  const { tableName: TableName, bucketName: Bucket, name } = rig.resources;
  const bytes = (text) => Buffer.from(text, 'base64');
  for (const { id, versionId, value, createdAtMs, labels = [] } of secrets) {
    rig.setClock(createdAtMs);
    const version = { SecretId: id.replace(INBOX, name), ClientRequestToken: versionId, SecretString: value };
    await rig.aws.secrets.send(new PutSecretValueCommand(version));
    for (const VersionStage of labels) {
      const label = { SecretId: version.SecretId, VersionStage, MoveToVersionId: versionId };
      await rig.aws.secrets.send(new UpdateSecretVersionStageCommand(label));
    }
  }
  for (const item of items)
    await rig.aws.dynamodb.send(new PutItemCommand({ TableName, Item: mapBinary(item, bytes) }));
  for (const [Key, body] of Object.entries(bodies)) {
    await (await rig.aws.s3()).send(new PutObjectCommand({ Bucket, Key, Body: bytes(body) }));
  }
  await endDelays(rig);
  for (const { body, ...place } of messages) await enqueue(rig, body, place);
  rig.setClock(takenAtMs);
  return rig;
}

export function enqueue(rig, MessageBody, { queue = 'events', group = randomUUID() } = {}) {
  const ids = { MessageGroupId: group, MessageDeduplicationId: randomUUID() };
  return rig.aws.sqs.send(new SendMessageCommand({ QueueUrl: queuesOf(rig)[queue], MessageBody, ...ids }));
}

/** Queue delays keep real time, so messages sent from now on skip them. */
export async function endDelays({ aws, resources }) {
  for (const QueueUrl of Object.values(resources.delayQueueUrls))
    await aws.sqs.send(new SetQueueAttributesCommand({ QueueUrl, Attributes: { DelaySeconds: '0' } }));
}

export async function readBodies({ aws, resources: { bucketName: Bucket } }) {
  const s3 = await aws.s3();
  const bodies = {};
  for (const { Key } of (await s3.send(new ListObjectsV2Command({ Bucket }))).Contents ?? []) {
    bodies[Key] = base64(await (await s3.send(new GetObjectCommand({ Bucket, Key }))).Body.transformToByteArray());
  }
  return bodies;
}

/** Each secret's versions, oldest first. */
async function readSecrets({ aws, config, connection, resources }) {
  const { secrets } = openInbox(connection).store;
  const endpoints = Object.values(config.destinations).filter(({ target }) => target.kind === 'http');
  const named = [
    ...Object.values(config.sources).flatMap((source) => [secrets.signingRef(source), secrets.apiKeyRef(source)]),
    ...endpoints.map((endpoint) => secrets.destinationRef(endpoint)),
    ...Object.values(config.secrets ?? {}).map((secret) => secrets.valueRef(secret)),
    { id: KMS_KEY },
  ];
  const versions = [];
  for (const { id: SecretId } of named) {
    const { VersionIdsToStages } = await aws.secrets.send(new DescribeSecretCommand({ SecretId }));
    for (const [VersionId, stages] of Object.entries(VersionIdsToStages)) {
      const { SecretString, CreatedDate } = await aws.secrets.send(new GetSecretValueCommand({ SecretId, VersionId }));
      versions.push({
        ...{ id: SecretId.replace(resources.name, INBOX), versionId: VersionId, value: SecretString },
        createdAtMs: CreatedDate.getTime(),
        // Secrets Manager gives its own labels again, in the order of the puts.
        labels: stages.filter((stage) => !stage.startsWith('AWS')),
      });
    }
  }
  return versions.sort((a, b) => a.createdAtMs - b.createdAtMs);
}

async function takeMessages(rig) {
  const messages = [];
  for (const [queue, url] of Object.entries(queuesOf(rig))) {
    for (let message = await rig.receive(url); message; message = await rig.receive(url)) {
      messages.push({ queue, group: message.batch.Records[0].attributes.MessageGroupId, body: message.body });
      await message.delete();
    }
  }
  return messages;
}
