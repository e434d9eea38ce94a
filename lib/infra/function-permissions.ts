import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { dynamoDbMirrors } from '../config/databases';
import type { FunctionName } from '../config/function-configs';
import type { Target } from '../config/resolved';
import { callsProvider } from '../config/source-traits';
import { proofFieldsOf } from '../providers/definition/inspect';
import {
  CHORE_PREFIX,
  EVENT_BODY_PREFIX,
  LIVE_SOURCE_PREFIX,
  OBJECT_INDEX,
  PROBE_KEY,
  REMOVED_SOURCE_PREFIX,
  SNAPSHOT_PREFIX,
  SOURCES_KEY,
  TIME_INDEX,
  WORK_INDEX,
} from '../store/schema';
import { OFFER_PREFIX } from '../store/secret-offers';
import { type Access, type Permission, TENANT_ITEMS, unique } from './access';
import { destinationArn, tableArn } from './destination-arn';
import type { SecretUse } from './secrets';
import { mainQueues } from './storage';

export interface FunctionPermissions {
  /** On the inbox's own resources: bounded, whatever the config. */
  readonly own: Permission[];
  /** On resources that config names by ARN: as many as it names. */
  readonly named: Permission[];
}

const EVENT_KEYS = 'e-*';
const FACT_KEYS = 'f-*';
export const ONCE_KEYS = 'k-*';
const CONSUMING = ['ReceiveMessage', 'DeleteMessage', 'GetQueueAttributes', 'ChangeMessageVisibility'];

const DESTINATION_ACTIONS: Record<Extract<Target, { address: string }>['kind'], string[]> = {
  sqs: ['sqs:SendMessage'],
  sns: ['sns:Publish'],
  eventBus: ['events:DescribeEventBus', 'events:PutEvents'],
  lambda: ['lambda:InvokeFunction'],
};

export function permissionsOf(
  kind: FunctionName,
  access: Access,
  more: readonly Permission[] = [],
): FunctionPermissions {
  const { own, named = [], readsSecret } = { ingest, processor, reconciler }[kind](access);
  return {
    own: [
      ...own,
      ...more,
      access.ownSecrets(['GetSecretValue'], readsSecret),
      access.key(['Decrypt', 'GenerateDataKey']),
      // CloudWatch Logs also asks these of whoever writes to an encrypted group.
      access.key(['Encrypt', 'DescribeKey'], ['logs']),
    ],
    named: [...named, access.existingSecrets(['GetSecretValue'], readsSecret)],
  };
}

/** What the reconciler needs to keep the processor's workers within the account's quota. */
export function fittingWorkers({ functionArn }: IFunction): Permission[] {
  return [
    { actions: ['lambda:GetAccountSettings', 'lambda:ListEventSourceMappings'], resources: ['*'] },
    {
      actions: ['lambda:UpdateEventSourceMapping'],
      resources: ['*'],
      conditions: { ArnEquals: { 'lambda:FunctionArn': functionArn } },
    },
  ];
}

interface Needs {
  readonly own: Permission[];
  readonly named?: Permission[];
  readsSecret(use: SecretUse): boolean;
}

function ingest(access: Access): Needs {
  // It takes an event's fact itself where the signature lies in the stored body.
  const takesFacts = Object.values(access.settings.config.sources).some(
    ({ provider }) => proofFieldsOf(provider).length > 0,
  );
  return {
    own: [
      access.items(
        ['PutItem'],
        [
          EVENT_KEYS,
          ...(takesFacts ? [FACT_KEYS] : []),
          `${REMOVED_SOURCE_PREFIX}*`,
          `${LIVE_SOURCE_PREFIX}*`,
          `${OFFER_PREFIX}*`,
        ],
      ),
      // It looks before it uploads a large body, and marks an id that two events share.
      access.items(
        ['GetItem'],
        [
          EVENT_KEYS,
          PROBE_KEY,
          SOURCES_KEY,
          `${LIVE_SOURCE_PREFIX}*`,
          ...(access.storage.tenantKmsKey ? [TENANT_ITEMS] : []),
        ],
      ),
      access.tenantKmsKey(['Decrypt']),
      access.items(['UpdateItem'], [EVENT_KEYS]),
      // It deletes the body that it has just written, when that turns out to be a duplicate's.
      access.bodies(['PutObject', 'DeleteObject'], [EVENT_BODY_PREFIX]),
      access.queues(['SendMessage'], mainQueues(access.storage)),
      access.lanes(['SendMessage'], { withSide: false }),
    ],
    readsSecret: ({ kind }) => kind === 'signing',
  };
}

function processor(access: Access): Needs {
  const { sources, destinations } = access.settings.config;
  const reorders = access.storage.delayQueues.size > 0;
  const all = Object.values(destinations);
  const targets = all.map(({ target }) => target);
  return {
    own: [
      // A transaction needs the actions of its members, and none of its own.
      access.itemsButSecrets(['GetItem', 'PutItem', 'UpdateItem', 'BatchGetItem']),
      access.query(reorders ? [OBJECT_INDEX] : []),
      // It deletes the body of an event that comes for an erased object.
      access.bodies(['GetObject', 'DeleteObject'], [EVENT_BODY_PREFIX, SNAPSHOT_PREFIX]),
      access.bodies(['PutObject'], [SNAPSHOT_PREFIX]),
      access.tellingGoneBodies(),
      // Lambda polls the queues under the function's role.
      access.queues(CONSUMING, mainQueues(access.storage)),
      // It wakes the events that wait for another.
      access.queues(['SendMessage'], all.some(({ isOrdered }) => isOrdered) ? [access.storage.queue] : []),
      // An event that a transform skips gives up its once key.
      ...(all.some(({ once, transform }) => once && transform) ? [access.items(['DeleteItem'], [ONCE_KEYS])] : []),
      access.lanes([...CONSUMING, 'SendMessage']),
    ],
    named: [
      ...Object.entries(DESTINATION_ACTIONS).map(([kind, actions]) => {
        const addresses = targets.flatMap((target) =>
          target.kind === kind && 'address' in target ? target.address : [],
        );
        return { actions, resources: unique(addresses).map(destinationArn) };
      }),
      { actions: ['dynamodb:UpdateItem'], resources: dynamoDbMirrors(access.settings.config).map(tableArn) },
    ],
    readsSecret: ({ kind, owner }) => (kind === 'api' ? !!sources[owner]?.refetch : kind !== 'signing'),
  };
}

function reconciler(access: Access): Needs {
  const sources = Object.values(access.settings.config.sources);
  const polls = sources.some(callsProvider);
  const refetches = sources.some(({ refetch }) => refetch);
  return {
    own: [
      access.itemsButSecrets(['GetItem', 'BatchGetItem', 'PutItem', 'UpdateItem']),
      access.items(['DeleteItem'], [EVENT_KEYS, `${CHORE_PREFIX}*`]),
      access.query([WORK_INDEX, TIME_INDEX, ...(polls ? [OBJECT_INDEX] : [])]),
      access.bodies(['PutObject'], polls ? [EVENT_BODY_PREFIX] : []),
      // It deletes what has expired, and searches the bucket for what no item names.
      access.bodies(['DeleteObject'], [EVENT_BODY_PREFIX, SNAPSHOT_PREFIX]),
      { actions: ['s3:ListBucket'], resources: [access.storage.bucket.bucketArn] },
      access.bodies(['GetObject'], refetches ? [EVENT_BODY_PREFIX, SNAPSHOT_PREFIX] : []),
      access.queues(['SendMessage'], mainQueues(access.storage)),
      // It adds no copies to a queue that is deep.
      access.lanes(['SendMessage', 'GetQueueAttributes']),
    ],
    readsSecret: ({ kind }) => kind === 'api',
  };
}
